"""Sparse matrices."""

from __future__ import annotations

import numpy as np

from howmanyk.aliases import SparseMatrix
from howmanyk.errors import InputError
from howmanyk.io.schema import WIDEST_DENSE_COPY, Schema
from howmanyk.io.table import Table
from howmanyk.preprocessing.encoders.base import Encoder
from howmanyk.preprocessing.pca import randomized_axes
from howmanyk.stored import check

_FITTED_SPARSE_ROWS = 50_000


class SparsePCA(Encoder, frozen=True, tag="sparse-pca"):
    """A sparse matrix is clustered on its leading components, and never made dense."""

    axes: np.ndarray  # [column, component]
    unit_length: bool

    @classmethod
    def fit(cls, table: Table, unit_length: bool, rng: np.random.Generator) -> SparsePCA:
        fitted = np.sort(rng.permutation(np.flatnonzero(table.weights))[:_FITTED_SPARSE_ROWS])
        rows = _sparse_rows(table, unit_length)[fitted]
        return cls(randomized_axes(rows, WIDEST_DENSE_COPY, iterations=6), unit_length)

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        return np.asarray(_sparse_rows(table, self.unit_length) @ self.axes)

    def n_values(self, columns: list[str]) -> int:
        return self.axes.shape[1]

    def check(self, columns: list[str], schema: Schema) -> None:
        check(
            schema.sparse and self.axes.ndim == 2 and len(self.axes) == schema.width, "the axes do not fit the matrix"
        )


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
