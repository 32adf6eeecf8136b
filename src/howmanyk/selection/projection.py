"""Where the features are measured: on the sample's principal axes, without its outliers and its plain noise."""

from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.points import Float32Scaler
from howmanyk.kernels.products import product
from howmanyk.preprocessing.pca import randomized_axes
from howmanyk.selection.noise_columns import column_weights
from howmanyk.stored import Stored, check, check_shape

MOST_AXES = 32
_EXACT_COLUMNS = 256  # past this, the axes come from a randomised range finder
_MANY_AXES = 20  # with more, rows near the middle would be neighbours of all, so only directions are compared
_HALVING = 4  # axes, within which the variance is made to halve
_SMALLEST_GROUP = 5
_FARTHEST = 1e6  # a new row may lie anywhere, and the sample's radius is 1


class Projection(Stored, frozen=True):
    axes: np.ndarray  # [column, axis], scaled so that the sample's mean squared radius is 1
    offset: np.ndarray
    unit_length: bool = False

    def project(self, scaled: np.ndarray) -> np.ndarray:
        """Coordinates for rows that have been through the scaler."""
        points = np.clip(product(scaled, self.axes) - self.offset, -_FARTHEST, _FARTHEST).astype(np.float32)
        if self.unit_length:
            points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
        return points

    def check(self, width: int) -> None:
        check(self.offset.size > 0, "the projection has no axes")
        check_shape("offset", self.offset, self.offset.size)
        check_shape("axes", self.axes, width, self.offset.size)


@dataclass(frozen=True)
class PrincipalAxes:
    scaler: Float32Scaler
    projection: Projection
    wide_projection: Projection  # with the weaker axes too, which hold the finer classes of real data
    variances: np.ndarray  # [axis], as shares of the sample's whole variance

    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        return self.projection.project(self.scaler.transform(rows))


def without_outliers(sample: np.ndarray) -> np.ndarray:
    """Which rows to keep: all but those that lie very far out, and in no company."""
    rows = Float32Scaler.fit(sample).transform(sample)
    radii = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))
    usual = np.quantile(radii, 0.9, method="lower")
    keep = np.ones(len(rows), bool)
    far = np.flatnonzero(radii > 3 * usual)
    if usual > 0 and len(far) and len(rows) >= 2 * _SMALLEST_GROUP:
        squares = radii[far, None] ** 2 + radii[far] ** 2 - 2 * rows[far].astype(np.float64) @ rows[far].T
        near = np.maximum(2 * usual, 0.05 * radii[far, None])  # seen from very far, a wide group is still one place
        keep[far] = (squares < near**2).sum(axis=1) >= _SMALLEST_GROUP
    return keep


def fit_principal_axes(sample: np.ndarray) -> PrincipalAxes:
    scaler = Float32Scaler.fit(sample)
    rows = scaler.transform(sample).astype(np.float64)
    mean = rows.mean(axis=0)
    rows -= mean
    weights = column_weights(rows)
    rows *= weights
    whole = np.einsum("ij,ij->", rows, rows)
    variances, axes = _eigenvectors(rows)
    count = _axes_above_noise(variances, whole, *rows.shape)
    wide = weights[:, None] * _damped(axes[:, : 2 * MOST_AXES], variances) / np.sqrt(whole / len(rows))
    axes = axes[:, :count] / np.sqrt(variances[:count].sum() / len(rows))
    scores = product(rows, axes)
    axes *= np.where(np.sum(np.square(scores) * scores, axis=0) < 0, -1, 1)  # the sign is arbitrary; fix it by the data
    axes *= weights[:, None]
    return PrincipalAxes(
        scaler=scaler,
        projection=Projection(np.ascontiguousarray(axes), mean @ axes),
        wide_projection=Projection(np.ascontiguousarray(wide), mean @ wide, unit_length=wide.shape[1] > _MANY_AXES),
        variances=variances[:count] / whole,
    )


def _damped(axes: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The leading axes hold the broad classes. In a flat spectrum, as of words, the rest would drown them."""
    count = axes.shape[1]
    if count <= _MANY_AXES:
        return axes
    ceilings = variances[0] * _HALVING / (_HALVING + np.arange(count))
    return axes * np.sqrt(ceilings / np.maximum(variances[:count], ceilings))


def _eigenvectors(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    basis = None
    if rows.shape[1] > _EXACT_COLUMNS:
        basis = randomized_axes(rows, 2 * MOST_AXES, iterations=3)
        rows = rows @ basis
    variances, axes = np.linalg.eigh(product(rows.T, rows))
    return variances[::-1], (axes if basis is None else basis @ axes)[:, ::-1]


def _axes_above_noise(variances: np.ndarray, whole: float, size: int, width: int) -> int:
    """Drop a long tail of axes that is as flat as noise would be (Marchenko-Pastur), since it blurs all distances."""
    count = min(MOST_AXES, int((variances > 1e-10 * variances[0]).sum()))
    kept = np.arange(count)
    remaining = (whole - variances[:count].cumsum() + variances[:count]) / (width - kept)
    # The largest eigenvalue of noise, with 8% for its scatter in a finite sample.
    edge = 1.08 * remaining * (1 + np.sqrt((width - kept) / np.maximum(size - 1 - kept, 1))) ** 2
    flat = np.flatnonzero((variances[:count] <= edge) & (width - kept >= 5))
    if not len(flat):
        return count
    # With no axis above the noise, clusters may still differ in spread, or lie evenly along several axes.
    return min(count, 12 if flat[0] == 0 else max(3, flat[0] + 1))
