"""Choose k, by the verdict or by a named method, and give the partition for any k."""
