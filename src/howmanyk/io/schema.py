"""What a table's columns are. It is decided once, and every block and every new row is then read by it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from msgspec import structs

from howmanyk.errors import InputError
from howmanyk.io.column_filter import EVERY_COLUMN, ColumnFilter, find_name
from howmanyk.io.number_formats import NumberFormat
from howmanyk.io.sheet import Cells, Sheet, check_width, is_sparse
from howmanyk.io.table import Table
from howmanyk.io.vectors import as_wholes
from howmanyk.stored import Stored, check
from howmanyk.wording import counted, listed

WIDEST_DENSE_COPY = 64  # a sparse matrix of more columns stays sparse


class Schema(Stored, frozen=True):
    positions: dict[str, int]  # of the columns that are kept, in the source
    width: int  # of the source
    named: bool
    formats: dict[str, NumberFormat]  # of the numeric ones
    sparse: bool = False  # then the columns are not listed

    def __post_init__(self) -> None:
        check(all(0 <= at < self.width for at in self.positions.values()), "a column lies outside the table")
        check(self.formats.keys() <= self.positions.keys(), "a number format belongs to no column")

    def narrowed(self, names: list[str]) -> Schema:
        """With no trace of the other columns."""
        if self.sparse:
            return self
        formats = {name: self.formats[name] for name in names if name in self.formats}
        return structs.replace(self, positions={name: self.positions[name] for name in names}, formats=formats)

    def locate(self, names: list[str], named: bool) -> dict[str, int]:
        """Where our columns are among those of new rows: found by name or, failing names, by position."""
        where = {name: at for at, name in enumerate(names)}
        is_bare = as_wholes(names) == ["0"]  # as a pandas series with no name
        if named and not is_bare and (self.named or self.positions.keys() <= where.keys()):
            found = {name: name if name in where else find_name(name, names) for name in self.positions}
            if absent := sorted(name for name, match in found.items() if match is None):
                raise InputError(f"the new rows lack {listed(list(map(repr, as_wholes(absent))))}")
            return {name: where[match] for name, match in found.items() if match is not None}
        if len(names) == self.width:
            return self.positions
        if len(names) == len(self.positions):
            return {name: at for at, name in enumerate(self.positions)}
        raise InputError(
            f"the new rows have {counted(len(names), 'column')}, not {self.width}; one row goes in a list of its own"
        )

    def adapted_to(self, cells: Cells, decimal: str | None) -> Schema:
        """For new data, which may spell as text what first came as numbers."""
        if not isinstance(cells, Sheet) or self.sparse or not len(cells):
            return self
        from howmanyk.io.parsing import adapted_formats

        return structs.replace(self, formats=adapted_formats(cells, self, decimal))

    def parse(self, cells: Cells, threads: int = 1) -> Table:
        if self.sparse:
            if not is_sparse(cells) or cells.shape[1] != self.width:
                raise InputError(f"the new rows must be a sparse matrix with {self.width:,} columns, as the first were")
            return Table(names=[], numeric=[], numbers=np.empty((cells.shape[0], 0)), sparse=cells, named=False)
        if is_sparse(cells):
            cells = cells.toarray()
        if isinstance(cells, np.ndarray) and len(cells) and len(self.formats) == len(self.positions):
            located = self.locate(_numbered(cells.shape[1]), named=False)
            order = [located[name] for name in self.formats]
            numbers = cells if order == list(range(cells.shape[1])) else cells.take(order, axis=1)
            return Table(names=list(self.positions), numeric=list(self.formats), numbers=numbers, named=self.named)
        from howmanyk.io.parsing import parse_sheet  # arrays of numbers never need Arrow

        return parse_sheet(cells if isinstance(cells, Sheet) else replace(Sheet.of(cells), headers=None), self, threads)


def infer_schema(cells: Cells, wanted: ColumnFilter, decimal: str | None, threads: int) -> tuple[Schema, Table]:
    """The schema, and the cells as it reads them."""
    if isinstance(cells, Sheet):
        from howmanyk.io.parsing import infer_from_sheet

        return infer_from_sheet(cells, wanted, decimal, threads)
    width = cells.shape[1]
    if is_sparse(cells) and width > WIDEST_DENSE_COPY:
        if wanted != EVERY_COLUMN:
            raise InputError("a sparse matrix takes no `columns`, `exclude` or `describe`; slice it beforehand")
        schema = Schema(positions={}, width=width, named=False, formats={}, sparse=True)
        return schema, schema.parse(cells)
    check_width(width)
    where = {name: at for at, name in enumerate(_numbered(width))}
    positions = {name: where[name] for name in wanted.apply(list(where))}
    formats = dict.fromkeys(sorted(positions, key=positions.__getitem__), NumberFormat())
    schema = Schema(positions=positions, width=width, named=False, formats=formats)
    return schema, wanted.marked(schema.parse(cells), list(where))


def _numbered(width: int) -> list[str]:
    return [f"x{index}" for index in range(width)]
