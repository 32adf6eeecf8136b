"""One encoder for each kind of column.

An encoder works in two steps. `values` reads its columns as numbers in their own units, on which rows are sampled and
dithered. `encode` turns those into the coordinates that are clustered. NaN stands for a missing cell in both.
"""

from __future__ import annotations

import numpy as np

from howmanyk.aliases import SparseMatrix
from howmanyk.errors import InputError
from howmanyk.io.checks import check_finite
from howmanyk.io.schema import WIDEST_DENSE_COPY, Schema
from howmanyk.io.spelling import tidy
from howmanyk.io.table import Table
from howmanyk.preprocessing.pca import randomized_axes
from howmanyk.preprocessing.scaling import Scaling
from howmanyk.stored import Stored, check

_MOST_LEVELS = 200
_FITTED_SPARSE_ROWS = 50_000


class Encoder(Stored, frozen=True, tag_field="kind"):
    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        raise NotImplementedError

    def encode(self, values: np.ndarray) -> np.ndarray:
        return values

    def n_values(self, columns: list[str]) -> int:
        return len(columns)

    def n_coordinates(self, columns: list[str]) -> int:
        return self.n_values(columns)

    def check(self, columns: list[str], schema: Schema) -> None:
        """Raise ValueError unless it suits these columns."""


class Numbers(Encoder, frozen=True, tag="numbers"):
    scaling: Scaling | None = None

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        values = table.select(columns)
        check_finite(table, columns, values, allow_missing=True)
        return values

    def encode(self, values: np.ndarray) -> np.ndarray:
        return values if self.scaling is None else self.scaling.apply(values)

    def check(self, columns: list[str], schema: Schema) -> None:
        check(bool(columns) and set(columns) <= schema.formats.keys(), "a numeric column has no number format")
        if self.scaling:
            self.scaling.check(len(columns))


class OneHot(Encoder, frozen=True, tag="one-hot"):
    """Each level of one category becomes a column of 0 and 1."""

    levels: list[str]

    @classmethod
    def fit(cls, table: Table, column: str) -> OneHot:
        levels = table.categories(column)[1]
        if not 0 < len(levels) <= _MOST_LEVELS:
            raise InputError(
                f"column {column!r} has {len(levels):,} different values; a category may have 1 to {_MOST_LEVELS}"
            )
        return cls(levels)

    def positions(self, levels: list[str]) -> np.ndarray:
        """Where each of these levels stands among ours, or -1."""
        known = {tidy(level): at for at, level in enumerate(self.levels)}
        return np.array([known.get(tidy(level), -1) for level in levels], np.intp)

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        codes, levels = table.categories(columns[0])
        rows = self.positions(levels)[:, None] == np.arange(len(self.levels))
        return np.vstack([rows, np.full(len(self.levels), np.nan)])[codes]

    def n_values(self, columns: list[str]) -> int:
        return len(self.levels)

    def check(self, columns: list[str], schema: Schema) -> None:
        check(len(columns) == 1 and bool(self.levels), "a category needs one column and some levels")


class SparsePCA(Encoder, frozen=True, tag="sparse-pca"):
    """A sparse matrix is clustered on its leading components, and never made dense."""

    axes: np.ndarray  # [column, component]
    unit_length: bool

    @classmethod
    def fit(cls, table: Table, unit_length: bool, rng: np.random.Generator) -> SparsePCA:
        fitted = np.sort(rng.permutation(np.flatnonzero(table.weights))[:_FITTED_SPARSE_ROWS])
        rows = _sparse_rows(table, unit_length)[fitted]
        return cls(randomized_axes(rows, WIDEST_DENSE_COPY, iterations=6, rng=rng), unit_length)

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        return np.asarray(_sparse_rows(table, self.unit_length) @ self.axes)

    def n_values(self, columns: list[str]) -> int:
        return self.axes.shape[1]

    def check(self, columns: list[str], schema: Schema) -> None:
        check(
            schema.sparse and self.axes.ndim == 2 and len(self.axes) == schema.width, "the axes do not fit the matrix"
        )


AnyEncoder = Numbers | OneHot | SparsePCA


def _sparse_rows(table: Table, unit_length: bool) -> SparseMatrix:
    from scipy import sparse

    rows = table.sparse
    assert rows is not None
    if len(bad := np.flatnonzero(~np.isfinite(rows.data))):
        row = table.row_number(int(np.searchsorted(rows.indptr, bad[0], "right")) - 1)
        cell = f"row {row}, column {rows.indices[bad[0]]}"
        raise InputError(f"{cell} holds {rows.data[bad[0]]}; sparse data must be finite")
    if not unit_length:
        return rows
    lengths = np.sqrt(rows.multiply(rows).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ rows)
