"""Read one sheet of an Excel or OpenDocument workbook."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Sequence
from typing import IO
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io import ods, xlsx
from howmanyk.io.layout import HEAD_ROWS, body_of, find_layout
from howmanyk.io.python_cells import Column, as_text, column_of, is_too_sparse
from howmanyk.io.sheet import Hints, Percentage, Sheet
from howmanyk.notes import Note, Option
from howmanyk.wording import listed


def read_workbook(file: IO[bytes], hints: Hints) -> Sheet:
    try:
        if archive := zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None:
            ods.check_reach(archive)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        parts = xlsx.parts_of(archive) if archive else {}
        names = _candidates(book, hints.sheet)
        sprawls = {name: xlsx.sprawl_of(archive, parts[name]) for name in names if archive and name in parts}
        pages = ((name, sprawls.get(name) or book.get_sheet_by_name(name, load_merged_cells=False)) for name in names)
        name, page = max(pages, key=lambda pair: _size(pair[1]))
        if isinstance(page, xlsx.Sprawl):
            raise _too_far(name, page.far_cells)
        last_row, last_column = page.end or (0, 0)
        if name not in parts and is_too_sparse((last_row + 1) * (last_column + 1), file.seek(0, io.SEEK_END)):
            raise _too_far(name, f"row {last_row + 1:,} and column {last_column + 1:,}")
        grid = page.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        percentages = xlsx.percentages(archive, parts[name]) if archive and name in parts else {}
    except (CalamineError, ParseError) as error:
        raise InputError(f"the workbook is damaged or has a password ({error})") from error
    sheet = _from_grid(grid, percentages, hints.header)
    if len(names) > 1:
        sheet.notes.insert(0, Note("chose_sheet", sheet=name, sheets=len(names), option=Option("sheet")))
    if hints.sheet is None and (hidden := len(_worksheets(book)) - len(names)):
        sheet.notes.insert(0, Note("hidden_sheets", sheets=hidden, option=Option("sheet")))
    return sheet


def _worksheets(book: CalamineWorkbook) -> dict[str, bool]:
    """The sheets that hold cells, and whether each is shown."""
    sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    return {one.name: one.visible == SheetVisibleEnum.Visible for one in sheets}


def _candidates(book: CalamineWorkbook, wanted: str | int | None) -> list[str]:
    sheets = _worksheets(book)
    if names := [name for name, is_shown in sheets.items() if (is_shown if wanted is None else name == str(wanted))]:
        return names
    lack = "no visible sheet of cells" if wanted is None else f"no sheet {wanted!r}"
    raise InputError(f"there is {lack}; the sheets are {listed(list(map(repr, sheets)), 20) or 'charts'}", "sheet")


def _size(page: CalamineSheet | xlsx.Sprawl) -> int:
    return page.filled if isinstance(page, xlsx.Sprawl) else page.height * page.width


def _too_far(name: str, place: str) -> InputError:
    return InputError(f"sheet {name!r} reaches to {place}, and is nearly all empty; clear what lies outside the table")


def _from_grid(grid: Sequence[Sequence[object]], percentages: dict[int, set[int]], header: bool | None) -> Sheet:
    """A worksheet's rows, which are of one length, and may have titles, a header and totals."""
    layout = find_layout([[as_text(_stored(value)) for value in row] for row in grid[:HEAD_ROWS]], header)
    body = grid[layout.start :]
    cells: list[Sequence[object]] = list(zip(*body, strict=True)) if body else [()] * layout.width
    columns = list(map(_column, cells))
    _, records, notes = body_of(list(map(_spelt, cells, columns)), layout)
    rows = records.tolist()
    if len(rows) < len(body):  # without its totals and notes, a column may have another type
        cells = [[values[row - layout.start] for row in rows] for values in cells]
        columns = list(map(_column, cells))
    for at in percentages.keys() & range(len(cells)):
        pairs = zip(rows, cells[at], strict=True)
        cells[at] = [Percentage(one) if row in percentages[at] and type(one) is float else one for row, one in pairs]
        if Percentage in map(type, cells[at]):
            columns[at] = Column(_column(list(map(_in_percent, cells[at]))).cells, False)
    exact = {at: list(map(_stored, cells[at])) for at, column in enumerate(columns) if not column.is_exact}
    return Sheet(layout.headers, [column.cells for column in columns], records, notes=layout.notes + notes, exact=exact)


def _column(values: Sequence[object]) -> Column:
    """An error, such as #DIV/0!, is missing."""
    if CellError not in set(map(type, values)):
        return column_of(values)
    return Column(column_of([None if isinstance(value, CellError) else value for value in values]).cells, False)


def _stored(value: object) -> object:
    return value.value if isinstance(value, CellError) else value


def _in_percent(value: object) -> object:
    if isinstance(value, Percentage):
        return float(f"{100 * value:.15g}")  # the digits that a spreadsheet keeps, since 100 * 0.07 is not quite 7
    return value.removesuffix("%") if isinstance(value, str) else value


def _spelt(values: Sequence[object], column: Column) -> ArrowArray:
    if column.is_exact and column.cells.type in (pa.float64(), pa.string(), pa.null()):
        return column.cells.cast(pa.string()).fill_null("")
    return pa.array([as_text(_stored(value)) for value in values], pa.string())
