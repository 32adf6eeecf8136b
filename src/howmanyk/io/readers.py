"""Open a file, whatever its format and compression."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import IO, cast

import numpy as np
import pyarrow as pa

from howmanyk.errors import InputError
from howmanyk.io.delimited import read_delimited
from howmanyk.io.folders import files_at
from howmanyk.io.frames import from_frame
from howmanyk.io.json_files import HEAD_BYTES, is_json, read_json
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.wording import listed

MOST_BYTES = 2**31  # of text held in memory, after unpacking
COMPRESSIONS: dict[str, ModuleType] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_DAMAGE = (ValueError, EOFError, LookupError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, pa.ArrowException)
_UNREADABLE = (NotImplementedError, OverflowError, RecursionError)  # such as an odd archive, or nesting without end
_SIGNATURES = {
    b"\x1f\x8b": ".gz",
    b"BZh": ".bz2",
    b"\xfd7zXZ": ".xz",
    b"\x28\xb5\x2f\xfd": ".zst",
    b"PK\x03\x04": ".zip",
}
_SIGNATURES |= {b"PAR1": ".parquet", b"ARROW1": ".arrow", b"\x93NUMPY": ".npy", b"\xd0\xcf\x11\xe0": ".xls"}
_SIGNATURES |= {b"\xff\xff\xff\xff": ".arrows"}  # Arrow's stream format


def read_file(path: Path, hints: Hints) -> Sheet | np.ndarray:
    """The path `-` is standard input. A folder or a pattern must stand for one file."""
    if str(path) == "-":
        return read_stream(sys.stdin.buffer, hints)
    [path] = files_at(path)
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
    except (*_DAMAGE, *_UNREADABLE) as error:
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
        from howmanyk.io.workbooks import read_workbook  # each format pays only for its own imports

        return read_workbook(file, hints)
    if kind == ".npy":
        return np.load(file)
    # Arrow's pool has one size for the whole process, so it is used only if all of it may be.
    use_threads = hints.threads >= max(2, pa.cpu_count())
    if kind == ".parquet":
        from howmanyk.io.parquet import read_parquet

        return read_parquet(file, use_threads)
    if kind in (".arrow", ".arrows"):
        opened = pa.ipc.open_file if kind == ".arrow" else pa.ipc.open_stream
        table = opened(file, options=pa.ipc.IpcReadOptions(use_threads=use_threads)).read_all()
        table.validate(full=True)  # Arrow takes the file's offsets on trust
        return from_frame(table)
    _check_bytes(size := file.seek(0, io.SEEK_END))
    file.seek(0)
    raw = memoryview(pa.allocate_buffer(size)).cast("B")  # Arrow's memory is three times as quick to fill as `bytes`
    raw = raw[: file.readinto(raw)]
    return read_json(raw, hints) if is_json(bytes(raw[:HEAD_BYTES])) else read_delimited(raw, hints)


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
