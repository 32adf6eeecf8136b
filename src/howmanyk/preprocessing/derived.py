"""Scores, bins and codes that were worked out from other columns. They would count those twice, and in steps."""

from collections import Counter

import numpy as np

from howmanyk.io.table import Table

_WIDEST = 100
_MOST_BINS = 20
_FEWEST_ROWS = 40
_ROWS_PER_COMBINATION = 5  # with fewer, any column would seem to follow from the others
_TOUCHING = 0.03  # of the column's range; bins touch, whereas real groups leave a gap


def find_derived(table: Table, measurements: list[str], categories: list[str]) -> dict[str, list[str]]:
    """For each such column, the columns that it comes from. The table is a sample."""
    if not measurements and len(categories) < 2:
        return {}
    if len(table) < _FEWEST_ROWS or len(measurements) + len(categories) > _WIDEST:
        return {}
    values = table.select(measurements).astype(np.float64)
    n_values = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) + 1
    coarse = [
        name for name, count in zip(measurements, n_values, strict=True) if count <= len(table) / _ROWS_PER_COMBINATION
    ]
    codes = {name: table.categories(name)[0] for name in [*coarse, *categories]}
    derived = {}
    for name, own in codes.items():
        if 0 < own.max() < _MOST_BINS:
            finer = np.flatnonzero(n_values > 2 * (own.max() + 1))
            if len(sources := finer[_are_binned(values[:, finer], own)]):
                derived[name] = [measurements[sources[0]]]
    if len(scores := list(derived)) > 1:
        combination = np.unique([codes[name] for name in scores], axis=1, return_inverse=True)[1].ravel()
        derived |= {name: scores for name in codes if name not in derived and _follows(codes[name], combination)}
    return derived | _recoded({name: codes[name] for name in categories if name not in derived})


def _are_binned(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each column: whether the levels cut it into stretches that touch and do not overlap."""
    groups = [values[codes == level] for level in np.unique(codes[codes >= 0])]
    lows, highs = (np.array([side.reduce(rows) for rows in groups]) for side in (np.fmin, np.fmax))
    order = np.argsort(lows + highs, axis=0)
    lows, highs = np.take_along_axis(lows, order, 0), np.take_along_axis(highs, order, 0)
    gaps = lows[1:] - highs[:-1]
    binned = (gaps >= 0).all(axis=0) & (lows[-1] > lows[0])
    for at in np.flatnonzero(binned):
        spacing = np.median(np.diff(np.unique(values[~np.isnan(values[:, at]), at])))
        binned[at] = np.median(gaps[:, at]) <= max(2 * spacing, _TOUCHING * (highs[-1, at] - lows[0, at]))
    return binned


def _follows(codes: np.ndarray, source: np.ndarray) -> bool:
    both = (codes >= 0) & (source >= 0)
    n_sources = len(np.unique(source[both]))
    n_pairs = len(np.unique(source[both] * (codes.max() + 1) + codes[both]))
    off_the_commonest = both.sum() - np.bincount(codes[both], minlength=1).max()
    return bool(n_pairs == n_sources <= min(both.sum() / _ROWS_PER_COMBINATION, off_the_commonest))


def _recoded(codes: dict[str, np.ndarray]) -> dict[str, list[str]]:
    """A town's code beside its name, or its county. Where more columns than two agree so, they are the structure."""
    names = sorted(codes, key=lambda name: -codes[name].max())
    pairs = [(a, b) for at, a in enumerate(names) for b in names[at + 1 :] if _follows(codes[b], codes[a])]
    uses = Counter(name for pair in pairs for name in pair)
    return {b: [a] for a, b in pairs if uses[a] == uses[b] == 1}
