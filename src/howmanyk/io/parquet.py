"""Read Parquet, with the columns that lie outside its rows: in the names of folders, and in pandas' metadata."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from howmanyk.aliases import ArrowArray, ArrowTable
from howmanyk.io.frames import from_frame, saved_index, with_index
from howmanyk.io.sheet import Sheet

_UNNAMED = "__index_level_0__"
_WHOLE_NUMBER = r"0|-?[1-9][0-9]{0,17}"  # one that is spelt the same when it is written again


@dataclass(frozen=True)
class Footer:
    """What a file says of itself."""

    groups: list[int]  # the rows in each
    width: int
    index: dict[str, range | None]  # pandas saves evenly spaced numbers as a range, and not as a column

    @classmethod
    def of(cls, file: pq.ParquetFile) -> Footer:
        about, schema = file.metadata, file.schema_arrow
        index: dict[str, range | None] = dict.fromkeys(saved_index(schema))
        for level in (schema.pandas_metadata or {}).get("index_columns", []):
            if isinstance(level, dict) and level["kind"] == "range":
                numbers = range(level["start"], level["stop"], level["step"])
                name = _UNNAMED if level["name"] is None else str(level["name"])
                # Each file of a partitioned frame carries the range of the whole frame.
                if len(numbers) == about.num_rows and name not in schema.names:
                    index[name] = numbers
        return cls([about.row_group(at).num_rows for at in range(about.num_row_groups)], about.num_columns, index)

    @property
    def index_columns(self) -> list[str]:
        """Without a name, a range is only the row numbers."""
        return [name for name, numbers in self.index.items() if numbers is None or name != _UNNAMED]


@dataclass(frozen=True)
class Extras:
    """The columns to add to a file's own, so that it has the same as the files beside it."""

    index: dict[str, range | None]
    keys: dict[str, ArrowArray]  # one value each

    def sheet(self, rows: ArrowTable | pa.RecordBatch, first_row: int) -> Sheet:
        table, own = pa.table(rows), set(rows.schema.names)
        table.validate(full=True)  # the reader takes it on trust that text is UTF-8
        for name, numbers in self.index.items():
            if name not in own:
                some = numbers and numbers[first_row : first_row + len(table)]
                cells = pa.array(np.arange(some.start, some.stop, some.step)) if some else pa.nulls(len(table))
                table = table.append_column(name, cells)
        for name, value in self.keys.items():
            if name not in own and name not in self.index:  # as a dictionary, a key of numbers counts as a code
                table = table.append_column(name, value.dictionary_encode().take(np.zeros(len(table), np.int32)))
        return with_index(from_frame(table), self.index)


def footer_of(path: Path) -> Footer:
    with pq.ParquetFile(path) as file:
        return Footer.of(file)


def read_parquet(file: IO[bytes], use_threads: bool) -> Sheet:
    opened = pq.ParquetFile(file, pre_buffer=False)
    footer = Footer.of(opened)
    extras = Extras({name: footer.index[name] for name in footer.index_columns}, {})
    return extras.sheet(opened.read(use_threads=use_threads), 0)


def read_row_group(
    path: Path, group: int, first_row: int, extras: Extras, piece_bytes: int, columns: list[str] | None
) -> Iterator[Sheet]:
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        about = file.metadata.row_group(group)
        width = max(8 * about.num_columns, about.total_byte_size // max(about.num_rows, 1), 1)
        columns = columns if columns and set(columns) <= set(file.schema_arrow.names) else None
        for batch in file.iter_batches(max(1, piece_bytes // width), [group], columns, use_threads=False):
            yield extras.sheet(batch, first_row)
            first_row += len(batch)


def extras_of(footers: dict[Path, Footer], root: Path) -> dict[Path, Extras]:
    index = dict.fromkeys(name for footer in footers.values() if any(footer.groups) for name in footer.index_columns)
    keys = _partition_keys([path.relative_to(root).parent for path in footers])
    return {
        path: Extras(
            {name: footer.index.get(name) for name in index}, {name: cells.take([at]) for name, cells in keys.items()}
        )
        for at, (path, footer) in enumerate(footers.items())
    }


def _partition_keys(folders: list[Path]) -> dict[str, ArrowArray]:
    """The values in names such as year=2026, one for each folder."""
    names = dict.fromkeys(unquote(part.split("=")[0]) for folder in folders for part in folder.parts if "=" in part)
    if not names:
        return {}
    import pyarrow.dataset as ds  # slow to import

    hive = ds.HivePartitioning(pa.schema(dict.fromkeys(names, pa.string())))  # left to guess, it takes 007 for 7
    found = [ds.get_partition_keys(hive.parse(f"{folder.as_posix()}/")) for folder in folders]
    return {name: _typed([keys.get(name) for keys in found]) for name in names}


def _typed(values: list[str | None]) -> ArrowArray:
    cells = pa.array(values, pa.string())
    is_whole = all(value is None or re.fullmatch(_WHOLE_NUMBER, value) for value in values)
    return cells.cast(pa.int64()) if is_whole else cells
