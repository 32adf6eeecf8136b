"""Fill a row's gaps from the row that is most like it in the columns it has.

A column's mean would put such rows between the clusters, and pile them into a false one.
"""

from dataclasses import dataclass

import numpy as np

_DONORS = 2048
_CHUNK = 1024


@dataclass(frozen=True)
class NearestRowImputer:
    rows: np.ndarray  # may have gaps themselves
    medians: np.ndarray

    @classmethod
    def among(cls, sample: np.ndarray) -> "NearestRowImputer":
        rows = sample[:: -(-len(sample) // _DONORS)].astype(np.float64)
        ordered = np.sort(sample, axis=0)
        middle = (~np.isnan(sample)).sum(axis=0) // 2
        return cls(rows, np.nan_to_num(ordered[middle, np.arange(sample.shape[1])].astype(np.float64)))

    def fill(self, values: np.ndarray) -> np.ndarray:
        """A copy of the values, with no gaps."""
        filled = values.copy()
        unit = np.nanmax(np.abs(self.rows - self.medians)) or 1.0
        lacks = np.isnan(self.rows)
        donors = np.nan_to_num((self.rows - self.medians) / unit)
        complete = np.where(lacks, self.medians, self.rows)
        # Against [present, present * value, absent], this gives the squared distance less a constant for each row,
        # plus a penalty for every gap that the donor shares.
        terms = np.vstack([np.square(donors).T, -2 * donors.T, lacks.T * (4.0 * values.shape[1])])
        incomplete = np.flatnonzero(np.isnan(values).any(axis=1))
        for start in range(0, len(incomplete), _CHUNK):
            rows = incomplete[start : start + _CHUNK]
            absent = np.isnan(values[rows])
            known = np.nan_to_num((values[rows] - self.medians) / unit)
            best = (np.hstack([~absent, known, absent]) @ terms).argmin(axis=1)
            filled[rows] = np.where(absent, complete[best], values[rows])
        return filled
