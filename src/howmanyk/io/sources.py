"""`howmanyk.read`: open data, without yet deciding what their cells mean."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeGuard

import numpy as np

from howmanyk.aliases import DaskCollection, Data
from howmanyk.errors import InputError
from howmanyk.io.blocks import Blocks, dask_blocks, with_whole_rows
from howmanyk.io.inputs import cells_of
from howmanyk.io.sheet import Cells, Hints, Sheet
from howmanyk.threads import thread_count

_SMALL_BYTES = 2**26


@dataclass(frozen=True, repr=False, kw_only=True)
class Source:
    """Data that `howmanyk.read` has opened. Pass it to `estimate`, `sweep` or `predict`.

    Attributes
    ----------
    title : str
        The name of the file, if there is one.

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.read("examples/customers.csv")
    Source('customers.csv', 600 rows)
    """

    title: str = ""
    decimal: str | None = None
    cells: Cells | None = None  # all of them, if they are in memory
    blocks: Blocks | None = None  # otherwise
    integers: np.ndarray | None = None  # a .npy file's, which `cells` holds as floats
    is_small: bool = False  # several files that would fit in memory
    opened_as: tuple[Path, Hints] | None = None  # the files of `blocks`
    collection: DaskCollection | None = None  # whose labels stay lazy

    def __repr__(self) -> str:
        extent = "streamed" if self.cells is None else f"{self.cells.shape[0]} rows"
        return f"Source({self.title!r}, {extent})"

    def on_dask(self) -> Source:
        """The workers of the current client read the files."""
        return replace(self, blocks=replace(self.blocks, on_dask=True)) if self.blocks else self

    def for_columns(self, names: list[str]) -> Source:
        """With at least these columns. Parquet need not read the others."""
        from howmanyk.io.pieces import blocks_at

        if self.opened_as is None:
            return self
        path, hints = self.opened_as
        return replace(self, blocks=blocks_at(path, replace(hints, columns=names)))

    def sheets(self) -> Iterator[Sheet]:
        """The cells to write back, a piece at a time."""
        for piece in [self.cells if self.integers is None else self.integers] if self.blocks is None else self.blocks:
            cells = cells_of(piece)
            if _are_integers(piece):  # a float would round the long ones
                cells = piece.astype(piece.dtype.newbyteorder("="), copy=False).reshape(cells.shape)
            yield cells if isinstance(cells, Sheet) else Sheet.of(cells)


def read(
    data: Data | Source,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    n_jobs: int | None = None,
) -> Source:
    """Open data, overriding what would be worked out from a file.

    A very large file, a folder, a pattern or a Dask collection is not loaded, but read block by block when needed.

    Parameters
    ----------
    data : path, file, array, data frame, sparse matrix or Dask collection
        Anything that `estimate` takes.
    sheet : str, optional
        The worksheet. By default, the largest.
    header : bool, optional
        Whether a row names the columns.
    separator : str, optional
        The character between cells, or "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    encoding : str, optional
        Such as "cp1250" or "shift_jis".
    n_jobs : int, optional
        The number of threads. By default, every core.

    Returns
    -------
    Source
        To pass to `estimate`, `sweep` or `predict`.

    Examples
    --------
    >>> import howmanyk
    >>> source = howmanyk.read("examples/customers.csv", separator=",", decimal=".")
    >>> howmanyk.estimate(source).k
    4
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ','; got {decimal!r}")
    if isinstance(data, Source):
        return data
    hints = Hints(sheet=sheet, header=header, separator=separator, encoding=encoding, threads=thread_count(n_jobs))
    return replace(_opened(data, hints), decimal=decimal)


def _opened(data: Data, hints: Hints) -> Source:
    if hasattr(data, "to_delayed"):
        collection = with_whole_rows(data)
        return Source(blocks=dask_blocks(collection), collection=collection)
    if isinstance(data, io.IOBase):
        from howmanyk.io.readers import read_stream

        return in_memory(read_stream(data, hints), hints.header)
    if not isinstance(data, str | os.PathLike):
        return Source(cells=cells_of(data, hints.header))
    from howmanyk.io.folders import files_at
    from howmanyk.io.pieces import blocks_at
    from howmanyk.io.readers import read_file

    path = Path(data).expanduser()
    if (blocks := blocks_at(path.absolute(), hints)) is not None:
        size = sum(file.stat().st_size for file in files_at(path))
        return Source(title=path.name, blocks=blocks, is_small=size < _SMALL_BYTES, opened_as=(path.absolute(), hints))
    return replace(in_memory(read_file(path, hints), hints.header), title=path.name)


def in_memory(stored: Data | Sheet, header: bool | None = None) -> Source:
    return Source(cells=cells_of(stored, header), integers=stored if _are_integers(stored) else None)


def _are_integers(cells: object) -> TypeGuard[np.ndarray]:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iu"
