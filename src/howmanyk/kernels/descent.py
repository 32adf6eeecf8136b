"""Improve one set of centres until it converges: Lloyd's steps, then Hartigan's single moves."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.distances import between, two_nearest
from howmanyk.kernels.jit import inlined, step
from howmanyk.kernels.points import Points, aligned
from howmanyk.kernels.simd import LANES, less_bits, load, lowest_bit, store, total

OVERSHOOT = 1.8  # below 2, moving a centre past its mean still lowers the SSE, and it halves the steps needed
_OVERSHOOT_BELOW = 0.01  # of the SSE saved by a step; until then the means themselves still move too much
ROUNDING = 1e-11  # a saving below this per_weight of the SSE is rounding error, so even a tolerance of 0 ends
_MOST_STEPS = 300
_STEPS_TO_CATCH_UP = 12  # savings shrink, so a run that needs more steps like its last to beat the best is given up
_SMALL_CLUSTER = 64  # rows, plus one for each column; only below this does one row move a centre much
_LEAST_GAIN = 1e-6  # a row moves only for more than float32's error, or it could go back and forth


class State(NamedTuple):
    """A clustering in progress. `sums` always matches `labels`, so only rows that change cluster cost anything."""

    centers: np.ndarray  # [cluster, column]
    sums: np.ndarray  # [cluster, column]; two more columns hold the weight and the number of weighted rows
    labels: np.ndarray  # [row], -1 at first
    near: np.ndarray  # [row], squared distance to the nearest centre
    second: np.ndarray  # [row], and to the next nearest

    @classmethod
    def empty(cls, points: Points, k: int) -> "State":
        size, width = points.rows.shape
        labels, near, second = aligned(3, size)
        labels[:] = -1
        return cls(np.zeros((k, width), np.float32), np.zeros((k, width + 2)), labels, near, second)


@inlined
def _add(rows: np.ndarray, row: int, weight: float, sums: np.ndarray, cluster: int) -> None:
    width = rows.shape[1]
    at = np.uintp(cluster)
    for column in range(width):
        sums[at, column] += weight * rows[np.uintp(row), column]
    sums[at, width] += weight
    sums[at, width + 1] += (weight > 0) - (weight < 0)


@step
def assign(points: Points, state: State, k: int) -> float:
    """Give every row to its nearest centre, and return the SSE."""
    rows, weights = points.rows, points.weights
    sums, labels, seconds = state.sums, state.labels, state.second
    cost = 0.0
    for block in range(len(points.blocks)):
        start = block * LANES
        label, near, second = two_nearest(points.blocks, block, state.centers, k)
        cost += total(near * load(weights, start))
        before = load(labels, start)
        changed = less_bits(label, before) | less_bits(before, label)
        store(seconds, start, before)  # borrowed, to read single lanes
        store(labels, start, label)
        while changed:
            row = start + lowest_bit(changed)
            changed &= changed - 1
            weight = np.float64(weights[row])
            if seconds[row] >= 0:
                _add(rows, row, -weight, sums, int(seconds[row]))
            _add(rows, row, weight, sums, int(labels[row]))
        store(state.near, start, near)
        store(seconds, start, second)
    return cost


@inlined
def _move(centers: np.ndarray, sums: np.ndarray, cluster: int, step_size: float) -> float:
    """Move a centre towards its mean, and return the SSE that the mean would save."""
    width = centers.shape[1]
    at = np.uintp(cluster)
    per_weight = 1 / sums[at, width]
    squares = 0.0
    for column in range(width):
        delta = sums[at, column] * per_weight - centers[at, column]
        centers[at, column] += step_size * delta
        squares += delta * delta
    return squares * sums[at, width]


@step
def _recenter(points: Points, state: State, k: int, step_size: float) -> float:
    """Move every centre. One that has no rows goes to the row that adds most to the SSE."""
    centers, sums, near = state.centers, state.sums, state.near
    saved = 0.0
    for cluster in range(k):
        if sums[cluster, -1] > 0:
            saved += _move(centers, sums, cluster, step_size)
            continue
        worst = 0
        for row in range(points.size):
            if near[row] * points.weights[row] > near[worst] * points.weights[worst]:
                worst = row
        saved += near[worst] * points.weights[worst]
        near[worst] = 0
        for column in range(centers.shape[1]):
            centers[cluster, column] = points.rows[worst, column]
    return saved


@step
def _exchange(points: Points, state: State, k: int) -> float:
    """Move single rows wherever that lowers the SSE once both centres follow (Hartigan), and return the SSE saved."""
    rows, centers, sums, labels = points.rows, state.centers, state.sums, state.labels
    mass = rows.shape[1]  # the column of `sums` that holds the weight
    lightest = np.inf
    for cluster in range(k):
        lightest = min(lightest, sums[cluster, mass])
    saved = 0.0
    for row in range(points.size):
        own, weight = int(labels[row]), np.float64(points.weights[row])
        rest = sums[own, mass] - weight
        # If even the lightest cluster would not gain at the second nearest distance, none can.
        if state.second[row] * lightest * rest >= state.near[row] * (lightest + weight) * sums[own, mass]:
            continue
        if sums[own, mass + 1] < 2 or rest <= 0:
            continue
        leaving = between(rows, row, centers, own) * sums[own, mass] / rest
        target, joining = own, leaving * (1 - _LEAST_GAIN)
        for cluster in range(k):
            increase = between(rows, row, centers, cluster) * sums[cluster, mass] / (sums[cluster, mass] + weight)
            if increase < joining and cluster != own:
                target, joining = cluster, increase
        if target != own and weight > 0:
            saved += weight * (leaving - joining)
            labels[row] = target
            _add(rows, row, -weight, sums, own)
            _add(rows, row, weight, sums, target)
            _move(centers, sums, own, 1.0)
            _move(centers, sums, target, 1.0)
    return saved


@step
def descend(points: Points, state: State, k: int, tolerance: float, to_beat: float) -> float:
    """Lower the SSE until a step saves less than `tolerance` of it, or `to_beat` is out of reach. Return the SSE."""
    small_clusters = points.size < (_SMALL_CLUSTER + points.rows.shape[1]) * k
    step_size = 1.0
    cost = saved = 0.0
    for iteration in range(_MOST_STEPS):
        cost = assign(points, state, k)
        saved = _recenter(points, state, k, step_size)
        if small_clusters and iteration > 0:
            saved += _exchange(points, state, k)
        if saved <= (tolerance + ROUNDING) * cost or (iteration > 1 and cost - _STEPS_TO_CATCH_UP * saved > to_beat):
            break
        if not small_clusters and tolerance > 0 and saved < _OVERSHOOT_BELOW * cost:
            step_size = OVERSHOOT
    for cluster in range(k):
        if state.sums[cluster, -1] > 0:
            _move(state.centers, state.sums, cluster, 1.0)
    return max(cost - saved, 0.0)
