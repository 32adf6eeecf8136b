"""Partitions into communities of the neighbour graph. They follow classes that overlap, where no valley parts them."""

from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.louvain import WeightedGraph, communities
from howmanyk.kernels.neighbours import nearest_neighbours
from howmanyk.kernels.points import pack
from howmanyk.selection.candidates import SampleGeometry
from howmanyk.selection.projection import Projection
from howmanyk.threads import run_each

# From fine to coarse, each starting from the one before. 1 is the usual choice, and mostly splits real classes.
_RESOLUTIONS = (1.0, 0.65, 0.45, 0.3, 0.18, 0.1, 0.05)
_FINE_RESOLUTIONS = (6.0, 3.0, 1.7)
_RUNS = 2
_MOST_NEIGHBOURS = 20
_CLEAR_SHARE = 0.7  # of the edges' weight lies within clear communities


@dataclass(frozen=True, kw_only=True)
class Communities:
    projection: Projection
    points: np.ndarray
    labelings: list[np.ndarray]  # each of two communities or more
    fine_labelings: list[np.ndarray]  # for when the clusters are many
    finest: np.ndarray
    finest_is_clear: bool

    @classmethod
    def of(cls, geometry: SampleGeometry, seed: int, threads: int) -> "Communities":
        projection = geometry.axes.wide_projection
        points = projection.project(geometry.axes.scaler.transform(geometry.rows))
        graph = _neighbour_graph(points, threads)

        def run(number: int) -> list[np.ndarray]:
            return _from_fine_to_coarse(graph, np.random.default_rng([seed, number]))

        runs = run_each(run, range(_RUNS), threads if graph.size > 500 else 1)
        n_fine, finest = len(_FINE_RESOLUTIONS), runs[0][0]
        return cls(
            projection=projection,
            points=points,
            labelings=[labels for one in runs for labels in one[n_fine:] if labels.any()],
            fine_labelings=[labels for one in runs for labels in one[1:n_fine] if labels.any()],
            finest=finest,
            finest_is_clear=graph.share_within(finest) >= _CLEAR_SHARE,
        )


def about_k_communities(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    found = _from_fine_to_coarse(_neighbour_graph(points, threads=1), rng)
    return min(found, key=lambda labels: abs(np.log((labels.max() + 1) / k)))


def _from_fine_to_coarse(graph: WeightedGraph, rng: np.random.Generator) -> list[np.ndarray]:
    found = [np.arange(graph.size)]
    for resolution in (*_FINE_RESOLUTIONS, *_RESOLUTIONS):
        found.append(communities(graph, resolution, rng, found[-1]))
    return found[1:]


def _neighbour_graph(points: np.ndarray, threads: int) -> WeightedGraph:
    """Each row's edges fade from its nearest neighbour on, and add up to the same for every row, as in UMAP."""
    size = len(points)
    count = min(_MOST_NEIGHBOURS, int(1.3 * np.sqrt(size)), size - 1)
    neighbours, distances = nearest_neighbours(pack(points), count, threads)
    beyond = (distances - distances[:, :1]).astype(np.float64)
    scales = np.maximum(beyond.mean(axis=1, keepdims=True), 1e-9)
    for _ in range(8):
        scales *= np.log2(count) / np.exp(-beyond / scales).sum(axis=1, keepdims=True)
    rows, others, weights = np.repeat(np.arange(size), count), neighbours.ravel(), np.exp(-beyond / scales).ravel()
    return WeightedGraph.of(np.r_[rows, others], np.r_[others, rows], np.r_[weights, weights], size)
