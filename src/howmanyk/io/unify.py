"""One type for a column that several files hold in different ones. No value changes: at worst it is spelt as text."""

from collections.abc import Callable, Iterable

import pyarrow as pa

from howmanyk.aliases import ArrowArray, ArrowTable
from howmanyk.errors import InputError
from howmanyk.io.convert import is_text
from howmanyk.io.output_cells import text_column, unwrapped


def concatenated_tables(first: ArrowTable, second: ArrowTable) -> ArrowTable:
    if odd := set(first.column_names) ^ set(second.column_names):
        raise InputError(f"the files differ in their columns: only some have {min(odd)!r}")
    schema = common_schema(lambda: [first, second])
    return pa.concat_tables([conformed(first, schema), conformed(second, schema)])


def common_schema(tables: Callable[[], Iterable[ArrowTable]]) -> pa.Schema:
    """The tables are gone through a second time only if their types differ."""
    declared: dict[str, pa.DataType] = {}
    filled: dict[str, dict[pa.DataType, None]] = {}  # an empty column fits any type, so it has no say
    for table in tables():
        for name, cells in zip(table.column_names, table.columns, strict=True):
            declared.setdefault(name, cells.type)
            if not _is_empty(cells):
                filled.setdefault(name, {})[cells.type] = None
    types = {name: _roomy(_widest(list(filled.get(name, [kind])))) for name, kind in declared.items()}
    if doubtful := {name for name, kinds in filled.items() if len(kinds) > 1 and not is_text(types[name])}:
        for table in tables():
            for name in doubtful.intersection(table.column_names):
                try:
                    _converted(table[name], types[name])
                except pa.ArrowException:  # such as a long integer as a float, or the year 3000 in nanoseconds
                    types[name] = pa.string()
    return pa.schema(types)


def fits(table: ArrowTable, schema: pa.Schema) -> bool:
    """Whether the table has these types already. It must have these columns."""
    pairs = zip(table.columns, schema.types, strict=True)
    return all(_is_empty(cells) or _roomy(cells.type) == kind for cells, kind in pairs)


def conformed(table: ArrowTable, schema: pa.Schema) -> ArrowTable:
    return pa.table([_converted(table[field.name], field.type) for field in schema], schema=schema)


def _is_empty(cells: ArrowArray) -> bool:
    return bool(cells.null_count == len(cells))


def _roomy(kind: pa.DataType) -> pa.DataType:
    """Files with a hundred categories each may have too many between them for codes of one byte."""
    return pa.dictionary(pa.int32(), kind.value_type, kind.ordered) if pa.types.is_dictionary(kind) else kind


def _widest(kinds: list[pa.DataType]) -> pa.DataType:
    if len(set(map(_roomy, kinds))) == 1:
        return kinds[0]
    kinds = [unwrapped(pa.nulls(0, kind)).type for kind in kinds]
    if any(map(pa.types.is_timestamp, kinds)):
        kinds = [pa.timestamp("s") if pa.types.is_date(kind) else kind for kind in kinds]
    try:
        widest = pa.unify_schemas([pa.schema({"": kind}) for kind in kinds], promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
    # Arrow would round decimals to floats without a word.
    return pa.string() if any(str(kind).count("decimal") > str(widest).count("decimal") for kind in kinds) else widest


def _converted(cells: ArrowArray, kind: pa.DataType) -> ArrowArray:
    if cells.type == kind:
        return cells
    if _is_empty(cells):
        return pa.nulls(len(cells), kind)
    if is_text(kind):
        return text_column(cells).cast(kind)
    return (cells if pa.types.is_dictionary(kind) else unwrapped(cells)).cast(kind)
