"""Communities of a graph, and the agreement of many partitions."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from howmanyk.kernels.agreement import pairwise_adjusted_rand
from howmanyk.kernels.louvain import WeightedGraph, communities


def graph_of(matrix):
    sources, targets = np.nonzero(matrix)
    return WeightedGraph.of(sources, targets, matrix[sources, targets], len(matrix))


def louvain(matrix, resolution=1.0):
    return communities(graph_of(matrix), resolution, np.random.default_rng(0), np.arange(len(matrix)))


def modularity(matrix, labels):
    degrees = matrix.sum(axis=1)
    return (matrix - np.outer(degrees, degrees) / matrix.sum())[labels[:, None] == labels].sum() / matrix.sum()


def every_partition(size):
    found = [[0]]
    for _ in range(size - 1):
        found = [[*labels, label] for labels in found for label in range(max(labels) + 2)]
    return np.array(found)


@pytest.mark.parametrize("seed", range(5))
def test_the_modularity_is_near_the_best_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((8, 8)) ** 6, 1)
    matrix = upper + upper.T
    best = max(modularity(matrix, labels) for labels in every_partition(8))
    assert modularity(matrix, louvain(matrix)) > best - 0.02


def test_a_ring_of_cliques_shows_the_resolution_limit():
    """Fortunato and Barthelemy (2007): with 30 cliques of 5, modularity prefers to join neighbours."""
    matrix, cliques = np.kron(np.eye(30), 1 - np.eye(5)), np.repeat(np.arange(30), 5)
    firsts = np.arange(0, 150, 5)
    matrix[firsts, firsts - 1] = matrix[firsts - 1, firsts] = 1
    assert modularity(matrix, louvain(matrix)) > modularity(matrix, cliques) == pytest.approx(0.876, abs=1e-3)
    assert adjusted_rand_score(cliques, louvain(matrix, resolution=2)) == 1


def test_every_pair_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    labelings = np.array([rng.integers(k, size=200) for k in (2, 2, 3, 7, 40)], np.int16)
    labelings[1, :150] = labelings[0, :150]
    found = pairwise_adjusted_rand(labelings)
    for a, b in combinations(range(len(labelings)), 2):
        assert found[a, b] == found[b, a] == pytest.approx(adjusted_rand_score(labelings[a], labelings[b]), abs=1e-9)
