"""Distances between all pairs of rows, under any metric, and what a partition makes of them."""

from typing import NamedTuple

import numpy as np

from howmanyk.aliases import Metric
from howmanyk.kernels.jit import kernel
from howmanyk.kernels.metrics import distances_by, spread_for


class PairCounts(NamedTuple):
    within: float  # pairs in one cluster
    within_sum: float  # of their distances
    widest_within: float
    closest_between: float
    concordant: float  # (within, between) couples of pairs where the within distance is the smaller
    discordant: float


class SortedPairs(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    distances: np.ndarray  # ascending

    def counts(self, labels: np.ndarray) -> PairCounts:
        return PairCounts(*_count(self.first, self.second, self.distances, labels.astype(np.int16)))


def distances_between(X: np.ndarray, rows: np.ndarray, others: np.ndarray, metric: Metric) -> np.ndarray:
    """[row, other]. With the metric "precomputed", X holds the distances."""
    if metric == "precomputed":
        return X[np.ix_(rows, others)].astype(np.float64)
    if metric == "euclidean":
        apart = np.zeros((len(rows), len(others)))
        _add_squares(X[rows].astype(np.float64), np.array(X[others].T, np.float64, order="C"), apart)
        return np.sqrt(apart, out=apart)
    apart = distances_by(metric, X[rows], X[others], spread_for(X, metric))
    return np.where(rows[:, None] == others, 0, apart)


def sorted_pairs(X: np.ndarray, rows: np.ndarray, metric: Metric) -> SortedPairs:
    upper = ~np.tri(len(rows), dtype=bool)
    distances = distances_between(X, rows, rows, metric)[upper]
    order, places = np.argsort(distances), np.arange(len(rows), dtype=np.uint16)
    first, second = (np.broadcast_to(side, upper.shape)[upper][order] for side in (places[:, None], places))
    return SortedPairs(first, second, distances[order])


@kernel
def _add_squares(rows: np.ndarray, columns: np.ndarray, apart: np.ndarray) -> None:
    """In float64, because these scores depend on the exact order of the distances."""
    for row in range(len(rows)):
        for column in range(len(columns)):
            for other in range(columns.shape[1]):
                apart[row, other] += (rows[row, column] - columns[column, other]) ** 2


@kernel
def _count(first: np.ndarray, second: np.ndarray, distances: np.ndarray, labels: np.ndarray) -> tuple[float, ...]:
    within = between = tied_within = tied_between = concordant = discordant = 0
    within_sum, widest, closest, previous = 0.0, 0.0, np.inf, -1.0
    for pair in range(len(distances)):
        if distances[pair] > previous:  # equal distances count neither way
            within, between, tied_within, tied_between = within + tied_within, between + tied_between, 0, 0
            previous = distances[pair]
        same = labels[first[pair]] == labels[second[pair]]
        tied_within, tied_between = tied_within + same, tied_between + (1 - same)
        concordant, discordant = concordant + (1 - same) * within, discordant + same * between
        within_sum += same * distances[pair]
        widest = max(widest, same * distances[pair])
        closest = min(closest, np.inf if same else distances[pair])
    return float(within + tied_within), within_sum, widest, closest, float(concordant), float(discordant)
