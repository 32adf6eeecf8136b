"""The fitted model: assigning rows, the statistics of its clusters, saving and loading."""
