"""Measurements, and wide tables of counts."""

import numpy as np

from howmanyk.io.schema import Schema
from howmanyk.preprocessing.encoders.base import Encoder
from howmanyk.preprocessing.scaling import Scaling
from howmanyk.stored import check


class Numbers(Encoder, frozen=True, tag="numbers"):
    scaling: Scaling | None = None

    def encode(self, values: np.ndarray) -> np.ndarray:
        return values if self.scaling is None else self.scaling.apply(values)

    def check(self, columns: list[str], schema: Schema) -> None:
        super().check(columns, schema)
        if self.scaling:
            self.scaling.check(len(columns))


class Counts(Encoder, frozen=True, tag="counts"):
    """Each row is brought to one total, since that says how much was counted and not what. Then log(1 + x)."""

    mean: float  # of a row's cells, once it has that total

    @classmethod
    def fit(cls, sample: np.ndarray) -> "Counts":
        means = _row_means(sample)
        return cls(float(np.median(means[means > 0])) if means.any() else 1.0)

    def encode(self, values: np.ndarray) -> np.ndarray:
        counts = np.maximum(values, 0, dtype=np.float32 if values.dtype == np.float32 else np.float64)
        means = _row_means(counts)
        counts *= (self.mean / np.where(means > 0, means, 1))[:, None]
        return np.log1p(counts, dtype=np.float32 if 1e-20 < self.mean < 1e20 else None)  # half the memory to go through

    def check(self, columns: list[str], schema: Schema) -> None:
        super().check(columns, schema)
        check(self.mean > 0, "the counts' total is not above zero")


def _row_means(counts: np.ndarray) -> np.ndarray:
    means = counts.mean(axis=1, dtype=np.float64)
    if len(incomplete := np.flatnonzero(np.isnan(means))):
        rows = counts[incomplete]
        means[incomplete] = np.nansum(rows, axis=1) / np.maximum((~np.isnan(rows)).sum(axis=1), 1)
    return means
