"""Centres whose segments all reach a least size."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.clustering import group_means
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.points import pack
from howmanyk.kernels.products import product
from howmanyk.kernels.search import QUICK, walk

_FRAGMENT = 0.4  # of the least size; filled up, a smaller group would be mostly rows that are not like it
_MOST_REFITS, _MOST_RAISES = 3, 40


class Cells(NamedTuple):
    """A row goes to the centre with the least squared distance plus offset."""

    centers: np.ndarray
    offsets: np.ndarray | None = None

    def assign(self, rows: np.ndarray) -> np.ndarray:
        if self.offsets is None:
            return nearest(pack(rows), self.centers)[0]
        # An offset is a squared distance along one more axis, on which every row is at 0.
        lifted = np.column_stack([self.centers, np.sqrt(self.offsets)])
        return nearest(pack(np.column_stack([rows, np.zeros(len(rows), rows.dtype)])), lifted)[0]


def large_enough(rows: np.ndarray, weights: np.ndarray, centers: np.ndarray, least: float, steps: int = 6) -> Cells:
    """`least` is a share of the weight. Fragments lose their centre, and other small segments move their borders."""
    k, needed, counted = len(centers), least * weights.sum(), weights.copy()
    for refit in range(_MOST_REFITS + 1):
        labels = Cells(centers).assign(rows)
        masses = np.bincount(labels, weights, k)
        if masses.min() >= needed:
            return Cells(centers)
        counted[(masses < _FRAGMENT * needed)[labels]] = 0
        if masses.min() >= _FRAGMENT * needed or refit == _MOST_REFITS or np.count_nonzero(counted) < 2 * k:
            break
        refitted = walk(pack(rows[counted > 0], counted[counted > 0]), [1, k], QUICK, refit).centers_at(1)
        if len(np.unique(refitted, axis=0)) < k:  # without the fragments, too few distinct rows are left
            break
        centers = refitted

    best, best_size = Cells(centers), masses.min()
    for _ in range(steps):
        cells = Cells(centers, _offsets(rows, weights, centers, needed))
        labels = cells.assign(rows)
        if (size := min(np.bincount(labels, weights, k).min(), needed)) >= best_size:
            best, best_size = cells, size
        means = group_means(rows, counted, labels, k)
        centers = np.where(np.isnan(means), centers, means)
    return best


def _offsets(rows: np.ndarray, weights: np.ndarray, centers: np.ndarray, needed: float) -> np.ndarray:
    """The smallest segment takes the rows that it costs least to move, again and again."""
    k, centers = len(centers), centers.astype(np.float64)
    costs = np.square(centers).sum(axis=1, keepdims=True) - 2 * product(centers, rows.T)  # [segment, row]
    labels, lowest = costs.argmin(axis=0), costs.min(axis=0)
    offsets, spare = np.zeros(k), min(0.02 * needed, (weights.sum() / k - needed) / 2)
    for _ in range(_MOST_RAISES * k):
        masses = np.bincount(labels, weights, k)
        if masses[smallest := int(masses.argmin())] >= needed:
            break
        extra = costs[smallest] + offsets[smallest] - lowest
        extra[labels == smallest] = 0
        order = extra.argsort()
        last = extra[order[min(np.searchsorted(weights[order].cumsum(), needed + spare), len(order) - 1)]]
        if last == extra.max():
            break
        offsets[smallest] -= (last + extra[extra > last].min()) / 2
        labels[extra <= last] = smallest
        lowest = np.minimum(lowest, costs[smallest] + offsets[smallest])
    return offsets - offsets.min()
