"""Write the pieces of a table, one after another, into one file of delimited text, JSON Lines or Parquet."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from howmanyk.aliases import ArrowArray, ArrowTable
from howmanyk.io.convert import is_text
from howmanyk.io.lines import concatenated
from howmanyk.io.output_cells import (
    LARGEST_WHOLE,
    Column,
    as_json,
    as_json_lines,
    python_values,
    spelt,
    text_column,
    unwrapped,
)
from howmanyk.io.retyping import one_type
from howmanyk.threads import run_each

_BATCH_CELLS, _FEWEST_BATCH_ROWS, _BATCHES_PER_THREAD = 2**16, 256, 8
_FORMULA = re.compile(r"\s*([=@]|[-+].*[(|!])", re.DOTALL)


@dataclass(frozen=True)
class Rows:
    """A piece of the output. The last columns are ours."""

    names: list[str]
    columns: list[Column]
    was_text: bool = False
    json_rows: list[object] | None = None  # as they were parsed, without our columns
    n_added: int = 1

    def __len__(self) -> int:
        return len(self.columns[-1])

    def batches(self) -> Iterator[Rows]:
        """A few rows at a time, with each column in one chunk."""
        step = max(_FEWEST_BATCH_ROWS, _BATCH_CELLS // len(self.names))
        for start in range(0, len(self), step):
            span = slice(start, start + step)
            columns = [cells[span] if isinstance(cells, list) else _whole(cells[span]) for cells in self.columns]
            yield Rows(self.names, columns, self.was_text, self.json_rows and self.json_rows[span], self.n_added)

    def as_arrow(self) -> ArrowTable:
        """In types that Parquet has."""
        typed = (one_type(cells) if isinstance(cells, list) else cells for cells in self.columns)
        return pa.table([cells if _parquet_has(cells.type) else text_column(cells) for cells in typed], self.names)


def _whole(cells: ArrowArray) -> ArrowArray:
    cells = unwrapped(cells)
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def _rendered(pieces: Iterable[Rows], render: Callable[[Rows], bytes], threads: int) -> Iterator[bytes]:
    for batches in map(Rows.batches, pieces):
        while some := list(islice(batches, _BATCHES_PER_THREAD * threads)):
            yield from run_each(render, some, threads)


def _numerals(cells: Column) -> ArrowArray | None:
    """Null for NaN. Whole numbers are spelt out, since they may be IDs and Arrow would give them exponents."""
    if isinstance(cells, list) or not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
        return None
    if pa.types.is_integer(cells.type):
        return cells
    values = cells.to_numpy(zero_copy_only=False)
    missing = np.isnan(values)
    whole = (((values == np.rint(values)) & (np.abs(values) < LARGEST_WHOLE)) | missing).all()
    return pa.array(np.where(missing, 0, values).astype(np.int64) if whole else values, mask=missing)


def _each_spelt(cells: Column, spell: Callable[[object], str | None]) -> ArrowArray:
    """A string that repeats is spelt once."""
    if not isinstance(cells, list) and is_text(cells.type):
        coded = cells.dictionary_encode("encode")
        return pa.array(map(spell, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
    return pa.array(map(spell, python_values(cells)), pa.string())


def write_delimited(pieces: Iterator[Rows], file: IO[bytes], threads: int, separator: str) -> None:
    first = next(pieces)
    header = Rows(first.names, [pa.array([name]) for name in first.names], first.was_text)
    file.writelines(_rendered(chain([header, first], pieces), partial(_delimited, separator), threads))


def _delimited(separator: str, rows: Rows) -> bytes:
    kept = len(rows.columns) - rows.n_added if rows.was_text else 0
    columns = [*rows.columns[:kept], *map(_delimited_cells, rows.columns[kept:])]
    batch = pa.record_batch(columns, rows.names)
    with suppress(pa.ArrowInvalid):  # Arrow quotes all text or none, and refuses "none" if a cell needs them
        return _as_csv(batch, separator, "none")
    return _as_csv(batch, separator, "needed")


def _delimited_cells(cells: Column) -> ArrowArray:
    return _each_spelt(cells, guarded) if (numerals := _numerals(cells)) is None else numerals


def guarded(value: object) -> str | None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else spelt(value) or None


def _as_csv(batch: pa.RecordBatch, separator: str, quoting: str) -> bytes:
    out = pa.BufferOutputStream()
    pyarrow.csv.write_csv(
        batch, out, pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
    )
    return out.getvalue().to_pybytes()


def write_json_lines(pieces: Iterator[Rows], file: IO[bytes], threads: int) -> None:
    file.writelines(_rendered(pieces, _json_lines, threads))


def _json_lines(rows: Rows) -> bytes:
    if rows.json_rows:
        names, added = rows.names[-rows.n_added :], map(python_values, rows.columns[-rows.n_added :])
        fields = cache(lambda *values: dict(zip(names, values, strict=True)))  # few are distinct
        return as_json_lines(list(map(_extended, rows.json_rows, map(fields, *added))))
    keys = [f"{',' if at else '{'}{as_json(name)}:" for at, name in enumerate(rows.names)]
    return concatenated(*chain(*zip(keys, map(_json_cells, rows.columns), strict=True)), "}\n")


def _extended(row: object, added: dict[str, object]) -> object:
    if isinstance(row, dict):
        return row | added
    return [*(row if isinstance(row, list) else [row]), *added.values()]


def _json_cells(cells: Column) -> ArrowArray:
    numerals = _numerals(cells)
    if numerals is None or pc.any(pc.is_inf(numerals)).as_py():
        return _each_spelt(cells, as_json)
    return numerals.cast(pa.string()).fill_null("null")


@cache
def _parquet_has(kind: pa.DataType) -> bool:
    import pyarrow.parquet as pq

    try:
        pq.write_table(pa.table({"cells": pa.nulls(1, kind)}), pa.BufferOutputStream())
    except pa.ArrowException:
        return False
    return True


def write_parquet(tables: Iterator[ArrowTable], file: IO[bytes]) -> None:
    """The tables must have one schema."""
    import pyarrow.parquet as pq

    first = next(tables)
    # Dictionaries, statistics and compression cost more time than all the rest, and gain little on measurements.
    plain = {field.name for field in first.schema if pa.types.is_floating(field.type)}
    packed = [name for name in first.column_names if name not in plain]
    codecs = {name: "none" if name in plain else "snappy" for name in first.column_names}
    with pq.ParquetWriter(
        file, first.schema, use_dictionary=packed, write_statistics=packed, compression=codecs, write_batch_size=2**16
    ) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
