"""Sort a sheet's columns into numbers and the rest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress, product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.errors import InputError
from howmanyk.io.numbers import Style, decimal_marks, parsed, style_of, tidied
from howmanyk.io.sheet import Sheet, check_width
from howmanyk.io.table import Table
from howmanyk.threads import run_each, thread_count
from howmanyk.wording import counted, listed

_TILE_ROWS, _TILE_COLUMNS = 25_000, 16


def table_of(sheet: Sheet, decimal: str | None) -> Table:
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ','; got {decimal!r}")
    columns = dict(part for name, cells in zip(sheet.names, sheet.columns, strict=True) for part in _plain(name, cells))
    check_width(len(columns))
    styles = {
        name: style for name, cells in columns.items() if pa.types.is_string(cells.type) and (style := style_of(cells))
    }
    marks, notes = (
        (dict.fromkeys(styles, decimal), [])
        if decimal
        else decimal_marks(styles, sheet.text.separator if sheet.text else None)
    )
    candidates = {name: cells for name, cells in columns.items() if name in styles or pa.types.is_floating(cells.type)}
    matrix, strays = _matrix(candidates, styles, marks, len(sheet))
    is_numeric = [_are_few(strays[name], matrix[:, at]) for at, name in enumerate(candidates)]
    matrix = matrix if all(is_numeric) else matrix.compress(is_numeric, axis=1)
    numbers = dict(zip(compress(candidates, is_numeric), matrix.T, strict=True))
    categorical = [
        name for name, cells in zip(sheet.names, sheet.columns, strict=True) if pa.types.is_dictionary(cells.type)
    ]
    codes = {name: "an ID or a code" for name, style in styles.items() if style.is_code}
    codes |= {name: "a category code" for name in categorical if name in numbers}
    if sheet.headers and len(columns) > 1 and sheet.headers[0].strip() in ("", "Unnamed: 0", "__index_level_0__"):
        codes |= _as_index(sheet.names[0], numbers)
    others = {name: cells for name, cells in columns.items() if name not in numbers}
    table = Table(list(columns), list(numbers), matrix, others, sheet.headers is not None, codes, source=sheet)
    remarks = {name: _on_strays(table, name, columns[name], strays[name]) for name in numbers if len(strays[name])}
    return replace(table, notes=sheet.notes + notes, remarks=remarks)


def _plain(name: str, cells: Any) -> Iterator[tuple[str, Any]]:
    """A column as floats, text or dates. One of equal lists, such as embeddings, becomes many."""
    kind = cells.type
    if pa.types.is_dictionary(kind) and not isinstance(kind.value_type, pa.BaseExtensionType):
        is_view = pa.types.is_string_view(kind.value_type)
        yield from _plain(name, _decoded(cells) if is_view else cells.cast(kind.value_type))
    elif pa.types.is_float32(kind):
        yield name, cells
    elif any(
        test(kind)
        for test in (
            pa.types.is_integer,
            pa.types.is_floating,
            pa.types.is_boolean,
            pa.types.is_decimal,
            pa.types.is_null,
        )
    ):
        yield name, cells.cast(pa.float64(), safe=False)
    elif pa.types.is_duration(kind):
        yield (
            name,
            pc.divide(cells.cast(pa.duration("us"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False), 1e6),
        )
    elif pa.types.is_temporal(kind):
        yield name, cells
    elif pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        yield name, _with_truths_as_numbers(cells.cast(pa.string()))
    elif _holds_vectors(cells):
        flat = pc.list_flatten(cells).to_numpy(zero_copy_only=False).reshape(len(cells), -1)
        yield from (part for at, values in enumerate(flat.T) for part in _plain(f"{name}[{at}]", pa.array(values)))
    else:
        yield name, pa.array([None if value is None else f"[{value}]" for value in cells.to_pylist()], pa.string())


def _decoded(cells: Any) -> Any:
    """Arrow cannot look values up in Polars' kind of dictionary."""
    return cells.cast(pa.dictionary(cells.type.index_type, pa.string())).cast(pa.string())


def _holds_vectors(cells: Any) -> bool:
    inner = getattr(cells.type, "value_type", pa.null())
    is_numeric = pa.types.is_floating(inner) or pa.types.is_integer(inner)
    return bool(is_numeric and not cells.null_count and len(pc.unique(pc.list_value_length(cells))) == 1)


def _with_truths_as_numbers(cells: Any) -> Any:
    """So that a file gives the same table as the frame that it was saved from."""
    if not {str(cell).strip().lower() for cell in cells[:20].to_pylist()} & {"true", "false"}:
        return cells
    text = tidied(cells)
    is_truth = set(pc.unique(text).to_pylist()) <= {"true", "false", None}
    return pc.equal(text, "true").cast(pa.float64()) if is_truth else cells


def _as_index(name: str, numbers: dict[str, Any]) -> dict[str, str]:
    """pandas and R save their row numbers in a first column with no name."""
    values = numbers.get(name, np.array([0.5]))
    return {name: "a row counter"} if (values == np.rint(values)).all() else {}


def _matrix(
    columns: dict[str, Any], styles: dict[str, Style], marks: dict[str, str], size: int
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The numbers, and each column's rows with stray words. Going tile by tile, one odd cell slows only its own."""
    names = list(columns)
    single = bool(names) and all(pa.types.is_float32(cells.type) for cells in columns.values())
    matrix = np.empty((size, len(names)), np.float32 if single else np.float64)

    def fill(corner: tuple[int, int]) -> list[tuple[str, np.ndarray, set[str]]]:
        top, left = corner
        tile, oddities = [], []
        for name in names[left : left + _TILE_COLUMNS]:
            cells = columns[name].slice(top, _TILE_ROWS)
            if name in styles:
                cells, rows, currencies = parsed(cells, styles[name], marks[name])
                oddities += [(name, top + rows, currencies)] if len(rows) or currencies else []
            tile.append(cells.to_numpy(zero_copy_only=False))
        matrix[top : top + _TILE_ROWS, left : left + _TILE_COLUMNS] = np.array(tile).T
        return oddities

    corners = product(range(0, size, _TILE_ROWS), range(0, len(names), _TILE_COLUMNS))
    strays: dict[str, list[np.ndarray]] = {name: [np.empty(0, np.intp)] for name in names}
    seen: dict[str, set[str]] = defaultdict(set)
    for name, rows, currencies in chain(*run_each(fill, corners, thread_count(None) if size > 5000 else 1)):
        strays[name].append(rows)
        seen[name] |= currencies
        if len(seen[name]) > 1:
            mixed = ", ".join(sorted(seen[name]))
            raise InputError(f"column {name!r} mixes currencies ({mixed}); convert it, or exclude it")
    return matrix, {name: np.concatenate(rows) for name, rows in strays.items()}


def _are_few(strays: np.ndarray, values: np.ndarray) -> bool:
    if not len(strays):
        return True
    numbers = np.count_nonzero(~np.isnan(values))
    return bool(numbers and len(strays) <= max(2, 0.3 * (numbers + len(strays))))


def _on_strays(table: Table, name: str, cells: Any, rows: np.ndarray) -> str:
    named = [f"{cells[row].as_py().strip()[:30]!r} in {table.place(row)}" for row in rows[:5].tolist()]
    return f"Took {counted(len(rows), 'cell')} of {name} as missing: {listed(named + [''] * (len(rows) - 5), 5)}."
