"""What the workbook reader does not tell of an .xlsx file: how far a sheet reaches, and which cells are percentages."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

from howmanyk.io.python_cells import is_too_sparse

_BLOCK_BYTES = 2**22
_HEAD_BYTES = 2**12
_MOST_BYTES_PER_CELL = 100  # of XML, in all but odd sheets
_LETTERS = 26
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERALS = r'"[^"]*"|[\\_*].|\[[^]]*\]'  # a % among these multiplies nothing
_CELL = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]{1,3})(\d+)")'
_FILLED_CELL = re.compile(_CELL + rb"[^>]*+(?<!/)>(?!</)")
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"')


class Sprawl(NamedTuple):
    """A sheet that would be nearly all empty cells."""

    filled: int
    far_cells: str


def parts_of(archive: zipfile.ZipFile) -> dict[str, str]:
    """For each sheet, the file in the archive that holds it. Other kinds of workbook have none."""
    names = set(archive.namelist())
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= names:
        return {}
    links = {link.get("Id"): link.get("Target", "") for link in _tree(archive, "xl/_rels/workbook.xml.rels")}
    parts = {
        sheet.get("name", ""): str(PurePosixPath("/xl", links.get(value, ""))).lstrip("/")
        for sheet in _tree(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    return {name: part for name, part in parts.items() if part in names}


def sprawl_of(archive: zipfile.ZipFile, part: str) -> Sprawl | None:
    """The reader fills in every cell up to the furthest, so this is asked first."""
    with archive.open(part) as file:
        stated = _DIMENSION.search(file.read(_HEAD_BYTES))
    # The stated size can clear a sheet, unless it is the placeholder A1:A1. It also counts cells that are only styled.
    area = _column_number(stated[1]) * int(stated[2]) if stated else 0
    if area > 1 and not is_too_sparse(area, archive.getinfo(part).file_size // _MOST_BYTES_PER_CELL):
        return None
    filled, lowest, rightmost = 0, (0, 0, b""), (0, 0, b"")
    for cells in filter(None, _found(archive, part, _FILLED_CELL)):
        filled += len(cells)
        places = [(int(row), _column_number(letters), letters + row) for letters, row in cells]
        lowest, rightmost = max(lowest, *places), max(rightmost, *places, key=lambda place: place[1])
    if not is_too_sparse(lowest[0] * rightmost[1], filled):
        return None
    return Sprawl(filled, " and ".join(dict.fromkeys(place[2].decode() for place in (rightmost, lowest))))


def percentages(archive: zipfile.ZipFile, part: str) -> dict[int, set[int]]:
    """For each column, the rows whose format shows a hundred times the value. Both count from 0."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _tree(archive, "xl/styles.xml")
    own = {one.get("numFmtId", ""): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = _BUILT_IN_FORMATS | own
    codes = [formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    wanted = b"|".join(b"%d" % at for at, code in enumerate(codes) if "%" in re.sub(_LITERALS, "", code))
    rows: dict[int, set[int]] = {}
    for cells in _found(archive, part, re.compile(_CELL + rb'[^>]*?\bs="(?:%b)"' % wanted)) if wanted else []:
        for letters, row in cells:
            rows.setdefault(_column_number(letters) - 1, set()).add(int(row) - 1)
    return rows


def _tree(archive: zipfile.ZipFile, part: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(part))


def _found(archive: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> Iterator[list[tuple[bytes, bytes]]]:
    """The matching cells of some whole rows at a time. An XML parser would take longer than all the other reading."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(_BLOCK_BYTES):
            rows, _, rest = (rest + block).rpartition(b"row>")
            yield pattern.findall(rows)


@cache
def _column_number(letters: bytes) -> int:
    """A is 1."""
    return _LETTERS * _column_number(letters[:-1]) + letters[-1] - ord("A") + 1 if letters else 0
