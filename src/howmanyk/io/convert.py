"""Bring a sheet's columns to three types: floats, text and dates."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io.sheet import Sheet, check_width
from howmanyk.io.spelling import COMMONLY_MISSING
from howmanyk.io.vectors import SHORTEST

_LONG_LIST = re.compile(rf"\s*\[\s*(?:[-+.\deE]+[\s,]+){{{SHORTEST - 1}}}")
_SEEN_CELLS = 50
_MOST_STRING_BYTES = 2**30  # Arrow's ordinary strings end at twice this
_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal, pa.types.is_null)
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)


def flat_columns(sheet: Sheet) -> dict[str, ArrowArray]:
    """A column of equal lists, such as embeddings, becomes many. Nested objects become columns with dotted names."""
    columns: dict[str, ArrowArray] = {}
    names = dict.fromkeys(sheet.names)
    for whole, nested in zip(names, sheet.columns, strict=True):
        for name, cells in _flattened(whole, nested):
            while name in columns or (name != whole and name in names):
                name += "_"
            columns[name] = cells
    check_width(len(columns))
    return columns


def index_names(sheet: Sheet) -> set[str]:
    """Those of the flat columns that come from a saved index."""
    if not sheet.index_columns:
        return set()
    pairs = zip(sheet.names, sheet.columns, strict=True)
    return {name for whole, cells in pairs if whole in sheet.index_columns for name, _ in _flattened(whole, cells)}


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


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
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        return cells
    if not is_text(kind):
        cells = pa.array([None if value is None else f"[{value}]" for value in cells.to_pylist()], pa.large_string())
    return cells.cast(pa.large_string() if cells.get_total_buffer_size() > _MOST_STRING_BYTES else pa.string())


def _decoded(cells: ArrowArray) -> ArrowArray:
    if is_text(cells.type.value_type):  # spelt out, the text may outgrow ordinary strings
        cells = cells.cast(pa.dictionary(cells.type.index_type, pa.large_string()))
    return cells.cast(cells.type.value_type)


def _flattened(name: str, cells: ArrowArray) -> Iterator[tuple[str, ArrowArray]]:
    kind = cells.type
    # What pandas stores for an interval or a period is no measurement.
    if isinstance(kind, pa.BaseExtensionType) and not kind.extension_name.startswith("pandas."):
        chunks = [chunk.storage for chunk in getattr(cells, "chunks", [cells])]
        yield from _flattened(name, pa.chunked_array(chunks, kind.storage_type))
    elif pa.types.is_struct(kind) and kind.num_fields:
        for field, inner in zip(kind, cells.flatten(), strict=True):
            yield from _flattened(f"{name}.{field.name}", inner)
    elif (vectors := _vectors(cells)) is not None:
        yield from ((f"{name}[{at}]", pa.array(values)) for at, values in enumerate(vectors.T))
    else:
        yield name, cells


def _spelt_lists(cells: ArrowArray) -> ArrowArray:
    """Text such as "[0.1, 0.2, ...]" or "[0.1 0.2 ...]" as lists, if it is long enough for an embedding."""
    if not any(cell and _LONG_LIST.match(cell) for cell in cells[:_SEEN_CELLS].to_pylist()):
        return cells
    inner = pc.utf8_trim(cells.cast(pa.large_string()), "[] \t\r\n")
    inner = pc.if_else(pc.is_in(inner, pa.array([*COMMONLY_MISSING, "None"])), None, inner)
    try:
        return pc.ascii_split_whitespace(pc.replace_substring(inner, ",", " ")).cast(pa.list_(pa.float32()))
    except pa.ArrowInvalid:
        return cells


def _vectors(cells: ArrowArray) -> np.ndarray | None:
    """A row of numbers for each cell, if the cells are lists of one length."""
    cells = _spelt_lists(cells) if is_text(cells.type) else cells
    inner = cells.type.value_type if isinstance(cells.type, _LISTS) else pa.null()
    if not (pa.types.is_floating(inner) or pa.types.is_integer(inner)):
        return None
    sizes = pc.list_value_length(cells).fill_null(0).to_numpy()  # an empty list is as good as none
    lengths = np.unique(sizes[sizes > 0]).tolist()
    if len(lengths) != 1:
        return None
    check_width(lengths[0])
    present = pc.list_flatten(cells).to_numpy(zero_copy_only=False).reshape(-1, lengths[0])
    if sizes.all():
        return present
    vectors = np.full((len(cells), lengths[0]), np.nan, np.result_type(present, np.float32))
    vectors[sizes > 0] = present
    return vectors
