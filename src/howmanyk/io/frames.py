"""Data frames, records and rows of Python values, as sheets."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io.python_cells import as_text, column_of, is_too_sparse, values_under
from howmanyk.io.sheet import Sheet, check_width
from howmanyk.io.spelling import CellKind, kind_of

_JUDGED_ROWS = 9
_WIDE = 100
_UNNAMED_INDEX = r"__index_level_\d+__|__null_dask_index__"  # these outlive the metadata when other tools copy a file


def from_frame(frame: Any) -> Sheet:  # Any, since each library's frame is known only by its methods
    """A pandas frame or series, a dict of columns, or anything that exports an Arrow stream."""
    if hasattr(frame, "to_frame"):
        frame = frame.to_frame()
    if hasattr(frame, "collect"):
        frame = frame.collect()
    if isinstance(frame, Mapping) or hasattr(frame, "iloc"):
        check_width(len(frame.keys()))
        if hasattr(frame, "iloc") and _is_one_numpy_type(frame):  # a wide frame is slow to take apart
            return _sheet(list(map(header_of, frame)), list(map(pa.array, np.ascontiguousarray(frame.to_numpy().T))))
        pairs = list(frame.items())  # column by column, since pandas allows mixed types and repeated names
        return _sheet([header_of(name) for name, _ in pairs], [_as_column(values) for _, values in pairs])
    table = pa.table(frame)
    check_width(table.num_columns)
    return with_index(Sheet(table.column_names, list(map(_laid_out, table.columns))), saved_index(table.schema))


def _is_one_numpy_type(frame: Any) -> bool:
    kinds = set(frame.dtypes)
    return frame.shape[1] >= _WIDE and len(kinds) == 1 and kinds <= set(map(np.dtype, ("i4", "i8", "f4", "f8")))


def _laid_out(cells: ArrowArray) -> ArrowArray:
    """The same values, in a layout from which Arrow can take rows. It cannot from runs, or from views of text."""
    if pa.types.is_run_end_encoded(cells.type):
        import pyarrow.compute as pc

        cells = pc.run_end_decode(cells)
    return cells if (kind := _without_views(cells.type)) == cells.type else cells.cast(kind)


def _without_views(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type), kind.ordered)
    if pa.types.is_large_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(kind.value_field.with_type(_without_views(kind.value_type)), getattr(kind, "list_size", -1))
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    return pa.large_string() if pa.types.is_string_view(kind) else kind


def saved_index(schema: pa.Schema) -> list[str]:
    """The columns in which pandas or Dask saved an index."""
    declared = (schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in schema.names if name in declared or re.fullmatch(_UNNAMED_INDEX, name)]


def with_index(sheet: Sheet, headers: Collection[object]) -> Sheet:
    if not headers or not sheet.headers:
        return sheet
    pairs = zip(sheet.names, sheet.headers, strict=True)
    return replace(sheet, index_columns=[name for name, header in pairs if header in headers])


def header_of(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple | list) else str(name)


def from_values(headers: list[str] | None, columns: Iterable[Sequence[object]]) -> Sheet:
    """Columns of Python values."""
    arrays: list[ArrowArray] = []
    exact = {}
    for at, values in enumerate(columns):
        cells, is_exact = column_of(values)
        arrays.append(cells)
        if not is_exact:
            exact[at] = list(values)
    return replace(_sheet(headers, arrays), exact=exact)


def from_records(records: Sequence[object]) -> Sheet:
    """Rows that are dicts."""
    rows = [record if isinstance(record, dict) else _as_dict(record, at) for at, record in enumerate(records, 1)]
    first = list(rows[0]) if rows else []
    if all(map(first.__eq__, map(list, rows))):  # one pass over the rows is quicker than one for each key
        check_width(width := len(first))
        values = list(chain.from_iterable(map(dict.values, rows)))
        return from_values(list(map(str, first)), (values[at::width] for at in range(width)))
    keys = dict.fromkeys(chain.from_iterable(rows))
    if is_too_sparse(len(keys) * len(rows), sum(map(len, rows))):
        odd = next(at for at, row in enumerate(rows, 1) if row.keys() != rows[0].keys())
        raise InputError(
            f"the keys keep changing from record {odd} on, so {len(rows):,} records would make {len(keys):,} columns "
            "that are nearly all empty; give the records the same keys"
        )
    check_width(len(keys))
    return from_values(list(map(str, keys)), (values_under(key, rows) for key in keys))


def from_rows(rows: Sequence[Sequence[object]], header: bool | None) -> Sheet:
    """A list of rows. Every row counts, but for a first one that names the columns."""
    lengths = list(map(len, rows))
    check_width(width := max(lengths))
    if is_too_sparse(width * len(rows), sum(lengths)):
        raise InputError(f"record {lengths.index(width) + 1} has {width:,} values, far more than the others")
    first, last = [as_text(value) for value in rows[0]], rows[1:][-_JUDGED_ROWS:]
    has_numbers = 2 * sum(any(kind_of(as_text(value)) is CellKind.NUMBER for value in row) for row in last) > len(last)
    if header or (header is None and has_numbers and all(kind_of(cell) is CellKind.WORD for cell in first)):
        return from_values(first + [""] * (width - len(first)), (column[1:] for column in zip_longest(*rows)))
    return from_values(None, zip_longest(*rows))


def _sheet(headers: list[str] | None, columns: list[ArrowArray]) -> Sheet:
    if len(lengths := {len(column) for column in columns}) > 1:
        raise InputError(f"the columns differ in length: {sorted(lengths)}")
    return Sheet(headers, columns)


def _as_dict(record: object, number: int) -> dict[object, object]:
    if not isinstance(record, Mapping):
        raise InputError(f"record {number} is not an object with named values, as the others are")
    return dict(record)


def _as_column(values: Any) -> ArrowArray:  # Any, as for a frame
    dtype = getattr(values, "dtype", None)
    if hasattr(values, "iloc") and dtype in (np.float32, np.float64):
        return pa.array(np.asarray(values))  # NaN already stands for a missing number, so none is looked for
    if not isinstance(values, list | tuple) and str(dtype) != "object":
        with suppress(pa.ArrowException, OverflowError, TypeError):
            column = pa.array(values, from_pandas=True)
            # pandas' intervals and periods are best kept as they print.
            if not isinstance(getattr(column.type, "value_type", column.type), pa.BaseExtensionType):
                return column
        if hasattr(values, "isna"):
            values = values.astype(str).mask(values.isna())
    if hasattr(values, "isna"):
        values = values.to_numpy(object, na_value=None)
    return column_of(list(values)).cells
