"""The rows that the verdict looks at."""

import numpy as np

from howmanyk.sampling import in_canonical_order, systematic

SAMPLE_ROWS = 4000
_DITHERED_COLUMNS = 32  # with more, no projection shows the lattice, and the noise would drown sparse data


def representative_rows(
    values: np.ndarray, weights: np.ndarray, rng: np.random.Generator, threads: int
) -> tuple[np.ndarray, int]:
    """Indices of an unweighted sample that does not depend on row order, and the number of distinct rows.

    Copies of a row are no new evidence, unless the data lie on a lattice so coarse that rows must coincide.
    """
    rows, masses = in_canonical_order(values, weights, threads)
    whole = bool((masses == np.rint(masses)).all())
    total = int(masses.sum() if whole else np.count_nonzero(weights))
    is_coarse = len(rows) <= 20 or (
        len(rows) < 10 * SAMPLE_ROWS and total > 1.5 * len(rows) and _fills_a_lattice(values[rows])
    )
    counts_copies = is_coarse or (whole and total <= 1.5 * len(rows))
    drawn = systematic(masses, min(total if counts_copies else len(rows), SAMPLE_ROWS), rng)
    if not counts_copies:  # repeats would look like tiny clusters; only a row that far outweighs the rest is one
        is_heavy = masses[drawn] > max(0.005 * masses.sum(), 50 * np.median(masses[:: 1 + len(masses) // 50_000]))
        drawn = drawn[(np.diff(drawn, prepend=-1) > 0) | is_heavy]
    return rows[drawn], len(rows)


def _lattice_cells(values: np.ndarray) -> float:
    levels = 1 + (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0)
    return float(np.exp(min(np.log(levels).sum(), 100)))


def _fills_a_lattice(distinct: np.ndarray) -> bool:
    if distinct.shape[1] > 1:
        return _lattice_cells(distinct) <= 20 * len(distinct)
    spacings = np.diff(np.sort(distinct[:, 0]))
    return bool(np.median(spacings) < 1.01 * spacings.min())


def dithered(sample: np.ndarray, distinct_rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Spread tied values over their step, or every level would look like a cluster. Also, which columns are coarse."""
    spacings = np.diff(np.sort(sample.T, axis=1), axis=1)
    levels = 1 + (spacings > 0).sum(axis=1)
    coarse = (levels > 1) & (levels <= min(12, len(sample) // 4))
    tied = np.flatnonzero((levels > 1) & (levels < 0.9 * len(sample)))
    if sample.shape[1] > _DITHERED_COLUMNS or not len(tied):
        return sample, coarse
    steps = np.array([np.quantile(spacings[column][spacings[column] > 0], 0.3, method="lower") for column in tied])
    if 5 * distinct_rows <= min(100, len(sample)) and distinct_rows < 0.7 * _lattice_cells(sample):
        steps = steps / 10  # a few repeated points, not a lattice
    spread = sample.astype(np.float64)
    spread[:, tied] += steps * rng.uniform(-0.5, 0.5, (len(sample), len(tied)))
    return spread, coarse
