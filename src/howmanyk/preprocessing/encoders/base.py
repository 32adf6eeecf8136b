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
