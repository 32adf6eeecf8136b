"""Turn columns into a matrix of numbers, by formats that are already decided."""

from collections import defaultdict
from contextlib import suppress
from itertools import chain, product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io import spelling
from howmanyk.io.number_formats import NumberFormat, endings_of
from howmanyk.io.table import NAMED_STRAYS, Strays
from howmanyk.threads import run_each

_TILE_ROWS, _TILE_COLUMNS = 25_000, 16
_THREADED_ROWS = 5000


class _Parsed(NamedTuple):
    values: ArrowArray
    strays: np.ndarray  # the rows of cells that are neither numbers nor missing
    currencies: set[str]


def tidied(cells: ArrowArray, missing: tuple[str, ...] = spelling.MISSING) -> ArrowArray:
    """In one letter case and width, and null where missing."""
    text = pc.utf8_lower(pc.utf8_trim(pc.utf8_normalize(cells, "NFKC"), " \t\r\n\0\ufeff\u200b"))
    return pc.if_else(pc.is_in(text, pa.array(missing)), None, text)


def to_matrix(
    columns: dict[str, ArrowArray], formats: dict[str, NumberFormat], size: int, threads: int
) -> tuple[np.ndarray, dict[str, Strays]]:
    """The columns that have formats, and their stray words. Going tile by tile, one odd cell slows only its own."""
    names = list(formats)
    is_single = bool(names) and all(pa.types.is_float32(columns[name].type) for name in names)
    matrix = np.empty((size, len(names)), np.float32 if is_single else np.float64)

    def fill(corner: tuple[int, int]) -> list[tuple[str, np.ndarray, set[str]]]:
        top, left = corner
        tile, oddities = [], []
        for name in names[left : left + _TILE_COLUMNS]:
            cells = columns[name].slice(top, _TILE_ROWS)
            if not pa.types.is_floating(cells.type):
                cells, rows, currencies = _parsed(cells.cast(pa.string()), formats[name])
                if len(rows) or currencies:
                    oddities.append((name, top + rows, currencies))
            tile.append(cells.to_numpy(zero_copy_only=False))
        matrix[top : top + _TILE_ROWS, left : left + _TILE_COLUMNS] = np.array(tile).T
        return oddities

    corners = product(range(0, size, _TILE_ROWS), range(0, len(names), _TILE_COLUMNS))
    stray_rows: dict[str, list[np.ndarray]] = defaultdict(list)
    seen: dict[str, set[str]] = defaultdict(set)
    for name, rows, currencies in chain(*run_each(fill, corners, threads if size > _THREADED_ROWS else 1)):
        if len(rows):
            stray_rows[name].append(rows)
        seen[name] |= currencies
        if len(seen[name]) > 1:
            mixed = ", ".join(sorted(seen[name]))
            raise InputError(f"column {name!r} mixes currencies ({mixed}); convert it, or exclude it")
    return matrix, {name: _strays(columns[name], np.concatenate(rows)) for name, rows in stray_rows.items()}


def numbers_in(cells: ArrowArray, number_format: NumberFormat) -> np.ndarray:
    """NaN for any other text."""
    return _parsed(cells, number_format).values.to_numpy(zero_copy_only=False)


def _strays(cells: ArrowArray, rows: np.ndarray) -> Strays:
    return Strays(rows, [str(cells[row].as_py()).strip()[:30] for row in rows[:NAMED_STRAYS].tolist()])


def _parsed(cells: ArrowArray, number_format: NumberFormat) -> _Parsed:
    mark = number_format.decimal or "."
    if (values := _plain_numerals(cells, mark)) is not None:
        return _Parsed(values, np.empty(0, np.intp), set())
    text = pc.replace_substring(tidied(cells), "\N{MINUS SIGN}", "-")
    values, currencies = _any_numerals(text, mark, number_format)
    if number_format.boolean:
        values = pc.coalesce(values, pc.index_in(text, pa.array(spelling.TRUTHS)).cast(pa.float64()))
    strays = np.flatnonzero(pc.and_(pc.is_valid(text), pc.is_null(values)).to_numpy(zero_copy_only=False))
    return _Parsed(values, strays, currencies)


def _plain_numerals(cells: ArrowArray, mark: str) -> "ArrowArray | None":
    """The quick way, for a column with no thousands marks, units or stray words."""
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64())
    with suppress(pa.ArrowInvalid):
        return pc.if_else(pc.is_in(cells, pa.array(spelling.COMMONLY_MISSING)), None, cells).cast(pa.float64())
    return None


def _any_numerals(text: ArrowArray, mark: str, number_format: NumberFormat) -> tuple[ArrowArray, set[str]]:
    """The numbers, and the currencies seen. A cell in another unit or currency than its column's is null."""
    parts = pc.extract_regex(text, spelling.NUMBER)
    sign, early, late_sign, digits, unit, late, end = (pc.struct_field(parts, [at]) for at in range(7))
    currency = pc.if_else(pc.equal(early, ""), late, early)
    currencies = set(pc.unique(currency).to_pylist()) - {None, ""}
    allowed = ["", *([number_format.currency] if number_format.currency else currencies)]
    endings = endings_of(number_format.unit, number_format.abbreviated)
    factors = pa.array([10.0**power for power in endings.values()]).take(pc.index_in(unit, pa.array(list(endings))))
    digits = pc.replace_substring_regex(digits, spelling.GROUPING, "")
    readable = pc.and_(pc.match_substring_regex(digits, spelling.DIGITS[mark]), pc.is_in(currency, pa.array(allowed)))
    digits = pc.replace_substring(pc.replace_substring(digits, spelling.OTHER_MARK[mark], ""), ",", ".")
    values = pc.multiply(pc.if_else(readable, digits, None).cast(pa.float64()), factors)
    negative = pc.match_substring_regex(pc.binary_join_element_wise(sign, late_sign, end, ""), r"-|\(.*\)")
    return pc.if_else(negative, pc.negate(values), values), currencies
