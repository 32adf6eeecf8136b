"""Files and frames in, as cells; and the same cells out again, with their clusters."""
