"""Cut rows into compact segments that are large enough to use, and cut resamples of them the same way.

Its random draws are fixed, so that the segments belong to the data and not to the seed.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.kernels.agreement import pairwise_adjusted_rand
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.kmeans import kmeans
from howmanyk.kernels.points import Float32Scaler, Points, pack
from howmanyk.kernels.products import product
from howmanyk.kernels.search import QUICK, walk
from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.preprocessing.imputation import has_missing
from howmanyk.sampling import systematic
from howmanyk.selection.min_size import large_enough
from howmanyk.selection.partition import Partition
from howmanyk.selection.projection import MOST_AXES, PrincipalAxes, Projection, fit_principal_axes, without_outliers
from howmanyk.selection.rules import NearestCenter
from howmanyk.threads import run_each

FEW_SEGMENTS = range(2, 9)  # they share one search
DEFAULT_MIN_SIZE = 0.03
RESAMPLES, _FEWEST_RESAMPLES = 20, 4
RESAMPLED_SHARE = 0.8
_RESAMPLED_ROWS, _COMPARED_ROWS = 3200, 2000
_RESAMPLING_WORK = 2**25  # cells times k, over all the resamples
_EFFORT = QUICK._replace(tolerance=1e-4)
_SOFTNESS, _SOFT_STEPS = 0.15, 15  # of the usual lead of a row's nearest centre over the next
_USUAL_LEAD = 1.005  # in SSE: of two cuts that are all but as compact, the one that resamples find is better


@dataclass(kw_only=True)
class Segmenter:
    rows: np.ndarray  # encoded, in an order that depends on their values alone
    weights: np.ndarray
    min_size: float | None = None  # as a share, if the caller gave one
    is_exact: bool = True  # the rows are all the table's, and none was filled in
    axes: PrincipalAxes | None = None  # if the verdict has found them already
    threads: int = 1
    _cuts: dict[int, Partition] = field(default_factory=dict)
    _centers: dict[int, list[np.ndarray]] = field(default_factory=dict)  # [k][resample]
    _refits: dict[tuple[int, bool], np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(
        cls, data: Preprocessed, min_size: float | None, context: Context, axes: PrincipalAxes | None = None
    ) -> "Segmenter":
        """From 1 up, `min_size` is a number of rows."""
        rows, weights = data.weighted_rows
        if min_size is not None and min_size >= 1:
            if 2 * min_size > (total := data.sample.table_rows):
                raise InputError(f"2 segments cannot each hold {min_size:,.0f} of {total:,} rows", "min_size")
            min_size /= total
        is_whole = len(rows) == data.sample.distinct_rows and data.sample.table_rows == len(data.values)
        is_exact = is_whole and bool(data.weights.all()) and not has_missing(data.values[rows])
        return cls(
            rows=data.matrix(rows),
            weights=weights,
            min_size=min_size,
            is_exact=is_exact,
            axes=axes,
            threads=context.threads,
        )

    def least(self, k: int) -> float:
        """The share that each of k segments must hold."""
        return min(DEFAULT_MIN_SIZE, 0.25 / k) if self.min_size is None else self.min_size

    def shares(self, labels: np.ndarray, k: int) -> np.ndarray:
        return np.bincount(labels + 1, self.weights, k + 1)[1:] / self.weights.sum()

    @cached_property
    def copies(self) -> np.ndarray:
        """Whole weights count rows. Other weights say only how much each one matters."""
        is_whole = (self.weights == np.rint(self.weights)).all() and self.weights.sum() < 2**53
        return self.weights.astype(np.int64) if is_whole else np.ones(len(self.weights), np.int64)

    @cached_property
    def compared(self) -> np.ndarray:
        """The rows on which two labellings are compared. A heavy one comes repeatedly."""
        return systematic(self.weights, min(int(self.copies.sum()), _COMPARED_ROWS), np.random.default_rng(0))

    def resample(self, number: int, most: int) -> np.ndarray:
        """Each row's weight in a resample of up to about `most` rows."""
        share = min(RESAMPLED_SHARE, most / len(self.rows))
        drawn = np.random.default_rng([1, number]).binomial(self.copies, share)
        return self.weights * drawn / self.copies if drawn.any() else self.weights

    def cut(self, k: int) -> Partition:
        if k not in self._cuts:
            self._cuts[k] = self._new_cut(k)
        return self._cuts[k]

    def refits(self, k: int, with_min_size: bool) -> np.ndarray:
        """[resample, compared row]: the labels that each resample's own segments give."""
        if (k, with_min_size) not in self._refits:
            labels = [
                self._refit(number, centers, with_min_size) for number, centers in enumerate(self._resampled_centers(k))
            ]
            self._refits[k, with_min_size] = np.array(labels, np.int16)
        return self._refits[k, with_min_size]

    def _refit(self, number: int, centers: np.ndarray, with_min_size: bool) -> np.ndarray:
        k, labels = len(centers), nearest(self._compared_points, centers)[0]
        if not with_min_size or np.bincount(labels, minlength=k).min() >= self.least(k) * len(labels):
            return labels
        weights = self.resample(number, _COMPARED_ROWS // 2)
        cells = large_enough(self._points[weights > 0], weights[weights > 0], centers, self.least(k), steps=2)
        return cells.assign(self._points[self.compared])

    @cached_property
    def _space(self) -> tuple[Float32Scaler, Projection | None]:
        """Wide rows are cut on their leading axes, which is quicker and leaves out noise."""
        if self.rows.shape[1] <= 2 * MOST_AXES or not np.ptp(self.rows, axis=0).any():
            return Float32Scaler.fit(self.rows), None
        axes = self.axes or fit_principal_axes(self.rows)
        return axes.scaler, axes.wide_projection

    @cached_property
    def _points(self) -> np.ndarray:
        scaler, projection = self._space
        return projection.project(scaler.transform(self.rows)) if projection else scaler.transform(self.rows)

    @cached_property
    def _compared_points(self) -> Points:
        return pack(self._points[self.compared])

    @cached_property
    def _is_inlier(self) -> np.ndarray:
        return without_outliers(self._points)

    def _fitted(self, weights: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that place the centres, and their weights."""
        kept = self._is_inlier & (weights > 0)
        kept = kept if kept.sum() >= 2 * k else weights > 0
        return self._points[kept], weights[kept] / weights[kept].mean()

    def _resampled_centers(self, k: int) -> list[np.ndarray]:
        if k not in self._centers:
            ks = [1, *FEW_SEGMENTS] if k in FEW_SEGMENTS else [1, k]
            work = min(len(self.rows), _RESAMPLED_ROWS) * self._points.shape[1] * ks[-1]
            count = int(np.clip(_RESAMPLING_WORK // work, _FEWEST_RESAMPLES, RESAMPLES))
            drawn = [pack(*self._fitted(self.resample(number, _RESAMPLED_ROWS), ks[-1])) for number in range(count)]
            walks = run_each(lambda number: walk(drawn[number], ks, _EFFORT, number), range(count), self.threads)
            self._centers |= {one: [found.centers_at(at) for found in walks] for at, one in enumerate(ks)}
        return self._centers[k]

    def _new_cut(self, k: int) -> Partition:
        points, weights = self._fitted(self.weights, k)
        best = kmeans(points, weights, [k], np.random.default_rng(0), self.threads)
        if k not in best:
            points, weights = self._points, self.weights
            best = kmeans(points, weights, [k], np.random.default_rng(0), self.threads)
        if k not in best:
            raise InputError(f"the data have too few distinct rows to form {k} clusters")
        centers = best[k].centers
        if k in FEW_SEGMENTS:
            usual = self._resampled_centers(k)[pairwise_adjusted_rand(self.refits(k, False)).sum(axis=1).argmax()]
            softened = [_softened(points, weights, start) for start in (usual, centers)]
            costs = [_cost(points, weights, found) for found in softened]
            if min(costs) < np.inf:
                centers = softened[int(costs[0] > _USUAL_LEAD * costs[1])]
        cells = large_enough(self._points, self.weights, centers, self._least_with_margin(k))
        scaler, projection = self._space
        rule = NearestCenter(cells.centers.astype(np.float64), projection, cells.offsets)
        return Partition(k=k, scaler=scaler, rule=rule, rows=self.rows, is_cut=True)

    def _least_with_margin(self, k: int) -> float:
        least = self.least(k)
        margin = 0 if self.is_exact else 3 * np.sqrt(least / max(self.copies.sum(), 2000))
        return min(least + margin, (least + 1 / k) / 2)


def _softened(points: np.ndarray, weights: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Soft k-means: a row near a border counts for both sides, so that a few rows cannot move it far."""
    columns = np.ascontiguousarray(points.T, np.float32) / (unit := float(np.abs(points).max()) or 1.0)
    centers, temperature = (centers / unit).astype(np.float32), 0.0
    for _ in range(_SOFT_STEPS):
        closeness = product(centers, columns) - np.square(centers).sum(axis=1, keepdims=True) / 2
        closeness -= closeness.max(axis=0)
        if not temperature:
            temperature = max(-_SOFTNESS * float(np.median(np.sort(closeness, axis=0)[-2])), 1e-20)
        shares = np.exp(np.maximum(closeness / temperature, -50))
        shares *= (weights / shares.sum(axis=0)).astype(np.float32)
        centers = product(shares, columns.T) / np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
    return centers.astype(np.float64) * unit


def _cost(points: np.ndarray, weights: np.ndarray, centers: np.ndarray) -> float:
    labels, squares = nearest(pack(points), centers)
    return float((weights * squares).sum()) if np.bincount(labels, minlength=len(centers)).all() else np.inf
