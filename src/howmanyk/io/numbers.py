"""Read columns of text as numbers, however they were typed."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.errors import InputError
from howmanyk.io import spelling

_LEAST_NUMBERS = 0.8  # of the filled cells; the rest are stray words
_SAMPLE, _STRETCH = 400, 40


@dataclass(frozen=True)
class Style:
    """What a sample of a column shows about its spelling."""

    point: int  # cells that make sense only with a decimal point
    comma: int
    either: str  # a cell such as 1,234 or 1.234, if there is one
    bare: int  # cells of up to three digits and no mark
    marked: int
    unit: str
    is_code: bool  # leading zeros, or too many digits for a measurement


def tidied(cells: Any) -> Any:
    """In one letter case and width, and null where missing."""
    text = pc.utf8_lower(pc.utf8_trim(pc.utf8_normalize(cells, "NFKC"), " \t\r\n\0\ufeff\u200b"))
    return pc.if_else(pc.is_in(text, pa.array(spelling.MISSING)), None, text)


def style_of(cells: Any) -> Style | None:
    """None if the column does not hold numbers."""
    starts = range(0, len(cells), max(_STRETCH, len(cells) * _STRETCH // _SAMPLE))
    some = [cell for start in starts for cell in cells.slice(start, _STRETCH).to_pylist()]
    # Most columns hold plain numerals, and one look at them all settles that.
    plain = re.fullmatch(r"(?:(?:-?(?:0|[1-9]\d{0,13})(?:\.\d+)?)?\n)*", "".join(f"{cell or ''}\n" for cell in some))
    if plain and re.search(r"\.(?:\d\d?|\d{4,})\n", plain[0]):
        return Style(point=len(some), comma=0, either="", bare=0, marked=0, unit="", is_code=False)
    texts = [text for cell in some if cell and (text := spelling.tidy(cell)) not in spelling.MISSING]
    matches = list(filter(None, map(re.compile(spelling.NUMBER).match, texts)))
    units = Counter(match["unit"] for match in matches)
    unit = max(units, key=units.__getitem__, default="")
    digits = [re.sub(spelling.GROUPING, "", match["digits"]) for match in matches if _may_end_with(match["unit"], unit)]
    readings = [(bool(re.match(spelling.WITH_POINT, one)), bool(re.match(spelling.WITH_COMMA, one))) for one in digits]
    if sum(map(any, readings)) < min(_LEAST_NUMBERS * len(texts), max(len(texts) - 2, 0.5 * len(texts) + 0.1)):
        return None
    either = [one for one, both in zip(digits, readings, strict=True) if all(both) and re.search("[.,]", one)]
    return Style(
        point=readings.count((True, False)),
        comma=readings.count((False, True)),
        either=either[0] if either else "",
        bare=sum(one.isdigit() and len(one) <= 3 for one in digits),
        marked=len(either),
        unit=unit,
        is_code=all(map(str.isdigit, digits))
        and sum(bool(re.match(r"0\d\d|\d{15}", one)) for one in digits) > 0.02 * len(digits),
    )


def _may_end_with(ending: str, unit: str) -> bool:
    return ending in ("", unit) or bool(re.fullmatch(spelling.CURRENCY, ending))


def decimal_marks(styles: dict[str, Style], separator: str | None) -> tuple[dict[str, str], list[str]]:
    """Each column's decimal mark: by its own cells if they tell, and otherwise by the other columns'."""
    votes = {".": sum(style.point > style.comma for style in styles.values())}
    votes[","] = sum(style.comma > style.point for style in styles.values())
    marks, notes = {}, []
    for name, style in styles.items():
        mark = "," if "," in style.either else "."
        other = "." if mark == "," else ","
        if style.point != style.comma or not style.either:
            marks[name] = "," if style.comma > style.point else "."
        elif votes["."] != votes[","]:
            marks[name] = max(votes, key=votes.__getitem__)
        elif style.bare >= 0.02 * style.marked > 0.1:
            marks[name] = other  # fractions would also show one or two decimals, or always three
        elif style.bare:
            raise InputError(
                f"column {name!r} holds {style.either!r}, whose {mark!r} may mark thousands or decimals; "
                "say which is the decimal mark, with `--decimal`"
            )
        else:  # every cell has the mark, so a wrong guess changes only the column's unit
            marks[name] = "," if separator == ";" and mark == "," else "."
            if mark == "," or separator == ";":
                notes.append(
                    f"Read {style.either} in {name} with {marks[name]!r} as the decimal mark; `--decimal` changes that."
                )
    return marks, notes


def parsed(cells: Any, style: Style, mark: str) -> tuple[Any, np.ndarray, set[str]]:
    """The numbers, the rows of the cells that are neither numbers nor missing, and the currencies seen."""
    if (values := _plain_numerals(cells, mark)) is not None:
        return values, np.empty(0, np.intp), set()
    text = pc.replace_substring(tidied(cells), "\N{MINUS SIGN}", "-")
    parts = pc.extract_regex(text, spelling.NUMBER)
    sign, currency, late_sign, digits, unit, end = (pc.struct_field(parts, [at]) for at in range(6))
    endings = pc.unique(unit).drop_null().to_pylist()
    currencies = {
        one for one in [*pc.unique(currency).to_pylist(), *endings] if one and re.fullmatch(spelling.CURRENCY, one)
    }
    digits = pc.replace_substring_regex(digits, spelling.GROUPING, "")
    readable = pc.and_(
        pc.match_substring_regex(digits, spelling.WITH_POINT if mark == "." else spelling.WITH_COMMA),
        pc.is_in(unit, pa.array([one for one in endings if _may_end_with(one, style.unit)], pa.string())),
    )
    digits = pc.replace_substring(pc.replace_substring(digits, "," if mark == "." else ".", ""), ",", ".")
    values = pc.if_else(readable, digits, None).cast(pa.float64())
    negative = pc.match_substring_regex(pc.binary_join_element_wise(sign, late_sign, end, ""), r"-|\(.*\)")
    strays = np.flatnonzero(pc.and_(pc.is_valid(text), pc.is_null(values)).to_numpy(zero_copy_only=False))
    return pc.if_else(negative, pc.negate(values), values), strays, currencies


def _plain_numerals(cells: Any, mark: str) -> Any:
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
