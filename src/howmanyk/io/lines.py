"""Cut text into records: one by one whatever they hold, or at once where each is one line."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray

SCANNED_BYTES = 2**19
QUOTED = r'"([^"]*+(?:""[^"]*+)*)"'


def _cell_pattern(separators: str) -> str:
    """A cell and the blanks before it. Quotation marks that do not enclose a whole cell are ordinary characters."""
    if " " in separators:
        marks = re.escape(separators + "\t")
        return rf"[ \t]*+(?:{QUOTED}(?![^{marks}\r\n])|([^{marks}\r\n]*+))"
    marks = re.escape(separators)
    return rf"(?: *+{QUOTED} *+(?![^{marks}\r\n])|([^{marks}\r\n]*+))"


def records(content: memoryview, separators: str) -> Iterator[bytes]:
    """Each record's exact text. The `csv` module limits a cell's length, and lets a stray quote swallow lines."""
    cell = _cell_pattern(separators)
    record = rf'(?!\Z)(?:[^"\r\n]*+(?!")|{cell}(?:[^\r\n]{cell})*)(?:\r\n?|\n|\Z)'
    return (match[0] for match in re.finditer(record.encode(), content))


def cells_in(record: bytes, separator: str) -> list[str]:
    line = record.decode().strip(" \t\r\n" if separator == " " else "\r\n")
    if '"' not in line and separator != " ":
        return line.split(separator) if line else []
    found = re.findall(f"(?s:.){_cell_pattern(separator)}", separator + line) if line else []
    return [quoted.replace('""', '"') or plain for quoted, plain in found]


def quotes_enclose_cells(quotes: np.ndarray, content: memoryview, separator: str) -> bool:
    """Then a place is inside a cell exactly if an odd number of these quotation marks comes before it."""
    beside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    neighbours = letters_of(content)[beside[(beside >= 0) & (beside < len(content))]]
    return len(quotes) % 2 == 0 and bool(np.isin(neighbours, list(f'{separator}"\r\n'.encode()), kind="table").all())


def letters_of(content: memoryview) -> np.ndarray:
    return np.frombuffer(content, np.uint8)


def stretches(content: memoryview, start: int = 0) -> Iterator[tuple[int, np.ndarray]]:
    letters = letters_of(content)
    return ((at, letters[at : at + SCANNED_BYTES]) for at in range(start, len(letters), SCANNED_BYTES))


def positions_of(letter: str, content: memoryview, start: int = 0) -> np.ndarray:
    found = [at + np.flatnonzero(letters == ord(letter)) for at, letters in stretches(content, start)]
    return np.concatenate([np.empty(0, np.intp), *found])


def line_bounds(content: memoryview, start: int) -> np.ndarray | None:
    """Where each line from `start` on begins, and where the last ends. None if a lone carriage return ends one."""
    inner = content[:-1]  # a line break at the very end starts no line
    if (letters_of(content)[positions_of("\r", inner, start) + 1] != ord("\n")).any():
        return None
    return np.concatenate([[start], positions_of("\n", inner, start) + 1, [len(content)]])


def cut_at(content: memoryview, bounds: np.ndarray) -> ArrowArray:
    """The text between each bound and the next, as an Arrow array. Nothing is copied."""
    offsets = pa.py_buffer(np.ascontiguousarray(bounds, np.int64))
    return pa.LargeStringArray.from_buffers(len(bounds) - 1, offsets, pa.py_buffer(content))


def concatenated(*columns: ArrowArray | str) -> bytes:
    """The first cell of each column of text, then the second of each, and so on. A `str` stands in every row."""
    parts = [
        pa.scalar(one, pa.large_string()) if isinstance(one, str) else one.cast(pa.large_string()) for one in columns
    ]
    rows = pc.binary_join_element_wise(*parts, pa.scalar("", pa.large_string()))
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()].to_pybytes()
