"""Nearest neighbours and spanning trees by brute force, which is fastest for a few thousand rows."""

from typing import Any

import numpy as np

from howmanyk.kernels.distances import to_four, to_one
from howmanyk.kernels.jit import inlined, kernel
from howmanyk.kernels.points import Points, aligned
from howmanyk.kernels.simd import LANES, broadcast, less_bits, load, lowest_bit, maximum, minimum, store, where_less
from howmanyk.threads import run_each


def nearest_neighbours(points: Points, count: int, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the indices of its `count` nearest other rows and the distances to them, nearest first."""
    indices = np.zeros((len(points.rows), count), np.int32)
    squares = np.full((len(points.rows), count), np.inf, np.float32)
    blocks = len(points.blocks)

    def search(first: int) -> None:
        _search(points, first, min(first + 16, blocks), indices, squares, aligned(2, LANES))

    run_each(search, range(0, blocks, 16), threads)
    return indices[: points.size], np.sqrt(squares[: points.size])


@inlined
def _offer(square: float, other: int, row: int, indices: np.ndarray, squares: np.ndarray) -> None:
    at = squares.shape[1] - 1
    while at > 0 and squares[row, at - 1] > square:
        squares[row, at], indices[row, at] = squares[row, at - 1], indices[row, at - 1]
        at -= 1
    squares[row, at], indices[row, at] = square, other


@kernel
def _search(points: Points, first: int, last: int, indices: np.ndarray, squares: np.ndarray, lanes: np.ndarray) -> None:
    padded = len(points.rows)
    for block in range(first, last):
        store(lanes, 0, broadcast(np.inf))  # each row's farthest neighbour so far
        # Rows near in order tend to be near in space, so starting among them tightens the bound early.
        for turn in range(0, padded, 4):
            start = (turn + (block + 3 * len(points.blocks) - 2) * LANES) % padded
            for offset, found in enumerate(to_four(points.blocks, block, points.rows, start)):
                closer = less_bits(found, load(lanes, 0))
                if closer and start + offset < points.size:
                    store(lanes, LANES, found)
                    while closer:
                        lane = lowest_bit(closer)
                        closer &= closer - 1
                        row = block * LANES + lane
                        if row != start + offset:
                            _offer(lanes[1, lane], start + offset, row, indices, squares)
                            lanes[0, lane] = squares[row, -1]


def spanning_tree(points: Points, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The minimum spanning tree when no edge counts as shorter than the radius of either end (mutual reachability).

    Returns the ends of its edges as [edge, 2], and their lengths, shortest first.
    """
    floors, reach, via = aligned(3, len(points.rows))
    floors[: points.size], floors[points.size :], reach[:], via[:] = np.square(radii), np.inf, np.inf, 0
    ends, squares = np.empty((points.size - 1, 2), np.int32), np.empty(points.size - 1, np.float32)
    _prim(points, floors, reach, via, aligned(2, LANES), ends, squares)
    order = np.argsort(squares, kind="stable")
    return ends[order], np.sqrt(squares[order])


@kernel
def _prim(
    points: Points,
    floors: np.ndarray,
    reach: np.ndarray,
    via: np.ndarray,
    lanes: np.ndarray,
    ends: np.ndarray,
    squares: np.ndarray,
) -> None:
    newest = 0
    for edge in range(len(ends)):
        floor = floors[newest]
        floors[newest] = reach[newest] = np.inf  # rows in the tree are out of reach
        shortest: Any = broadcast(np.inf)
        shortest_block = broadcast(0.0)
        for block in range(len(points.blocks)):
            at = block * LANES
            plain = to_one(points.blocks, block, points.rows, newest)
            # A trace of the plain distance breaks the many ties in favour of the nearest row.
            length = maximum(maximum(plain, floor), load(floors, at)) + plain * 1e-4
            before = load(reach, at)
            store(via, at, where_less(length, before, newest, load(via, at)))
            length = minimum(length, before)
            store(reach, at, length)
            shortest_block = where_less(length, shortest, block, shortest_block)
            shortest = minimum(length, shortest)
        store(lanes, 0, shortest)
        store(lanes, LANES, shortest_block)
        best = 0
        for lane in range(LANES):
            if lanes[0, lane] < lanes[0, best]:
                best = lane
        newest = int(lanes[1, best]) * LANES + best
        ends[edge, 0], ends[edge, 1], squares[edge] = via[newest], newest, lanes[0, best]
