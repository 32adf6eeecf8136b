"""The fitted way from a table to the matrix that is clustered. The first rows and new ones both take it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from howmanyk.io.schema import Schema
from howmanyk.io.table import Table
from howmanyk.preprocessing.encoders import AnyEncoder, Periodic, Places
from howmanyk.preprocessing.placeholders import without_placeholders
from howmanyk.stored import Stored, check


class ColumnGroup(Stored, frozen=True):
    columns: list[str]
    encoder: AnyEncoder
    weight: float = 1.0


class Preprocessor(Stored, frozen=True):
    schema: Schema  # of the columns used, and no others
    groups: list[ColumnGroup]
    unit_length: bool  # so that Euclidean distance ranks rows as cosine distance does
    placeholders: dict[str, list[float]]  # numbers that count as missing

    def __post_init__(self) -> None:
        check(bool(self.groups), "it has no columns")
        for group in self.groups:
            check(set(group.columns) <= self.schema.positions.keys(), "an encoded column is not in the schema")
            group.encoder.check(group.columns, self.schema)

    @property
    def columns(self) -> list[str]:
        if self.schema.sparse:
            return [f"x{at}" for at in range(self.schema.width)]
        return list(self.schema.positions)

    @property
    def n_coordinates(self) -> int:
        return sum(group.encoder.n_coordinates(group.columns) for group in self.groups)

    def transform(self, table: Table) -> np.ndarray:
        """The coordinates of each row, with NaN where its cells are missing."""
        return self.encode(self.values(table))

    @property
    def periods(self) -> dict[str, Periodic]:
        """The numeric columns that wrap, whose averages must be taken round a circle."""
        periods = {}
        for group in self.groups:
            if isinstance(group.encoder, Periodic):
                periods[group.columns[0]] = group.encoder
            elif isinstance(group.encoder, Places):
                periods[group.columns[1]] = Periodic(360.0, group.encoder.start)
        return periods

    def value_slices(self) -> Iterator[tuple[ColumnGroup, slice]]:
        start = 0
        for group in self.groups:
            stop = start + group.encoder.n_values(group.columns)
            yield group, slice(start, stop)
            start = stop

    def cleaned(self, table: Table) -> Table:
        return without_placeholders(table, self.placeholders)

    def values(self, table: Table) -> np.ndarray:
        table = self.cleaned(table)
        return _side_by_side([group.encoder.values(table, group.columns) for group in self.groups])

    def encode(self, values: np.ndarray) -> np.ndarray:
        parts = []
        for group, columns in self.value_slices():
            coordinates = group.encoder.encode(values[:, columns])
            parts.append(coordinates if group.weight == 1 else coordinates * group.weight)
        matrix = _side_by_side(parts)
        return _of_unit_length(matrix) if self.unit_length else matrix

    def describable(self, table: Table, values: np.ndarray) -> Table:
        """The table as centres and profiles speak of it: a sparse matrix is known by its components."""
        if not self.schema.sparse:
            return self.cleaned(table)
        names = [f"component {number}" for number in range(values.shape[1])]
        return Table(names=names, numeric=names, numbers=values, named=False)


def _side_by_side(parts: list[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def _of_unit_length(rows: np.ndarray) -> np.ndarray:
    """A row's missing values are taken to be as large as those that it has."""
    squares = np.einsum("ij,ij->i", rows, rows, dtype=np.float64)
    if len(incomplete := np.flatnonzero(np.isnan(squares))):
        partial = rows[incomplete].astype(np.float64)
        present = np.maximum((~np.isnan(partial)).sum(axis=1), 1)
        squares[incomplete] = np.nansum(np.square(partial), axis=1) * rows.shape[1] / present
    return rows * (1 / np.sqrt(np.where(squares > 0, squares, 1))).astype(rows.dtype)[:, None]
