"""Spread tied values over their steps, or every level would look like a cluster."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from howmanyk.kernels.neighbours import nearest_neighbours
from howmanyk.kernels.points import Float32Scaler, pack
from howmanyk.preprocessing.encoders import Categories, Embedding, Numbers, Text
from howmanyk.preprocessing.factors import Factors
from howmanyk.preprocessing.imputation import filled_at_random
from howmanyk.preprocessing.metrics import ON_DIFFERENCES
from howmanyk.preprocessing.preprocessor import Preprocessor

_DITHERED_COLUMNS = 32  # with more, no projection shows the lattice, and the noise would drown sparse data
MOST_COARSE_LEVELS = 12
_FINE_STEP = 0.1  # of a column's range
_EVEN_STEPS = 0.35  # over the number of axes; for rows at random it is 0.5 to 0.7
_FEW_MISSING = 0.05
_NORMAL_STEP = 0.45  # normal noise of this many steps leaves no dip between two levels


def grid_of(values: np.ndarray) -> np.ndarray:
    """The levels that a column keeps to, without the odd 3.5 on a scale of 1 to 5."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) < 3:
        return levels
    is_common = counts >= 0.05 * np.median(np.repeat(counts, counts))
    if is_common.sum() < 3 or counts[is_common].sum() < 0.9 * counts.sum():
        is_common = counts > min(2, 0.05 * np.sort(counts)[-2])
    if is_common.sum() < 2 or counts[is_common].sum() < 0.9 * counts.sum():
        return levels
    levels, counts = levels[is_common], counts[is_common]
    is_between = np.r_[False, 3 * counts[1:-1] < np.minimum(counts[:-2], counts[2:]), False]
    return levels[~is_between]


@dataclass(frozen=True)
class Dither:
    values: np.ndarray  # of the sample
    steps: np.ndarray  # [value], for uniform noise
    zero_spreads: np.ndarray  # [value], for normal noise on the zeros of a column that is mostly zeros
    is_coarse: np.ndarray  # [value]
    factors: Factors | None
    blur: float = 0.0  # of normal noise on coordinates that came from words, or from distances that go in steps

    @classmethod
    def fit(
        cls, preprocessor: Preprocessor, values: np.ndarray, distinct_rows: int, factors: Factors | None
    ) -> "Dither":
        size, width = values.shape
        steps, zero_spreads, is_coarse = np.zeros(width), np.zeros(width), np.zeros(width, bool)
        numeric, metric_map = np.ones(width, bool), preprocessor.metric_map
        is_plain = metric_map is not None and metric_map.metric.name not in ON_DIFFERENCES
        for group, columns in preprocessor.value_slices():
            numeric[columns] = not isinstance(group.encoder, Categories | Text | Embedding)
        n_levels = 1 + (np.diff(np.sort(values.T, axis=1), axis=1) > 0).sum(axis=1)
        is_coarse = numeric & (n_levels > 1) & (n_levels <= min(MOST_COARSE_LEVELS, size // 4))
        if is_plain or preprocessor.takes_distances:
            return cls(values, steps, zero_spreads, is_coarse, factors, _blur(preprocessor.encode(values)))
        if numeric.sum() > _DITHERED_COLUMNS:
            return cls(values, steps, zero_spreads, is_coarse, factors)
        for column in np.flatnonzero(numeric & (n_levels > 1) & (n_levels < 0.9 * (~np.isnan(values)).sum(axis=0))):
            grid = grid_of(values[:, column])
            n_levels[column], steps[column] = len(grid), np.quantile(np.diff(grid), 0.3, method="lower")
        if 5 * distinct_rows <= min(100, size) and distinct_rows < 0.7 * np.prod(n_levels, dtype=np.float64):
            steps /= 10  # a few repeated points, not a lattice
        if isinstance(preprocessor.groups[0].encoder, Numbers):
            for column in mostly_zeros(values[:, : len(preprocessor.groups[0].columns)]):
                others = values[:, column][np.nan_to_num(values[:, column]) != 0]
                zero_spreads[column] = 0 if is_coarse[column] else np.ptp(np.quantile(np.abs(others), [0.25, 0.75]))
        return cls(values, steps, zero_spreads, is_coarse, factors)

    @property
    def matters(self) -> bool:
        """Whether the noise is large enough that another draw could change the verdict."""
        spans = (
            np.ptp(np.nanquantile(self.values[:, self.steps > 0], [0.05, 0.95], axis=0), axis=0)
            if self.steps.any()
            else 0
        )
        is_coarse = (self.steps[self.steps > 0] > _FINE_STEP * spans).any()
        is_blurred = self.blur and self.values.shape[1] <= _DITHERED_COLUMNS  # over many axes, draws are all alike
        return bool(
            is_coarse
            or is_blurred
            or self.zero_spreads.any()
            or self.factors
            or np.isnan(self.values).mean() > _FEW_MISSING
        )

    def draw(self, preprocessor: Preprocessor, number: int) -> np.ndarray:
        """The encoded sample, with no ties and no missing values.

        Each draw has its number for a seed, not the caller's, since the noise is ours and says nothing of the data.
        """
        values, rng = self.values, np.random.default_rng(number)
        if len(tied := np.flatnonzero(self.steps)):
            values = values.astype(np.float64)
            values[:, tied] += self.steps[tied] * rng.uniform(-0.5, 0.5, (len(values), len(tied)))
        for column in np.flatnonzero(self.zero_spreads):
            zeros = self.values[:, column] == 0
            values[zeros, column] = rng.normal(0, self.zero_spreads[column], zeros.sum())
        matrix = structs.replace(preprocessor, metric_map=None).encode(values)
        if self.factors:  # the categories come last
            scores, weight = matrix[:, -len(self.factors.steps) :], preprocessor.groups[-1].weight
            noise = rng.standard_normal(scores.shape)
            if self.factors.are_shared:
                scores += _NORMAL_STEP * weight * self.factors.steps * noise
            else:
                scores[:] = np.sqrt(np.square(np.nan_to_num(scores)).mean(axis=0)) * noise
        matrix = filled_at_random(matrix, matrix, rng)
        matrix = preprocessor.metric_map.apply(matrix) if preprocessor.metric_map else matrix
        return matrix + self.blur * rng.standard_normal(matrix.shape) if self.blur else matrix


def _blur(coordinates: np.ndarray) -> float:
    """On a lattice, a row's two nearest others are often just as far, and a fair step away."""
    places = np.unique(coordinates[~np.isnan(coordinates[:, 0])], axis=0)
    if len(places) <= MOST_COARSE_LEVELS:  # a few repeated points
        return 0.0
    scaler = Float32Scaler.fit(places)
    distances = nearest_neighbours(pack(places, None, scaler), 2, threads=1)[1].astype(np.float64) / scaler.factor
    is_lattice = np.median(distances[:, 0] / np.maximum(distances[:, 1], 1e-300)) > 1 - _EVEN_STEPS / places.shape[1]
    return _NORMAL_STEP * float(np.median(distances[:, 0])) if is_lattice else 0.0


def mostly_zeros(values: np.ndarray) -> np.ndarray:
    """The columns of amounts that are 0 in most rows. Flags are not among them."""
    n_zeros, n_present = (values == 0).sum(axis=0), (~np.isnan(values)).sum(axis=0)
    columns = np.flatnonzero((2 * n_zeros > n_present) & (n_zeros < n_present))
    return np.array([at for at in columns if len(np.unique(values[:, at])) > MOST_COARSE_LEVELS], np.intp)
