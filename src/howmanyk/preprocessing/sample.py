"""The rows that k and the segments are chosen on."""

import numpy as np

from howmanyk.preprocessing.dither import MOST_COARSE_LEVELS
from howmanyk.sampling import extremes, systematic

SAMPLE_ROWS = 4000
_MOST_WEIGHTED_ROWS, _WEIGHTED_CELLS = 12_000, 2**19
_HEAVY, _HEAVY_SHARE = 12, 0.015  # times the usual copies of a row, and of all rows
_LEAST_REPEATS = 8
_FEW_COPIES = 1.1  # rows for each distinct one; rounding alone gives so many


def weighted_rows(rows: np.ndarray, masses: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows with their weights, or an even draw if they are many. Segments are cut on these."""
    most = int(np.clip(_WEIGHTED_CELLS // width, SAMPLE_ROWS, _MOST_WEIGHTED_ROWS))
    if len(rows) <= most:
        return rows, masses
    drawn, repeats = np.unique(systematic(masses, most, np.random.default_rng(0)), return_counts=True)
    return rows[drawn], repeats.astype(np.float64)


def representative_rows(
    values: np.ndarray, weights: np.ndarray, rows: np.ndarray, masses: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Indices of an unweighted sample, from the distinct `rows` and their `masses`.

    Copies of a row are no new evidence, unless the data lie on a lattice so coarse that rows must coincide.
    """
    whole = bool((masses == np.rint(masses)).all())
    total = int(masses.sum() if whole else np.count_nonzero(weights))
    has_copies = len(rows) < 10 * SAMPLE_ROWS and total > _FEW_COPIES * len(rows)
    is_coarse = len(rows) <= 20 or (has_copies and _fills_a_lattice(values[rows]))
    usual = np.median(masses[:: 1 + len(masses) // 50_000])
    heavy = np.flatnonzero(masses > max(_HEAVY_SHARE * masses.sum(), _HEAVY * usual))
    if is_coarse or (whole and total <= _FEW_COPIES * len(rows) and not len(heavy)):
        return rows[systematic(masses, min(total, SAMPLE_ROWS), rng)]
    # Repeats would look like tiny clusters. They are kept only for a heavy row that has no other near it.
    size = min(len(rows), SAMPLE_ROWS)
    drawn = np.unique(systematic(np.ones(size) if whole and size == len(rows) else masses, size, rng))
    if len(heavy):
        lone = heavy[_are_lone(values[rows[heavy]], values[rows[drawn]])]
        repeats = np.ceil(min(size, SAMPLE_ROWS // 4) * masses[lone] / masses.sum()).astype(np.intp)
        drawn = np.sort(np.append(drawn, np.repeat(lone, np.maximum(repeats, _LEAST_REPEATS))))
    return rows[drawn]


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
