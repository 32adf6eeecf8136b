"""The sample's nearest-neighbour graph, and two spanning trees that follow its density."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import inlined, kernel
from howmanyk.kernels.neighbours import nearest_neighbours, spanning_tree
from howmanyk.kernels.points import Points
from howmanyk.threads import run_each

_SHORTEST = 1e-6  # repeated rows are this far apart; the sample's radius is 1
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 4, 16  # between these, a little under the root of the number of rows
_LINKED_SHARE = 0.65  # of the neighbours get an edge; the farther ones only measure density
_LOWEST_DIMENSION, _HIGHEST_DIMENSION = 0.7, 40  # repeated or equidistant rows would give absurd estimates
_MOST_DISTANCE_DECAY, _MOST_SPARSENESS_DECAY = 12, 4  # in an affinity's exponent, so that no edge vanishes
_FINE_NEIGHBOURS = 3
_FINE_SIZE_POWER, _BROAD_SIZE_POWER = 0.25, 0.4  # how much a side's size adds to an edge's prominence
_THREADED_ROWS = 1000  # fewer are not worth handing to threads


class Tree(NamedTuple):
    """A spanning tree, whose long edges cross the gaps and valleys."""

    ends: np.ndarray  # [edge, 2], shortest edge first
    log_lengths: np.ndarray  # [edge]
    radii: np.ndarray  # [row], log of the radius that holds its neighbours; low where rows are dense
    prominence: np.ndarray  # [edge], how far the lesser of its two sides stands above it, weighed by that side's size


class Graph(NamedTuple):
    neighbours: np.ndarray  # [row, rank]
    affinities: np.ndarray  # [row, rank], from 1 for a close neighbour down to 0, by the two rows' own scales
    fine: Tree  # sees narrow gaps
    broad: Tree  # sees valleys, and is not bridged by noise
    dimension: float  # how many dimensions the rows fill locally
    variance_floor: float  # the usual squared distance to a near neighbour; no finer spread can be measured
    clumping: float  # the usual row's widest step from one neighbour to the next, over its mean step


def build_graph(points: Points, threads: int) -> Graph:
    count = min(points.size - 1, int(np.clip(0.9 * np.sqrt(points.size), _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)))
    neighbours, distances = nearest_neighbours(points, count, threads)
    logs = np.log(np.maximum(distances, _SHORTEST), dtype=np.float64)
    # The more dimensions, the more slowly distance grows with a neighbour's rank (Levina and Bickel).
    growth = float(np.median((logs[:, -1:] - logs).mean(axis=1)))
    dimension = np.clip(0.9 / max(growth, 1e-3), _LOWEST_DIMENSION, _HIGHEST_DIMENSION)
    linked = max(1, int(_LINKED_SHARE * count))
    scales = np.exp(logs[:, linked // 2])
    near = np.ascontiguousarray(neighbours[:, :linked])
    scaled_squares = np.square(distances[:, :linked]) / (scales[:, None] * scales[near])
    affinities = np.exp(-np.minimum(scaled_squares, _MOST_DISTANCE_DECAY))
    smoothed = (logs[:, -1] + 2 * logs[neighbours, -1].mean(axis=1)) / 3
    # Edges through sparse regions count for less, so that background noise neither joins groups nor forms its own.
    sparseness = np.maximum(smoothed[:, None], smoothed[near]) - np.median(smoothed)
    affinities *= np.exp(-np.clip(dimension * sparseness, 0, _MOST_SPARSENESS_DECAY))

    def tree(radii: np.ndarray, size_power: float) -> Tree:
        ends, lengths = spanning_tree(points, np.exp(radii))
        tree = Tree(ends, log_lengths=np.log(lengths, dtype=np.float64), radii=radii, prominence=np.empty(len(ends)))
        _score_edges(tree, size_power, np.arange(points.size), np.ones(points.size), radii.copy())
        return tree

    plans = [(logs[:, :_FINE_NEIGHBOURS].mean(axis=1), _FINE_SIZE_POWER), (smoothed, _BROAD_SIZE_POWER)]
    fine, broad = run_each(lambda plan: tree(*plan), plans, threads if points.size > _THREADED_ROWS else 1)
    return Graph(
        neighbours=near,
        affinities=affinities,
        fine=fine,
        broad=broad,
        dimension=float(dimension),
        variance_floor=float(np.median(scales) ** 2),
        clumping=_clumping(logs),
    )


def _clumping(logs: np.ndarray) -> float:
    """In a smooth density the steps, each times its rank, are exponential with one mean, whatever the dimension."""
    steps = np.diff(logs[::4], axis=1) * np.arange(1, logs.shape[1])
    return float(np.median(steps.max(axis=1) / (steps.mean(axis=1) + 1e-12))) if steps.size else 0.0


@inlined
def root_of(parents: np.ndarray, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def _score_edges(tree: Tree, size_power: float, parents: np.ndarray, sizes: np.ndarray, radii: np.ndarray) -> None:
    scores = tree.prominence
    for edge in range(len(scores)):
        a, b = root_of(parents, np.intp(tree.ends[edge, 0])), root_of(parents, np.intp(tree.ends[edge, 1]))
        scores[edge] = np.inf
        for side in (a, b):
            height = tree.log_lengths[edge] - radii[side] / sizes[side]
            scores[edge] = min(scores[edge], height * (sizes[side] ** size_power - 1))
        parents[b] = a
        sizes[a] += sizes[b]
        radii[a] += radii[b]
