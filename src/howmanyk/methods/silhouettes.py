"""The silhouette (Rousseeuw 1987): its mean, and the reading of its plots."""

import numpy as np

from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.scores import Scores

LEAST_SHARE = 0.2  # of every cluster's rows must lie above the overall mean


def mean_silhouette(partitions: Partitions) -> Scores:
    rows, weights, by_k, notes = partitions.silhouettes
    means = {k: np.average(values, weights=weights) for k, values in by_k.items()}
    errors = {k: float(np.sqrt(np.cov(values, aweights=weights) / len(rows))) for k, values in by_k.items() if notes}
    clusters = {k: _by_cluster(partitions, k, values) for k, values in by_k.items()}
    return Scores(means, errors, {"clusters": clusters}, notes)


def _by_cluster(partitions: Partitions, k: int, values: np.ndarray) -> list[float]:
    rows, weights, _, _ = partitions.silhouettes
    labels = partitions.by_k[k].labels_at(rows)
    return (np.bincount(labels, weights * values, k) / np.maximum(np.bincount(labels, weights, k), 1e-300)).tolist()


def silhouette_plot(partitions: Partitions) -> Scores:
    """The score is the least share of any cluster's rows that reaches past the overall mean."""
    _, _, by_k, notes = partitions.silhouettes
    means = mean_silhouette(partitions).values
    shares = {k: min(_by_cluster(partitions, k, values >= means[k] - 1e-9)) for k, values in by_k.items()}
    unevenness = {k: float(one.masses.max() / one.masses.min()) for k, one in partitions.splits.items()}
    return Scores(shares, details={"unevenness": unevenness, "means": means}, notes=notes)


def most_even_that_passes(scores: Scores) -> int:
    """The best mean breaks ties, and decides if no k passes."""
    means, unevenness = scores.details["means"], scores.details["unevenness"]
    passing = [k for k, share in scores.values.items() if share >= LEAST_SHARE]
    return min(passing, key=lambda k: (unevenness[k], -means[k])) if passing else max(means, key=means.get)
