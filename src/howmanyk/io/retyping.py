"""Give cells a type for typed output, but only one that changes none of them."""

from __future__ import annotations

import datetime
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io.output_cells import text_column
from howmanyk.io.spelling import PLAIN_NUMBER

_GAPS = ("", "NA", "NaN", "nan")
_SAFE_LETTERS = 16  # a point and 15 digits, which a float always keeps
_LONGEST_MANTISSA = r"\.\d{19,}[eE]"  # NumPy's `savetxt` writes 18 decimals
_MAYBE_THOUSANDS = r"^-?(?:0|[1-9]\d{0,2}(?:\.\d{3})?)$"
_LONGEST_TYPE = 10_000  # letters; objects with ever new keys would make a column for each


def numbers_or_text(cells: ArrowArray, decimal: str) -> ArrowArray:
    """A whole column of text. It becomes numbers only if no two different cells merge, and no digit is lost."""
    is_gap = pc.is_in(cells, pa.array(_GAPS))
    text = pc.if_else(is_gap, None, cells)
    if pc.count_distinct(cells.filter(is_gap)).as_py() > 1 or not _all_match(text, f"^{PLAIN_NUMBER}$"):
        return cells
    if _all_match(text, r"^(?:0|-?[1-9]\d*)$"):
        return text.cast(pa.int64())
    if decimal == "," and _all_match(text, _MAYBE_THOUSANDS):
        return cells
    numbers = text.cast(pa.float64())
    return numbers if _keeps_cells(text, numbers) else cells


def _all_match(text: ArrowArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, pattern)).as_py())


def _keeps_cells(text: ArrowArray, numbers: ArrowArray) -> bool:
    # Cells that are the shortest spelling of their number can neither merge with each other nor lose anything.
    is_odd = pc.not_equal(text, numbers.cast(pa.string()))
    if not len(odd := text.filter(is_odd)):
        return True
    has_exponent = pc.match_substring_regex(odd, "[eE]")
    if pc.any(pc.match_substring_regex(odd.filter(has_exponent), _LONGEST_MANTISSA)).as_py():
        return False
    odd = odd.filter(pc.invert(has_exponent))
    # A last zero says nothing in 3.0, or where all cells have as many decimals. Elsewhere it may: 250.10 is a code.
    if pc.any(pc.match_substring_regex(odd, r"\.\d+0$")).as_py() and not _has_fixed_decimals(text):
        return False
    long = odd.filter(pc.greater(pc.binary_length(odd), _SAFE_LETTERS)).to_pylist()
    if any(f"{float(cell):.{len(cell.partition('.')[2])}f}" != cell for cell in long):
        return False
    return pc.count_distinct(text).as_py() == pc.count_distinct(numbers).as_py()


def _has_fixed_decimals(text: ArrowArray) -> bool:
    decimals = len(text.drop_null()[0].as_py().partition(".")[2])
    return _all_match(text, rf"\.\d{{{decimals}}}$")


def one_type(values: list[object]) -> ArrowArray:
    """Python values in the Arrow type that gives them all back, or else as text."""
    if any(isinstance(value, datetime.datetime) for value in values):  # a workbook gives midnight as a bare date
        midnight = datetime.time()
        timed = [datetime.datetime.combine(one, midnight) if type(one) is datetime.date else one for one in values]
    else:
        timed = values
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        if len(str(kind := pa.infer_type(timed))) <= _LONGEST_TYPE:
            column = pa.array(timed, kind)
            if _same(column.to_pylist(), timed):
                return column
    return text_column(values)


def _same(one: object, other: object) -> bool:
    """As `==`, for which True is 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)
