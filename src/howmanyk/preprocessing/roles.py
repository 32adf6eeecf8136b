"""Tell measurements from the columns that only look like them: IDs, counters, codes and dates."""

import re

import numpy as np

from howmanyk.io.table import Table

_ID_WORDS = {"id", "uid", "uuid", "guid", "rownames", "rowid", "rowname", "sku", "ssn", "isbn", "ean", "phone", "pk"}
_POSTAL_WORDS = {"zip", "zipcode", "postcode", "postalcode", "postal", "plz", "fips", "code"}
_SERIAL_WORDS = {"no", "nr", "number", "index", "idx", "key", "serial", "row"}
_CODE_WORDS = {
    *("category", "channel", "class", "cluster", "country", "department", "flag", "gender", "group", "kind", "label"),
    *("region", "segment", "sex", "site", "species", "state", "status", "store", "target", "type", "variety"),
}
_DATE_WORDS = {"year", "yr", "month", "day", "weekday", "quarter", "date", "timestamp", "datetime", "epoch"}
_MEASURE_WORDS = {
    *("age", "amount", "count", "counts", "days", "level", "months", "n", "num", "of", "per", "qty", "quantity"),
    *("rating", "score", "size", "stars", "total", "years"),
}
_SAMPLE = 2000


def reasons_to_set_aside(table: Table, names: list[str]) -> dict[str, str]:
    """For each of these columns that is no measurement, what it is instead."""
    reasons = {name: _kind_of_text(table, name) for name in names if name in table.others}
    numeric = [name for name in names if name not in table.others]
    values = table.select(numeric)
    if not numeric:
        return reasons
    some = values[:: max(1, len(values) // _SAMPLE)]
    missing = np.isnan(some)
    whole = ((some == np.rint(some)) | missing).all(axis=0)
    few_levels = []
    for index in np.flatnonzero(missing.mean(axis=0) > 0.3):
        if np.isnan(values[:, index]).mean() > 0.5:
            reasons[numeric[index]] = "mostly empty"
    for index in np.flatnonzero(whole & ~missing.all(axis=0)):
        name, seen = numeric[index], some[~missing[:, index], index]
        words = _words(name) if table.named else []
        levels = np.unique(seen)
        if reason := _by_name(words, levels, len(seen)) or _by_order(
            values[:, index], levels, len(seen), table.drawn_from or len(table)
        ):
            reasons.setdefault(name, reason)
        elif not _MEASURE_WORDS.intersection(words) and _has_levels_of_a_code(seen, levels):
            few_levels.append(name)
    # Where many columns have few levels, they are the data: answers, pixels, word counts.
    others = len(numeric) - len(few_levels) - sum(name in reasons for name in numeric)
    if len(few_levels) <= 2 * others and (whole.mean() < 0.9 or (table.named and len(few_levels) < 8)):
        reasons = dict.fromkeys(few_levels, "a category code") | reasons
    reasons = table.codes | {name: why for name, why in reasons.items() if name not in table.codes or why == "an ID"}
    return {name: reasons[name] for name in names if name in reasons}


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _by_name(words: list[str], levels: np.ndarray, rows: int) -> str | None:
    if not words or len(levels) < 2:
        return None
    last, measures = words[-1], bool(_MEASURE_WORDS.intersection(words))
    if last in _ID_WORDS or words[0] == "id" or re.fullmatch(r"(customer|client|user|order|product|item)id", last):
        return "an ID"
    if last in _SERIAL_WORDS and not measures and len(levels) == rows and (rows > 100 or last != "index"):
        return "an ID"
    is_stamp = levels[0] >= 1e9 and {"time", "created", "updated", "at", "ts"} & set(words)
    if is_stamp or ({"date", "dob", "timestamp"} & set(words) and not measures and levels[0] > 1000):
        return "a date"
    if last in _POSTAL_WORDS and not measures:
        return "a category code"
    if last in _CODE_WORDS and not measures and len(levels) <= max(12, min(300, rows // 4)):
        return "a category code"
    is_calendar = len(words) == 1 or (levels[0] >= 1800 and (levels[-1] <= 2200 or last != "year"))
    if last in _DATE_WORDS and not measures and is_calendar and (len(words) == 1 or last not in ("month", "day")):
        return "a date"
    return None


def _by_order(column: np.ndarray, levels: np.ndarray, rows: int, all_rows: int) -> str | None:
    """Counters step by one, even if they restart or were shuffled. A sorted measurement has ties and gaps."""
    if len(levels) < 8:
        return None
    if (np.diff(column[:_SAMPLE]) == 1).mean() > 0.8:
        return "a row counter"
    if len(levels) == rows:
        span = np.nanmax(column) - np.nanmin(column) + 1
        if 0.9 * all_rows <= span <= 1.1 * all_rows or (
            levels[0] >= 1e7 and span <= levels[0] / 1000 and len(levels) >= 50 > span / rows
        ):
            return "an ID"
    return None


def _has_levels_of_a_code(seen: np.ndarray, levels: np.ndarray) -> bool:
    if len(levels) == 3 and levels[0] == 0 and (np.diff([(seen == level).sum() for level in levels]) < 0).all():
        return False  # a count: mostly none, some one, a few two
    return 2 <= len(levels) <= 3 and len(seen) >= 12 and levels[-1] - levels[0] == len(levels) - 1


def _kind_of_text(table: Table, name: str) -> str:
    from howmanyk.io.text import kind_of_text  # arrays of numbers never need Arrow

    return kind_of_text(table.others[name])
