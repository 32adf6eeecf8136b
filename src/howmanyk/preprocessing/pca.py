"""Principal axes of wide data, dense or sparse."""

from __future__ import annotations

import numpy as np

from howmanyk.aliases import SparseMatrix

_NEGLIGIBLE = 1e-12  # of the largest eigenvalue: what rounding leaves


def randomized_axes(rows: np.ndarray | SparseMatrix, count: int, iterations: int) -> np.ndarray:
    """[column, axis]: up to `count` orthonormal axes that span the leading principal components, widest first.

    This is the randomised range finder of Halko, Martinsson and Tropp. The mean is taken off inside the products, so
    that sparse rows stay sparse. It always starts from the same draw, since the axes belong to the data.
    """
    rows = (rows / max(float(abs(rows).max()), np.finfo(np.float32).tiny)).astype(np.float32)
    mean = np.asarray(rows.mean(axis=0), np.float32).ravel()
    axes = np.random.default_rng(0).standard_normal((rows.shape[1], count), np.float32)
    for _ in range(iterations):
        scores = rows @ axes - mean @ axes
        axes = rows.T @ scores - np.outer(mean, scores.sum(axis=0))
        # Whitening the small Gram matrix makes the axes orthonormal, far quicker than QR.
        precise = axes.astype(np.float64)
        eigenvalues, rotation = np.linalg.eigh(precise.T @ precise)
        kept = eigenvalues > _NEGLIGIBLE * eigenvalues[-1]
        if not kept.any():
            return np.eye(rows.shape[1], 1)
        axes = (precise @ (rotation[:, kept] / np.sqrt(eigenvalues[kept]))[:, ::-1]).astype(np.float32)
    return axes.astype(np.float64)
