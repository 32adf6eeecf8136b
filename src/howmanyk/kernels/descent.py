"""Improve one set of centres until it settles: Lloyd's steps, then Hartigan's single moves."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.distances import between, two_nearest
from howmanyk.kernels.jit import inlined, step
from howmanyk.kernels.points import Points, aligned
from howmanyk.kernels.simd import LANES, less_bits, load, lowest_bit, store, total

OVERSHOOT = 1.8  # below 2, moving a centre past its mean still lowers the SSE, and it halves the steps needed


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
    rows, blocks, weights, _ = points
    centers, sums, labels, nears, seconds = state
    cost = 0.0
    for block in range(len(blocks)):
        start = block * LANES
        label, near, second = two_nearest(blocks, block, centers, k)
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
        store(nears, start, near)
        store(seconds, start, second)
    return cost


@inlined
def _move(centers: np.ndarray, sums: np.ndarray, cluster: int, stride: float) -> float:
    """Move a centre towards its mean, and return the SSE that the mean would save."""
    width = centers.shape[1]
    at = np.uintp(cluster)
    share = 1 / sums[at, width]
    squares = 0.0
    for column in range(width):
        gap = sums[at, column] * share - centers[at, column]
        centers[at, column] += stride * gap
        squares += gap * gap
    return squares * sums[at, width]


@step
def _recenter(points: Points, state: State, k: int, stride: float) -> float:
    """Move every centre. One that has no rows goes to the row that is served worst."""
    centers, sums, _, near, _ = state
    saved = 0.0
    for cluster in range(k):
        if sums[cluster, -1] > 0:
            saved += _move(centers, sums, cluster, stride)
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
    """Move single rows wherever that pays once both centres follow (Hartigan), and return the SSE saved."""
    rows, _, weights, size = points
    centers, sums, labels, near, second = state
    mass = rows.shape[1]
    lightest = np.inf
    for cluster in range(k):
        lightest = min(lightest, sums[cluster, mass])
    saved = 0.0
    for row in range(size):
        own, weight = int(labels[row]), np.float64(weights[row])
        rest = sums[own, mass] - weight
        if second[row] * lightest * rest >= near[row] * (lightest + weight) * sums[own, mass]:
            continue
        if sums[own, mass + 1] < 2 or rest <= 0:
            continue
        leaving = between(rows, row, centers, own) * sums[own, mass] / rest
        target, joining = own, leaving * (1 - 1e-6)
        for cluster in range(k):
            price = between(rows, row, centers, cluster) * sums[cluster, mass] / (sums[cluster, mass] + weight)
            if price < joining and cluster != own:
                target, joining = cluster, price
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
    small_clusters = points.size < (64 + points.rows.shape[1]) * k  # only there does one row move a centre much
    stride = 1.0
    cost = saved = 0.0
    for turn in range(300):
        cost = assign(points, state, k)
        saved = _recenter(points, state, k, stride)
        if small_clusters and turn > 0:
            saved += _exchange(points, state, k)
        if saved <= (tolerance + 1e-11) * cost or (turn > 1 and cost - 12 * saved > to_beat):
            break
        if not small_clusters and tolerance > 0 and saved < 0.01 * cost:
            stride = OVERSHOOT
    for cluster in range(k):
        if state.sums[cluster, -1] > 0:
            _move(state.centers, state.sums, cluster, 1.0)
    return max(cost - saved, 0.0)
