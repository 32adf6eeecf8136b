"""Compiled kernels, samples and the k-means sweep."""
