"""Read CSV, TSV and space-separated text as cells."""

import re
from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from howmanyk.aliases import ArrowArray, ArrowTable
from howmanyk.errors import InputError
from howmanyk.io.encoding import decoded, on_encoding
from howmanyk.io.layout import HEAD_ROWS, Layout, body_of, find_layout
from howmanyk.io.lines import cells_in, cut_at, line_bounds, positions_of, quotes_enclose_cells, records
from howmanyk.io.prose import is_one_column_of_prose, is_quoted_as_csv, read_lines
from howmanyk.io.separator import separator_of
from howmanyk.io.sheet import Even, Hints, Sheet, Text
from howmanyk.io.spelling import CellKind, kind_of
from howmanyk.threads import run_each

_STRETCH_BYTES, _STRETCH_BYTES_A_COLUMN = 2**21, 2**12
_BATCH_ROWS = 20_000
_NEARLY_ALL = 0.8
_MOST_LINES_BY_CHANCE = 4  # of a cell, that each hold as many separators as a row does


def read_delimited(raw: memoryview, hints: Hints) -> Sheet:
    content, encoding, has_mark = decoded(raw, hints.encoding)
    is_prose = not hints.separator and is_one_column_of_prose(content)
    if is_prose and hints.separator is None and not is_quoted_as_csv(content):
        return read_lines(content, hints.header, on_encoding(encoding))
    separator = separator_of(content, hints.separator, is_prose)
    layout = layout_of(content, separator, hints.header)
    columns, text = split(content, encoding, has_mark, separator, layout, hints.threads)
    columns, positions, notes = body_of(columns, layout)
    notes = on_encoding(text.encoding) + layout.notes + notes
    return Sheet(layout.headers, columns, positions, text, notes, separator=text.separator)


def split(
    content: memoryview, encoding: str, has_mark: bool, separator: str, layout: Layout, threads: int
) -> tuple[list[ArrowArray], Text]:
    """Every row below the header. A piece of a file is given that file's separator and layout."""
    offset = sum(map(len, islice(records(content, separator), layout.start)))
    quotes = positions_of('"', content[offset:])
    columns = _even_columns(content[offset:], quotes, separator, layout.width, threads)
    even = Even(layout.start, offset, len(columns[0])) if columns else None
    columns = columns or _uneven_columns(records(content[offset:], separator), layout, separator)
    if len(quotes) and len(positions_of("\n", content[offset:-1])) + 1 != len(columns[0]):
        _check_cells_of_many_lines(columns, layout, separator)
    return columns, Text(content, encoding, has_mark, separator, layout.header_record, layout.has_row_names, even)


def layout_of(content: memoryview, separator: str, header: bool | None) -> Layout:
    if bytes(content[:2000]).count(b"\0") > 3:
        raise InputError("the file is not a table of text, nor Excel, Parquet or .npy")
    rows = [cells_in(record, separator) for record in islice(records(content, separator), HEAD_ROWS)]
    widths, filled_widths = {len(row) for row in rows if row}, {len(_filled(row)) for row in rows if row}
    if separator == "\t" and len(widths) > 1 and len(filled_widths) == 1:
        rows = list(map(_filled, rows))  # runs of tabs line the columns up
    return find_layout(rows, header)


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _even_columns(
    body: memoryview, quotes: np.ndarray, separator: str, width: int, threads: int
) -> list[ArrowArray] | None:
    """Arrow takes only rows of one width, with quotes in their proper places.

    It earns its place beside `cells_in`: a million rows of 16 numbers take it 0.4 s of CPU time, against 3.7 s.
    """
    if not body or not quotes_enclose_cells(quotes, body, separator) or (separator == " " and len(quotes)):
        return None
    names = [str(position) for position in range(width)]
    parsing = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=len(quotes) > 0, ignore_empty_lines=False
    )
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)

    def read(bounds: tuple[int, int]) -> ArrowTable:
        stretch = body[slice(*bounds)]
        if separator == " ":
            return _spaced_table(stretch, names)
        whole = pyarrow.csv.ReadOptions(use_threads=False, block_size=len(stretch) + 1, column_names=names)
        return pyarrow.csv.read_csv(pa.BufferReader(stretch), whole, parsing, as_text)

    # Arrow's own pool has one size for the whole process, so the text is cut between records for ours.
    step = max(_STRETCH_BYTES, _STRETCH_BYTES_A_COLUMN * width)
    ends = (re.compile(rb"\r\n?|\n").search(body, at) for at in range(step, len(body), step))
    cuts = {0, len(body), *(end.end() for end in ends if end and np.searchsorted(quotes, end.end()) % 2 == 0)}
    try:
        return pa.concat_tables(run_each(read, pairwise(sorted(cuts)), threads)).columns
    except pa.ArrowInvalid:
        return None


