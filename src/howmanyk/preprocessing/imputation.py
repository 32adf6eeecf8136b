"""Fill missing values from the rows that are most alike in the columns at hand.

A column's mean would put such rows between the clusters, and one donor for many rows would pile them into a false one.
"""

import numpy as np

from howmanyk.kernels.products import product

_MOST_DONORS = 1024
_MOST_PAIRS = 2**27  # of a row and a donor; a long table gets fewer donors
_CHUNK_ROWS = 1024
_TRIES = 6


def has_missing(matrix: np.ndarray) -> bool:
    return bool(np.isnan(np.einsum("ij->", matrix)))  # with no array of flags


def _squares(rows: np.ndarray, references: np.ndarray) -> np.ndarray:
    """[row, reference]: the mean squared difference over the columns that both have, in no fixed unit."""
    origin = np.fmin.reduce(references)
    unit = np.nan_to_num(np.fmax.reduce(references - origin, axis=None)) or 1.0
    a, b = (np.clip((part - origin) / unit, -1e6, 1e6).astype(np.float32) for part in (rows, references))
    has_a, has_b = (~np.isnan(a)).astype(np.float32), (~np.isnan(b)).astype(np.float32)
    a, b = np.nan_to_num(a), np.nan_to_num(b)
    squares = product(np.hstack([a * a, -2 * a, has_a]), np.hstack([has_b, b, b * b]).T)
    if has_b.all():
        return squares
    # One column more, at the usual difference, so that sharing few columns does not pass for being alike.
    shared = product(has_a, has_b.T)
    return (squares + squares.sum() / max(shared.sum(), 1)) / (shared + 1)


def filled_from_nearest(matrix: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Each row takes what it lacks from its nearest prototype, so only what it has decides its cluster."""
    filled, incomplete = matrix.copy(), np.flatnonzero(np.isnan(matrix).any(axis=1))
    for start in range(0, len(incomplete), _CHUNK_ROWS):
        rows = matrix[chunk := incomplete[start : start + _CHUNK_ROWS]]
        filled[chunk] = np.where(np.isnan(rows), prototypes[_squares(rows, prototypes).argmin(axis=1)], rows)
    return filled


def filled_at_random(matrix: np.ndarray, sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each missing cell is drawn from one of its row's neighbours in the sample (hot deck), which keeps the spread."""
    if not has_missing(matrix):
        return matrix
    filled, incomplete = matrix.copy(), np.flatnonzero(np.isnan(matrix).any(axis=1))
    count = int(np.clip(_MOST_PAIRS // len(incomplete), 128, _MOST_DONORS))
    donors = sample[:: -(-len(sample) // count)]
    n_neighbours = max(1, round(0.5 * np.sqrt(len(donors))))
    ordered, n_present = np.nan_to_num(np.sort(sample, axis=0)), (~np.isnan(sample)).sum(axis=0)
    for start in range(0, len(incomplete), _CHUNK_ROWS):
        rows = matrix[chunk := incomplete[start : start + _CHUNK_ROWS]]
        squares = _squares(rows, donors)
        if has_missing(donors):  # a donor that lacks all that the row lacks has nothing to give
            gifts = product(np.isnan(rows).astype(np.float32), (~np.isnan(donors)).T.astype(np.float32))
            squares[gifts == 0] = np.inf
        neighbours = np.argpartition(squares, n_neighbours - 1, axis=1)[:, :n_neighbours]
        for _ in range(_TRIES):
            row, column = np.nonzero(np.isnan(rows))
            rows[row, column] = donors[neighbours[row, rng.integers(n_neighbours, size=len(row))], column]
        row, column = np.nonzero(np.isnan(rows))
        rows[row, column] = ordered[(rng.random(len(row)) * n_present[column]).astype(np.intp), column]
        filled[chunk] = rows
    return filled
