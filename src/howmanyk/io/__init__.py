"""Files and frames in, as tables in blocks; and the same cells out again, with their clusters."""
