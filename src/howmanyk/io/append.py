"""Add cells to the end of each row of delimited text. Every other byte stays, titles and totals too."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa

from howmanyk.io.added import Added
from howmanyk.io.lines import cells_in, concatenated, cut_at, letters_of, line_bounds, records
from howmanyk.io.sheet import Sheet, Text

_STRETCH_BYTES = 2**21


def append_to_lines(sheet: Sheet, first: Sheet, added: Added, decimal: str, file: IO[bytes]) -> None:
    """The pieces must be written alike. One after the first does not repeat the header."""
    text = sheet.text
    assert text
    assert first.text
    assert sheet.records is not None
    rows, header, skipped = sheet.records, [], 0
    if text.header_record is not None and sheet is first:
        rows, header = np.append(text.header_record, rows), [text.separator.join(["", *added.headers(first.names)])]
    elif text.header_record is not None:
        skipped = text.header_record + 1

    out = io.TextIOWrapper(file, first.text.encoding, newline="")
    if text.has_mark and sheet is first:
        out.write("\ufeff")
    for record, content, bounds in _stretches(text, rows, len(sheet.columns)):
        own = slice(*np.searchsorted(rows, [record, record + len(bounds) - 1]))
        ends = bounds[rows[own] - record + 1]
        for letter in b"\n\r":
            ends -= letters_of(content)[ends - 1] == letter
        start = bounds[np.clip(skipped - record, 0, len(bounds) - 1)]
        pieces = cut_at(content, np.concatenate([[start], ends, bounds[-1:]]))
        cells = added[max(own.start - len(header), 0) : max(own.stop - len(header), 0)].as_text(text.separator, decimal)
        cells = pa.concat_arrays([pa.array(header[own], pa.string()), cells, pa.array([""])])
        out.write(concatenated(pieces, cells).decode())
    out.write("" if text.content[-1] in b"\r\n" else "\n")
    out.detach()


def _stretches(text: Text, rows: np.ndarray, width: int) -> Iterator[tuple[int, memoryview, np.ndarray]]:
    """Runs of records, in which the `rows` have `width` cells: the first one's number, their text and their bounds."""
    bounds = line_bounds(text.content, text.even.offset) if text.even else None
    even = text.even if text.even and bounds is not None and len(bounds) == text.even.count + 1 else None
    step = max(1, _STRETCH_BYTES // (8 * width))
    numbered, start = enumerate(islice(records(text.content, text.separator), even.record if even else None)), 0
    while batch := list(islice(numbered, min(step, 1000))):
        wanted = set(rows[slice(*np.searchsorted(rows, [start, start + len(batch)]))].tolist())
        lines = []
        for record, line in batch:
            lacking = (
                width - len(cells_in(line, text.separator)) - (text.has_row_names and record == text.header_record)
            )
            lines.append(_evened(line, lacking, text.separator.encode()) if lacking and record in wanted else line)
        yield start, memoryview(b"".join(lines)), np.cumsum([0, *map(len, lines)])
        start += len(batch)
    if even and bounds is not None:
        yield from ((even.record + at, text.content, bounds[at : at + step + 1]) for at in range(0, even.count, step))


def _evened(line: bytes, lacking: int, separator: bytes) -> bytes:
    """A short row, or stray separators at the end, would put the cluster in another column."""
    body = line.rstrip(b"\r\n")
    ending = line[len(body) :]
    for _ in range(-lacking):
        body = body.rstrip(b" ").removesuffix(separator)
    return body + separator * lacking + ending
