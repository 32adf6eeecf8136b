"""Open a file, whatever its format and compression."""

from __future__ import annotations

import bz2
import gzip
import io
import json
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import IO, cast

import numpy as np
import pyarrow as pa

from howmanyk.aliases import ArrowTable
from howmanyk.errors import InputError
from howmanyk.io.delimited import decoded, read_delimited
from howmanyk.io.frames import from_frame, from_grid, from_records
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.notes import Note, Option
from howmanyk.wording import listed

MOST_BYTES = 2**31  # of text held in memory, after unpacking
COMPRESSIONS: dict[str, ModuleType] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_DAMAGE = (ValueError, EOFError, LookupError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, pa.ArrowException)
_SIGNATURES = {
    b"\x1f\x8b": ".gz",
    b"BZh": ".bz2",
    b"\xfd7zXZ": ".xz",
    b"\x28\xb5\x2f\xfd": ".zst",
    b"PK\x03\x04": ".zip",
}
_SIGNATURES |= {b"PAR1": ".parquet", b"ARROW1": ".arrow", b"\x93NUMPY": ".npy", b"\xd0\xcf\x11\xe0": ".xls"}


def read_file(path: Path, hints: Hints) -> Sheet | np.ndarray:
    """The path `-` is standard input."""
    if str(path) == "-":
        return read_stream(sys.stdin.buffer, hints)
    with reading(path), path.open("rb") as file:
        if format_of(file) == ".npy" and file.seekable():
            return np.load(path, mmap_mode="r")
        return _read(file if file.seekable() else io.BytesIO(_bounded(file)), hints)


def read_stream(stream: io.IOBase | IO[bytes] | IO[str], hints: Hints) -> Sheet | np.ndarray:
    """An open file, of text or of bytes."""
    with reading(getattr(stream, "name", "the stream")):
        return _read(io.BytesIO(_bounded(cast(IO[bytes] | IO[str], stream))), hints)


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Whatever goes wrong becomes an InputError that names the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error.cause}", error.keyword) from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise InputError(f"cannot read {path}: {error}") from error


def format_of(file: io.BufferedReader | io.BytesIO) -> str:
    start = file.peek(8) if hasattr(file, "peek") else bytes(file.getbuffer()[:8])
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), "text")


def _bounded(file: IO[bytes] | IO[str]) -> bytes:
    content = io.BytesIO()
    while block := file.read(2**26):
        content.write(block.encode() if isinstance(block, str) else block)
        _check_bytes(content.tell())
    return content.getvalue()


def _check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"it holds over {MOST_BYTES / 2**30:g} GiB, the most that is read at once; "
            "save it as plain UTF-8 CSV or as Parquet, which are streamed"
        )


def _read(file: io.BufferedReader | io.BytesIO, hints: Hints, unpacked: bool = False) -> Sheet | np.ndarray:
    kind = format_of(file)
    if kind == ".zip" and {"[Content_Types].xml", "mimetype"} & set(zipfile.ZipFile(file).namelist()):
        kind = ".xls"
    file.seek(0)
    if kind in (*COMPRESSIONS, ".zst", ".zip"):
        if unpacked:
            raise InputError("it is compressed twice over; unpack it once")
        return _read(io.BytesIO(_bounded(_unpacking(file, kind))), hints, unpacked=True)
    if kind == ".xls":
        return _read_workbook(file, hints)
    if kind == ".npy":
        return np.load(file)
    if kind == ".parquet":
        import pyarrow.parquet

        return from_frame(pyarrow.parquet.ParquetFile(file).read())
    if kind == ".arrow":
        return from_frame(pa.ipc.open_file(file).read_all())
    _check_bytes(size := file.seek(0, io.SEEK_END))
    file.seek(0)
    raw = memoryview(pa.allocate_buffer(size)).cast("B")  # Arrow's memory is three times as quick to fill as `bytes`
    raw = raw[: file.readinto(raw)]
    start = bytes(raw[:200]).translate(None, b"\0\xff\xfe\xef\xbb\xbf \t\r")
    is_json = re.match(rb'((//|#|```).*\n)*\n*(\[?\n*\{\n*"|\[\n*\[)', start)
    return _read_json(raw, hints) if is_json else read_delimited(raw, hints)


def _unpacking(file: IO[bytes], kind: str) -> IO[bytes]:
    if kind == ".zst":
        return pa.CompressedInputStream(file, "zstd")
    if kind != ".zip":
        return COMPRESSIONS[kind].open(file)
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if len(names) != 1:
        raise InputError(f"the archive must hold one file; it holds {listed(names) or 'none'}")
    if archive.getinfo(names[0]).flag_bits & 1:
        raise InputError("the archive has a password; unpack it first")
    _check_bytes(archive.getinfo(names[0]).file_size)
    return archive.open(names[0])


def _read_json(raw: memoryview, hints: Hints) -> Sheet:
    content = decoded(raw, hints.encoding)[0]
    with suppress(pa.ArrowInvalid):  # Arrow is quick, but takes only one object a line and one type a column
        return from_frame(_json_lines(content))
    text = str(content, "utf-8")
    decoder, values, at = json.JSONDecoder(), [], len(text) - len(text.lstrip())
    while at < len(text):
        value, at = decoder.raw_decode(text, at)
        values.append(value)
        while at < len(text) and text[at].isspace():
            at += 1
    records = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return from_grid(records, hints.header) if all(isinstance(row, list) for row in records) else from_records(records)


def _json_lines(content: memoryview) -> ArrowTable:
    import pyarrow.json

    table = pyarrow.json.read_json(pa.BufferReader(content))
    if not all(str(field.type) in ("double", "int64", "bool", "string", "null") for field in table.schema):
        raise pa.ArrowInvalid("dates would lose their spelling, and nested values need flattening")
    if any(str(cells.type) == "double" and np.fmax.reduce(np.abs(cells.to_numpy())) > 2**53 for cells in table.columns):
        raise pa.ArrowInvalid("long IDs would lose digits")
    return table


def _read_workbook(file: IO[bytes], hints: Hints) -> Sheet:
    import python_calamine

    try:
        book = python_calamine.CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if hints.sheet is not None and str(hints.sheet) not in names:
            raise InputError(f"there is no sheet {hints.sheet!r}; the sheets are {listed(list(map(repr, names)), 20)}")
        wanted = names if hints.sheet is None else [str(hints.sheet)]
        pages = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        page = max(pages, key=lambda page: page.height * page.width)
        sheet = from_grid(page.to_python(skip_empty_area=False), hints.header)
    except python_calamine.CalamineError as error:
        raise InputError(f"the workbook is damaged or has a password ({error})") from error
    if len(names) > 1 and hints.sheet is None:
        sheet.notes.insert(0, Note("chose_sheet", sheet=page.name, sheets=len(names), option=Option("sheet")))
    return sheet
