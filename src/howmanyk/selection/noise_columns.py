"""Find idle columns: plain noise that is unrelated to every other column, and only blurs the distances."""

from statistics import NormalDist

import numpy as np

_WIDEST = 128  # wider tables rely on their principal axes alone
_FEWEST_ROWS = 60
_NORMAL_EDGES = np.array([NormalDist().inv_cdf(level) for level in np.arange(1, 12) / 12])
_UNIFORM_EDGES = (np.arange(1, 12) / 6 - 1) * np.sqrt(3)


def column_weights(centred: np.ndarray) -> np.ndarray:
    """1 for each column that may show groups. An idle one gets less, the clearer the others are."""
    size, width = centred.shape
    if not 3 <= width <= _WIDEST or size < _FEWEST_ROWS:
        return np.ones(width)
    columns = np.ascontiguousarray(centred.T, np.float32)
    ordered = np.sort(columns, axis=1)
    strength = np.maximum(_dependence(columns, ordered), _oddness(ordered))
    return np.where(strength < 1, np.clip(1.5 / max(strength.max(), 1), 0.15, 1), 1.0)


def _by_chance(freedom: int, tests: int) -> float:
    """The chi-squared value that one of so many tests passes once in a hundred tables (Wilson-Hilferty)."""
    z = NormalDist().inv_cdf(1 - 0.01 / tests)
    return freedom * (1 - 2 / (9 * freedom) + z * np.sqrt(2 / (9 * freedom))) ** 3


def _dependence(columns: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Each column's strongest association with another, where 1 is the most that chance gives."""
    width, size = columns.shape
    bins = 3 if size < 200 else 5
    edges = ordered[:, np.arange(1, bins) * size // bins]
    codes = (columns[:, None] > edges[:, :, None]).sum(axis=1, dtype=np.int8)
    cells = (codes[:, None] == np.arange(bins, dtype=np.int8)[:, None]).reshape(-1, size).astype(np.float32)
    seen = cells @ cells.T
    expected = np.maximum(np.outer(seen.diagonal(), seen.diagonal()) / size, 1e-9)
    tables = (np.square(seen - expected) / expected).reshape(width, bins, width, bins).sum(axis=(1, 3))
    unit = columns / np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), 1e-30)
    straight = size * np.square(unit @ unit.T)
    strength = np.maximum(tables / _by_chance((bins - 1) ** 2, width), straight / _by_chance(1, width))
    np.fill_diagonal(strength, 0)
    return strength.max(axis=1)


def _oddness(ordered: np.ndarray) -> np.ndarray:
    """How far each column is from both a normal and a uniform, where 1 is the most that chance gives."""
    size = ordered.shape[1]
    edges = np.concatenate([_NORMAL_EDGES, _UNIFORM_EDGES]) * ordered.std(axis=1, keepdims=True, dtype=np.float64)
    below = np.array(
        [np.searchsorted(column, at) for column, at in zip(ordered, edges.astype(np.float32), strict=True)]
    )
    counts = np.diff(below.reshape(-1, 2, 11), axis=2, prepend=0, append=size)
    return (np.square(counts - size / 12).sum(axis=2) / (size / 12)).min(axis=1) / _by_chance(10, 2)
