"""Exact silhouettes for many clusterings in one pass over the pairs of rows.

Rows are sorted by their labels under every clustering. Rows that agree throughout form a run, so a distance is added
once to its run, and each run once to its cluster in each clustering. Only one block's sums exist at a time.
"""

import numpy as np

from howmanyk.aliases import Metric
from howmanyk.kernels.distances import to_four
from howmanyk.kernels.jit import inlined, kernel
from howmanyk.kernels.pairs import distances_between
from howmanyk.kernels.points import Float32Scaler, aligned, pack
from howmanyk.kernels.simd import LANES, Lanes, broadcast, load, root, store
from howmanyk.threads import run_each

_FLOAT32_ROWS = 2048  # rows summed in float32 before the sums move to float64
_WORK_PER_TASK = 2e9  # multiplications; Ctrl-C is handled only between tasks
_THREADED_ROWS = 500  # fewer are not worth handing to threads
_METRIC_BLOCK = 512  # rows whose distances to all others are held at once


def silhouettes(X: np.ndarray, weights: np.ndarray, labelings: list[np.ndarray], threads: int) -> np.ndarray:
    """Each row's silhouette, as [labeling, row]. Labels count from 0, and a weight acts as that many copies."""
    labels = np.array(labelings, np.int16)
    order = np.lexsort(labels[::-1])
    labels, weights = labels[:, order], weights[order]
    slots, starts, masses, copy_weight = _slots(labels, weights)
    ends_run = np.append((labels[:, 1:] != labels[:, :-1]).any(axis=0), True)
    ends_run[_FLOAT32_ROWS - 1 :: _FLOAT32_ROWS] = True
    unit = weights.mean()
    points = pack(X[order], weights / unit, Float32Scaler.fit(X))
    values = np.zeros(labels.shape)
    blocks = len(points.blocks)
    step = max(1, min(-(-blocks // 16), int(_WORK_PER_TASK / (LANES * points.rows.size))))

    def score(first: int) -> None:
        partial, sums = aligned(len(masses), LANES), np.empty((len(masses), LANES))
        for block in range(first, min(first + step, blocks)):
            _sum_distances(points.blocks, block, points.rows, points.weights, slots, ends_run, partial, sums)
            _compare(sums, block * LANES, slots, starts, masses / unit, copy_weight / unit, values)

    run_each(score, range(0, blocks, step), threads if len(X) > _THREADED_ROWS else 1)
    result = np.empty_like(values)
    result[:, order] = values
    return result


def silhouettes_by_metric(
    X: np.ndarray, rows: np.ndarray, weights: np.ndarray, labelings: list[np.ndarray], metric: Metric
) -> np.ndarray:
    """The same for some rows of X under any metric, at the pace of whatever computes it."""
    slots, starts, masses, copy_weight = _slots(np.array(labelings, np.int16), weights)
    members = np.zeros((len(masses), len(rows)))
    members[slots.T, np.arange(len(rows))] = weights
    values = np.zeros((len(labelings), len(rows)))
    for first in range(0, len(rows), _METRIC_BLOCK):
        sums = members @ distances_between(X, rows[first : first + _METRIC_BLOCK], rows, metric).T
        _compare(sums, first, slots, starts, masses, copy_weight, values)
    return values


def _slots(labels: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Number the clusters of all labelings in one series. Also their masses, and the weight of one copy of a row."""
    starts = np.concatenate([[0], np.cumsum(labels.max(axis=1) + 1)])
    slots = np.ascontiguousarray((labels + starts[:-1, None]).T, np.uint32)
    masses = np.concatenate([np.bincount(row, weights) for row in labels])
    return slots, starts, masses, min(1.0, float(weights[weights > 0].min()))


@inlined
def _close_run(run: Lanes, slots: np.ndarray, row: int, partial: np.ndarray) -> None:
    for labeling in range(slots.shape[1]):
        at = np.intp(slots[np.uintp(row), labeling]) * LANES
        store(partial, at, load(partial, at) + run)


@kernel
def _sum_distances(
    blocks: np.ndarray,
    block: int,
    rows: np.ndarray,
    weights: np.ndarray,
    slots: np.ndarray,
    ends_run: np.ndarray,
    partial: np.ndarray,
    sums: np.ndarray,
) -> None:
    """The weighted sum of distances from each row of the block to each cluster of each labeling."""
    size = len(slots)
    for start in range(0, size, _FLOAT32_ROWS):
        for slot in range(len(sums)):
            store(partial, slot * LANES, broadcast(0.0))
        run = broadcast(0.0)
        for first in range(start, min(size, start + _FLOAT32_ROWS), 4):
            for offset, squares in enumerate(to_four(blocks, block, rows, first)):
                row = first + offset
                if row < size:
                    run += root(squares) * weights[row]
                    if ends_run[row]:
                        _close_run(run, slots, row, partial)
                        run = broadcast(0.0)
        for slot in range(len(sums)):
            for lane in range(LANES):
                sums[slot, lane] = partial[slot, lane] + (sums[slot, lane] if start else 0.0)


@kernel
def _compare(
    sums: np.ndarray,
    first: int,
    slots: np.ndarray,
    starts: np.ndarray,
    masses: np.ndarray,
    copy_weight: float,
    values: np.ndarray,
) -> None:
    for lane in range(min(sums.shape[1], len(slots) - first)):
        for labeling in range(slots.shape[1]):
            own = slots[first + lane, labeling]
            if masses[own] <= copy_weight * (1 + 1e-9):  # a lone row scores 0
                continue
            within, between = sums[own, lane] / (masses[own] - copy_weight), np.inf
            for slot in range(starts[labeling], starts[labeling + 1]):
                if slot != own and masses[slot] > 0:
                    between = min(between, sums[slot, lane] / masses[slot])
            if 0 < max(within, between) < np.inf:
                values[labeling, first + lane] = (between - within) / max(within, between)
