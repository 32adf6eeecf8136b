"""`howmanyk.read`: a table in memory, or blocks to stream."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from howmanyk.io import inputs as whole
from howmanyk.io.blocks import Blocks, Collection
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.io.table import Table


def read(
    data: Any,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table | Blocks:
    """Open data for `estimate`. The keywords override what would be worked out from a file.

    A very large file, a folder, a pattern or a Dask collection is not loaded, but read block by block when needed.
    """
    if isinstance(data, Table | Blocks):
        return data
    if hasattr(data, "to_delayed"):
        return Collection.of(data)
    hints = Hints(sheet, header, separator, decimal, encoding)
    if isinstance(data, str | os.PathLike):
        from howmanyk.io.pieces import parts_at

        if (parts := parts_at(Path(data).expanduser().absolute(), hints)) is not None:
            return Blocks(list(parts), title=Path(data).name, decimal=decimal)
    return whole.read(data, hints)


def sheets_of(source: Table | Blocks) -> Iterator[Sheet]:
    """The cells to write back, a piece at a time."""
    for piece in [source] if isinstance(source, Table) else (piece for part in source.parts for piece in part()):
        yield piece if isinstance(piece, Sheet) else whole.read(piece).as_sheet()
