"""Decide, once for a whole table, how each column spells its numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io import spelling
from howmanyk.notes import Note, Option
from howmanyk.stored import Stored, check

_LEAST_NUMBERS = 0.8  # of the filled cells; the rest are stray words
_RARE = 0.02  # a spelling in fewer of the cells may be a slip
_SAMPLED_CELLS, _RUN = 400, 40


class NumberFormat(Stored, frozen=True, omit_defaults=True):
    """How a column's text becomes numbers. The default is for a column that came as numbers."""

    decimal: str | None = None  # None if no cell showed which mark it is
    unit: str = ""
    currency: str = ""
    boolean: bool = False
    abbreviated: bool = False  # 2m is two million, and not two metres

    def __post_init__(self) -> None:
        check(self.decimal in (None, ".", ","), "the decimal mark is neither . nor ,")


@dataclass(frozen=True)
class Style:
    """What a sample of a column shows about its spelling."""

    decimal: str | None = None  # if some cells make sense with only one mark
    ambiguous: str = ""  # a cell such as 1,234 or 1.234, if there is one
    n_ambiguous: int = 0
    n_short: int = 0  # cells of up to three digits and no mark
    unit: str = ""
    currency: str = ""
    boolean: bool = False
    abbreviated: bool = False
    is_code: bool = False  # leading zeros, or too many digits for a measurement


def style_of(cells: ArrowArray) -> Style | None:
    """None if the column of text does not hold numbers."""
    starts = range(0, len(cells), max(_RUN, len(cells) * _RUN // _SAMPLED_CELLS))
    sample = [cell for start in starts for cell in cells.slice(start, _RUN).to_pylist() if cell]
    # Most columns hold plain numerals, and one look at them all settles that.
    plain = re.fullmatch(rf"(?:{spelling.PLAIN_NUMBER}\n)*", "".join(f"{cell}\n" for cell in sample))
    if plain and re.search(r"\.(?:\d\d?|\d{4,})\n", plain[0]):
        return Style(decimal=".")
    texts = [text for text in map(spelling.tidy, sample) if text not in spelling.MISSING]
    if texts and set(texts) <= set(spelling.TRUTHS):
        return Style(boolean=True)
    numerals = list(filter(None, map(cache(spelling.numeral_in), texts)))
    abbreviated = _are_abbreviated(numerals, sample)
    unit = "" if abbreviated else _commonest([one.unit for one in numerals])
    endings = endings_of(unit, abbreviated)
    numerals = [one for one in numerals if one.unit in endings]
    if texts and not _are_mostly_numbers(len(numerals), len(texts)):
        return None
    digits = [one.digits for one in numerals]
    ambiguous = [one.digits for one in numerals if len(one.marks) == 2 and re.search("[.,]", one.digits)]
    # Nobody writes 1,250K for over a million beside 980, so there the mark is no thousands mark.
    n_short = 0 if abbreviated else sum(one.isdigit() and len(one) <= 3 for one in digits)
    n_padded = sum(bool(re.match(r"0\d\d|\d{15}", one)) for one in digits)
    return Style(
        decimal=_majority([one.marks for one in numerals]),
        ambiguous=ambiguous[0] if ambiguous else "",
        n_ambiguous=len(ambiguous),
        n_short=n_short,
        abbreviated=abbreviated,
        unit=unit,
        currency=_commonest([one.currency for one in numerals if one.currency]),
        is_code=all(map(str.isdigit, digits)) and n_padded > _RARE * len(digits),
    )


def endings_of(unit: str, abbreviated: bool) -> dict[str, int]:
    """What may follow a column's numbers, and the power of ten that each stands for."""
    if abbreviated:
        return {"": 0, **spelling.MULTIPLIERS}
    return {"": 0, unit: 0} if unit else {"": 0, "k": spelling.MULTIPLIERS["k"]}


def _are_abbreviated(numerals: list[spelling.Numeral], cells: list[str]) -> bool:
    """5m, 3 t and 273 K are measurements, unless money or the rest of the column says otherwise."""
    endings = [one.unit for one in numerals if one.unit]
    multipliers = [ending for ending in endings if ending in spelling.MULTIPLIERS]
    if not multipliers or len(endings) - len(multipliers) > _RARE * len(numerals):
        return False
    if any(one.currency for one in numerals) or any(re.search(r"\d[kKMB]\W*$", cell) for cell in cells):
        return True
    lengths_or_masses = {"m", "mm", "t"}
    is_one_unit = len(multipliers) == len(numerals) and set(multipliers) in ({"k"}, {"b"})
    return not is_one_unit and not set(multipliers) <= lengths_or_masses


def _are_mostly_numbers(n_numbers: int, n_filled: int) -> bool:
    """A short column may have two stray words, if its numbers outnumber them."""
    n_words = n_filled - n_numbers
    return n_numbers >= _LEAST_NUMBERS * n_filled or (n_words <= 2 and n_words < n_numbers)


def _commonest(words: list[str]) -> str:
    return Counter(words).most_common(1)[0][0] if words else ""


def _majority(marks: list[str] | list[str | None]) -> str | None:
    points, commas = marks.count("."), marks.count(",")
    if points == commas:
        return None
    return "." if points > commas else ","


@dataclass(frozen=True)
class Conventions:
    """What a whole table says about the decimal mark, for the columns whose own cells do not tell."""

    styles: dict[str, Style]
    given: str | None  # by the caller
    separator: str | None

    def format_of(self, name: str, earlier: NumberFormat | None = None) -> tuple[NumberFormat, list[Note]]:
        """`earlier` is how a model's first rows were read. It holds unless the new cells cannot be read that way."""
        style, earlier = self.styles.get(name, Style()), earlier or NumberFormat()
        decimal, notes = self.given or style.decimal or earlier.decimal or self.usual_mark, list[Note]()
        if not decimal and style.ambiguous:
            decimal, notes = self._guessed_mark(name, style)
        found = NumberFormat(
            decimal=decimal,
            unit=earlier.unit if earlier.unit or earlier.abbreviated else style.unit,
            currency=earlier.currency or style.currency,
            boolean=earlier.boolean or style.boolean,
            abbreviated=earlier.abbreviated or (style.abbreviated and not earlier.unit),
        )
        return found, notes

    @cached_property
    def usual_mark(self) -> str | None:
        return _majority([style.decimal for style in self.styles.values()])

    def _guessed_mark(self, name: str, style: Style) -> tuple[str, list[Note]]:
        mark = "," if "," in style.ambiguous else "."
        if style.n_ambiguous > 5 and style.n_short >= _RARE * style.n_ambiguous:
            return spelling.OTHER_MARK[mark], []  # fractions would also show one or two decimals, or always three
        if style.n_short:
            raise InputError(
                f"column {name!r} holds {style.ambiguous!r}, whose {mark!r} may mark thousands or decimals; "
                "say which is the decimal mark",
                keyword="decimal",
            )
        # Every cell has the mark, so a wrong guess changes only the column's unit.
        decimal = "," if self.separator == ";" and mark == "," else "."
        if mark == "." and self.separator != ";":
            return decimal, []
        note = Note("guessed_decimal", cell=style.ambiguous, column=name, mark=decimal, option=Option("decimal"))
        return decimal, [note]
