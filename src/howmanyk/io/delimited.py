"""Read CSV, TSV and space-separated text as cells."""

import codecs
import re
from collections.abc import Iterable
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io.layout import HEAD_ROWS, Layout, body_of, find_layout
from howmanyk.io.lines import cut_at, is_ascii, letters_of, line_bounds, positions_of, records
from howmanyk.io.sheet import Even, Hints, Sheet, Text
from howmanyk.io.spelling import CellKind, kind_of
from howmanyk.threads import run_each, thread_count

# A table has too few words to tell the other code pages apart. They can be named, and mostly survive as cp1252.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_MARKS = {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be", codecs.BOM_UTF16_LE: "utf-16-le"}
_MARKS |= {codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF8: "utf-8"}


def decoded(raw: memoryview, encoding: str | None) -> tuple[memoryview, str, bool]:
    """The text as UTF-8; the encoding to write it back in; and whether it had a byte-order mark."""
    if encoding is None and is_ascii(raw):
        return raw, "utf-8", False  # nothing to decode
    whole = bytes(raw)
    if not encoding:
        guess = chardet.detect(whole, max_bytes=len(whole), include_encodings=_ENCODINGS, no_match_encoding="cp1252")
        encoding = guess["encoding"] or "cp1252"
    try:
        content = whole.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        line = whole.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not text in {encoding}; name the encoding", "encoding") from error
    marked = next((name for mark, name in _MARKS.items() if whole.startswith(mark)), None)
    return memoryview(content), marked or encoding, bool(marked)


def read_delimited(raw: memoryview, hints: Hints) -> Sheet:
    content, encoding, has_mark = decoded(raw, hints.encoding)
    if bytes(content[:2000]).count(b"\0") > 3:
        raise InputError("the file is not a table of text, nor Excel, Parquet or .npy")
    separator = _checked(hints.separator) if hints.separator else _separator(bytes(content[:200_000]))
    head = list(islice(records(content, separator), HEAD_ROWS))
    rows = [cells for _, cells in head]
    if separator == "\t" and len({len(row) for row in rows if row}) > 1 == len(
        {len(_filled(row)) for row in rows if row}
    ):
        rows = [_filled(row) for row in rows]  # runs of tabs line the columns up
    layout = find_layout(rows, hints.header)
    offset = sum(len(text.encode()) for text, _ in head[: layout.start])
    columns = _even_columns(content, offset, separator, layout.width)
    even = Even(layout.start, offset, len(columns[0])) if columns else None
    if columns is None:
        body = (cells for _, cells in islice(records(content, separator), layout.start, None))
        columns = _uneven_columns(body, layout, separator)
    columns, positions, notes = body_of(columns, layout)
    text = Text(content, encoding, has_mark, separator, layout.header_record, layout.has_row_names, even)
    return Sheet(layout.headers, columns, positions, text, layout.notes + notes)


def _checked(separator: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(f"the separator must be one character, 'tab' or 'space'; got {separator!r}")
    return separator


def _separator(start: bytes) -> str:
    lines = start.decode(errors="ignore").splitlines()[:50]
    if lines and (told := re.fullmatch(r'"?sep=(.)"?\W*', lines[0])):
        return told[1]
    if (
        lines
        and "," not in lines[0]
        and all(kind_of(line) is not CellKind.WORD and " " not in line.strip() for line in lines[1:])
    ):
        return ";"  # one column, whose commas belong to its numbers
    sample = "\n".join(lines[len(lines) // 4 :][: max(2, 4000 * len(lines) // (1 + sum(map(len, lines))))])
    has_numbers = any(
        kind_of(word) is CellKind.NUMBER for word in sample.split()[:50]
    )  # or its spaces are those of prose
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t| " if has_numbers else ",;\t|"))
    return (dialect and dialect.delimiter) or ";"


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _even_columns(content: memoryview, offset: int, separator: str, width: int) -> list[ArrowArray] | None:
    """The quick way, which takes only rows of one width with quotes in their proper places."""
    letters = letters_of(content)
    quotes = positions_of('"', content, offset)
    if separator == " ":
        return None if len(quotes) else _spaced_columns(content, offset, width)
    if len(quotes) % 2 or (letters[quotes[letters[quotes - 1] == ord(" ")] - 2] == ord(separator)).any():
        return None
    names = [str(position) for position in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[offset:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**21, 2**12 * width)),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=len(quotes) > 0, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        return None


def _spaced_columns(content: memoryview, offset: int, width: int) -> list[ArrowArray] | None:
    """Arrow's reader does not take a run of spaces for one separator."""

    def split(bounds: np.ndarray) -> list[ArrowArray] | None:
        lines = pc.ascii_trim_whitespace(cut_at(content, bounds)).cast(pa.string())
        cells, filled = pc.ascii_split_whitespace(lines), pc.binary_length(lines).to_numpy() > 0
        starts = cells.offsets.to_numpy()
        if (np.diff(starts)[filled] != width).any():
            return None
        return [cells.values.take(starts[:-1] + column * filled) for column in range(width)]

    if (bounds := line_bounds(content, offset)) is None:
        return None
    step = max(1024, 2**17 // width)
    parts = run_each(split, (bounds[at : at + step + 1] for at in range(0, len(bounds) - 1, step)), thread_count(None))
    return None if None in parts else list(map(pa.chunked_array, zip(*filter(None, parts), strict=True)))


def _uneven_columns(rows: Iterable[list[str]], layout: Layout, separator: str) -> list[ArrowArray]:
    """Columns of text from rows of any length. A short row lacks its last cells."""
    width, batches = layout.width, []
    numbered = enumerate(rows, layout.start + 1)
    while batch := [_fitted(row, number, width, separator) for number, row in islice(numbered, 20_000)]:
        batches.append([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)])
    return [pa.chunked_array([batch[column] for batch in batches], pa.string()) for column in range(width)]


def _fitted(row: list[str], number: int, width: int, separator: str) -> list[str]:
    if len(row) == width:
        return row
    if separator == "\t" and len(_filled(row)) == width:
        return _filled(row)
    has_numbers = any(cell[:1].isdigit() for cell in row)
    if any(cell.strip() for cell in row[width:]) or (separator == " " and has_numbers):
        if not has_numbers:
            return [separator.join(row)] + [""] * (width - 1)  # a footnote
        raise InputError(
            f"row {number} has {len(row)} cells where the table has {width}; "
            f"a cell may be missing, or hold {separator!r} without quotes"
        )
    return (row + [""] * width)[:width]
