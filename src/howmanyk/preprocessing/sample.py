"""The rows that the verdict looks at."""

import numpy as np

from howmanyk.preprocessing.dither import MOST_COARSE_LEVELS
from howmanyk.sampling import in_canonical_order, systematic

SAMPLE_ROWS = 4000


def representative_rows(
    values: np.ndarray, weights: np.ndarray, rng: np.random.Generator, threads: int
) -> tuple[np.ndarray, int]:
    """Indices of an unweighted sample that does not depend on row order, and the number of distinct rows.

    Copies of a row are no new evidence, unless the data lie on a lattice so coarse that rows must coincide.
    """
    rows, masses = in_canonical_order(values, weights, threads)
    whole = bool((masses == np.rint(masses)).all())
    total = int(masses.sum() if whole else np.count_nonzero(weights))
    has_copies = len(rows) < 10 * SAMPLE_ROWS and total > 1.5 * len(rows)
    is_coarse = len(rows) <= 20 or (has_copies and _fills_a_lattice(values[rows]))
    counts_copies = is_coarse or (whole and total <= 1.5 * len(rows))
    drawn = systematic(masses, min(total if counts_copies else len(rows), SAMPLE_ROWS), rng)
    if not counts_copies:  # repeats would look like tiny clusters; only a row that far outweighs the rest is one
        is_heavy = masses[drawn] > max(0.005 * masses.sum(), 50 * np.median(masses[:: 1 + len(masses) // 50_000]))
        drawn = drawn[(np.diff(drawn, prepend=-1) > 0) | is_heavy]
    return rows[drawn], len(rows)


def _fills_a_lattice(distinct: np.ndarray) -> bool:
    if distinct.shape[1] > 1:
        n_levels = 1 + (np.diff(np.sort(distinct, axis=0), axis=0) > 0).sum(axis=0)
        return bool(n_levels.max() <= MOST_COARSE_LEVELS or np.log(n_levels).sum() <= np.log(20 * len(distinct)))
    spacings = np.diff(np.sort(distinct[~np.isnan(distinct[:, 0]), 0]))
    return bool(np.median(spacings) < 1.01 * np.quantile(spacings, 0.2))
