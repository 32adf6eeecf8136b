"""Squared distances from a block of rows to other rows. Every other kernel builds on these.

They square differences. The expansion |x|² - 2xc + |c|² has fewer operations, but in float32 it cannot tell apart
tight clusters that lie far from the origin.
"""

import numpy as np

from howmanyk.kernels.jit import inlined, kernel
from howmanyk.kernels.points import Points, aligned
from howmanyk.kernels.simd import LANES, Lanes, broadcast, load, maximum, minimum, store, where_less


@inlined
def to_one(blocks: np.ndarray, block: int, others: np.ndarray, other: int) -> Lanes:
    width = blocks.shape[1]
    squares = broadcast(0.0)
    for column in range(width):
        delta = load(blocks, (block * width + column) * LANES) - others[np.uintp(other), column]
        squares += delta * delta
    return squares


@inlined
def to_four(blocks: np.ndarray, block: int, others: np.ndarray, first: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Four at once share each load, and keep the processor's multipliers busy."""
    width = blocks.shape[1]
    a = b = c = d = broadcast(0.0)
    for column in range(width):
        values = load(blocks, (block * width + column) * LANES)
        delta = values - others[np.uintp(first), column]
        a += delta * delta
        delta = values - others[np.uintp(first + 1), column]
        b += delta * delta
        delta = values - others[np.uintp(first + 2), column]
        c += delta * delta
        delta = values - others[np.uintp(first + 3), column]
        d += delta * delta
    return a, b, c, d


@inlined
def _rank(squares: Lanes, index: int, label: Lanes, near: Lanes, second: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    return where_less(squares, near, index, label), minimum(squares, near), minimum(second, maximum(squares, near))


@inlined
def two_nearest(blocks: np.ndarray, block: int, centers: np.ndarray, k: int) -> tuple[Lanes, Lanes, Lanes]:
    """For each row of a block: its nearest centre, and its squared distances to that one and to the next."""
    label = broadcast(0.0)
    near = second = broadcast(np.inf)
    for first in range(0, k - 3, 4):
        a, b, c, d = to_four(blocks, block, centers, first)
        label, near, second = _rank(a, first, label, near, second)
        label, near, second = _rank(b, first + 1, label, near, second)
        label, near, second = _rank(c, first + 2, label, near, second)
        label, near, second = _rank(d, first + 3, label, near, second)
    for index in range(k - k % 4, k):
        label, near, second = _rank(to_one(blocks, block, centers, index), index, label, near, second)
    return label, near, second


@inlined
def between(rows: np.ndarray, row: int, others: np.ndarray, other: int) -> float:
    squares = np.float32(0.0)
    for column in range(rows.shape[1]):
        delta = rows[np.uintp(row), column] - others[np.uintp(other), column]
        squares += delta * delta
    return squares  # type: ignore[return-value]


def nearest(points: Points, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, and the squared distance to it."""
    labels, squares = aligned(len(points.rows)), aligned(len(points.rows))
    _nearest(points.blocks, np.array(centers, np.float32, order="C"), labels, squares)
    return labels[: points.size].astype(np.intp), squares[: points.size]


def squares_to_own(rows: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From each float32 row to the centre of its label. A label of -1 gets that of 0."""
    squares = np.empty(len(rows), np.float32)
    _to_own(rows, np.array(centers, np.float32, order="C"), labels, squares)
    return squares


@kernel
def _to_own(rows: np.ndarray, centers: np.ndarray, labels: np.ndarray, squares: np.ndarray) -> None:
    for row in range(len(rows)):
        squares[row] = between(rows, row, centers, max(labels[row], 0))


@kernel
def _nearest(blocks: np.ndarray, centers: np.ndarray, labels: np.ndarray, squares: np.ndarray) -> None:
    for block in range(len(blocks)):
        label, near, _ = two_nearest(blocks, block, centers, len(centers))
        store(labels, block * LANES, label)
        store(squares, block * LANES, near)
