"""The files that a folder or a pattern stands for."""

import glob
import re
from pathlib import Path

from howmanyk.errors import InputError

_PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
_SKIPPED = (".", "_")  # as markers such as _SUCCESS and unfinished work in _temporary begin


def files_at(path: Path) -> list[Path]:
    """In natural order: part.2 comes before part.10."""
    root = root_of(path)
    if path.is_dir():
        found = _parquet_in(path)
    elif not path.exists() and glob.has_magic(pattern := str(path.relative_to(root))):
        found = [root / match for match in glob.glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207 (links)
        found += [file for folder in found if _is_of_a_dataset(folder) for file in _parquet_in(folder)]
    else:
        return [path]
    shown = {file for file in found if not any(part.startswith(_SKIPPED) for part in file.relative_to(root).parts)}
    if not (files := sorted(filter(Path.is_file, shown), key=_natural)):
        raise InputError(f"no {'Parquet file is in' if path.is_dir() else 'file matches'} {path}")
    return files


def root_of(path: Path) -> Path:
    """The folder itself, or the one in which a pattern starts."""
    return next((folder for folder in (path, *path.parents) if folder.is_dir()), path.parent)


def _is_of_a_dataset(path: Path) -> bool:
    return ("=" in path.name or path.suffix.lower() in _PARQUET_SUFFIXES) and path.is_dir()


def _parquet_in(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.suffix.lower() in _PARQUET_SUFFIXES or _is_bare_parquet(file)]


def _is_bare_parquet(path: Path) -> bool:
    """Hive gives its files no suffix."""
    if path.suffix or path.name.startswith(_SKIPPED) or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _natural(path: Path) -> tuple[list[list[str | int]], Path]:
    runs = [re.split(r"([0-9]+)", part) for part in path.parts]
    return [[int(run) if at % 2 else run for at, run in enumerate(part)] for part in runs], path
