"""A table of numbers and text, whatever it came from."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from howmanyk.aliases import ArrowArray, SparseMatrix
from howmanyk.notes import Note

NAMED_STRAYS = 5


class Role(Enum):
    """What a column is, if it is no measurement."""

    ID = "an ID"
    ID_OR_CODE = "an ID or a code"
    COUNTER = "a row counter"
    DATE = "a date"
    TEXT = "text"
    FREE_TEXT = "free text"
    BESIDE_TEXT = "not part of the text or embedding"
    CATEGORY = "a category"
    CATEGORY_CODE = "a category code"
    UNRELATED_CATEGORY = "a category that goes with no other column"
    DERIVED = "derived from other columns"
    CONSTANT = "constant"
    EMPTY = "empty"
    MOSTLY_EMPTY = "mostly empty"


class Strays(NamedTuple):
    """The cells of a numeric column that hold no number, and count as missing."""

    rows: np.ndarray
    examples: list[str]  # from the first rows


@dataclass(frozen=True, repr=False, kw_only=True)
class Table:
    """Columns split into numbers and the rest. `numbers` may be the caller's own array, so it is never written to."""

    names: list[str]  # every column
    numeric: list[str]  # the columns of `numbers`
    numbers: np.ndarray  # [row, column], float32 or float64, NaN where missing
    others: dict[str, ArrowArray] = field(default_factory=dict)  # text and dates
    sparse: SparseMatrix | None = None  # a wide sparse matrix holds every column
    sample_weight: np.ndarray | None = None
    named: bool = True  # False if the names are ours
    roles: dict[str, Role] = field(default_factory=dict)  # of numeric columns whose spelling or type gives them away
    strays: dict[str, Strays] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    records: np.ndarray | None = None  # each row's position in its file, from 0 and counting every row of it
    described: list[str] = field(default_factory=list)  # the columns that the caller wants shown by cluster
    only_described: list[str] = field(default_factory=list)  # those of them that must not be clustered
    values: np.ndarray | None = None  # as the model that is being fitted reads them; texts are slow to read twice
    drawn_from: int = 0  # for a sample of a streamed table, the rows of that table

    def __len__(self) -> int:
        return len(self.numbers)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows, {len(self.names)} columns)"

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.sample_weight is None else self.sample_weight

    def select(self, names: list[str], rows: slice = slice(None)) -> np.ndarray:
        """The numeric columns with these names, without a copy if they are all of them."""
        if names == self.numeric:
            return self.numbers[rows]
        position = {name: index for index, name in enumerate(self.numeric)}
        return self.numbers[rows].take(np.array([position[name] for name in names], np.intp), axis=1)

    def row_number(self, row: int) -> int:
        """How a message points at a row: as a spreadsheet numbers a file's rows, and otherwise from 0."""
        return row if self.records is None else int(self.records[row]) + 1

    def categories(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each row's level, or -1 if missing, and the levels. Letter case and outer spaces make no difference."""
        if name in self.others:
            from howmanyk.io.categories import levels_of  # arrays of numbers never need Arrow

            return levels_of(self.others[name])
        values = self.select([name])[:, 0]
        levels, codes = np.unique(values, return_inverse=True)
        return np.where(np.isnan(values), -1, codes), [f"{level:.15g}" for level in levels[~np.isnan(levels)]]

    def texts(self, names: list[str]) -> tuple[np.ndarray, ArrowArray]:
        """Each row's text, or -1 if it has none, and the different texts. Several columns are joined by lines."""
        from howmanyk.io.categories import texts_of

        return texts_of([self.others[name] for name in names])

    def block(self, start: int, stop: int) -> Table:
        """A block of rows, without a copy."""
        if start == 0 and stop >= len(self):
            return self
        rows, strays = slice(start, stop), {}
        for name, (stray_rows, examples) in self.strays.items():
            first, last = np.searchsorted(stray_rows, [start, stop])
            strays[name] = Strays(stray_rows[first:last] - start, examples)
        return replace(
            self,
            numbers=self.numbers[rows],
            others={name: cells[rows] for name, cells in self.others.items()},
            sparse=None if self.sparse is None else self.sparse[rows],
            sample_weight=None if self.sample_weight is None else self.sample_weight[rows],
            strays=strays,
            values=None if self.values is None else self.values[rows],
            records=np.arange(start - 1, min(stop, len(self)) - 1) if self.records is None else self.records[rows],
        )

    def without(self, names: list[str]) -> Table:
        if not names:
            return self
        dropped = set(names)
        numeric = [name for name in self.numeric if name not in dropped]
        return replace(
            self,
            names=[name for name in self.names if name not in dropped],
            numeric=numeric,
            numbers=self.select(numeric),
            others={name: cells for name, cells in self.others.items() if name not in dropped},
        )

    def take(self, rows: np.ndarray, names: list[str]) -> Table:
        """A copy of these rows and columns, which holds nothing else of the table."""
        kept = set(names)
        numeric = [name for name in self.numeric if name in kept]
        return Table(
            names=names,
            numeric=numeric,
            numbers=replace(self, numbers=self.numbers[rows]).select(numeric),
            others={name: cells.take(rows) for name, cells in self.others.items() if name in kept},
            named=self.named,
        )
