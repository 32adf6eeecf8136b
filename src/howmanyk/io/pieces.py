"""Files that are too large for memory, and sets of files, as pieces that can each be read alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from howmanyk.io.blocks import Blocks, Part
from howmanyk.io.folders import files_at, root_of
from howmanyk.io.json_files import HEAD_BYTES, is_json
from howmanyk.io.readers import format_of, read_file, reading
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.io.text_pieces import text_parts

STREAMED_BYTES = 2**29  # one file larger than this is streamed
PIECE_BYTES = 2**25

Piece = Sheet | np.ndarray


def blocks_at(path: Path, hints: Hints) -> Blocks | None:
    """None for one file that can be read whole."""
    files = files_at(path)
    if not files[0].is_file():
        return None
    kinds = {file: _format_at(file) for file in files if file.stat().st_size}
    parquet = [file for file, kind in kinds.items() if kind == ".parquet"]
    parts, rows = _parquet_parts(parquet, root_of(path), len(files) > 1, hints.columns)
    parts |= {file: _parts_of(file, kind, hints) for file, kind in kinds.items() if kind != ".parquet"}
    if len(files) == 1:
        return None if (own := parts.get(files[0])) is None else Blocks(own, least_rows=rows)
    return Blocks([part for file in kinds for part in parts[file] or [partial(_whole, file, hints)]], least_rows=rows)


def _format_at(file: Path) -> str:
    with reading(file), file.open("rb") as opened:
        return format_of(opened)


def _whole(file: Path, hints: Hints) -> Iterator[Piece]:
    piece = read_file(file, hints)
    if not isinstance(piece, Sheet) or len(piece) or piece.text:  # an empty file may have any columns
        yield piece


def _parts_of(file: Path, kind: str, hints: Hints) -> list[Part] | None:
    if (size := file.stat().st_size) <= STREAMED_BYTES:
        return None
    with reading(file), file.open("rb") as opened:
        if kind == ".npy":
            rows = len(np.load(file, mmap_mode="r"))
            step = max(1, PIECE_BYTES * rows // size)
            return [partial(_array_rows, file, start, step) for start in range(0, rows, step)]
        if kind == "text" and not is_json(opened.read(HEAD_BYTES)):
            return text_parts(file, hints, PIECE_BYTES)
    return None


def _parquet_parts(
    files: list[Path], root: Path, always: bool, columns: list[str] | None
) -> tuple[dict[Path, list[Part] | None], int]:
    """And the rows of them all."""
    if not files:
        return {}, 0
    from howmanyk.io import parquet  # other formats need not wait for its import

    footers = {}
    for file in files:
        with reading(file):
            footers[file] = parquet.footer_of(file)
    with reading(root):
        extras = parquet.extras_of(footers, root)
    parts: dict[Path, list[Part] | None] = {}
    for file, footer in footers.items():
        size = max(8 * sum(footer.groups) * footer.width, file.stat().st_size)
        if always or extras[file].keys or size > STREAMED_BYTES:
            starts = enumerate([0, *accumulate(footer.groups)][:-1])
            reads = [
                partial(parquet.read_row_group, file, *place, extras[file], PIECE_BYTES, columns) for place in starts
            ]
            parts[file] = [partial(_naming, file, read) for read in reads]
    return parts, sum(sum(footer.groups) for footer in footers.values())


def _naming(file: Path, read: Callable[[], Iterator[Sheet]]) -> Iterator[Piece]:
    with reading(file):
        yield from read()


def _array_rows(file: Path, start: int, count: int) -> Iterator[Piece]:
    yield np.array(np.load(file, mmap_mode="r")[start : start + count])  # a fresh map lets its pages go again
