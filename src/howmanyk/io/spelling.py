"""How people type numbers and missing values. The patterns suit both Python's `re` and Arrow's RE2."""

import re
import unicodedata

MISSING = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "nil", "missing", "unknown", "nat", "n/d", "nd"),
    *("#n/a", "#na", "#n/a n/a", "<na>", "(null)", "(blank)", "\\n", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"),
    *("?", ".", "..", "..."),
)
COMMONLY_MISSING = ("", "NA", "NaN", "nan", "N/A", "#N/A", "NULL", "null", "?")
CURRENCY = "(?:us|ca|au|nz|hk|[acr])?[$€£¥₹₩₽₺₪₫₴₦฿¢]|usd|eur|gbp|chf|jpy|cny|inr|cad|aud|kr\\.?|zł|kč"
GROUPING = "[ '\N{RIGHT SINGLE QUOTATION MARK}]"
# A sign or a bracket and a currency, in either order; the digits; then a unit, and the end of a negative.
NUMBER = (
    rf"^(?P<sign>[-+(]?) ?(?P<currency>(?:{CURRENCY})?) ?(?P<late_sign>[-+(]?)"
    rf"(?P<digits>(?:\d{{1,3}}(?:{GROUPING}\d{{3}})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity)"
    rf" ?(?P<unit>(?:{CURRENCY}|%|°?[a-zμ/]{{1,5}}[23]?|°)?)(?P<end>[-)]?)$"
)
WITH_POINT = r"^(?:(?:\d+|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$|^inf"
WITH_COMMA = r"^(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?$|^inf"
DATE = (
    r"^(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][a-z]{3,9}\.?[ -]\d{2,4}"
    r"|[a-z]{3,9}\.? \d\d?,? \d{4})(?:[ t].*)?$|^\d\d?:\d\d"
)


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower().replace("\N{MINUS SIGN}", "-")


def kind_of(cell: str) -> str:
    """'empty', 'missing', 'number' or 'word'."""
    if cell.removeprefix("-").replace(".", "", 1).isdecimal():
        return "number"
    text = tidy(cell)
    if text in MISSING:
        return "missing" if text else "empty"
    match = re.match(NUMBER, text)
    digits = re.sub(GROUPING, "", match["digits"]) if match else ""
    return "number" if re.match(WITH_POINT, digits) or re.match(WITH_COMMA, digits) else "word"
