"""Factor analysis of mixed data, on what the columns share.

A cluster in categories is a set of levels that go together across columns. So the axes come from the covariances
between columns alone (as in joint correspondence analysis), and only those that beat shuffled columns are kept.
"""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.products import product
from howmanyk.preprocessing.encoders.categories import Categories
from howmanyk.preprocessing.encoders.periodic import on_circle
from howmanyk.preprocessing.word_scales import WordScale

_MOST_AXES = 32
_MOST_MEASUREMENTS = 64
_SHUFFLES = 3
_MARGIN = 1.15  # over the largest eigenvalue of the shuffled columns
_WEAKEST = 0.25  # of that eigenvalue; once the columns do share an axis, weaker ones seldom harm and often help
_LEVEL_DISTANCE = 2.0  # between any two levels; a category of two even levels then has variance 1


class Factors(NamedTuple):
    encoder: Categories
    steps: np.ndarray  # [axis], how far a change in one cell can move a row
    are_shared: bool  # False if the columns are independent, and the axes are merely the widest


def fit_factors(
    levels: list[list[str]], scales: list[WordScale | None], values: np.ndarray, measurements: np.ndarray
) -> Factors:
    """`values` are a sample's levels, and `measurements` its other coordinates."""
    codes = np.nan_to_num(values.T, nan=-1).astype(np.intp)
    bases = [_basis(own, len(names), scale) for own, names, scale in zip(codes, levels, scales, strict=True)]
    blocks = [np.vstack([basis, np.zeros_like(basis[:1])])[own] for basis, own in zip(bases, codes, strict=True)]
    axes = _shared_axes(blocks, _standardised(measurements[:, :_MOST_MEASUREMENTS]))
    are_shared = axes.shape[1] > 0
    if not are_shared:
        X = np.hstack(blocks)
        variances, axes = np.linalg.eigh(X.T @ X)
        axes = axes[:, variances >= 1e-9 * variances[-1]][:, -_MOST_AXES:]
    parts = np.split(axes, np.cumsum([basis.shape[1] for basis in bases])[:-1])
    loadings = [basis @ part for basis, part in zip(bases, parts, strict=True)]
    steps = np.max([_step(*column) for column in zip(loadings, codes, strict=True)], axis=0)
    shares = np.array([np.square(part).sum(axis=0) for part in parts])
    return Factors(Categories(levels, loadings, shares), steps, are_shared)


def _basis(codes: np.ndarray, n_levels: int, scale: WordScale | None) -> np.ndarray:
    """[level, coordinate], centred. Words on a scale have variance 1, as a measurement does."""
    counts = np.bincount(codes + 1, minlength=n_levels + 1)[1:] + 1e-9
    if scale is None:
        return (np.eye(n_levels) - counts / counts.sum()) * (_LEVEL_DISTANCE / np.sqrt(2))
    points = on_circle(scale.positions, scale.period) if scale.period else scale.positions[:, None]
    counts = np.where(np.isnan(scale.positions), 0, counts)
    points = np.nan_to_num(points - np.average(np.nan_to_num(points), axis=0, weights=counts))
    deviation = np.sqrt(np.average(np.square(points).sum(axis=1), weights=counts))
    return points / (1 if scale.period else max(deviation, 1 / _LEVEL_DISTANCE))


def _standardised(values: np.ndarray) -> np.ndarray:
    present = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    centred = np.nan_to_num(values - np.nansum(values, axis=0) / present)
    centred /= np.maximum(np.abs(centred).max(axis=0), 1e-300)
    return np.clip(centred / np.maximum(centred.std(axis=0), 1e-300), -4, 4)


def _shared_axes(blocks: list[np.ndarray], measurements: np.ndarray) -> np.ndarray:
    """[category coordinate, axis], orthonormal."""
    parts = [part.astype(np.float32) for part in (*blocks, measurements)]
    owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])

    def between_columns(parts: list[np.ndarray]) -> np.ndarray:
        X = np.hstack(parts)
        return product(X.T, X).astype(np.float64) * (owner[:, None] != owner) / len(X)

    rng = np.random.default_rng(0)  # the threshold belongs to the data, and must not move with the seed
    shuffled = [between_columns([rng.permutation(part) for part in parts]) for _ in range(_SHUFFLES)]
    by_chance = np.mean([np.abs(np.linalg.eigvalsh(one)).max() for one in shuffled])
    eigenvalues, vectors = np.linalg.eigh(between_columns(parts))
    eigenvalues, vectors = eigenvalues[::-1], vectors[owner < len(blocks), ::-1]
    if eigenvalues[0] <= _MARGIN * by_chance + 1 / np.sqrt(len(measurements)):
        return vectors[:, :0]
    kept = vectors[:, : max(1, np.count_nonzero(eigenvalues > _WEAKEST * by_chance))]
    orthonormal, triangle = np.linalg.qr(kept[:, :_MOST_AXES])
    return orthonormal[:, np.abs(triangle.diagonal()) > 0.2]  # the rest lie along axes that are already there


def _step(loadings: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """[axis]: the widest gap between the column's common levels."""
    counts = np.bincount(codes + 1, minlength=len(loadings) + 1)[1:]
    common = loadings[counts >= min(0.02 * len(codes), np.sort(counts)[-2:][0])]
    return np.diff(np.sort(common, axis=0), axis=0).max(axis=0, initial=0)
