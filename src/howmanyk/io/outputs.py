"""Output files: checked before the work starts, and written whole or not at all."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from howmanyk.errors import InputError

MODELS = (".json",)
PAGES = (".html", ".htm")
PICTURES = (".png", ".svg", ".pdf")
TYPED = (".parquet", ".xlsx", ".jsonl")
TABLES = (".csv", ".tsv", ".txt", ".dat", ".data", ".tab", *TYPED, "")
PART = "part-"
STANDARD_INPUT = Path("-")
_OUR_PART = re.compile(PART + r"\d{5,}-\d{4,}(\.\w+){1,2}")

# Each takes the open file, and the name that gzip stores in it.
_PACKERS: dict[str, Callable[[IO[bytes], str], IO[bytes]]] = {
    ".gz": lambda file, name: cast(IO[bytes], gzip.GzipFile(name, "wb", fileobj=file)),
    ".bz2": lambda file, name: bz2.BZ2File(file, "wb"),
    ".xz": lambda file, name: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}


def format_at(target: Path) -> str:
    """The suffix that names a table's format, under any compression."""
    return Path(target.stem if target.suffix.lower() in _PACKERS else target.name).suffix.lower()


def check_output(target: Path, suffixes: tuple[str, ...], *others: Path, is_folder: bool = False) -> None:
    """`others` are the input and the other outputs, none of which may be overwritten."""
    if is_folder and target.is_dir():
        if any(_real(target) in _real(other).parents for other in others):
            raise InputError(f"cannot write {target}: it holds the input or another output; choose another name")
        if stranger := next((path for path in target.iterdir() if not _OUR_PART.fullmatch(path.name)), None):
            raise InputError(f"cannot write {target}: it holds {stranger.name}, which is no part from an earlier run")
    elif is_folder and target.exists():
        raise InputError(f"cannot write {target}: workers write a folder, and it is a file")
    elif target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    for other in others:
        if _is_same(target, other):
            name = "the standard input" if other == STANDARD_INPUT else other
            raise InputError(f"cannot write {target}: that would overwrite {name}; choose another name")
    if (format_at(target) if suffixes == TABLES else target.suffix.lower()) not in suffixes:
        packed = f", and may then have {', '.join(_PACKERS)}" if suffixes == TABLES else ""
        raise InputError(f"cannot write {target}: its name must end in {', '.join(filter(None, suffixes))}{packed}")
    real = _real(target)
    if not real.parent.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}")
    is_barred = os.path.lexists(real) and not (
        (real.is_dir() if is_folder else real.is_file()) and os.access(real, os.W_OK)
    )
    if is_barred or not os.access(real.parent, os.W_OK):
        raise InputError(f"cannot write {target}: permission denied, or it is not an ordinary file")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links


def _is_same(target: Path, other: Path) -> bool:
    try:
        about = os.fstat(sys.stdin.fileno()) if other == STANDARD_INPUT else other.stat()
        return os.path.samestat(_real(target).stat(), about)
    except (OSError, ValueError):  # one is not there yet
        return _real(target) == _real(other)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place only if all goes well."""
    target = _real(target)
    draft = target.with_name(f".howmanyk-{secrets.token_hex(4)}{target.suffix}")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """The same for a folder of parts. An earlier one is removed only once the new one is whole."""
    target = _real(target)
    draft, earlier = (target.with_name(f".howmanyk-{secrets.token_hex(4)}") for _ in range(2))
    try:
        draft.mkdir()
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
            target.rename(earlier)
        draft.rename(target)
        shutil.rmtree(earlier, ignore_errors=True)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def writing(target: Path) -> Iterator[IO[bytes]]:
    """The draft as an open file, compressed if the name says so."""
    pack = _PACKERS.get(target.suffix.lower())
    with (
        replacing(target) as draft,
        draft.open("wb") as file,
        pack(file, target.name) if pack else nullcontext(file) as packed,
    ):
        yield packed
