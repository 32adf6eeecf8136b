"""Bring columns to one scale, where they are not on one already."""

from statistics import NormalDist

import numpy as np

from howmanyk.errors import InputError
from howmanyk.preprocessing.table_kinds import are_on_one_scale, clusters_explain_the_spreads
from howmanyk.stored import Stored, check, check_shape

SCALES = ("auto", "none", "standard", "robust", "counts")
_MIXED_UNITS = 5.0  # the ratio of spreads past which columns are taken to have different units
_TAIL = 3.0  # standard deviations, past which a heavy tail is pulled in
_EXTREME_SKEW = 5  # the upper tail over the lower; no gap between clusters excuses a column from the logarithm then
_PROBABILITIES = np.arange(1, 40) / 40
_NORMAL_STEPS = np.diff([NormalDist().inv_cdf(share) for share in _PROBABILITIES[1::2]])


class Scaling(Stored, frozen=True):
    """A logarithm for some columns, then a shift and a divisor for all."""

    center: np.ndarray
    spread: np.ndarray
    skewed: list[int]  # positions of the columns that take the logarithm
    floor: np.ndarray  # [skewed column], where it starts
    knee: np.ndarray  # [skewed column], the distance from the floor up to which it is nearly straight
    heavy_tailed: list[int]  # positions of the columns whose far values grow only as a logarithm

    def apply(self, values: np.ndarray) -> np.ndarray:
        scaled = np.empty(values.shape)
        step = max(1, min(len(values), 2**14 // values.shape[1]))
        center, spread = np.tile(self.center, (step, 1)), np.tile(self.spread, (step, 1))  # broadcasting is slower
        for start in range(0, len(values), step):
            rows, out = values[start : start + step], scaled[start : start + step]
            np.subtract(rows, center[: len(rows)], out=out)
            if self.skewed:
                out[:, self.skewed] = _logarithm(rows[:, self.skewed], self.floor, self.knee) - self.center[self.skewed]
            out /= spread[: len(rows)]
            if self.heavy_tailed:
                values_out = out[:, self.heavy_tailed]
                body = np.clip(values_out, -_TAIL, _TAIL)
                out[:, self.heavy_tailed] = body + _logarithm(values_out, body, 1.0)
        return scaled

    def check(self, width: int) -> None:
        check(all(0 <= at < width for at in self.skewed + self.heavy_tailed), "a skewed column does not exist")
        for name, size in {
            "center": width,
            "spread": width,
            "floor": len(self.skewed),
            "knee": len(self.skewed),
        }.items():
            check_shape(name, getattr(self, name), size)
        check((self.spread > 0).all() and (self.knee > 0).all(), "a column's scale is not above zero")

    @classmethod
    def linear(cls, center: np.ndarray, spread: np.ndarray) -> "Scaling":
        return cls(np.nan_to_num(center), spread, skewed=[], floor=np.empty(0), knee=np.empty(0), heavy_tailed=[])


def check_scale(scale: str) -> None:
    if scale not in SCALES:
        raise InputError(f"scale must be one of {', '.join(SCALES)}; got {scale!r}")


def fit_scaling(sample: np.ndarray, scale: str, is_alone: bool = True) -> Scaling | None:
    """The scaling for a sample of rows, which may have missing values, or None to leave the columns as they are."""
    if scale == "none":
        return None
    is_on_one_scale = scale == "auto" and are_on_one_scale(sample)
    if is_on_one_scale and is_alone:  # such tables are wide, and slow to sort
        return None
    ordered = np.sort(sample.T.astype(np.float64, order="C"), axis=1)
    if scale == "standard":
        return Scaling.linear(*_moments(ordered))
    if scale == "robust":
        low, median, high = _quantiles(ordered, np.array([0.25, 0.5, 0.75])).T
        return Scaling.linear(median, np.where(high > low, high - low, _moments(ordered)[1]))
    if is_on_one_scale or _share_one_range(ordered):
        return None if is_alone else _by_one_factor(ordered)
    skewed, floor, knee = _strong_skew(ordered)
    if 2 * len(skewed) <= len(ordered) and (not _have_mixed_units(ordered) or clusters_explain_the_spreads(sample)):
        if is_alone:
            return None
        if not len(skewed):
            return Scaling.linear(*_moments(_without_outliers(ordered)))
    ordered[skewed] = _logarithm(ordered[skewed].T, floor, knee).T
    center, spread = _moments(_without_outliers(ordered))
    n_far = (np.abs(ordered - center[:, None]) > 2 * _TAIL * spread[:, None]).sum(axis=1)
    heavy_tailed = np.flatnonzero(n_far >= max(3, 0.002 * len(sample)))  # fewer are outliers, and should stand out
    return Scaling(center, spread, skewed.tolist(), floor, knee, heavy_tailed.tolist())


def _by_one_factor(ordered: np.ndarray) -> Scaling:
    center, spreads = _moments(ordered)
    return Scaling.linear(center, np.full(len(spreads), spreads.mean()))


def _logarithm(values: np.ndarray, floor: np.ndarray, knee: np.ndarray | float) -> np.ndarray:
    above = (values - floor) / knee
    return np.sign(above) * np.log1p(np.abs(above))  # mirrored, for new rows below the floor


def _quantiles(ordered: np.ndarray, shares: np.ndarray, first: np.ndarray | int = 0) -> np.ndarray:
    """Quantiles of each sorted column's values from position `first` on. Missing values sort last."""
    last = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True) - 1, 0)
    at = np.minimum(first + shares * (last - first), last)
    below, above = (np.take_along_axis(ordered, side(at).astype(np.intp), axis=1) for side in (np.floor, np.ceil))
    return below + (above - below) * (at % 1)


