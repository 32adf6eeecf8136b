"""What the sample's rows know of their neighbours."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import inlined, kernel
from howmanyk.kernels.neighbours import nearest_neighbours, spanning_tree
from howmanyk.kernels.points import Points
from howmanyk.threads import run_each

_SHORTEST = 1e-6  # repeated rows are this far apart; the sample's radius is 1


class Tree(NamedTuple):
    """A spanning tree, whose long edges cross the gaps and valleys."""

    ends: np.ndarray  # [edge, 2], shortest edge first
    levels: np.ndarray  # [edge], log length
    radii: np.ndarray  # [row], log of the radius that holds its neighbours; low where rows are dense
    prominence: np.ndarray  # [edge], how far the lesser of its two sides stands above it, weighed by that side's size


class Graph(NamedTuple):
    neighbours: np.ndarray  # [row, rank]
    ties: np.ndarray  # [row, rank], from 1 for a close neighbour down to 0, by the two rows' own scales
    fine: Tree  # sees narrow gaps
    broad: Tree  # sees valleys, and is not bridged by noise
    dimension: float  # how many dimensions the rows fill locally
    grain: float  # the usual squared distance to a near neighbour


def build_graph(points: Points, threads: int) -> Graph:
    count = min(points.size - 1, int(np.clip(0.9 * np.sqrt(points.size), 4, 16)))
    neighbours, distances = nearest_neighbours(points, count, threads)
    logs = np.log(np.maximum(distances, _SHORTEST), dtype=np.float64)
    dimension = np.clip(0.9 / max(float(np.median((logs[:, -1:] - logs).mean(axis=1))), 1e-3), 0.7, 40)
    linked = max(1, int(0.65 * count))
    scales = np.exp(logs[:, linked // 2])
    near = np.ascontiguousarray(neighbours[:, :linked])
    ties = np.exp(-np.minimum(np.square(distances[:, :linked]) / (scales[:, None] * scales[near]), 12))
    smoothed = (logs[:, -1] + 2 * logs[neighbours, -1].mean(axis=1)) / 3
    # Ties through sparse regions count for less, so that background noise neither joins groups nor forms its own.
    sparseness = np.maximum(smoothed[:, None], smoothed[near]) - np.median(smoothed)
    ties *= np.exp(-np.clip(dimension * sparseness, 0, 4))

    def tree(radii: np.ndarray, size_power: float) -> Tree:
        ends, lengths = spanning_tree(points, np.exp(radii))
        tree = Tree(ends, np.log(lengths, dtype=np.float64), radii, np.empty(len(ends)))
        _score_edges(tree, size_power, np.arange(points.size), np.ones(points.size), radii.copy())
        return tree

    plans = [(logs[:, :3].mean(axis=1), 0.25), (smoothed, 0.4)]
    fine, broad = run_each(lambda plan: tree(*plan), plans, threads if points.size > 1000 else 1)
    return Graph(near, ties, fine, broad, float(dimension), float(np.median(scales) ** 2))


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
            height = tree.levels[edge] - radii[side] / sizes[side]
            scores[edge] = min(scores[edge], height * (sizes[side] ** size_power - 1))
        parents[b] = a
        sizes[a] += sizes[b]
        radii[a] += radii[b]
