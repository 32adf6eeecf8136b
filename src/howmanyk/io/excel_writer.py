"""Write a workbook. A value that Excel would round or cannot hold is written as text."""

from __future__ import annotations

import datetime
import io
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING

from howmanyk.errors import InputError
from howmanyk.io.output_cells import LARGEST_WHOLE, python_values, spelt
from howmanyk.io.outputs import format_at
from howmanyk.io.sheet import Percentage
from howmanyk.io.writers import Rows

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

_MOST_ROWS, _MOST_COLUMNS = 2**20 - 1, 2**14 - 1  # beside the header and the clusters
_FIRST_DAY = datetime.date(1900, 3, 1)  # Excel counts a 29 February before it
_MILLISECOND = 1000  # in microseconds; Excel keeps nothing finer
_TIME_FORMATS: dict[type, str] = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_fits(target: Path, rows: int, columns: int) -> None:
    if format_at(target) == ".xlsx" and (rows > _MOST_ROWS or columns > _MOST_COLUMNS):
        raise InputError(
            f"cannot write {target}: Excel holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns; use .parquet"
        )


class _EveryDigit(float):
    """XlsxWriter formats a number with 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self).removesuffix(".0")


class _KeptOpen(io.BytesIO):
    """After a failure, XlsxWriter leaves its archive to the garbage collector, which must still be able to close it."""

    def close(self) -> None:
        pass


def write_workbook(pieces: Iterator[Rows], file: IO[bytes]) -> None:
    import xlsxwriter

    packed = _KeptOpen()  # a zip archive needs to seek, which a compressed file cannot
    with TemporaryDirectory() as scratch:  # XlsxWriter removes its own temporary files only when all goes well
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        page = book.add_worksheet()
        try:
            _fill(book, page, pieces)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        finally:
            for opened in (page.fh, page.row_data_fh):
                with suppress(OSError):
                    opened.close()
    file.write(packed.getbuffer())


def _fill(book: Workbook, page: Worksheet, pieces: Iterator[Rows]) -> None:
    formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _TIME_FORMATS.items()}
    whole_percent, percent = (book.add_format({"num_format": pattern}) for pattern in ("0%", "0.00%"))
    for row, values in enumerate(_lines(pieces)):
        for column, value in enumerate(values):
            if isinstance(value, Percentage) and math.isfinite(value):
                page.write_number(
                    row, column, _EveryDigit(value), whole_percent if round(value, 2) == value else percent
                )
            elif isinstance(value, float) and math.isfinite(value):
                page.write_number(row, column, _EveryDigit(value))
            elif isinstance(value, bool):
                page.write_boolean(row, column, value)
            elif isinstance(value, int | Decimal) and _holds_number(value):
                page.write_number(row, column, float(value))
            elif type(value) in formats and _holds_time(value):
                page.write_datetime(row, column, value, formats[type(value)])
            elif (text := spelt(value)) and page.write_string(row, column, text):
                raise InputError(f"row {row + 1}, column {column + 1} is too long for Excel; use .csv")


def _lines(pieces: Iterator[Rows]) -> Iterator[Sequence[object]]:
    """The names, and then the rows."""
    for at, piece in enumerate(pieces):
        if at == 0:
            yield piece.names
        for batch in piece.batches():
            yield from zip(*map(python_values, batch.columns), strict=True)


def _holds_number(value: int | Decimal) -> bool:
    is_short = -LARGEST_WHOLE < value < LARGEST_WHOLE
    return is_short and (isinstance(value, int) or Decimal(f"{float(value):.15g}") == value)


def _holds_time(value: object) -> bool:
    if isinstance(value, datetime.timedelta):
        return value.days >= 0 and value.microseconds % _MILLISECOND == 0
    if isinstance(value, datetime.datetime | datetime.time) and (value.tzinfo or value.microsecond % _MILLISECOND):
        return False
    return not isinstance(value, datetime.date) or value.toordinal() >= _FIRST_DAY.toordinal()
