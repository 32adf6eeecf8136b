"""How far the sheets of an OpenDocument workbook reach. The reader fills in every one as soon as it opens the file."""

import re
import zipfile
from collections.abc import Iterator

from howmanyk.errors import InputError
from howmanyk.io.python_cells import is_too_sparse

_BLOCK_BYTES = 2**22
_VALUE = b"office:value-type="
_ROWS = re.compile(rb'number-rows-repeated="(\d+)"')
_COLUMNS = re.compile(rb'number-columns-repeated="(\d+)"')


def check_reach(archive: zipfile.ZipFile) -> None:
    if "content.xml" not in archive.namelist():
        return
    row = width = filled = 0
    for text in _rows(archive):
        if (start := text.rfind(b"<table:table-row")) < 0:
            continue
        if b"<table:table " in text:
            row = width = filled = 0
        row += int(repeated[1]) if (repeated := _ROWS.search(text, start)) else 1
        if (last := text.rfind(_VALUE)) < 0:
            continue
        cells = text[start : text.find(b">", last)]
        column = cells.count(b"<table:table-cell") + sum(int(count) - 1 for count in _COLUMNS.findall(cells))
        width, filled = max(width, column), filled + cells.count(_VALUE)
        if is_too_sparse(row * width, filled):
            raise InputError(
                f"a sheet reaches to row {row:,} and column {width:,}, and is nearly all empty; "
                "clear what lies outside the table"
            )


def _rows(archive: zipfile.ZipFile) -> Iterator[bytes]:
    rest = b""
    with archive.open("content.xml") as file:
        while block := file.read(_BLOCK_BYTES):
            *rows, rest = (rest + block).split(b"</table:table-row>")
            yield from rows
