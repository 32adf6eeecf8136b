"""The silhouette (Rousseeuw 1987): its mean, and the reading of its plots."""

from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.scores import Scores

_LEAST_SHARE = 0.2  # of every cluster's rows must lie above the overall mean


@dataclass(frozen=True)
class SilhouettePlot:
    """What a reader takes from one silhouette plot."""

    mean: float
    least_share: float  # of any cluster's rows that reach the mean
    unevenness: float  # the largest size over the smallest

    @classmethod
    def of(cls, values: np.ndarray, labels: np.ndarray, weights: np.ndarray, sizes: np.ndarray) -> "SilhouettePlot":
        mean = float(np.average(values, weights=weights))
        shares = _cluster_means(values >= mean - 1e-9, labels, weights, len(sizes))
        return cls(mean, min(shares), float(sizes.max() / sizes[sizes > 0].min()))

    @property
    def passes(self) -> bool:
        return self.least_share >= _LEAST_SHARE


def best_plot(plots: dict[int, SilhouettePlot]) -> int:
    """The k with the most even sizes, of those that pass. The best mean breaks ties, and decides if none passes."""
    if passing := [k for k, plot in plots.items() if plot.passes]:
        return min(passing, key=lambda k: (plots[k].unevenness, -plots[k].mean))
    return max(plots, key=lambda k: plots[k].mean)


def _cluster_means(values: np.ndarray, labels: np.ndarray, weights: np.ndarray, k: int) -> list[float]:
    return (np.bincount(labels, weights * values, k) / np.maximum(np.bincount(labels, weights, k), 1e-300)).tolist()


def mean_silhouette(partitions: Partitions) -> Scores:
    rows, weights, by_k, notes = partitions.silhouettes
    means = {k: np.average(values, weights=weights) for k, values in by_k.items()}
    errors = {k: float(np.sqrt(np.cov(values, aweights=weights) / len(rows))) for k, values in by_k.items() if notes}
    clusters = {k: _cluster_means(values, partitions.by_k[k].labels_at(rows), weights, k) for k, values in by_k.items()}
    return Scores(means, errors, {"clusters": clusters}, notes)


def silhouette_plot(partitions: Partitions) -> Scores:
    """The score is the least share of any cluster's rows that reaches past the overall mean."""
    rows, weights, by_k, notes = partitions.silhouettes
    plots = {
        k: SilhouettePlot.of(by_k[k], one.labels_at(rows), weights, one.masses) for k, one in partitions.splits.items()
    }
    details = {
        "unevenness": {k: plot.unevenness for k, plot in plots.items()},
        "means": {k: plot.mean for k, plot in plots.items()},
    }
    return Scores({k: plot.least_share for k, plot in plots.items()}, details=details, notes=notes)


def most_even_that_passes(scores: Scores) -> int:
    means, unevenness = scores.details["means"], scores.details["unevenness"]
    return best_plot({k: SilhouettePlot(means[k], share, unevenness[k]) for k, share in scores.values.items()})
