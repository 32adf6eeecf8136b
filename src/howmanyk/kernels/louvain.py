"""Communities of a graph, by the Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre 2008)."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import kernel

_MOST_SWEEPS = 20
_SETTLED = 500  # a sweep that moves no more than one node in so many is the last


class WeightedGraph(NamedTuple):
    """Each edge stands in both directions, sorted by its source."""

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    size: int

    @classmethod
    def of(cls, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, size: int) -> "WeightedGraph":
        """Edges with the same ends are added up."""
        keys = sources.astype(np.int64) * size + targets
        if size * size <= 4 * len(keys):
            sums = np.bincount(keys, weights, size * size)
            keys = np.flatnonzero(sums)
            return cls(keys // size, keys % size, sums[keys], size)
        keys, edge = np.unique(keys, return_inverse=True)
        return cls(keys // size, keys % size, np.bincount(edge, weights), size)

    def share_within(self, labels: np.ndarray) -> float:
        return float(self.weights[labels[self.sources] == labels[self.targets]].sum() / self.weights.sum())


def communities(graph: WeightedGraph, resolution: float, rng: np.random.Generator, start: np.ndarray) -> np.ndarray:
    """Labels from 0 that make the modularity high. `start` is a finer partition, or each node alone.

    Nodes move again after their communities have merged, which mends the borders (Rotta and Noack 2011).
    """
    labels = _moved(graph, resolution, rng, start)
    count = int(labels.max()) + 1
    if count == graph.size:
        return labels
    coarse = WeightedGraph.of(labels[graph.sources], labels[graph.targets], graph.weights, count)
    return _moved(graph, resolution, rng, communities(coarse, resolution, rng, np.arange(count))[labels])


def _moved(graph: WeightedGraph, resolution: float, rng: np.random.Generator, start: np.ndarray) -> np.ndarray:
    labels, degrees = start.astype(np.int64), np.bincount(graph.sources, graph.weights, graph.size)
    nodes = _Nodes(
        starts=np.searchsorted(graph.sources, np.arange(graph.size + 1)),
        degrees=degrees,
        order=rng.permutation(graph.size),
        totals=np.bincount(labels, degrees, graph.size),
        links=np.zeros(graph.size),
        linked=np.empty(graph.size, np.int64),
    )
    _move_nodes(graph.targets, graph.weights, nodes, resolution / graph.weights.sum(), labels)
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


class _Nodes(NamedTuple):
    starts: np.ndarray  # [node], its first edge
    degrees: np.ndarray
    order: np.ndarray
    totals: np.ndarray  # [community], of its nodes' degrees
    links: np.ndarray  # [community], from the node at hand
    linked: np.ndarray  # the communities that it has links to


@kernel
def _move_nodes(targets: np.ndarray, weights: np.ndarray, nodes: _Nodes, price: float, labels: np.ndarray) -> None:
    starts, degrees, order, totals, links, linked = nodes
    for _ in range(_MOST_SWEEPS):
        n_moved = 0
        for turn in range(len(order)):
            node, n_linked = order[turn], 0
            for edge in range(starts[node], starts[node + 1]):
                if targets[edge] != node:
                    community = labels[targets[edge]]
                    if links[community] == 0:
                        linked[n_linked] = community
                        n_linked += 1
                    links[community] += weights[edge] + 1e-12
            own = best = labels[node]
            totals[own] -= degrees[node]
            best_gain = links[own] - price * degrees[node] * totals[own]
            for at in range(n_linked):
                community = linked[at]
                gain = links[community] - price * degrees[node] * totals[community]
                if gain > best_gain + 1e-12:
                    best, best_gain = community, gain
                links[community] = 0
            totals[best] += degrees[node]
            labels[node] = best
            n_moved += best != own
        if n_moved * _SETTLED <= len(order):
            break
