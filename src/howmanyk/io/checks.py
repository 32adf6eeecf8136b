"""Checks on the arguments that every door shares."""

from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from howmanyk.aliases import Seed
from howmanyk.errors import InputError
from howmanyk.io.table import Table

MAX_K = 1000


def checked_ks(k: int | Iterable[int]) -> list[int]:
    """The values of k, ascending. One number stands for itself."""
    if isinstance(k, tuple) and len(k) == 2 and all(isinstance(end, Integral) for end in k) and k[1] - k[0] > 1:
        raise InputError(f"k={k} could be two values or a span; write range({k[0]}, {k[1] + 1}) or {list(k)}")
    ks: set[int] = set()
    for value in k if isinstance(k, Iterable) and not isinstance(k, str) else [k]:
        if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) <= MAX_K:
            raise InputError(f"k must be whole numbers from 1 to {MAX_K}, such as range(2, 9); got {value!r}")
        ks.add(int(value))
    if not ks:
        raise InputError(f"k={k!r} holds no values")
    return sorted(ks)


def checked_min_size(min_size: float | None) -> float | None:
    """A share of the rows, or from 1 up a number of them."""
    if min_size is None:
        return None
    is_number = isinstance(min_size, Real) and not isinstance(min_size, bool)
    if not is_number or not (0 <= min_size <= 0.5 or (1 <= min_size < np.inf and min_size == int(min_size))):
        raise InputError(f"give a share up to 0.5, such as 0.05, or a number of rows; got {min_size!r}", "min_size")
    return float(min_size)


def checked_weights(sample_weight: ArrayLike | None, rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(rows)
    try:
        weights = np.array(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must be numbers: {error}") from error
    if weights.shape != (rows,):
        raise InputError(
            f"sample_weight must have one number for each of the {rows} rows; its shape is {weights.shape}"
        )
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad):
        raise InputError(f"sample_weight[{bad[0]}] is {weights[bad[0]]}; weights must be finite and not negative")
    if not weights.any():
        raise InputError("every sample_weight is zero; at least one weight must be above zero")
    return weights


def checked_seed(random_state: Seed) -> int:
    """One number from which every random choice follows. None draws a fresh one."""
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    raise InputError(f"random_state must be a whole number from 0 up, a NumPy generator or None; got {random_state!r}")


def check_size(table: Table) -> None:
    if len(table) == 0:
        raise InputError("the table has no rows")
    if not table.names and table.sparse is None:
        raise InputError("the table has no columns")


def check_finite(table: Table, names: list[str], values: np.ndarray, allow_missing: bool) -> bool:
    """Refuse infinity, naming its cell, and say whether any value is missing."""
    if np.isfinite(np.einsum("ij->", values)):  # with no array of flags; an overflow only costs the closer look
        return False
    bad = np.isinf(values) if allow_missing else ~np.isfinite(values)
    if bad.any():
        row, column = divmod(int(bad.argmax()), values.shape[1])
        what = "infinity" if np.isinf(values[row, column]) else "a missing value (NaN)"
        raise InputError(f"row {table.row_number(row)}, column {names[column]!r} holds {what}")
    return bool(np.isnan(values).any())


def check_distances(matrix: np.ndarray) -> None:
    if problem := distances_problem(matrix):
        raise InputError(problem)


def distances_problem(matrix: np.ndarray) -> str | None:
    """Why this is no matrix of distances. Rows and columns count from 0."""
    if matrix.shape[0] != matrix.shape[1]:
        return f"a matrix of distances must be square; this one is {matrix.shape[0]} by {matrix.shape[1]}"
    slack = 1e-5 * max(matrix.max(), -matrix.min())
    if matrix.min() < -slack:
        row, column = divmod(int(matrix.argmin()), len(matrix))
        return f"distances cannot be negative; row {row}, column {column} holds {matrix[row, column]:.6g}"
    if matrix[row := int(matrix.diagonal().argmax()), row] > slack:
        return f"distances must be 0 on the diagonal; row {row}, column {row} holds {matrix[row, row]:.6g}"
    for start in range(0, len(matrix), 256):  # a strip at a time, so that no copy of the whole is made
        differs = np.abs(matrix[start : start + 256] - matrix[:, start : start + 256].T) > slack
        if differs.any():
            row, column = divmod(start * len(matrix) + int(differs.argmax()), len(matrix))
            cells = f"{matrix[row, column]:.6g}, and its mirror {matrix[column, row]:.6g}"
            return f"distances must be symmetric; row {row}, column {column} holds {cells}"
    return None