def _spaced_table(text: memoryview, names: list[str]) -> ArrowTable:
    """Arrow's reader does not take a run of spaces for one separator, and squeezing them first is 1.6 times as slow."""
    if (bounds := line_bounds(text, 0)) is None:
        raise pa.ArrowInvalid("a lone carriage return ends a line")
    lines = pc.ascii_trim_whitespace(cut_at(text, bounds)).cast(pa.string())
    cells, filled = pc.ascii_split_whitespace(lines), pc.binary_length(lines).to_numpy() > 0
    starts = cells.offsets.to_numpy()
    if (np.diff(starts)[filled] != len(names)).any():
        raise pa.ArrowInvalid("the rows differ in width")
    return pa.table([cells.values.take(starts[:-1] + np.where(filled, at, 0)) for at in range(len(names))], names)


def _uneven_columns(lines: Iterable[bytes], layout: Layout, separator: str) -> list[ArrowArray]:
    """Columns of text from rows of any length. A short row lacks its last cells."""
    width, batches = layout.width, []
    numbered = enumerate((cells_in(line, separator) for line in lines), layout.start + 1)
    while batch := [_fitted(row, number, width, separator) for number, row in islice(numbered, _BATCH_ROWS)]:
        batches.append([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)])
    return [pa.chunked_array([batch[column] for batch in batches], pa.string()) for column in range(width)]


def _fitted(row: list[str], number: int, width: int, separator: str) -> list[str]:
    if len(row) == width:
        return row
    if separator == "\t" and len(_filled(row)) == width:
        return _filled(row)
    if "".join(row).count('"') % 2 and any(cell.startswith('"') or cell.endswith('"') for cell in row):
        raise InputError(f"row {number} has a quotation mark out of place, and {len(row)} of {width} cells")
    has_numbers = any(cell.lstrip()[:1].isdigit() for cell in row)
    if any(cell.strip() for cell in row[width:]) or (separator == " " and has_numbers):
        if not has_numbers:
            return [separator.join(row)] + [""] * (width - 1)  # a footnote
        raise InputError(
            f"row {number} has {len(row)} cells where the table has {width}; "
            f"a cell may be missing, or hold {separator!r} without quotes"
        )
    return (row + [""] * width)[:width]


def _check_cells_of_many_lines(columns: list[ArrowArray], layout: Layout, separator: str) -> None:
    """Two stray quotation marks can enclose a cell quite properly. Its lines are then rows of the table."""
    for position, column in enumerate(columns):
        rest_of_row = rf"^(?:[^\r\n]*?{re.escape(separator)}){{{min(layout.width - 1 - position, 100)}}}[^\r\n]*[\r\n]"
        for row in np.flatnonzero(pc.match_substring_regex(column, rest_of_row).to_numpy()).tolist():
            cells = [other[row].as_py() for other in columns]
            cells = [cell if at == position else re.sub(r"[^\w.]", "", cell) for at, cell in enumerate(cells)]
            if _are_rows(separator.join(cells).encode().splitlines(), layout.width, separator):
                raise InputError(
                    f"row {layout.start + row + 1} has a quotation mark that makes one cell of the rows after it; "
                    "remove it, or close it"
                )


def _are_rows(lines: list[bytes], width: int, separator: str) -> bool:
    rows = [cells_in(line, separator) for line in lines if line]
    fits = [len(row) >= width and not any(row[width:]) for row in rows]
    if len(rows) < 2 or not fits[0] or not fits[-1]:
        return False
    columns = zip(*(row for row, fit in zip(rows, fits, strict=True) if fit), strict=False)
    n_numbers = max(sum(kind_of(cell) is CellKind.NUMBER for cell in column) for column in columns)
    return n_numbers > _NEARLY_ALL * len(rows) or (width > 1 and all(fits) and len(rows) > _MOST_LINES_BY_CHANCE)
