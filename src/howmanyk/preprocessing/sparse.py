"""Sparse matrices, which are clustered on their leading components and never made dense."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.table import Table

COMPONENTS = 64
_FITTED_ROWS = 50_000


def is_sparse(data: Any) -> bool:
    return hasattr(data, "tocsr")


@dataclass(frozen=True)
class Basis:
    axes: np.ndarray  # [column, component]
    unit_length: bool

    @classmethod
    def fit(cls, data: Any, weights: np.ndarray, unit_length: bool, seed: int) -> "Basis":
        """The principal axes, by a randomised range finder. The mean is taken off inside the products."""
        rng, used = np.random.default_rng(seed), np.flatnonzero(weights)
        rows = _checked(data, unit_length)[np.sort(rng.permutation(used)[:_FITTED_ROWS])].astype(np.float32)
        rows /= max(float(np.abs(rows.data).max(initial=0)), 1e-30)
        mean = np.asarray(rows.mean(axis=0), np.float32).ravel()
        axes = rng.standard_normal((rows.shape[1], COMPONENTS), np.float32)
        for _ in range(6):
            scores = rows @ axes - mean @ axes
            axes = rows.T @ scores - np.outer(mean, scores.sum(axis=0))
            # Whitening the small Gram matrix makes the axes orthonormal, far quicker than QR.
            sizes, turn = np.linalg.eigh(axes.T.astype(np.float64) @ axes)
            kept = sizes > 1e-12 * sizes[-1]
            axes = (
                axes @ (turn[:, kept] / np.sqrt(sizes[kept])).astype(np.float32)[:, ::-1] if kept.any() else axes[:, :1]
            )
        return cls(axes, unit_length)

    def table(self, data: Any) -> Table:
        if not is_sparse(data) or data.shape[1] != len(self.axes):
            raise InputError(f"the new rows must be a sparse matrix with {len(self.axes):,} columns, as the first were")
        names = [f"component {number}" for number in range(self.axes.shape[1])]
        return Table(names, names, np.asarray(_checked(data, self.unit_length) @ self.axes), named=False)


def _checked(data: Any, unit_length: bool) -> Any:
    from scipy import sparse

    rows = sparse.csr_array(data, dtype=np.float32 if data.dtype == np.float32 else np.float64)
    if len(bad := np.flatnonzero(~np.isfinite(rows.data))):
        row = np.searchsorted(rows.indptr, bad[0], "right") - 1
        raise InputError(
            f"row {row}, column {rows.indices[bad[0]]} holds {rows.data[bad[0]]}; sparse data must be finite"
        )
    if not unit_length:
        return rows
    lengths = np.sqrt(rows.multiply(rows).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ rows)
