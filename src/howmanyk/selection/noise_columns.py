"""Find noise columns: normal or uniform ones that are unrelated to every other, and only blur the distances."""

from statistics import NormalDist

import numpy as np

from howmanyk.kernels.products import product
from howmanyk.preprocessing.associations import by_chance, chi_squared, quantile_bins

_WIDEST = 128  # wider tables rely on their principal axes alone
_NARROWEST = 3
_BINS = 12  # of equal probability, for the test of a column's distribution
_FEWEST_ROWS = 5 * _BINS  # a chi-squared test needs about five rows in each bin
_CLEAR_STRENGTH = 1.5  # noise loses weight only once another column is this far beyond chance
_LEAST_WEIGHT = 0.15  # a column is never dropped, since the tests may miss weak structure
_NORMAL_EDGES = np.array([NormalDist().inv_cdf(quantile) for quantile in np.arange(1, _BINS) / _BINS])
_UNIFORM_EDGES = (np.arange(1, _BINS) / (_BINS / 2) - 1) * np.sqrt(3)


def column_weights(centred: np.ndarray) -> np.ndarray:
    """1 for each column that may show groups. A noise column gets less, the clearer the others are."""
    size, width = centred.shape
    if not _NARROWEST <= width <= _WIDEST or size < _FEWEST_ROWS:
        return np.ones(width)
    columns = np.ascontiguousarray(centred.T, np.float32)
    ordered = np.sort(columns, axis=1)
    strength = np.maximum(_dependence(columns), _misfit(ordered))
    noise_weight = np.clip(_CLEAR_STRENGTH / max(strength.max(), 1), _LEAST_WEIGHT, 1)
    return np.where(strength < 1, noise_weight, 1.0)


def _dependence(columns: np.ndarray) -> np.ndarray:
    """Each column's strongest association with another, where 1 is the most that chance gives."""
    width, size = columns.shape
    bins = 3 if size < 200 else 5  # so that each pair of bins expects enough rows
    tables = chi_squared(quantile_bins(columns, bins), np.full(width, bins))
    unit = columns / np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), 1e-30)
    linear = size * np.square(product(unit, unit.T))
    strength = np.maximum(tables / by_chance((bins - 1) ** 2, width), linear / by_chance(1, width))
    np.fill_diagonal(strength, 0)
    return strength.max(axis=1)


def _misfit(ordered: np.ndarray) -> np.ndarray:
    """How far each column is from both a normal and a uniform, where 1 is the most that chance gives."""
    size = ordered.shape[1]
    edges = np.concatenate([_NORMAL_EDGES, _UNIFORM_EDGES]) * ordered.std(axis=1, keepdims=True, dtype=np.float64)
    below = np.array(
        [np.searchsorted(column, at) for column, at in zip(ordered, edges.astype(np.float32), strict=True)]
    )
    counts = np.diff(below.reshape(-1, 2, _BINS - 1), axis=2, prepend=0, append=size)
    return (np.square(counts - size / _BINS).sum(axis=2) / (size / _BINS)).min(axis=1) / by_chance(_BINS - 2, tests=2)
