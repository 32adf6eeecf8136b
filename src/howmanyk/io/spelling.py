"""How people type numbers, dates and missing values.

This is the one grammar of numbers. Its patterns suit both Python's `re`, for a few cells, and Arrow's RE2, for columns.
"""

import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

MISSING = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "nil", "missing", "unknown", "nat", "n/d", "nd"),
    *("#n/a", "#na", "#n/a n/a", "<na>", "(null)", "(blank)", "\\n", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"),
    *("?", ".", "..", "..."),
)
ALSO_LEVELS = ("none", "nil", "missing", "unknown", "nd", "nat")  # among words, these are answers like any other
COMMONLY_MISSING = ("", "NA", "NaN", "nan", "N/A", "#N/A", "NULL", "null", "?")
TRUTHS = ("false", "true")
CURRENCY = "(?:us|ca|au|nz|hk|[acr])?[$€£¥₹₩₽₺₪₫₴₦฿¢]|usd|eur|gbp|chf|jpy|cny|inr|cad|aud|kr\\.?|zł|kč"
MULTIPLIERS = {
    "k": 3,
    "m": 6,
    "mm": 6,
    "mn": 6,
    "mio": 6,
    "b": 9,
    "bn": 9,
    "mrd": 9,
    "t": 12,
    "tn": 12,
}  # powers of ten
GROUPING = "[ '\N{RIGHT SINGLE QUOTATION MARK}]"
# As programs write numbers: no leading zeros, and too short for an ID.
PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,13})(?:\.\d+(?:[eE][-+]?\d\d?)?|e-\d\d)?"
# A sign or a bracket and a currency, in either order; the digits; then a unit, a currency, and the end of a negative.
NUMBER = (
    rf"^(?P<sign>[-+(]?) ?(?P<currency>(?:{CURRENCY})?) ?(?P<late_sign>[-+(]?)"
    rf"(?P<digits>(?:\d{{1,3}}(?:{GROUPING}\d{{3}})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity)"
    rf" ?(?P<unit>(?:%|°?[a-zμ/]{{1,5}}[23]?|°)??)(?: ?(?P<late_currency>{CURRENCY}))?(?P<end>[-)]?)$"
)
# The digits, for each decimal mark.
DIGITS = {
    ".": r"^(?:(?:\d+|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$|^inf",
    ",": r"^(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?$|^inf",
}
OTHER_MARK = {".": ",", ",": "."}
DATE = (
    r"^(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][a-z]{3,9}\.?[ -]\d{2,4}"
    r"|[a-z]{3,9}\.? \d\d?,? \d{4})(?:[ t].*)?$|^\d\d?:\d\d"
)


class CellKind(Enum):
    EMPTY = auto()
    MISSING = auto()
    NUMBER = auto()
    WORD = auto()


class Numeral(NamedTuple):
    """The parts of a cell that holds a number."""

    digits: str  # with any commas and points
    marks: str  # the decimal marks with which the digits make sense
    unit: str
    currency: str


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower().replace("\N{MINUS SIGN}", "-")


def numeral_in(text: str) -> Numeral | None:
    """The text must be tidy."""
    match = re.match(NUMBER, text, re.ASCII)
    if not match:
        return None
    digits = re.sub(GROUPING, "", match["digits"])
    marks = "".join(mark for mark, pattern in DIGITS.items() if re.match(pattern, digits))
    if not marks:
        return None
    return Numeral(digits, marks, match["unit"], match["currency"] or match["late_currency"] or "")


def kind_of(cell: str) -> CellKind:
    if re.fullmatch(PLAIN_NUMBER, cell):
        return CellKind.NUMBER
    text = tidy(cell)
    if text in MISSING:
        return CellKind.MISSING if text else CellKind.EMPTY
    return CellKind.NUMBER if numeral_in(text) else CellKind.WORD
