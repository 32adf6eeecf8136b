"""The verdict under any metric: rows get coordinates whose straight distances are close to that metric's."""

import numpy as np

from howmanyk.aliases import Metric
from howmanyk.errors import InputError
from howmanyk.kernels.metrics import distances_by, spread_for
from howmanyk.plugins import Plugin
from howmanyk.preprocessing.imputation import filled_from_nearest, has_missing
from howmanyk.preprocessing.mds import Placement
from howmanyk.sampling import evenly
from howmanyk.stored import Stored, check, check_shape

BUILT_IN = ("auto", "euclidean", "cosine", "precomputed")
# These compare differences, so columns are prepared as usual. The others need the values as they are.
ON_DIFFERENCES = (
    *("chebyshev", "cityblock", "l1", "l2", "mahalanobis", "manhattan", "minkowski"),
    *("nan_euclidean", "seuclidean", "sqeuclidean"),
)
_LANDMARKS = 256
_CHUNK_ROWS = 8192


class MetricMap(Stored, frozen=True):
    metric: Plugin
    spread: np.ndarray | None  # what the metric takes from the data: variances, or an inverse covariance
    landmarks: np.ndarray
    placement: Placement

    @classmethod
    def fit(cls, sample: np.ndarray, metric: Metric) -> "MetricMap":
        """`sample` has no missing values."""
        landmarks, spread = evenly(np.unique(sample, axis=0), _LANDMARKS).astype(np.float64), spread_for(sample, metric)
        placement = Placement.fit(distances_by(metric, landmarks, landmarks, spread))
        plugin = Plugin(metric) if isinstance(metric, str) else Plugin(None, metric)
        return cls(plugin, spread, landmarks, placement)

    def apply(self, rows: np.ndarray) -> np.ndarray:
        if (metric := self.metric.name or self.metric.function) is None:
            raise InputError("the metric is a function that could not be kept with this model")
        places = np.full((len(rows), self.placement.axes.shape[1]), np.nan)
        for start in range(0, len(rows), _CHUNK_ROWS):
            chunk = rows[start : start + _CHUNK_ROWS]
            filled = filled_from_nearest(chunk, self.landmarks) if has_missing(chunk) else chunk
            found = self.placement.place(distances_by(metric, filled, self.landmarks, self.spread))
            places[start : start + len(chunk)] = np.where(np.isnan(chunk).all(axis=1, keepdims=True), np.nan, found)
        return places

    def check(self, width: int) -> None:
        count = max(self.landmarks.size // width, 1)
        check_shape("landmarks", self.landmarks, count, width)
        check(
            self.spread is None or self.spread.shape in ((width,), (width, width)), "the metric's spread does not fit"
        )
        self.placement.check(count)
