"""A table, whatever it came from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.sheet import Sheet


@dataclass(frozen=True, repr=False)
class Table:
    """Columns split into numbers and the rest. `numbers` may be the caller's own array, so it is never written to."""

    names: list[str]  # every column, in order
    numeric: list[str]  # the columns of `numbers`
    numbers: np.ndarray  # [row, column], float32 or float64, NaN where missing
    others: dict[str, Any] = field(default_factory=dict)  # text and dates, as Arrow arrays
    named: bool = True  # False if the names are ours
    codes: dict[str, str] = field(default_factory=dict)  # numeric columns whose spelling or type says they are codes
    notes: list[str] = field(default_factory=list)
    remarks: dict[str, str] = field(default_factory=dict)  # notes that matter only if their column is used
    source: Sheet | None = None
    drawn_from: int = 0  # for a sample of a streamed table, the rows of that table
    title: str = ""  # the name of its file

    def __len__(self) -> int:
        return len(self.numbers)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows, {len(self.names)} columns)"

    def select(self, names: list[str], rows: slice = slice(None)) -> np.ndarray:
        """The numeric columns with these names, without a copy if they are all of them."""
        if names == self.numeric:
            return self.numbers[rows]
        position = {name: index for index, name in enumerate(self.numeric)}
        if absent := [name for name in names if name not in position]:
            raise InputError(
                f"column {absent[0]!r} is numeric in some rows, but text or absent in a whole block of others"
            )
        return self.numbers[rows].take(np.array([position[name] for name in names], np.intp), axis=1)

    def place(self, row: int) -> str:
        """How a message points at a row: as a spreadsheet numbers a file's rows, and otherwise from 0."""
        records = None if self.source is None else self.source.records
        return f"row {row if records is None else records[row] + 1}"

    def categories(self, name: str, rows: Any = slice(None)) -> tuple[np.ndarray, list[str]]:
        """Each row's level, or -1 if missing, and the levels. Letter case and outer spaces make no difference."""
        if name not in self.others:
            values = self.select([name])[rows, 0]
            levels, codes = np.unique(values, return_inverse=True)
            return np.where(np.isnan(values), -1, codes), [f"{level:.15g}" for level in levels if level == level]
        from howmanyk.io.text import levels_of

        cells = self.others[name]
        return levels_of(cells[rows] if isinstance(rows, slice) else cells.take(rows))

    def take(self, rows: np.ndarray) -> "Table":
        others = {name: cells.take(rows) for name, cells in self.others.items()}
        return replace(self, numbers=self.numbers[rows], others=others, source=None)

    def as_sheet(self) -> Sheet:
        """The cells to write back."""
        return Sheet(self.names, list(self.numbers.T)) if self.source is None else self.source

    def renamed(self, names: list[str]) -> "Table":
        new = dict(zip(self.names, names, strict=True))
        others = {new[name]: column for name, column in self.others.items()}
        return replace(self, names=names, numeric=[new[name] for name in self.numeric], others=others)
