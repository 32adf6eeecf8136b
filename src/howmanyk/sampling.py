"""Samples of rows."""

import numpy as np

from howmanyk.threads import run_each


def evenly(order: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of these, at even steps."""
    return order[np.unique(np.linspace(0, len(order) - 1, count).round().astype(np.intp))]


def systematic(shares: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """`size` ascending indices at even steps through the running total of `shares`. A heavy row is drawn repeatedly."""
    running = np.cumsum(shares, dtype=np.float64)
    marks = (np.arange(size) + rng.uniform(0.01, 0.99)) * (running[-1] / size)
    return np.searchsorted(running, marks)


def keeping_the_distant(
    weights: np.ndarray, cells: np.ndarray, squares: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and weights of a sample that stands for all rows.

    It takes evenly from each cell of a rough clustering, and favours rows with a large squared distance to their cell.
    """
    pull = 1 + squares * (weights.sum() / max(float((weights * squares).sum()), 1e-300))
    order = np.argsort(cells.astype(np.uint16), kind="stable")
    chosen, repeats = np.unique(order[systematic((weights * pull)[order], size, rng)], return_counts=True)
    stands_for = repeats / pull[chosen]
    return chosen, stands_for / stands_for.mean()


def extremes(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least and greatest value, or NaN if it has none."""
    fold = max(1, min(len(X), 512 // max(X.shape[1], 1))) if X.flags.c_contiguous else 1
    whole = len(X) // fold * fold
    wide = X[:whole].reshape(whole // fold, fold * X.shape[1])  # NumPy vectorises along rows, so make them long
    low, high = (
        side.reduce(np.vstack([side.reduce(wide).reshape(fold, -1 if X.size else 0), X[whole:]]))
        for side in (np.fmin, np.fmax)
    )
    return low.astype(np.float64), high.astype(np.float64)


def in_canonical_order(X: np.ndarray, weights: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """One index for each distinct weighted row, and the total weight of its copies.

    The order depends on the rows' values alone, not on their positions, offsets or units.
    """
    is_even = weights.min() == weights.max()
    rows = None if weights.all() else np.flatnonzero(weights)
    keys = _keys(X if rows is None else X[rows], threads)
    order, ordered = run_each(lambda sort: sort(keys), [np.argsort, np.sort], threads if len(keys) > 2**16 else 1)
    order = order if rows is None else rows[order]
    masses, is_new = weights if is_even else weights[order], ordered[1:] != ordered[:-1]
    if is_new.all():
        return order, masses
    firsts = np.flatnonzero(np.append(True, is_new))
    return order[firsts], np.add.reduceat(masses, firsts)


def _keys(X: np.ndarray, threads: int) -> np.ndarray:
    """Each row's position along one fixed direction."""
    step = max(64, 2**19 // X.shape[1])
    chunks = [X[start : start + step] for start in range(0, len(X), step)]
    low, high = extremes(np.vstack(run_each(extremes, chunks, threads)))
    direction = np.random.default_rng(0).uniform(1, 2, X.shape[1]) / np.where(high > low, high - low, np.inf)
    is_far_out = (np.abs(low) * direction > 100).any()  # then the offset would swallow the differences

    def along(chunk: np.ndarray) -> np.ndarray:
        keys = np.einsum("ij,j->i", np.ascontiguousarray(chunk - low if is_far_out else chunk), direction)
        if len(incomplete := np.flatnonzero(np.isnan(keys))):
            keys[incomplete] = np.nan_to_num((chunk[incomplete] - low) * direction, nan=-np.pi).sum(axis=1) - 1000
        return keys

    return np.concatenate(run_each(along, chunks, threads))
