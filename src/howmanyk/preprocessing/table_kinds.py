"""Tell columns of one kind, which must be treated alike, from columns that each have their own unit."""

import numpy as np

from howmanyk.kernels.kmeans import kmeans

_FEWEST_COUNTS = 60
_WIDE = 100
_FEWEST_POINTS = 20  # of a curve
_SAMPLE_ROWS = 500
_MOST_CLUSTERS = 30


def _some(sample: np.ndarray) -> np.ndarray:
    """Complete rows, on a scale at which nothing overflows."""
    rows = sample[:: -(-len(sample) // _SAMPLE_ROWS)].astype(np.float64)
    rows = rows / (np.nan_to_num(np.fmax.reduce(np.abs(rows), axis=None)) or 1)
    absent = np.isnan(rows)
    return np.where(absent, np.nansum(rows, axis=0) / np.maximum((~absent).sum(axis=0), 1), rows)


def are_counts(sample: np.ndarray) -> bool:
    """Many columns of skewed amounts with no ceiling: genes, words or purchases. Not pixels, ratings or logarithms."""
    if sample.shape[1] < _FEWEST_COUNTS or np.fmin.reduce(sample, axis=None) < 0:
        return False
    ceilings = np.nan_to_num(np.fmax.reduce(sample))
    is_whole = not np.nan_to_num(sample[:100] % 1).any()
    # Expression that is corrected for length is not whole. No logarithm of it passes 30.
    if ceilings.max() <= (2 if is_whole else 30) or not (is_whole or sample.shape[1] >= 5 * _WIDE):
        return False
    rows = _some(sample)
    deviations = rows - rows.mean(axis=0)
    skewness = (np.square(deviations) * deviations).mean(axis=0) / np.maximum(deviations.std(axis=0) ** 3, 1e-300)
    has_one_ceiling = (ceilings >= 0.9 * ceilings.max()).mean() > 0.2
    return bool(np.median(skewness) > 0.7 and not has_one_ceiling and rows.sum(axis=0).max() < 0.3 * rows.sum())


def are_on_one_scale(sample: np.ndarray) -> bool:
    """Curves and spectra, or very many columns of much the same spread, such as logged genes and embeddings."""
    if sample.shape[1] < _FEWEST_POINTS:
        return False
    rows = _some(sample)
    rows -= rows.mean(axis=0)
    spreads = np.maximum(rows.std(axis=0), 1e-100)
    low, high = np.quantile(spreads, [0.1, 0.9])
    if sample.shape[1] >= _WIDE and high < 5 * low and spreads.max() < 10 * high:
        return True
    neighbours = (rows[:, 1:] * rows[:, :-1]).mean(axis=0) / (spreads[1:] * spreads[:-1])
    jumps = np.abs(np.diff(np.log(spreads)))
    return bool(np.median(neighbours) > 0.6 and np.quantile(jumps, 0.9) < np.log(1.6) and jumps.max() < np.log(10))


def clusters_explain_the_spreads(sample: np.ndarray) -> bool:
    """Whether the wide columns are wide only because clear clusters lie along them, each as narrow as the rest."""
    rows = _some(sample)
    spreads = rows.std(axis=0)
    is_wide = spreads > 2 * spreads.min()
    if is_wide.all() or not is_wide.any() or (~is_wide).sum() < 2:
        return False
    wide, narrow = rows[:, is_wide], np.median(spreads[~is_wide])
    ks = list(range(2, min(_MOST_CLUSTERS, len(rows) // 8) + 1))
    for k, clustering in kmeans(wide, np.ones(len(wide)), ks, np.random.default_rng(0), threads=1).items():
        within = np.sqrt(clustering.inertia / wide.size)
        if within < 1.5 * narrow:
            apart = np.linalg.norm(clustering.centers[:, None] - clustering.centers, axis=2)
            return bool(within > narrow / 1.5 and np.median(np.sort(apart, axis=1)[:, 1]) > 5 * within and k > 1)
    return False
