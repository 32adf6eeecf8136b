"""Give cells a type for typed output, but only one that changes none of them."""

from __future__ import annotations

import datetime
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io.output_cells import text_column
from howmanyk.io.python_cells import with_midnights
from howmanyk.io.spelling import PLAIN_NUMBER

_GAPS = ("", "NA", "NaN", "nan")
_GLANCE = 100  # cells
_PLAIN = f"^{PLAIN_NUMBER}$"
_WHOLE, _SMALLEST_ID = r"^(?:0|-?[1-9]\d{0,13})$", 1e14
_MOST_DECIMALS = 1000  # that a pattern can count
_SAFE_LETTERS = 16  # a point and 15 digits, which a float always keeps
_LONGEST_MANTISSA = r"\.\d{19,}[eE]"  # NumPy's `savetxt` writes 18 decimals
_MAYBE_THOUSANDS = r"^-?(?:0|[1-9]\d{0,2}(?:\.\d{3})?)$"
_LONGEST_TYPE = 10_000  # letters; objects with ever new keys would make a column for each


def numbers_or_text(cells: ArrowArray, decimal: str) -> ArrowArray:
    """A whole column of text. It becomes numbers only if no two different cells merge, and no digit is lost."""
    is_gap = pc.is_in(cells, pa.array(_GAPS))
    if len(gaps := cells.filter(is_gap)) == len(cells) or pc.count_distinct(gaps).as_py() > 1:
        return cells
    text = pc.if_else(is_gap, None, cells) if len(gaps) else cells
    if _all_match(text, _WHOLE):
        return text.cast(pa.int64())
    if not _all_match(text[:_GLANCE], _PLAIN) or (decimal == "," and _all_match(text, _MAYBE_THOUSANDS)):
        return cells
    with suppress(pa.ArrowInvalid):
        if _keeps_cells(text, numbers := text.cast(pa.float64())):
            return numbers
    return cells


def _all_match(text: ArrowArray, pattern: str) -> bool:
    """A glance at the first cells mostly settles it."""
    return all(pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py() for part in (text[:_GLANCE], text))


def _keeps_cells(text: ArrowArray, numbers: ArrowArray) -> bool:
    if not (pc.all(pc.less(pc.abs(numbers), _SMALLEST_ID)).as_py() or _all_match(text, _PLAIN)):
        return False
    decimals = len(text.drop_null()[0].as_py().partition(".")[2])
    is_fixed = decimals < _MOST_DECIMALS and _all_match(text, rf"^-?(?:0|[1-9]\d*)\.\d{{{decimals}}}$")
    if is_fixed and pc.max(pc.binary_length(text)).as_py() <= _SAFE_LETTERS:
        return True
    # Cells that are the shortest spelling of their number can neither merge with each other nor lose anything.
    is_odd = pc.not_equal(text, numbers.cast(pa.string()))
    odd = text.filter(is_odd)
    has_exponent = pc.match_substring_regex(odd, "[eE]")
    if not _all_match(odd, _PLAIN) or _any_match(odd.filter(has_exponent), _LONGEST_MANTISSA):
        return False
    odd = odd.filter(pc.invert(has_exponent))
    # A last zero says nothing in 3.0, or where all cells have as many decimals. Elsewhere it may: 250.10 is a code.
    if not is_fixed and _any_match(odd, r"\.\d+0$"):
        return False
    long = odd.filter(pc.greater(pc.binary_length(odd), _SAFE_LETTERS)).to_pylist()
    if any(f"{float(cell):.{len(cell.partition('.')[2])}f}" != cell for cell in long):
        return False
    may_merge = pc.is_in(numbers, numbers.filter(is_odd))
    return pc.count_distinct(text.filter(may_merge)).equals(pc.count_distinct(numbers.filter(may_merge)))


def _any_match(text: ArrowArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def one_type(values: list[object]) -> ArrowArray:
    """Python values in the Arrow type that gives them all back, or else as text."""
    timed = with_midnights(values) if any(isinstance(value, datetime.datetime) for value in values) else values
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
