"""Categories, all in one encoder: a row's place is the sum of its levels' loadings."""

import numpy as np

from howmanyk.io.schema import Schema
from howmanyk.io.spelling import tidy
from howmanyk.io.table import Table
from howmanyk.preprocessing.encoders.base import Encoder
from howmanyk.stored import check, check_shape

_LEAST_PRESENT = 0.25  # an axis is stretched at most fourfold for the cells that a row lacks


class Categories(Encoder, frozen=True, tag="categories"):
    """Its values are the levels' positions. A level that it has not seen counts as missing."""

    levels: list[list[str]]  # [column]
    loadings: list[np.ndarray]  # [column][level, axis], centred on the rows that it was fitted to
    shares: np.ndarray  # [column, axis], what each column gives of each axis

    @classmethod
    def unfitted(cls, levels: list[list[str]]) -> "Categories":
        return cls(levels, [np.zeros((len(own), 1)) for own in levels], np.ones((len(levels), 1)))

    def positions(self, column: int, levels: list[str]) -> np.ndarray:
        """Where each of these levels stands among the column's own, or -1."""
        known = {tidy(level): at for at, level in enumerate(self.levels[column])}
        return np.array([known.get(tidy(level), -1) for level in levels], np.intp)

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        values = np.empty((len(columns), len(table)), np.float32)
        for column, name in enumerate(columns):
            codes, levels = table.categories(name)
            positions = np.append(self.positions(column, levels), -1)
            values[column] = np.where(positions < 0, np.nan, positions)[codes]
        return values.T

    def encode(self, values: np.ndarray) -> np.ndarray:
        codes = np.nan_to_num(values.T, nan=-1).astype(np.intp)
        sums = np.zeros((len(values), self.shares.shape[1]))
        for own, loadings in zip(codes, self.loadings, strict=True):
            sums += np.vstack([loadings, np.zeros_like(loadings[:1])])[own]
        if len(incomplete := np.flatnonzero((codes < 0).any(axis=0))):
            # Leaving the sum as it is would draw these rows to the middle, between the clusters.
            present = codes[:, incomplete].T >= 0
            stretched = sums[incomplete] / np.maximum(present @ self.shares, _LEAST_PRESENT)
            sums[incomplete] = np.where(present.any(axis=1, keepdims=True), stretched, np.nan)
        return sums

    def n_coordinates(self, columns: list[str]) -> int:
        return self.shares.shape[1]

    def check(self, columns: list[str], schema: Schema) -> None:
        check(0 < len(columns) == len(self.levels) == len(self.loadings), "each category needs levels and loadings")
        axes = max(self.shares.size // len(columns), 1)
        check_shape("shares", self.shares, len(columns), axes)
        for levels, loadings in zip(self.levels, self.loadings, strict=True):
            check_shape("loadings", loadings, len(levels), axes)
