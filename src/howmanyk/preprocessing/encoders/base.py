"""What every encoder does."""

import numpy as np

from howmanyk.io.checks import check_finite
from howmanyk.io.schema import Schema
from howmanyk.io.table import Table
from howmanyk.stored import Stored, check


class Encoder(Stored, frozen=True, tag_field="kind"):
    """It works in two steps, and NaN stands for a missing cell in both.

    `values` reads its columns as numbers in their own units, by which rows are sampled. `encode` turns those into the
    coordinates that are clustered.
    """

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        values = table.select(columns)
        check_finite(table, columns, values, allow_missing=True)
        return values

    def encode(self, values: np.ndarray) -> np.ndarray:
        return values

    def n_values(self, columns: list[str]) -> int:
        return len(columns)

    def n_coordinates(self, columns: list[str]) -> int:
        return self.n_values(columns)

    def check(self, columns: list[str], schema: Schema) -> None:
        """Raise ValueError unless it suits these columns."""
        check(bool(columns) and set(columns) <= schema.formats.keys(), "a numeric column has no number format")


def of_unit_length(rows: np.ndarray) -> np.ndarray:
    """A row's missing values are taken to be as large as those that it has."""
    squares = np.einsum("ij,ij->i", rows, rows, dtype=np.float64)
    if len(incomplete := np.flatnonzero(np.isnan(squares))):
        partial = rows[incomplete].astype(np.float64)
        present = np.maximum((~np.isnan(partial)).sum(axis=1), 1)
        squares[incomplete] = np.nansum(np.square(partial), axis=1) * rows.shape[1] / present
    return rows * (1 / np.sqrt(np.where(squares > 0, squares, 1))).astype(rows.dtype)[:, None]
