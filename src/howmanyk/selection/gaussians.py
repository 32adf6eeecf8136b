"""The mean and covariance of each cluster, and the small matrix algebra on them."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import step

FULL_AXES = 12  # covariances are full on this many leading axes
_LEAST_PIVOT = 1e-14  # rounding can leave a flat cluster's variance at or below 0
# Added to the diagonal, as shares of the variance floor and of the cluster's own variance, so that none is singular.
_RIDGE_OF_FLOOR, _RIDGE_OF_TRACE = 0.3, 0.01


class Gaussians(NamedTuple):
    """Matrices are symmetric or lower triangular, and only their lower halves are used."""

    counts: np.ndarray  # [cluster]
    means: np.ndarray  # [cluster, axis]
    covariances: np.ndarray  # [cluster, axis, axis]; they hold scatter until `regularise` has run
    whiteners: np.ndarray  # [cluster, axis, axis], inverse Cholesky factors
    log_volumes: np.ndarray  # [cluster], half the log determinant

    @classmethod
    def empty(cls, k: int, axes: int) -> "Gaussians":
        """The cluster after the last is a spare one, for intermediate results."""
        full = min(axes, FULL_AXES)
        covariances, whiteners = np.zeros((2, k + 1, full, full))
        return cls(
            counts=np.zeros(k + 1),
            means=np.zeros((k + 1, full)),
            covariances=covariances,
            whiteners=whiteners,
            log_volumes=np.zeros(k + 1),
        )


@step
def gather(Z: np.ndarray, labels: np.ndarray, k: int, fit: Gaussians) -> None:
    """Counts, means and scatter from labels."""
    counts, means, scatter = fit.counts, fit.means, fit.covariances
    full = means.shape[1]
    for cluster in range(k):
        counts[cluster] = 0
        for i in range(full):
            means[cluster, i] = 0
            for j in range(full):
                scatter[cluster, i, j] = 0
    for row in range(len(labels)):
        at = np.uintp(labels[row])
        counts[at] += 1
        for i in range(full):
            value = np.float64(Z[row, i])
            means[at, i] += value
            for j in range(i + 1):
                scatter[at, i, j] += value * Z[row, j]
    for cluster in range(k):
        for i in range(full):
            means[cluster, i] /= max(counts[cluster], 1)
            for j in range(i + 1):
                scatter[cluster, i, j] -= counts[cluster] * means[cluster, i] * means[cluster, j]


@step
def factorise(fit: Gaussians, cluster: int) -> None:
    """Set a cluster's log volume from its covariance, and leave its Cholesky factor for `invert`."""
    covariance, lower = fit.covariances[cluster], fit.whiteners[cluster]
    full = len(lower)
    volume = 1.0
    for i in range(full):
        for j in range(i + 1):
            rest = covariance[i, j]
            for m in range(j):
                rest -= lower[i, m] * lower[j, m]
            lower[i, j] = rest * lower[j, j] if j < i else 1 / np.sqrt(max(rest, _LEAST_PIVOT))
        volume /= lower[i, i]
    fit.log_volumes[cluster] = np.log(volume)


@step
def invert(lower: np.ndarray) -> None:
    """Invert in place a triangular matrix whose diagonal is inverted already."""
    for i in range(len(lower)):
        for j in range(i):
            rest = 0.0
            for m in range(j, i):
                rest -= lower[i, m] * lower[m, j]
            lower[i, j] = rest * lower[i, i]


@step
def regularise(fit: Gaussians, k: int, variance_floor: float) -> None:
    """Turn scatter into covariances. A small cluster's shape, but not its size, is shrunk towards the pooled one."""
    counts, covariances = fit.counts, fit.covariances
    full, pooled = covariances.shape[1], covariances[-1]
    pooled_trace = 1e-30
    for i in range(full):
        for j in range(i + 1):
            pooled[i, j] = 0
            for cluster in range(k):
                pooled[i, j] += covariances[cluster, i, j]
        pooled_trace += pooled[i, i]
    prior_rows = 1.5 * full - 1  # the pooled shape counts as this many rows, since more axes need more rows
    for cluster in range(k):
        trace = 0.0
        for i in range(full):
            trace += covariances[cluster, i, i]
        trace = (trace + 2 * variance_floor) / (counts[cluster] + 1)
        ridge = (_RIDGE_OF_FLOOR * variance_floor + _RIDGE_OF_TRACE * trace) / full
        for i in range(full):
            for j in range(i + 1):
                prior = prior_rows * trace * pooled[i, j] / pooled_trace + (ridge if i == j else 0.0)
                covariances[cluster, i, j] = (covariances[cluster, i, j] + prior) / (counts[cluster] + prior_rows)
        factorise(fit, cluster)
        invert(fit.whiteners[cluster])


@step
def merging_loss(fit: Gaussians, a: int, b: int) -> float:
    """How much log likelihood is lost if two clusters share one Gaussian. The merged one is left in the spare place."""
    counts, means, covariances, log_volumes = fit.counts, fit.means, fit.covariances, fit.log_volumes
    spare, both = len(counts) - 1, counts[a] + counts[b] + 2e-9  # either may be empty
    share = (counts[a] + 1e-9) / both
    for i in range(means.shape[1]):
        means[spare, i] = share * means[a, i] + (1 - share) * means[b, i]
        for j in range(i + 1):
            apart = share * (1 - share) * (means[a, i] - means[b, i]) * (means[a, j] - means[b, j])
            covariances[spare, i, j] = share * covariances[a, i, j] + (1 - share) * covariances[b, i, j] + apart
    counts[spare] = both
    factorise(fit, spare)
    mixing = share * np.log(share) + (1 - share) * np.log(1 - share)
    return both * (log_volumes[spare] - share * log_volumes[a] - (1 - share) * log_volumes[b] + mixing)
