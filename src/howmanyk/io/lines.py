"""Cut text into records: by the `csv` module whatever they hold, or at once where each is one line."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError

_SCANNED_BYTES = 2**19


def records(content: memoryview, separator: str) -> Iterator[tuple[str, list[str]]]:
    """Each record's exact text, and its cells."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.TextIOWrapper(pa.BufferReader(content), "utf-8", newline=""):
            taken.append(line)
            yield line.replace("\t", " ").strip() + "\n" if separator == " " else line

    number = 0
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:  # a stray quote must not swallow the lines after it
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            number += 1
            yield "".join(taken), cells
            taken.clear()
    except csv.Error as error:
        raise InputError(f"row {number + 1} has a quotation mark out of place, or is not text ({error})") from error


def letters_of(content: memoryview) -> np.ndarray:
    return np.frombuffer(content, np.uint8)


def _stretches(content: memoryview, start: int = 0) -> Iterator[tuple[int, np.ndarray]]:
    letters = letters_of(content)
    return ((at, letters[at : at + _SCANNED_BYTES]) for at in range(start, len(letters), _SCANNED_BYTES))


def is_ascii(content: memoryview) -> bool:
    """And free of the zero bytes that UTF-16 has."""
    return all(letters.view(np.int8).min() > 0 for _, letters in _stretches(content))


def positions_of(letter: str, content: memoryview, start: int) -> np.ndarray:
    found = [at + np.flatnonzero(letters == ord(letter)) for at, letters in _stretches(content, start)]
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
