"""Sort a sheet's columns into numbers and the rest, or read them as a schema says."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
from msgspec import structs

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io.column_filter import ColumnFilter
from howmanyk.io.convert import flat_columns, index_names, is_text, plain
from howmanyk.io.number_formats import Conventions, NumberFormat, Style, style_of
from howmanyk.io.numbers import to_matrix
from howmanyk.io.schema import Schema
from howmanyk.io.sheet import Sheet
from howmanyk.io.table import Role, Strays, Table
from howmanyk.notes import Note, Option

_MOST_STRAYS = 0.3  # of a whole column; looser than for its sample, so that the two seldom disagree
_INDEX_HEADERS = ("", "Unnamed: 0", "__index_level_0__")  # as pandas and R save their row numbers


def infer_from_sheet(sheet: Sheet, wanted: ColumnFilter, decimal: str | None, threads: int) -> tuple[Schema, Table]:
    source = flat_columns(sheet)
    where = {name: at for at, name in enumerate(source)}
    kept, notes = _without_index(wanted.apply(list(source)), sheet, wanted)
    positions = {name: where[name] for name in kept}
    columns = {name: plain(cells) for name, cells in source.items() if name in positions}
    conventions = _conventions(source | columns, sheet, decimal)
    formats = {}
    for name, cells in columns.items():
        if name in conventions.styles:
            formats[name], doubts = conventions.format_of(name)
            notes += doubts
        elif pa.types.is_floating(cells.type):
            formats[name] = NumberFormat(boolean=pa.types.is_boolean(source[name].type))
    matrix, strays = to_matrix(columns, formats, len(sheet), threads)
    is_numeric = [name not in strays or _are_few(strays[name], matrix[:, at]) for at, name in enumerate(formats)]
    if not all(is_numeric):
        matrix = matrix.compress(is_numeric, axis=1)
        formats = {name: formats[name] for name, keep in zip(formats, is_numeric, strict=True) if keep}
    schema = Schema(positions=positions, width=len(source), named=sheet.headers is not None, formats=formats)
    table = wanted.marked(_table(sheet, schema, columns, matrix, strays), list(source))
    return schema, replace(table, roles=_declared_roles(sheet, source, table, conventions.styles), notes=notes)


def parse_sheet(sheet: Sheet, schema: Schema, threads: int) -> Table:
    if len(sheet):
        columns = _located(flat_columns(sheet), sheet, schema)
    else:  # an empty block may have any columns, of any type
        columns = dict.fromkeys(schema.positions, pa.array([], pa.string()))
    return _table(sheet, schema, columns, *to_matrix(columns, schema.formats, len(sheet), threads))


def adapted_formats(sheet: Sheet, schema: Schema, decimal: str | None) -> dict[str, NumberFormat]:
    source = flat_columns(sheet)
    columns = _located(source, sheet, schema)
    if not any(is_text(columns[name].type) for name in schema.formats):
        return schema.formats
    conventions = _conventions(source | columns, sheet, decimal)
    shown = {name: style.decimal for name, style in conventions.styles.items() if style.decimal}
    # One column that can only be read the other way shows that the whole file comes from another locale.
    has_moved = any({old.decimal, shown.get(name)} == {".", ","} for name, old in schema.formats.items())
    return {
        name: conventions.format_of(name, structs.replace(old, decimal=None) if has_moved else old)[0]
        for name, old in schema.formats.items()
    }


def _without_index(names: list[str], sheet: Sheet, wanted: ColumnFilter) -> tuple[list[str], list[Note]]:
    """A saved index is used only if the caller names it."""
    if wanted.columns is not None or not (index := index_names(sheet).intersection(names)):
        return names, []
    if len(index) == len(names):
        raise InputError("no usable column: there is only a saved index. To use it anyway, name it", keyword="columns")
    note = Note("saved_index", columns=len(index), option=Option("columns"))
    return [name for name in names if name not in index], [note]


def _located(source: dict[str, ArrowArray], sheet: Sheet, schema: Schema) -> dict[str, ArrowArray]:
    in_order = list(source.values())
    located = schema.locate(list(source), named=sheet.headers is not None)
    return {name: plain(in_order[at]) for name, at in located.items()}


def _conventions(columns: dict[str, ArrowArray], sheet: Sheet, decimal: str | None) -> Conventions:
    styles = {name: style for name, cells in columns.items() if is_text(cells.type) and (style := style_of(cells))}
    return Conventions(styles, given=decimal, separator=sheet.separator)


def _table(
    sheet: Sheet, schema: Schema, columns: dict[str, ArrowArray], matrix: np.ndarray, strays: dict[str, Strays]
) -> Table:
    return Table(
        names=list(schema.positions),
        numeric=list(schema.formats),
        numbers=matrix,
        others={name: cells for name, cells in columns.items() if name not in schema.formats},
        named=schema.named,
        strays={name: found for name, found in strays.items() if name in schema.formats},
        records=sheet.records,
    )


def _are_few(strays: Strays, values: np.ndarray) -> bool:
    n_numbers, n_strays = np.count_nonzero(~np.isnan(values)), len(strays.rows)
    return bool(n_numbers and n_strays <= max(2, _MOST_STRAYS * (n_numbers + n_strays)))


def _declared_roles(
    sheet: Sheet, source: dict[str, ArrowArray], table: Table, styles: dict[str, Style]
) -> dict[str, Role]:
    roles = {}
    for name in table.numeric:
        if pa.types.is_dictionary(source[name].type):
            roles[name] = Role.CATEGORY_CODE
        elif name in styles and styles[name].is_code:
            roles[name] = Role.ID_OR_CODE
    first = next(iter(source), None)
    if sheet.headers and len(source) > 1 and sheet.headers[0].strip() in _INDEX_HEADERS and first in table.numeric:
        values = table.select([first])
        if (values == np.rint(values)).all():
            roles[first] = Role.COUNTER
    return roles
