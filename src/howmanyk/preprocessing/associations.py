"""Which columns go together more than chance would have it."""

from statistics import NormalDist

import numpy as np

from howmanyk.kernels.products import product

_LEAST_EFFECT = 0.01  # chi-squared over the rows; in a long table, less is significant but of no use


def by_chance(freedom: int | np.ndarray, tests: int) -> np.ndarray:
    """The chi-squared value that one of so many tests passes once in a hundred tables (Wilson-Hilferty)."""
    z = NormalDist().inv_cdf(1 - 0.01 / tests)
    return freedom * (1 - 2 / (9 * freedom) + z * np.sqrt(2 / (9 * freedom))) ** 3


def chi_squared(codes: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
    """[column, column]: Pearson's statistic for each pair. `codes` is [column, row], with -1 for a missing cell."""
    starts, size = np.cumsum(n_levels) - n_levels, codes.shape[1]
    owner = np.repeat(np.arange(len(codes)), n_levels)
    indicators = (codes[owner] == (np.arange(len(owner)) - starts[owner])[:, None]).astype(np.float32)
    seen = product(indicators, indicators.T)
    margins = np.add.reduceat(seen, starts, axis=1)  # [level, column], among the rows that have both columns
    totals = np.add.reduceat(margins, starts, axis=0)
    expected = margins[:, owner] * margins[:, owner].T / np.maximum(totals, 1)[np.ix_(owner, owner)]
    terms = np.square(seen - expected) / np.maximum(expected, 1 / size)
    return np.add.reduceat(np.add.reduceat(terms, starts, axis=0), starts, axis=1)


def quantile_bins(columns: np.ndarray, bins: int) -> np.ndarray:
    """Codes for [column, row] of numbers."""
    counts = (~np.isnan(columns)).sum(axis=1, keepdims=True)
    edges = np.take_along_axis(np.sort(columns, axis=1), np.arange(1, bins) * counts // bins, axis=1)
    return np.where(np.isnan(columns), -1, (columns[:, None] > edges[:, :, None]).sum(axis=1, dtype=np.int8))


def related(categories: list[np.ndarray], measurements: np.ndarray) -> np.ndarray:
    """[category, column]: whether it goes with each of the categories, and then with each of the measurements."""
    size = len(categories[0])
    binned = quantile_bins(measurements.T, 3 if size < 200 else 5)
    codes = np.array([_pooled(own) for own in [*categories, *binned]])
    n_levels = np.maximum(codes.max(axis=1) + 1, 1)
    statistics = chi_squared(codes, n_levels)
    np.fill_diagonal(statistics, 0)
    freedom = np.maximum(np.outer(n_levels - 1, n_levels - 1), 1)
    is_related = statistics > np.maximum(by_chance(freedom, len(codes)), freedom + _LEAST_EFFECT * size)
    return is_related[: len(categories)]


def _pooled(codes: np.ndarray) -> np.ndarray:
    """Rare levels would coincide by chance, so they count as missing."""
    counts = np.bincount(codes + 1, minlength=2)[1:]
    is_common = counts >= 0.7 * np.sqrt(len(codes))
    if is_common.sum() < 2:
        is_common = counts >= max(np.sort(counts)[-2:][0], 0.3 * np.sqrt(len(codes)))
    return np.append(np.where(is_common, np.cumsum(is_common) - 1, -1), -1)[codes]
