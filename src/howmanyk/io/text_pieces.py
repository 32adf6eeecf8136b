"""Delimited text that is too large for memory, as pieces that can each be read alone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from howmanyk.io.blocks import Part
from howmanyk.io.delimited import read_delimited
from howmanyk.io.lines import records
from howmanyk.io.readers import reading
from howmanyk.io.sheet import Hints, Sheet


def text_parts(file: Path, hints: Hints, piece_bytes: int) -> list[Part] | None:
    """Cut at line ends outside quotes. Each later piece is read under the first one's header."""
    cuts, quotes = [0], 0
    with file.open("rb") as opened:
        while block := opened.read(piece_bytes) + opened.readline(piece_bytes):
            quotes += block.count(b'"') if b'"' in block else 0
            while quotes % 2 and opened.tell() - cuts[-1] < 3 * piece_bytes and (line := opened.readline(piece_bytes)):
                quotes, block = quotes + line.count(b'"'), line
            if quotes % 2 or b"\0" in block[:99] or (not block.endswith(b"\n") and opened.peek(1)):
                return None  # UTF-16, or quotes or line ends that cannot be followed: it has to be read whole
            cuts.append(opened.tell())
    [first] = _text_rows(file, hints, b"", 0, cuts[1])
    assert isinstance(first, Sheet) and first.text
    text, header = first.text, b""
    if text.header_record is not None:
        header = next(islice(records(text.content, text.separator), text.header_record, None))[0].encode(text.encoding)
    later = replace(hints, header=bool(header), separator=text.separator)
    return [
        partial(_text_rows, file, later if start else hints, header if start else b"", start, end)
        for start, end in pairwise(cuts)
    ]


def _text_rows(file: Path, hints: Hints, header: bytes, start: int, end: int) -> Iterator[Sheet]:
    with reading(f"{file}, counting rows from byte {start:,}" if start else file), file.open("rb") as opened:
        opened.seek(start)
        yield read_delimited(memoryview(header + opened.read(end - start)), hints)
