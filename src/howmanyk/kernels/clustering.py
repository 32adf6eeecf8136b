"""One partition of the rows."""

from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.jit import kernel, read_only


@dataclass(frozen=True)
class Clustering:
    """Cluster 0 is the heaviest. Each centre is the mean of its rows."""

    raw_labels: np.ndarray
    numbers: np.ndarray  # [raw label], the cluster; kept apart so that only the labels asked for are renumbered
    masses: np.ndarray
    centers: np.ndarray
    inertia: float

    @classmethod
    def by_size(cls, labels: np.ndarray, masses: np.ndarray, centers: np.ndarray, inertia: float) -> "Clustering":
        order = order_by_size(masses, centers)
        return cls(labels, order.argsort(), masses[order], centers[order], float(inertia))

    @property
    def labels(self) -> np.ndarray:
        return self.numbers[self.raw_labels]

    def labels_at(self, rows: np.ndarray) -> np.ndarray:
        return self.numbers[self.raw_labels[rows]]

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> "Clustering":
        """From labels that count from 0 and leave no cluster without weight."""
        masses = np.bincount(labels, weights)
        centers = group_means(X, weights, labels, len(masses))
        return cls.by_size(labels, masses, centers, weights @ squared_distances(X, centers, labels))


def order_by_size(masses: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The clusters from the heaviest down. Position breaks ties, so that the order of the rows does not."""
    return np.lexsort((centers[:, 0], -masses))


def squared_distances(X: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From each row to its own centre."""
    squares, step = np.empty(len(X)), max(1, 2**16 // X.shape[1])
    for start in range(0, len(X), step):
        differences = X[start : start + step] - centers[labels[start : start + step]]
        squares[start : start + step] = np.einsum("ij,ij->i", differences, differences)
    return squares


@dataclass(frozen=True)
class Centered:
    """Weighted rows about their mean, on a scale at which no square overflows."""

    rows: np.ndarray
    weights: np.ndarray
    squares: float

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray) -> "Centered":
        rows = X - (weights / weights.sum()) @ X
        rows[weights == 0] = 0
        rows /= max(rows.max(), -rows.min()) or 1
        return cls(rows, weights, float(weights @ np.einsum("ij,ij->i", rows, rows)))

    def explained_variance(self, labels: np.ndarray, k: int) -> float:
        """The share that lies between the clusters."""
        means = np.nan_to_num(group_means(self.rows, self.weights, labels, k))
        return float(
            np.bincount(labels + 1, self.weights, k + 1)[1:] @ np.square(means).sum(axis=1) / (self.squares or 1)
        )


def group_means(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Each cluster's mean, leaving out missing values and rows labelled -1."""
    return means_from(group_sums(X, weights, labels, k))


def group_sums(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """[2, cluster, column]: the weighted sums, and the weights that went into them. Those of blocks add up."""
    sums = np.zeros((2, k, X.shape[1]))
    _sum_groups(read_only(X), weights, labels.astype(np.intp, copy=False), sums[0], sums[1])
    return sums


def means_from(sums: np.ndarray) -> np.ndarray:
    return np.divide(sums[0], sums[1], out=np.full_like(sums[0], np.nan), where=sums[1] > 0)


@kernel
def _sum_groups(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, sums: np.ndarray, masses: np.ndarray) -> None:
    for row in range(len(X)):
        if labels[row] >= 0 and weights[row] > 0:
            at, weight = np.uintp(labels[row]), weights[row]
            for column in range(X.shape[1]):
                value = X[row, column]  # read outside the condition, so that the loop vectorises
                present = value == value
                sums[at, column] += weight * (value if present else 0.0)
                masses[at, column] += weight * present
