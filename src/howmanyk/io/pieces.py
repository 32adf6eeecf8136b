"""Files that are too large for memory, and sets of files, as pieces that can each be read alone."""

import glob
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.blocks import Part
from howmanyk.io.frames import from_frame
from howmanyk.io.readers import format_of, read_file, reading
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.io.text_pieces import text_parts

STREAMED_BYTES = 2**29  # one file larger than this is streamed
PIECE_BYTES = 2**25

Piece = Sheet | np.ndarray


def files_at(path: Path) -> list[Path]:
    """The files that a folder or a pattern stands for, in order of name. Marker files such as _SUCCESS are left out."""
    if path.is_dir():
        found = [file for file in path.rglob("*") if file.suffix.lower() in (".parquet", ".pq")]
    elif not path.exists() and glob.has_magic(str(path)):
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 (it takes absolute patterns)
    else:
        return [path]
    if not (found := sorted(file for file in found if file.is_file() and not file.name.startswith((".", "_")))):
        raise InputError(f"no {'Parquet file is in' if path.is_dir() else 'file matches'} {path}")
    return found


def parts_at(path: Path, hints: Hints) -> list[Part] | None:
    """None for one file that can be read whole."""
    files = files_at(path)
    parts = [_parts_of(file, hints, always=len(files) > 1) for file in files]
    if len(files) == 1:
        return parts[0]
    return [part for file, own in zip(files, parts, strict=True) for part in own or [partial(_whole, file, hints)]]


def _whole(file: Path, hints: Hints) -> Iterator[Piece]:
    yield read_file(file, hints)


def _parts_of(file: Path, hints: Hints, always: bool) -> list[Part] | None:
    if not file.is_file():
        return None
    with reading(file), file.open("rb") as opened:
        kind, size = format_of(opened), file.stat().st_size
        if kind == ".parquet":
            import pyarrow.parquet

            about = pyarrow.parquet.read_metadata(file)
            if always or 8 * about.num_rows * about.num_columns > STREAMED_BYTES or size > STREAMED_BYTES:
                return [partial(_row_group, file, group) for group in range(about.num_row_groups)]
        elif kind == ".npy" and size > STREAMED_BYTES:
            rows = len(np.load(file, mmap_mode="r"))
            step = max(1, PIECE_BYTES * rows // size)
            return [partial(_array_rows, file, start, step) for start in range(0, rows, step)]
        elif kind == "text" and size > STREAMED_BYTES and not opened.read(99).lstrip().startswith((b"{", b"[")):
            return text_parts(file, hints, PIECE_BYTES)
    return None


def _row_group(file: Path, group: int) -> Iterator[Piece]:
    import pyarrow.parquet

    with reading(file), pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False) as opened:
        about = opened.metadata.row_group(group)
        width = max(8 * about.num_columns, about.total_byte_size // max(about.num_rows, 1))
        for batch in opened.iter_batches(max(1, PIECE_BYTES // width), [group], use_threads=False):
            yield from_frame(batch)


def _array_rows(file: Path, start: int, count: int) -> Iterator[Piece]:
    yield np.array(np.load(file, mmap_mode="r")[start : start + count])  # a fresh map lets its pages go again
