"""Write the input's rows again, with their clusters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from howmanyk.aliases import ArrowTable
from howmanyk.errors import InputError
from howmanyk.io.added import Added
from howmanyk.io.append import append_to_lines
from howmanyk.io.excel_writer import check_fits, write_workbook
from howmanyk.io.output_cells import Column
from howmanyk.io.outputs import TYPED, format_at, writing
from howmanyk.io.retyping import numbers_or_text
from howmanyk.io.sheet import Sheet
from howmanyk.io.sources import Source
from howmanyk.io.unify import common_schema, conformed, fits
from howmanyk.io.writers import Rows, write_delimited, write_json_lines, write_parquet
from howmanyk.threads import run_each

JOINED_CELLS = 2**24  # text in pieces is joined up to this size, to see which columns are numbers
_BARE_ROWS = 2**20
_TABBED = (".tsv", ".tab")

Pieces = Iterator[tuple[Sheet, Added]]  # each with its labels


class _PiecesDiffer(Exception):
    """A later piece does not fit the output that the first one began."""


@dataclass(frozen=True)
class _Plan:
    """What all the pieces have in common."""

    names: list[str]
    schema: pa.Schema | None = None  # for Parquet; None stands for the first piece's
    keeps_lines: bool = True


@dataclass(frozen=True)
class Layout:
    decimal: str = "."  # the mark with which numbers in text were read
    only: list[str] | None = None  # of the input's columns; by default, all
    is_part: bool = False  # of a larger output, so it has a header of its own, and its text stays text


def write_labels(
    source: Source, labels: np.ndarray | Added, target: Path, threads: int, layout: Layout | None = None
) -> str:
    """Return the name of the clusters' column.

    The first piece stands for all, so that large files are read once. If a later one differs, writing starts again.
    """
    layout = layout or Layout()
    pieces = partial(_pieces, source, labels if isinstance(labels, Added) else Added(labels), threads, layout.only)
    write = partial(_write, target=target, n_rows=len(labels), threads=threads, layout=layout)
    try:
        return write(pieces(), None)
    except _PiecesDiffer:
        plan = _surveyed(pieces, with_types=format_at(target) == ".parquet")
    return write(pieces(), plan)


def _pieces(source: Source, labels: Added, threads: int, only: list[str] | None) -> Pieces:
    if only == []:  # the input need not be read at all
        yield from ((Sheet([], []), labels[start : start + _BARE_ROWS]) for start in range(0, len(labels), _BARE_ROWS))
        return
    done, source = 0, source.for_columns(only) if only else source
    for sheet in _read_ahead(source.sheets()) if threads > 1 and source.blocks else source.sheets():
        if done + len(sheet) <= len(labels):
            yield sheet.only(only) if only else sheet, labels[done : done + len(sheet)]
        done += len(sheet)
    if done != len(labels):
        raise InputError(f"the input changed while it was read: it had {len(labels):,} rows, and now has {done:,}")


def _read_ahead(sheets: Iterator[Sheet]) -> Iterator[Sheet]:
    """Read the next piece while this one is written."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, sheets, None)
        while (sheet := coming.result()) is not None:
            coming = reader.submit(next, sheets, None)
            yield sheet


def _surveyed(pieces: Callable[[], Pieces], with_types: bool) -> _Plan:
    plan = _Plan(list({name: None for sheet, _ in pieces() for name in sheet.names}), keeps_lines=False)
    if not with_types:
        return plan
    return replace(plan, schema=common_schema(lambda: (_rows(plan, *piece).as_arrow() for piece in pieces())))


def _write(pieces: Pieces, plan: _Plan | None, target: Path, n_rows: int, threads: int, layout: Layout) -> str:
    first, own = next(pieces)
    pieces, plan, kind = chain([(first, own)], pieces), plan or _Plan(first.names), format_at(target)
    headers = own.headers(plan.names)
    check_fits(target, n_rows, len(plan.names) + len(headers) - 1)
    separator = "\t" if kind in _TABBED else ","
    if first.text and kind not in TYPED and (kind != ".tsv" or first.text.separator == "\t"):
        if plan.keeps_lines and layout.only is None and not layout.is_part:
            with writing(target) as file:
                _append(pieces, first, layout.decimal, file)
            return headers[0]
        separator = separator if first.text.separator == " " else first.text.separator
    rows: Iterator[Rows] = (_rows(plan, *piece) for piece in pieces)
    schema = plan.schema
    is_whole = not layout.is_part and (len(first) == n_rows or n_rows * len(plan.names) <= JOINED_CELLS)
    if first.text and kind in TYPED and is_whole:
        held = list(rows)
        if all(piece.was_text for piece in held):
            held, schema = [_with_numbers(held, layout.decimal, threads)], None
        rows = iter(held)
    with writing(target) as file:
        if kind == ".parquet":
            write_parquet(_in_one_schema(rows, schema), file)
        elif kind == ".xlsx":
            write_workbook(rows, file)
        elif kind == ".jsonl":
            write_json_lines(rows, file, threads)
        else:
            write_delimited(rows, file, threads, separator)
    return headers[0]


def _append(pieces: Pieces, first: Sheet, decimal: str, file: IO[bytes]) -> None:
    """Lines are kept as they are only if all the pieces are written alike."""
    assert first.text
    for sheet, labels in pieces:
        if not sheet.text or (sheet.names, sheet.text.separator) != (first.names, first.text.separator):
            raise _PiecesDiffer
        may_lack_letters = first.text.encoding != sheet.text.encoding and not first.text.encoding.startswith("utf")
        if may_lack_letters and not bytes(sheet.text.content).isascii():
            raise _PiecesDiffer
        try:
            append_to_lines(sheet, first, labels, decimal, file)
        except UnicodeEncodeError as error:  # the file's encoding lacks a letter of a cluster's name
            raise _PiecesDiffer from error


def _rows(plan: _Plan, sheet: Sheet, added: Added) -> Rows:
    own: dict[str, Column] = {name: sheet.exact.get(at, sheet.columns[at]) for at, name in enumerate(sheet.names)}
    if not own.keys() <= set(plan.names):
        raise _PiecesDiffer
    columns = [own[name] if name in own else pa.nulls(len(sheet), pa.string()) for name in plan.names]
    headers = added.headers(plan.names)
    return Rows([*plan.names, *headers], [*columns, *added.columns()], bool(sheet.text), sheet.json_rows, len(headers))


def _with_numbers(pieces: list[Rows], decimal: str, threads: int) -> Rows:
    """Only a whole column shows that none of its cells would change as a number."""
    columns = pa.concat_tables(
        [pa.table(piece.columns, piece.names) for piece in pieces], promote_options="permissive"
    ).columns
    own, added = columns[: -pieces[0].n_added], columns[-pieces[0].n_added :]
    return Rows(pieces[0].names, [*run_each(partial(numbers_or_text, decimal=decimal), own, threads), *added])


def _in_one_schema(pieces: Iterator[Rows], surveyed: pa.Schema | None) -> Iterator[ArrowTable]:
    tables = map(Rows.as_arrow, pieces)
    first = next(tables)
    schema = surveyed or common_schema(lambda: [first])
    for table in chain([first], tables):
        if not surveyed and not fits(table, schema):
            raise _PiecesDiffer
        yield conformed(table, schema)
