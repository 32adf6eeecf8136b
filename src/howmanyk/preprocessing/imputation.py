"""Fill a row's missing values from the reference row that is most like it in the columns it has.

A column's mean would put such rows between the clusters, and pile them into a false one.
"""

from dataclasses import dataclass

import numpy as np

_MOST_REFERENCES = 2048
_CHUNK_ROWS = 1024


def has_missing(matrix: np.ndarray) -> bool:
    return bool(np.isnan(np.einsum("ij->", matrix)))  # with no array of flags


@dataclass(frozen=True)
class NearestRowImputer:
    references: np.ndarray  # may have missing values themselves
    medians: np.ndarray

    @classmethod
    def fit(cls, sample: np.ndarray) -> "NearestRowImputer":
        references = sample[:: -(-len(sample) // _MOST_REFERENCES)].astype(np.float64)
        middle = (~np.isnan(sample)).sum(axis=0) // 2
        medians = np.sort(sample, axis=0)[middle, np.arange(sample.shape[1])]
        return cls(references, np.nan_to_num(medians.astype(np.float64)))

    def fill(self, values: np.ndarray) -> np.ndarray:
        """A complete copy of the values."""
        filled = values.copy()
        unit = np.nanmax(np.abs(self.references - self.medians)) or 1.0
        lacks = np.isnan(self.references)
        references = np.nan_to_num((self.references - self.medians) / unit)
        complete = np.where(lacks, self.medians, self.references)
        # Against [present, present * value, absent], this gives the squared distance less a constant for each row,
        # plus a penalty, above any distance, for every missing value that the reference shares.
        terms = np.vstack([np.square(references).T, -2 * references.T, lacks.T * (4.0 * values.shape[1])])
        incomplete = np.flatnonzero(np.isnan(values).any(axis=1))
        for start in range(0, len(incomplete), _CHUNK_ROWS):
            rows = incomplete[start : start + _CHUNK_ROWS]
            absent = np.isnan(values[rows])
            known = np.nan_to_num((values[rows] - self.medians) / unit)
            best = (np.hstack([~absent, known, absent]) @ terms).argmin(axis=1)
            filled[rows] = np.where(absent, complete[best], values[rows])
        return filled


def imputed(matrix: np.ndarray, references: np.ndarray) -> np.ndarray:
    return NearestRowImputer.fit(references).fill(matrix) if has_missing(matrix) else matrix
