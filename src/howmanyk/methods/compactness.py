"""Scores made from the spread within clusters, W(k), and the distance between their centres."""

import math

import numpy as np

from howmanyk.errors import InputError
from howmanyk.kernels.clustering import squared_distances
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.scores import Scores, lowest
from howmanyk.notes import Note

_LARGEST_EXPONENT = 600  # `exp` overflows a little above 700
_PHAM_THRESHOLD = 0.85  # the paper's: a higher f(k) suggests no clusters


def calinski_harabasz(partitions: Partitions) -> Scores:
    W, n = partitions.inertia, partitions.n_rows
    return Scores({k: (W[1] - W[k]) / W[k] * (n - k) / (k - 1) for k in partitions.splits if W[k] > 0})


def davies_bouldin(partitions: Partitions) -> Scores:
    scores = {}
    for k, clustering in partitions.splits.items():
        labels, centers = clustering.labels, clustering.centers
        distances = np.sqrt(squared_distances(partitions.X, centers, labels))
        radii = np.bincount(labels, distances * partitions.weights) / clustering.masses
        apart = np.array([np.linalg.norm(centers - center, axis=1) for center in centers])
        scores[k] = ((radii[:, None] + radii) / np.where(apart > 0, apart, np.inf)).max(axis=1).mean()
    return Scores(scores)


def jump(partitions: Partitions) -> Scores:
    width = partitions.X.shape[1]
    cells = partitions.weights.sum() * width
    logs = {k: -width / 2 * math.log(W / cells) for k, W in partitions.inertia.items() if W > 0}
    top = max(logs.values(), default=0)
    shift = top if abs(top) > _LARGEST_EXPONENT else 0
    powers = {0: 0.0} | {k: math.exp(value - shift) for k, value in logs.items()}
    jumps = {k: powers[k] - powers[k - 1] for k in partitions.ks if k in powers and k - 1 in powers}
    return Scores(jumps, notes=[Note("jumps_rescaled")] if shift else [])


def krzanowski_lai(partitions: Partitions) -> Scores:
    scaled = {k: k ** (2 / partitions.X.shape[1]) * W for k, W in partitions.inertia.items()}
    drops = {k: scaled[k - 1] - scaled[k] for k in scaled if k - 1 in scaled}
    return Scores({k: abs(drops[k] / drops[k + 1]) for k in partitions.ks if k in drops and drops.get(k + 1)})


def hartigan(partitions: Partitions) -> Scores:
    W, n = partitions.inertia, partitions.n_rows
    return Scores({k: (W[k] / W[k + 1] - 1) * (n - k - 1) for k in partitions.ks if W.get(k + 1)})


def pham(partitions: Partitions) -> Scores:
    W, width = partitions.inertia, partitions.X.shape[1]
    if width == 1:
        raise InputError("pham is defined for two columns or more")
    scores = {}
    for k in partitions.ks:
        if k == 1 or k - 1 in W:
            expected = 1 - 3 / (4 * width) * (5 / 6) ** (k - 2)  # the paper's recursion, solved
            scores[k] = W[k] / (expected * W[k - 1]) if W.get(k - 1) else 1.0
    return Scores(scores)


def lowest_clear_dip(scores: Scores) -> int | None:
    return lowest(scores) if min(scores.values.values()) < _PHAM_THRESHOLD else None


def cubic_clustering_criterion(partitions: Partitions) -> Scores:
    W, n, X = partitions.inertia, partitions.n_rows, partitions.X
    covariance = np.atleast_2d(np.cov(X.T / np.sqrt(W[1] or 1), aweights=partitions.weights, ddof=0))
    edges = np.sqrt(np.maximum(np.linalg.eigvalsh(covariance)[::-1], 1e-300))
    scores, expectations = {}, {}
    for k in partitions.splits:
        # The null is a box cut into k cubes. Only its `spanned` longest edges are longer than a cube's.
        for spanned in range(min(k - 1, len(edges)), 0, -1):
            cubes = edges / np.exp((np.log(edges[:spanned]).sum() - np.log(k)) / spanned)
            if cubes[spanned - 1] >= 1:
                break
        within = (np.where(np.arange(len(edges)) < spanned, 1, cubes**2) / (n + cubes)).sum()
        expected = 1 - within / np.square(cubes).sum() * (n - k) ** 2 / n * (1 + 4 / n)
        if W[k] > 0 and 0 < expected < 1:
            expectations[k] = float(expected)
            scores[k] = np.log((1 - expected) * W[1] / W[k]) * np.sqrt(n * spanned / 2) / (0.001 + expected) ** 1.2
    return Scores(({1: 0.0} if 1 in partitions.ks else {}) | scores, details={"expected_r2": expectations})
