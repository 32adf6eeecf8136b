"""The rows that the verdict looks at."""

import numpy as np

from howmanyk.preprocessing.dither import MOST_COARSE_LEVELS
from howmanyk.sampling import extremes, in_canonical_order, systematic

SAMPLE_ROWS = 4000
_HEAVY, _HEAVY_SHARE = 12, 0.015  # times the usual copies of a row, and of all rows
_LEAST_REPEATS = 8
_FEW_COPIES = 1.1  # rows for each distinct one; rounding alone gives so many


def representative_rows(
    values: np.ndarray, weights: np.ndarray, rng: np.random.Generator, threads: int
) -> tuple[np.ndarray, int]:
    """Indices of an unweighted sample that does not depend on row order, and the number of distinct rows.

    Copies of a row are no new evidence, unless the data lie on a lattice so coarse that rows must coincide.
    """
    rows, masses = in_canonical_order(values, weights, threads)
    whole = bool((masses == np.rint(masses)).all())
    total = int(masses.sum() if whole else np.count_nonzero(weights))
    has_copies = len(rows) < 10 * SAMPLE_ROWS and total > _FEW_COPIES * len(rows)
    is_coarse = len(rows) <= 20 or (has_copies and _fills_a_lattice(values[rows]))
    usual = np.median(masses[:: 1 + len(masses) // 50_000])
    heavy = np.flatnonzero(masses > max(_HEAVY_SHARE * masses.sum(), _HEAVY * usual))
    if is_coarse or (whole and total <= _FEW_COPIES * len(rows) and not len(heavy)):
        return rows[systematic(masses, min(total, SAMPLE_ROWS), rng)], len(rows)
    # Repeats would look like tiny clusters. They are kept only for a heavy row that has no other near it.
    size = min(len(rows), SAMPLE_ROWS)
    drawn = np.unique(systematic(np.ones(size) if whole and size == len(rows) else masses, size, rng))
    if len(heavy):
        lone = heavy[_are_lone(values[rows[heavy]], values[rows[drawn]])]
        repeats = np.ceil(min(size, SAMPLE_ROWS // 4) * masses[lone] / masses.sum()).astype(np.intp)
        drawn = np.sort(np.append(drawn, np.repeat(lone, np.maximum(repeats, _LEAST_REPEATS))))
    return rows[drawn], len(rows)


def _are_lone(heavy: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Whether each lies much further from its nearest other row than nearly all rows do."""
    low, high = extremes(sample)
    usual = sample[:: 1 + len(sample) // 100]
    rows, others = ((part - low) / np.where(high > low, high - low, 1) for part in (np.vstack([heavy, usual]), sample))
    squares = np.array([np.nansum(np.square(others - row), axis=1) for row in rows])
    nearest = np.where(squares > 0, squares, np.inf).min(axis=1)
    return nearest[: len(heavy)] > 4 * np.quantile(nearest[len(heavy) :], 0.9)


def _fills_a_lattice(distinct: np.ndarray) -> bool:
    if distinct.shape[1] > 1:
        n_levels = 1 + (np.diff(np.sort(distinct, axis=0), axis=0) > 0).sum(axis=0)
        return bool(n_levels.max() <= MOST_COARSE_LEVELS or np.log(n_levels).sum() <= np.log(20 * len(distinct)))
    spacings = np.diff(np.sort(distinct[~np.isnan(distinct[:, 0]), 0]))
    return bool(np.median(spacings) < 1.01 * np.quantile(spacings, 0.2))
