"""Write Arrow tables, one after another, into one file of each output format."""

from __future__ import annotations

import datetime
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from howmanyk.aliases import ArrowArray, ArrowTable
from howmanyk.errors import InputError
from howmanyk.io.frames import as_text
from howmanyk.io.lines import concatenated
from howmanyk.threads import run_each, thread_count

_BATCH_CELLS = 2**16
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_LETTERS = 2**20 - 1, 2**14 - 1, 2**15 - 1
_FORMULA = re.compile(r"\s*([=@]|[-+].*[(|!])", re.DOTALL)


def check_fits(target: Path, rows: int, columns: int) -> None:
    if target.suffix.lower() == ".xlsx" and (rows > _EXCEL_ROWS or columns > _EXCEL_COLUMNS):
        raise InputError(
            f"cannot write {target}: Excel holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns; use .parquet"
        )


def _rendered(tables: Iterable[ArrowTable], render: Callable[[list[ArrowArray]], bytes]) -> Iterator[bytes]:
    """The text of a few rows at a time, made on every core."""
    threads = thread_count(None)
    for table in tables:
        step = max(256, _BATCH_CELLS // table.num_columns)
        batches = iter(table.to_batches(step))
        while some := list(islice(batches, 8 * threads)):
            yield from run_each(lambda batch: render(batch.columns), some, threads)


def _is_number(cells: ArrowArray) -> bool:
    return bool(pa.types.is_integer(cells.type) or cells.type in (pa.float32(), pa.float64()))


def _numerals(cells: ArrowArray) -> ArrowArray:
    """Null for NaN. Whole numbers are spelt out, since they may be IDs and Arrow would give them exponents."""
    if pa.types.is_integer(cells.type):
        return cells
    values = cells.to_numpy(zero_copy_only=False)
    missing = np.isnan(values)
    whole = (((values == np.rint(values)) & (np.abs(values) < 1e15)) | missing).all()
    return pa.array(np.where(missing, 0, values).astype(np.int64) if whole else values, mask=missing)


def _spelt(cells: ArrowArray, spell: Callable[[object], str | None]) -> ArrowArray:
    """Each value as text. A string that repeats is spelt once."""
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        coded = cells.dictionary_encode("encode")
        return pa.array(map(spell, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
    return pa.array(map(spell, cells.to_pylist()), pa.string())


def write_delimited(tables: Iterator[ArrowTable], file: IO[bytes], separator: str, guard: bool) -> None:
    """With `guard`, text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def spell(value: object) -> str | None:
        if guard and isinstance(value, str) and _FORMULA.match(value):
            return "'" + as_text(value)
        return as_text(value) or None

    def render(columns: list[ArrowArray]) -> bytes:
        if guard:  # otherwise the cells are text as it was typed
            columns = [_numerals(cells) if _is_number(cells) else _spelt(cells, spell) for cells in columns]
        batch = pa.record_batch(columns, list(map(str, range(len(columns)))))
        with suppress(pa.ArrowInvalid):  # Arrow quotes all text or none, and refuses "none" if a cell needs them
            return _as_csv(batch, separator, "none")
        return _as_csv(batch, separator, "needed")

    first = next(tables)
    file.write(render([pa.array([name]) for name in first.column_names]))
    file.writelines(_rendered(chain([first], tables), render))


def _as_csv(batch: pa.RecordBatch, separator: str, quoting: str) -> bytes:
    out = pa.BufferOutputStream()
    pyarrow.csv.write_csv(
        batch, out, pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
    )
    return out.getvalue().to_pybytes()


def _write_parquet(tables: Iterator[ArrowTable], file: IO[bytes]) -> None:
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
            try:
                writer.write_table(table.cast(first.schema))
            except pa.ArrowException as error:
                raise InputError(f"the files differ in the type of a column: {error}") from error


def _write_json_lines(tables: Iterator[ArrowTable], file: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode

    def values(cells: ArrowArray) -> ArrowArray:
        if _is_number(cells) and not pc.any(pc.is_inf(cells)).as_py():
            return _numerals(cells).cast(pa.string()).fill_null("null")
        return _spelt(cells, lambda value: encode(None if value != value else value))

    def render(columns: list[ArrowArray]) -> bytes:
        return concatenated(*chain(*zip(keys, map(values, columns), strict=True)), "}\n")

    first = next(tables)
    keys = [f"{', ' if at else '{'}{encode(name)}: " for at, name in enumerate(first.column_names)]
    file.writelines(_rendered(chain([first], tables), render))


def _rows(tables: Iterable[ArrowTable]) -> Iterator[Sequence[object]]:
    """The names, and then the rows."""
    for at, table in enumerate(tables):
        if at == 0:
            yield table.column_names
        for batch in table.to_batches(20_000):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _write_workbook(tables: Iterator[ArrowTable], file: IO[bytes]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        page = book.add_worksheet()
        dates = {datetime.date: "yyyy-mm-dd", datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.time: "hh:mm:ss"}
        formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in dates.items()}
        for row, values in enumerate(_rows(tables)):
            for column, value in enumerate(values):
                if isinstance(value, bool):
                    page.write_boolean(row, column, value)
                elif (isinstance(value, float) and math.isfinite(value)) or (
                    isinstance(value, int) and abs(value) < 1e15
                ):
                    page.write_number(row, column, value)
                elif (
                    type(value) in formats
                    and getattr(value, "tzinfo", None) is None
                    and getattr(value, "year", 1900) >= 1900
                ):
                    page.write_datetime(row, column, value, formats[type(value)])
                elif len(text := as_text(value)) > _EXCEL_LETTERS:
                    raise InputError(f"row {row + 1}, column {column + 1} is too long for Excel; use .csv")
                elif text:
                    page.write_string(row, column, text)


WRITERS = {".parquet": _write_parquet, ".xlsx": _write_workbook, ".jsonl": _write_json_lines}
