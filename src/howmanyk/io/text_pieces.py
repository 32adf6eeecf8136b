"""Delimited text that is too large for memory, as pieces that can each be read alone."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import IO

from howmanyk.io.blocks import Part
from howmanyk.io.delimited import layout_of, split
from howmanyk.io.encoding import decoded, encoding_of, on_encoding
from howmanyk.io.layout import Layout, body_of
from howmanyk.io.lines import positions_of, quotes_enclose_cells, records
from howmanyk.io.prose import is_one_column_of_prose
from howmanyk.io.readers import reading
from howmanyk.io.separator import separator_of
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.io.totals import totals_in_pieces

_HEAD_BYTES = 2**20  # at least, to find the layout in
_TAIL_BYTES = 2**12  # at least, so that footnotes lie in the last piece with some rows above them
_LONGEST_RECORD = 2**22  # where quotes are out of place


@dataclass(frozen=True)
class _Piece:
    file: Path
    encoding: str
    separator: str
    layout: Layout
    start: int
    end: int
    is_last: bool

    def read(self, totals: list[int]) -> Sheet:
        with self.file.open("rb") as opened:
            opened.seek(self.start)
            raw = memoryview(opened.read(self.end - self.start))
        with reading(f"counting rows from byte {self.start:,}") if self.start else nullcontext():
            # Pieces are read side by side, so each takes one thread.
            columns, text = split(*decoded(raw, self.encoding), self.separator, self.layout, threads=1)
        columns, positions, notes = body_of(columns, self.layout, totals, self.is_last)
        return Sheet(self.layout.headers, columns, positions, text, self.layout.notes + notes, separator=text.separator)

    def sheets(self, totals: list[int]) -> Iterator[Sheet]:
        with reading(self.file):
            yield self.read(totals)


def text_parts(file: Path, hints: Hints, piece_bytes: int) -> list[Part] | None:
    """None for UTF-16 and for lines that end in a lone carriage return, which have to be read whole."""
    size, cuts = file.stat().st_size, [0]
    with file.open("rb") as opened:
        head = opened.read(max(piece_bytes, _HEAD_BYTES))
        encoding = encoding_of(memoryview(head), hints.encoding)
        if encoding.startswith(("utf-16", "utf-32")) or b"\n" not in head:
            return None
        content = decoded(memoryview(head[: head.rindex(b"\n") + 1]), encoding)[0]
        separator = separator_of(content, hints.separator, not hints.separator and is_one_column_of_prose(content))
        layout = layout_of(content, separator, hints.header)
        opened.seek(0)
        least, is_told = max(piece_bytes, sum(map(len, islice(opened, layout.start + 1)))), False
        while size - cuts[-1] > least + max(piece_bytes // 2, _TAIL_BYTES):
            cuts.append(cuts[-1] + len(block := _whole_records(opened, cuts[-1], least, separator)))
            if not is_told and not block.isascii():
                encoding, is_told = encoding_of(memoryview(block), hints.encoding), True
        opened.seek(cuts[-1])
        encoding = encoding if is_told else encoding_of(memoryview(opened.read()), hints.encoding)
    first = replace(layout, notes=on_encoding(encoding) + layout.notes)
    later = replace(layout, header_record=None, start=0, notes=[])
    pieces = [
        _Piece(file, encoding, separator, later if start else first, start, end, end == size)
        for start, end in pairwise(sorted({*cuts, size}))
    ]
    totals = totals_in_pieces(lambda at: pieces[at].read([]).columns, len(pieces))
    return [partial(piece.sheets, own) for piece, own in zip(pieces, totals, strict=True)]


def _whole_records(opened: IO[bytes], start: int, least: int, separator: str) -> bytes:
    """At least so many bytes from `start` on, up to a line's end that is outside quotes."""
    opened.seek(start)
    lines = [opened.read(least) + opened.readline()]
    if b'"' not in lines[0]:
        return lines[0]
    quotes = lines[0].count(b'"')
    while quotes % 2 and opened.tell() - start < least + _LONGEST_RECORD and (line := opened.readline()):
        quotes += line.count(b'"')
        lines.append(line)
    block = memoryview(text := b"".join(lines))
    if quotes_enclose_cells(positions_of('"', block), block, separator):
        return text
    text += opened.read(_LONGEST_RECORD)  # a stray quote spoils the count, so go record by record
    ends = accumulate(map(len, records(memoryview(text), separator)))
    return text[: next((end for end in ends if end >= least), len(text))]
