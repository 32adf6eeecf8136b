"""How alike two partitions of the same rows are."""

import numpy as np


def contingency(first: np.ndarray, second: np.ndarray, k: int) -> np.ndarray:
    """Rows counted by their pair of labels, all below k. Leading axes are kept: [..., row] gives [..., k, k]."""
    cells = first.astype(np.intp) * k + second
    tables = cells.size // cells.shape[-1]
    cells = cells.reshape(tables, -1) + np.arange(tables)[:, None] * k * k
    return np.bincount(cells.ravel(), minlength=tables * k * k).reshape(
        *np.broadcast_shapes(first.shape, second.shape)[:-1], k, k
    )


def adjusted_rand(first: np.ndarray, second: np.ndarray, k: int) -> np.ndarray:
    """The adjusted Rand index (Hubert and Arabie): 1 for the same partition, 0 for chance."""
    tables, size = contingency(first, second, k), first.shape[-1]
    both = np.einsum("...ij,...ij->...", tables, tables) - size
    one, other = (np.square(tables.sum(axis=axis)).sum(axis=-1) - float(size) for axis in (-1, -2))
    chance = one * other / max(size * (size - 1), 1)
    # Two trivial partitions would give 0 / 0. The small term makes that 1.
    return (both - chance + 1e-9) / ((one + other) / 2 - chance + 1e-9)
