"""Two or three directions in which the clusters can be seen apart."""

from dataclasses import dataclass

import numpy as np

from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.errors import InputError
from howmanyk.kernels.clustering import group_means
from howmanyk.selection.projection import fit_principal_axes
from howmanyk.wording import listed, shortened


@dataclass(frozen=True)
class Coordinates:
    points: np.ndarray  # [row, axis]
    names: list[str]
    has_units: bool


def of_columns(sample: DisplaySample, columns: list[str]) -> Coordinates:
    if absent := [name for name in columns if name not in sample.table.numeric]:
        raise InputError(f"cannot draw {absent[0]!r}; the numeric columns are {listed(sample.table.numeric, 12)}")
    return Coordinates(sample.table.select(columns).astype(np.float64), columns, True)


def separating(sample: DisplaySample, axes: int) -> Coordinates:
    """Fisher's discriminants, then the widest spread left."""
    inside = sample.labels >= 0
    if not np.ptp(sample.matrix[inside], axis=0).any():
        return Coordinates(np.zeros((len(inside), 1)), ["every column"], False)
    principal = fit_principal_axes(sample.matrix[inside])
    # With many axes for few rows, discriminants would part even noise.
    Z = principal.coordinates(sample.matrix).astype(np.float64)[:, : max(3, inside.sum() // 15)]
    labels = sample.labels[inside]
    means = np.nan_to_num(group_means(Z, np.ones(len(Z)), sample.labels, labels.max() + 1))[labels]
    within = (Z[inside] - means).T @ (Z[inside] - means) / len(means)
    whitener = np.linalg.inv(
        np.linalg.cholesky(within + (0.05 * np.trace(within) / len(within) + 1e-9) * np.eye(len(within)))
    )
    ratios, directions = np.linalg.eigh(whitener @ (means.T @ means / len(means)) @ whitener.T)
    chosen = (whitener.T @ directions[:, ratios > 0.7])[:, ::-1][:, :axes]
    rest = Z - Z @ chosen @ np.linalg.lstsq(Z[inside] @ chosen, Z[inside])[0]
    spreads, widest = np.linalg.eigh(rest[inside].T @ rest[inside])
    points = np.hstack([Z @ chosen, rest @ widest[:, spreads > 1e-6][:, ::-1]])[:, :axes]
    names = [_named(sample, points[:, axis]) for axis in range(points.shape[1])]
    return Coordinates(points * [sign for sign, _ in names], [name for _, name in names], False)


def _are_the_coordinates(sample: DisplaySample) -> bool:
    """Whether each column became one coordinate, as categories, dates and what wraps do not."""
    plain = set(sample.table.numeric) - {*sample.categories, *sample.dates}
    return len(sample.columns) == sample.matrix.shape[1] and plain.issuperset(sample.columns)


def _named(sample: DisplaySample, axis: np.ndarray) -> tuple[float, str]:
    """An axis is named for the column that follows it most closely, and points the same way."""
    inside = sample.labels >= 0
    if not _are_the_coordinates(sample):
        return 1.0, ""
    columns = sample.matrix[inside] - sample.matrix[inside].mean(axis=0, dtype=np.float64)
    columns /= np.abs(columns).max() + 1e-300
    links = (axis[inside] - axis[inside].mean()) @ columns / (np.linalg.norm(columns, axis=0) + 1e-300)
    best = int(np.abs(links).argmax())
    return float(np.sign(links[best]) or 1), f"a mix, led by {shortened(sample.columns[best])}"