def _moments(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and standard deviations, with 1 for a column that does not vary. Safe from overflow."""
    present = ~np.isnan(columns)
    counts = np.maximum(present.sum(axis=1), 1)
    means = np.where(present, columns, 0).sum(axis=1) / counts
    deviations = np.where(present, columns - means[:, None], 0)
    varies = np.fmax.reduce(columns, axis=1) > np.fmin.reduce(columns, axis=1)
    reach = np.where(varies, np.abs(deviations).max(axis=1), 1)
    return means, np.where(varies, reach * np.sqrt(np.square(deviations / reach[:, None]).sum(axis=1) / counts), 1)


def _without_outliers(ordered: np.ndarray) -> np.ndarray:
    """A slip such as 999 must not set a column's scale."""
    low, high = np.hsplit(_quantiles(ordered, np.array([0.04, 0.96])), 2)
    margin = np.where(high > low, 3 * (high - low), np.inf)
    return np.where((ordered < low - margin) | (ordered > high + margin), np.nan, ordered)


def _share_one_range(ordered: np.ndarray) -> bool:
    """Pixels and answers on one scale: many columns with the same limits, though some barely move."""
    ranges = np.fmax.reduce(ordered, axis=1) - ordered[:, 0]
    return len(ranges) >= 12 and bool((ranges >= 0.9 * np.nanmax(ranges)).mean() >= 0.4)


def _have_mixed_units(ordered: np.ndarray) -> bool:
    """Clusters widen the columns that they lie along, so the width of the occupied stretches must differ too."""
    spreads = _moments(_without_outliers(ordered))[1]
    steps = np.diff(_quantiles(ordered, _PROBABILITIES[1::2]), axis=1)
    occupied = 10 * np.median(steps, axis=1)
    occupied = np.where(occupied > 0, np.minimum(occupied, 2 * spreads), spreads)
    ratio = _MIXED_UNITS * (2 if len(ordered) <= 3 else 1)  # a map may well be long and narrow
    return bool(spreads.max() > ratio * spreads.min() and occupied.max() > 0.8 * ratio * occupied.min())


def _strong_skew(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns with a long smooth right tail, and the logarithm that makes each about symmetric."""
    ties = (ordered == ordered[:, :1]).sum(axis=1, keepdims=True)
    zero_heavy = ties > 0.15 * ordered.shape[1]
    floor = np.where(zero_heavy, ordered[:, :1], _quantiles(ordered, np.array([0.002])))
    above = _quantiles(ordered, _PROBABILITIES, np.where(zero_heavy, ties, 0)) - floor
    low, quartile, median, upper, high = above[:, [1, 9, 19, 29, 37]].T
    with np.errstate(all="ignore"):
        inner, outer = (upper - median) / (median - quartile), (high - median) / (median - low)
        # A second cluster stretches one part of the tail. True skew stretches it more the further out one goes.
        candidates = np.flatnonzero((inner > 1.2) & (outer > 3) & (outer > 1.2 * inner) & np.isfinite(outer))
        symmetric = (median - low) * outer / (outer - 1) - median  # the shift of a three-parameter lognormal
    knee = np.where(zero_heavy[:, 0], median, np.maximum(symmetric, 0.05 * median))[candidates]
    steps = np.diff(np.log1p(np.maximum(above[candidates], 0) / knee[:, None])[:, 1::2], axis=1)
    steps /= _NORMAL_STEPS
    # After the logarithm a skewed column is about normal. A wide step is the gap between two clusters.
    smooth = steps.max(axis=1) < (1.4 + 14 / np.sqrt(ordered.shape[1])) * steps.mean(axis=1)
    takes = np.zeros(len(ordered), bool)
    takes[candidates[smooth]] = True
    knees = np.zeros(len(ordered))
    knees[candidates] = knee
    # Amounts that span orders of magnitude, and the rest of a table that is mostly such, take the plain logarithm.
    is_amount = (ordered[:, 0] >= 0) & (median > 0) & (outer > (1.5 if 2 * takes.sum() > len(takes) else _EXTREME_SKEW))
    plain = is_amount & ~takes & (high + floor[:, 0] > 3 * (median + floor[:, 0])) & (upper > median)
    knees[plain] = np.where(zero_heavy[:, 0], median, np.maximum(floor[:, 0], 0.05 * median))[plain]
    skewed = np.flatnonzero((takes | plain) & (ordered.shape[1] >= 30))
    return skewed, floor[skewed, 0], knees[skewed]
