"""Bring a sheet's columns to three types: floats, text and dates."""

import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io.sheet import Sheet, check_width

_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal, pa.types.is_null)
_TEXT = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)


def flat_columns(sheet: Sheet) -> dict[str, ArrowArray]:
    """A column of equal lists, such as embeddings, becomes many."""
    columns: dict[str, ArrowArray] = {}
    for name, cells in zip(sheet.names, sheet.columns, strict=True):
        if _holds_vectors(cells):
            flat = pc.list_flatten(cells).to_numpy(zero_copy_only=False).reshape(len(cells), -1)
            columns |= {f"{name}[{at}]": pa.array(values) for at, values in enumerate(flat.T)}
        else:
            columns[name] = cells
    check_width(len(columns))
    return columns


def is_text(cells: ArrowArray) -> bool:
    return any(test(cells.type) for test in _TEXT)


def plain(cells: ArrowArray) -> ArrowArray:
    kind = cells.type
    if pa.types.is_dictionary(kind) and not isinstance(kind.value_type, pa.BaseExtensionType):
        return plain(_decoded(cells))
    if pa.types.is_float32(kind):
        return cells
    if any(test(kind) for test in _NUMERIC):
        return cells.cast(pa.float64(), safe=False)
    if pa.types.is_duration(kind):
        microseconds = cells.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return pc.divide(microseconds.cast(pa.float64(), safe=False), 1e6)
    if pa.types.is_temporal(kind):
        return cells
    if is_text(cells):
        return cells.cast(pa.string())
    return pa.array([None if value is None else f"[{value}]" for value in cells.to_pylist()], pa.string())


def _decoded(cells: ArrowArray) -> ArrowArray:
    if pa.types.is_string_view(cells.type.value_type):  # Arrow cannot look values up in Polars' kind of dictionary
        cells = cells.cast(pa.dictionary(cells.type.index_type, pa.string()))
    return cells.cast(cells.type.value_type)


def _holds_vectors(cells: ArrowArray) -> bool:
    if pa.types.is_dictionary(cells.type):
        return False
    inner = getattr(cells.type, "value_type", pa.null())
    is_numeric = pa.types.is_floating(inner) or pa.types.is_integer(inner)
    return bool(is_numeric and not cells.null_count and len(pc.unique(pc.list_value_length(cells))) == 1)
