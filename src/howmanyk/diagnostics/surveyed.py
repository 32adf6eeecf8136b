"""The rows on which the classic methods run when nobody asked for them, as for the report."""

from dataclasses import dataclass

import numpy as np

from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.preprocessing.pca import randomized_axes
from howmanyk.sampling import evenly
from howmanyk.selection.selection import Selection

_WHOLE_ROWS, _WHOLE_CELLS = 1000, 20_000
_SAMPLED_ROWS, _ROWS_PER_CLUSTER, _MOST_AXES = 500, 5, 16


@dataclass(frozen=True, kw_only=True)
class Surveyed:
    rows: np.ndarray
    weights: np.ndarray
    is_whole: bool = False  # then they are just what `method="all"` gets, and give the same picks
    is_projected: bool = False

    @classmethod
    def whole(cls, data: Preprocessed) -> "Surveyed | None":
        if data.sample.table_rows > _WHOLE_ROWS or len(data.values) * data.sample.exact.shape[1] > _WHOLE_CELLS:
            return None
        rows, weights = data.all_rows()
        return cls(rows=rows, weights=weights, is_whole=True)

    @classmethod
    def sampled(cls, selection: Selection) -> "Surveyed":
        rows = evenly(selection.sample, max(_SAMPLED_ROWS, _ROWS_PER_CLUSTER * selection.k))
        is_wide = rows.shape[1] > _MOST_AXES and selection.metric == "euclidean" and selection.distinct_rows > 1
        rows = rows @ randomized_axes(rows, _MOST_AXES, iterations=3) if is_wide else rows
        return cls(rows=rows, weights=np.ones(len(rows)), is_projected=is_wide)
