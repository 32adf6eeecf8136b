"""A table as its source holds it, before anything is taken for a number."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeGuard

import numpy as np

from howmanyk.aliases import ArrowArray, ArrowTable, SparseMatrix
from howmanyk.errors import InputError
from howmanyk.notes import Note

MOST_COLUMNS = 50_000


@dataclass(frozen=True)
class Hints:
    """What the caller knows about a file. None leaves each to be worked out."""

    sheet: str | int | None = None
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    threads: int = 1
    columns: list[str] | None = None  # the only ones needed


@dataclass(frozen=True)
class Even:
    """The rest of a text, in which every record is empty or has the table's width."""

    record: int
    offset: int  # in bytes
    count: int


@dataclass(frozen=True)
class Text:
    """Delimited text, kept so that it can be written back unchanged."""

    content: memoryview  # as UTF-8, without a byte-order mark
    encoding: str
    has_mark: bool
    separator: str
    header_record: int | None
    has_row_names: bool  # R leaves their column out of the header
    even: Even | None


class Percentage(float):
    """A workbook's 0.12 that is shown as 12%."""


@dataclass(frozen=True)
class Sheet:
    headers: list[str] | None
    columns: list[ArrowArray]  # the source's own, with their types; what is nested stays so
    records: np.ndarray | None = None  # each row's position in a file, from 0 and counting every row of it
    text: Text | None = None
    notes: list[Note] = field(default_factory=list)
    # By position, the cells that no one Arrow type holds unchanged. `columns` then has a spelling for analysis only.
    exact: dict[int, list[object]] = field(default_factory=dict)
    json_rows: list[object] | None = None  # JSON's records or arrays, as they were parsed
    index_columns: list[str] = field(default_factory=list)  # those of `names` that the format calls a saved index
    separator: str | None = None  # of the text, which a sample of its rows does not keep

    @classmethod
    def of(cls, array: np.ndarray) -> Sheet:
        import pyarrow as pa

        return cls([f"x{index}" for index in range(array.shape[1])], [pa.array(column) for column in array.T])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    @property
    def names(self) -> list[str]:
        """Tidy and distinct."""
        names: dict[str, None] = {}
        for position, header in enumerate(self.headers or [""] * len(self.columns), 1):
            stem = name = unicodedata.normalize("NFC", header).strip() or f"column {position}"
            repeat = 1
            while name in names:
                repeat += 1
                name = f"{stem} ({repeat})"
            names[name] = None
        return list(names)

    def only(self, names: list[str]) -> Sheet:
        kept = [at for at, name in enumerate(self.names) if name in names]
        exact = {new: self.exact[at] for new, at in enumerate(kept) if at in self.exact}
        headers, columns = [self.names[at] for at in kept], [self.columns[at] for at in kept]
        return replace(self, headers=headers, columns=columns, exact=exact, json_rows=None)

    def as_arrow(self) -> ArrowTable:
        import pyarrow as pa

        return pa.table(self.columns, self.names)


Cells: TypeAlias = "Sheet | np.ndarray | SparseMatrix"


def is_sparse(data: object) -> TypeGuard[SparseMatrix]:
    return hasattr(data, "tocsr")


def check_width(width: int) -> None:
    if width > MOST_COLUMNS:
        raise InputError(f"the table has {width:,} columns, and the limit is {MOST_COLUMNS:,}; is it transposed?")
