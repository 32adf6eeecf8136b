"""A matrix of distances."""

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.checks import check_distances, check_finite, distances_problem
from howmanyk.io.schema import Schema
from howmanyk.io.table import Role, Table
from howmanyk.preprocessing.encoders.base import Encoder
from howmanyk.preprocessing.mds import Placement
from howmanyk.sampling import evenly

_MOST_LANDMARKS = 600
_FEWEST_ROWS = 4  # to take a table for distances unasked


class Distances(Encoder, frozen=True, tag="distances"):
    """Its columns hold the distances to the landmarks, and its values are the coordinates that those give."""

    placement: Placement

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        distances = table.select(columns)
        check_finite(table, columns, distances, allow_missing=False)
        if (distances < -1e-5 * self.placement.unit).any():
            raise InputError(f"row {table.row_number(int(distances.min(axis=1).argmin()))} has a negative distance")
        return self.placement.place(distances)

    def n_values(self, columns: list[str]) -> int:
        return self.placement.axes.shape[1]

    def check(self, columns: list[str], schema: Schema) -> None:
        super().check(columns, schema)
        self.placement.check(len(columns))


def _matrix_columns(table: Table) -> list[str]:
    """Without a first column that numbers the rows."""
    has_numbered_rows = len(table.numeric) == len(table) + 1 and table.named and table.numeric[0] == table.names[0]
    return (
        table.numeric[has_numbered_rows or table.roles.get(table.names[0]) is Role.COUNTER :] if table.numeric else []
    )


def holds_distances(table: Table) -> bool:
    """Square and symmetric, with zeros on the diagonal and few elsewhere. Links between rows have many."""
    if table.drawn_from or len(table) < _FEWEST_ROWS or len(columns := _matrix_columns(table)) != len(table):
        return False
    matrix = table.select(columns)
    return bool(
        np.count_nonzero(matrix) > 0.7 * matrix.size and np.isfinite(matrix).all() and not distances_problem(matrix)
    )


def fit_distances(table: Table) -> tuple[list[str], Distances]:
    if table.drawn_from or table.sparse is not None:
        raise InputError("a matrix of distances must be dense and in memory; load it as an array", keyword="metric")
    columns = _matrix_columns(table)
    matrix = table.select(columns)
    check_finite(table, columns, matrix, allow_missing=False)
    check_distances(matrix)
    landmarks = np.sort(evenly(matrix.sum(axis=1).argsort(kind="stable"), _MOST_LANDMARKS))
    return [columns[at] for at in landmarks], Distances(Placement.fit(matrix[np.ix_(landmarks, landmarks)]))
