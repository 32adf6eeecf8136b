"""Data frames, records and grids of Python values, as Arrow columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io.layout import HEAD_ROWS, body_of, find_layout
from howmanyk.io.sheet import Sheet, check_width
from howmanyk.io.spelling import CellKind, kind_of


def from_frame(frame: Any) -> Sheet:  # Any, since each library's frame is known only by its methods
    """A pandas frame or series, a dict of columns, or anything that exports an Arrow stream."""
    if hasattr(frame, "to_frame"):
        frame = frame.to_frame()
    if hasattr(frame, "collect"):
        frame = frame.collect()
    if isinstance(frame, Mapping) or hasattr(frame, "iloc"):
        check_width(len(frame.keys()))
        pairs = list(frame.items())  # column by column, since pandas allows mixed types and repeated names
        columns = [as_column(values) for _, values in pairs]
        if len({len(column) for column in columns}) > 1:
            raise InputError(f"the columns differ in length: {sorted({len(column) for column in columns})}")
        return Sheet([" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in pairs], columns)
    table = pa.table(frame)
    check_width(table.num_columns)
    return Sheet(table.column_names, table.columns)


def from_records(records: Sequence[object]) -> Sheet:
    """Rows that are dicts. Nested dicts become columns with dotted names."""
    if odd := [number for number, record in enumerate(records, 1) if not isinstance(record, Mapping)]:
        raise InputError(f"record {odd[0]} is not an object with named values, as the others are")
    flat = [_flattened(record) for record in records if isinstance(record, Mapping)]
    names = dict.fromkeys(name for record in flat for name in record)
    return from_frame({name: [record.get(name) for record in flat] for name in names})


def _flattened(record: Mapping[object, object], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, value in record.items():
        flat |= _flattened(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {f"{prefix}{name}": value}
    return flat


def from_grid(grid: Sequence[Sequence[object]], header: bool | None) -> Sheet:
    """A worksheet's rows, which may have titles, a header and totals."""
    layout = find_layout([[as_text(value) for value in row] for row in grid[:HEAD_ROWS]], header)
    body = grid[layout.start :]
    for number, row in enumerate(body, layout.start + 1):
        if len(row) > layout.width and any(as_text(value).strip() for value in row[layout.width :]):
            raise InputError(f"row {number} has {len(row)} cells where the table has {layout.width}")
    cells = [[None if value == "" else value for value in column] for column in zip_longest(*body)][: layout.width]
    cells += [[None] * len(body)] * (layout.width - len(cells))
    columns = list(map(as_column, cells))
    _, records, notes = body_of(list(map(_spelt, columns)), layout)
    if len(records) < len(body):  # without its totals and notes, a column may have another type
        kept = (records - layout.start).tolist()
        columns = [as_column([column[row] for row in kept]) for column in cells]
    return Sheet(layout.headers, columns, records, notes=layout.notes + notes)


def _spelt(cells: ArrowArray) -> ArrowArray:
    is_plain = pa.types.is_floating(cells.type) or pa.types.is_string(cells.type)
    return cells.cast(pa.string()).fill_null("") if is_plain else pa.array(map(as_text, cells.to_pylist()), pa.string())


def from_rows(rows: list[list[object]], header: bool | None) -> Sheet:
    """A caller's list of rows. Every row counts, but for a first one that names the columns."""
    head = [[as_text(value) for value in row] for row in rows[:HEAD_ROWS]]
    has_numbers = any(kind_of(cell) is CellKind.NUMBER for cell in head[-1])
    named = header or (header is None and has_numbers and all(kind_of(cell) is CellKind.WORD for cell in head[0]))
    return Sheet(
        head[0] if named else None, [as_column(list(cells)) for cells in zip(*rows[bool(named) :], strict=True)]
    )


def as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else str(value)


def as_column(values: Collection[object]) -> ArrowArray:
    """Typed if the values agree on a type, and otherwise text."""
    if hasattr(values, "iloc") and getattr(values, "dtype", None) in (np.float32, np.float64):
        return pa.array(np.asarray(values))  # NaN already stands for a missing number, so none is looked for
    try:
        column = pa.array(values, from_pandas=True)
        if isinstance(getattr(column.type, "value_type", column.type), pa.BaseExtensionType):
            raise TypeError("pandas' intervals and periods are best kept as they print")
        return column
    except (pa.ArrowException, OverflowError, TypeError):
        missing = values.isna() if hasattr(values, "isna") else [value is None for value in values]
        return pa.array(
            [None if absent else as_text(value) for value, absent in zip(values, missing, strict=True)], pa.string()
        )
