"""Nearest neighbours and spanning trees by brute force, which is fastest for a few thousand rows."""

import numpy as np

from howmanyk.kernels.distances import to_four, to_one
from howmanyk.kernels.jit import inlined, kernel
from howmanyk.kernels.points import Points, aligned
from howmanyk.kernels.simd import LANES, broadcast, less_bits, load, lowest_bit, maximum, minimum, store, where_less
from howmanyk.threads import run_each

_BLOCKS_PER_TASK = 16
_TIE_BREAK = 1e-4  # many edges are equally long; this share of the plain distance favours the nearest row


def nearest_neighbours(points: Points, count: int, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the indices of its `count` nearest other rows and the distances to them, nearest first."""
    indices = np.zeros((len(points.rows), count), np.int32)
    squares = np.full((len(points.rows), count), np.inf, np.float32)
    blocks = len(points.blocks)

    def search(first: int) -> None:
        _search(points, first, min(first + _BLOCKS_PER_TASK, blocks), indices, squares, aligned(2, LANES))

    run_each(search, range(0, blocks, _BLOCKS_PER_TASK), threads)
    return indices[: points.size], np.sqrt(squares[: points.size])


@inlined
def _insert(square: float, other: int, row: int, indices: np.ndarray, squares: np.ndarray) -> None:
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
        for scanned in range(0, padded, 4):
            start = (scanned + (block + 3 * len(points.blocks) - 2) * LANES) % padded
            for offset, found in enumerate(to_four(points.blocks, block, points.rows, start)):
                closer = less_bits(found, load(lanes, 0))
                if closer and start + offset < points.size:
                    store(lanes, LANES, found)
                    while closer:
                        lane = lowest_bit(closer)
                        closer &= closer - 1
                        row = block * LANES + lane
                        if row != start + offset:
                            _insert(lanes[1, lane], start + offset, row, indices, squares)
                            lanes[0, lane] = squares[row, -1]


def spanning_tree(points: Points, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The minimum spanning tree when no edge counts as shorter than the radius of either end (mutual reachability).

    Returns the ends of its edges as [edge, 2], and their lengths, shortest first.
    """
    core_squares, to_tree, via = aligned(3, len(points.rows))
    core_squares[: points.size] = np.square(radii)
    core_squares[points.size :] = np.inf  # the padding never joins the tree
    to_tree[:] = np.inf
    via[:] = 0
    ends, squares = np.empty((points.size - 1, 2), np.int32), np.empty(points.size - 1, np.float32)
    _prim(points, core_squares, to_tree, via, aligned(2, LANES), ends, squares)
    order = np.argsort(squares, kind="stable")
    return ends[order], np.sqrt(squares[order])


@kernel
def _prim(
    points: Points,
    core_squares: np.ndarray,
    to_tree: np.ndarray,
    via: np.ndarray,
    lanes: np.ndarray,
    ends: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Lengths are squared. `to_tree` holds each row's shortest edge to the tree so far, and `via` its other end."""
    newest = 0
    for edge in range(len(ends)):
        newest_core = core_squares[newest]
        core_squares[newest] = to_tree[newest] = np.inf  # so that no row joins twice
        shortest = broadcast(np.inf)
        shortest_block = broadcast(0.0)
        for block in range(len(points.blocks)):
            at = block * LANES
            plain = to_one(points.blocks, block, points.rows, newest)
            length = maximum(maximum(plain, newest_core), load(core_squares, at)) + plain * _TIE_BREAK
            before = load(to_tree, at)
            store(via, at, where_less(length, before, newest, load(via, at)))
            length = minimum(length, before)
            store(to_tree, at, length)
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
