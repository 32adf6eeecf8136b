"""Tell measurements from the columns that only look like them: IDs, counters, codes and dates."""

import re

import numpy as np

from howmanyk.io.table import Role, Table
from howmanyk.preprocessing.names import subject_of, words_of
from howmanyk.preprocessing.text_columns import is_free_text

_ID_WORDS = {"id", "uid", "uuid", "guid", "rownames", "rowid", "rowname", "pk"}
_NUMBERING_WORDS = {"sku", "ssn", "isbn", "ean", "phone"}
_POSTAL_WORDS = {"zip", "zipcode", "postcode", "postalcode", "postal", "plz", "fips", "code"}
_SERIAL_WORDS = {"no", "nr", "number", "index", "idx", "key", "serial", "row"}
_CODE_WORDS = {
    *("category", "channel", "class", "cluster", "country", "department", "flag", "gender", "group", "kind", "label"),
    *("region", "segment", "sex", "site", "species", "state", "status", "store", "target", "type", "variety"),
}
_CALENDAR = {
    "year": (1800, 2200),
    "yr": (1800, 2200),
    "quarter": (1, 4),
    "month": (0, 12),
    "day": (0, 31),
    "weekday": (0, 7),
}
_DATE_RANGES = ((1800, 2200), (10_000, 60_000), (180_001, 220_012), (18_000_101, 22_001_231))  # the second is Excel's
_MEASURE_WORDS = {
    *("age", "amount", "count", "counts", "days", "level", "months", "n", "num", "of", "per", "qty", "quantity"),
    *("rating", "score", "size", "stars", "total", "years"),
}
_TIME_WORDS = {"time", "created", "updated", "at", "ts", "date", "timestamp", "epoch"}
_HINTS = {*_NUMBERING_WORDS, *_POSTAL_WORDS, *_SERIAL_WORDS, *_CODE_WORDS, *_CALENDAR, *_TIME_WORDS, "dob", "datetime"}
_SAMPLE = 2000
_MOST_LEVELS, MOST_USED_LEVELS = 60, 200  # to describe a cluster by, and to cluster on
_WIDEST = 100  # in a wider table, only the columns at its ends, or with telling names, may be anything but data


def roles_of(table: Table) -> dict[str, Role]:
    """For each column that is no measurement, what it is instead."""
    names = table.names
    roles = {name: _role_of_text(table, name) for name in names if name in table.others}
    numeric = [name for name in names if name not in table.others]
    values = table.select(numeric)
    if not numeric:
        return roles
    some = values[:: max(1, len(values) // _SAMPLE)]
    missing = np.isnan(some)
    whole = ((some == np.rint(some)) | missing).all(axis=0)
    few_levels = []
    for index in np.flatnonzero(missing.mean(axis=0) > 0.3):
        if np.isnan(values[:, index]).mean() > 0.5:
            roles[numeric[index]] = Role.MOSTLY_EMPTY
    for index in np.flatnonzero(whole & ~missing.all(axis=0)):
        if len(numeric) > _WIDEST and 0 < index < len(numeric) - 1 and not (table.named and _may_hint(numeric[index])):
            continue
        name, seen = numeric[index], some[~missing[:, index], index]
        words = words_of(name) if table.named else []
        levels = np.unique(seen)
        if role := _by_name(name if table.named else "", seen, levels) or _by_order(
            values[:, index], levels, len(seen), table.drawn_from or len(table)
        ):
            roles.setdefault(name, role)
        elif not _MEASURE_WORDS.intersection(words) and _has_levels_of_a_code(seen, levels):
            few_levels.append(name)
    # Where many columns have few levels, they are the data: answers, pixels, word counts.
    others = len(numeric) - len(few_levels) - sum(name in roles for name in numeric)
    if (
        len(numeric) <= _WIDEST
        and len(few_levels) <= 2 * others
        and (whole.mean() < 0.9 or (table.named and len(few_levels) < 8))
    ):
        roles = dict.fromkeys(few_levels, Role.CATEGORY_CODE) | roles
    roles = table.roles | {name: role for name, role in roles.items() if name not in table.roles or role is Role.ID}
    return {name: roles[name] for name in names if name in roles}


def id_column(table: Table) -> str | None:
    """The first that names the rows: an ID, or else a counter, or else a code or text that never repeats."""
    roles = roles_of(table)
    ids, counters = ([name for name, role in roles.items() if role is kind] for kind in (Role.ID, Role.COUNTER))
    others = [name for name, role in roles.items() if role in (Role.ID_OR_CODE, Role.TEXT)]
    distinct = [name for name in (*ids, *counters, *others) if len(table.categories(name)[1]) == len(table)]
    return next(iter([*distinct, *ids]), None)


def is_category(table: Table, name: str) -> bool:
    """Whether a column holds words or codes, with few enough levels to describe a cluster by."""
    is_coded = name in table.others or table.roles.get(name) is Role.CATEGORY_CODE
    return is_coded and has_few_levels(table, name)


def has_few_levels(table: Table, name: str) -> bool:
    return 1 < len(table.categories(name)[1]) <= min(_MOST_LEVELS, max(2, len(table) // 2))


def _may_hint(name: str) -> bool:
    return _is_called_an_id(name) or not _HINTS.isdisjoint(words_of(name))


def _is_called_an_id(name: str) -> bool:
    [first, *_], [*_, last] = words_of(name) or [""], subject_of(name) or [""]
    return (
        last in _ID_WORDS or first == "id" or bool(re.fullmatch(r"(customer|client|user|order|product|item)id", last))
    )


def _by_name(name: str, values: np.ndarray, levels: np.ndarray) -> Role | None:
    """The role that a name suggests for whole numbers, if they bear it out."""
    words, subject = words_of(name), subject_of(name)
    if not subject or len(levels) < 2:
        return None
    last, low, high, rows = subject[-1], levels[0], levels[-1], len(values)
    if _is_called_an_id(name):
        return Role.ID
    if low >= 1e9 and _TIME_WORDS & set(words):
        return Role.DATE  # in seconds since 1970
    if _MEASURE_WORDS.intersection(subject):
        return None
    if {"date", "dob", "datetime"} & set(subject) and any(a <= low and high <= b for a, b in _DATE_RANGES):
        return Role.DATE
    first, final = _CALENDAR.get(last, (np.inf, 0))
    if first <= low and high <= final and (len(words) == 1 or last not in ("month", "day")):
        return Role.DATE
    if _looks_measured(values, levels):
        return None
    if last in _NUMBERING_WORDS and low >= 1000:
        return Role.ID
    if last in _SERIAL_WORDS and len(words) == len(subject) and len(levels) == rows and (rows > 100 or last != "index"):
        return Role.ID
    if last in _POSTAL_WORDS or (last in _CODE_WORDS and len(levels) <= max(12, min(300, rows // 4))):
        return Role.CATEGORY_CODE
    return None


def _looks_measured(values: np.ndarray, levels: np.ndarray) -> bool:
    """A measurement's counts rise and fall smoothly. Those of codes are even, or jump from one code to the next."""
    span = levels[-1] - levels[0]
    if len(levels) <= 12 or span > 2 * len(values):
        return False
    counts = np.bincount((values - levels[0]).astype(np.intp))
    pairs = counts[1:] + counts[:-1]
    roughness = (np.square(np.diff(counts))[pairs > 0] / pairs[pairs > 0]).mean()  # about 1 for Poisson counts
    eighths = np.array([part.mean() for part in np.array_split(counts, 8)])
    return bool(roughness < 2 and eighths.max() > 3 * eighths.min())


def _by_order(column: np.ndarray, levels: np.ndarray, rows: int, all_rows: int) -> Role | None:
    """Counters step by one, even if they restart or were shuffled. A sorted measurement has ties and jumps."""
    if len(levels) < 8:
        return None
    if (np.diff(column[:_SAMPLE]) == 1).mean() > 0.8:
        return Role.COUNTER
    if len(levels) == rows:
        span = np.nanmax(column) - np.nanmin(column) + 1
        if 0.9 * all_rows <= span <= 1.1 * all_rows or (
            levels[0] >= 1e7 and span <= levels[0] / 1000 and len(levels) >= 50 > span / rows
        ):
            return Role.ID
    return None


def _has_levels_of_a_code(seen: np.ndarray, levels: np.ndarray) -> bool:
    if len(levels) == 3 and levels[0] == 0 and (np.diff([(seen == level).sum() for level in levels]) < 0).all():
        return False  # a count: mostly none, some one, a few two
    return 2 <= len(levels) <= 3 and len(seen) >= 12 and levels[-1] - levels[0] == len(levels) - 1


def _role_of_text(table: Table, name: str) -> Role:
    from howmanyk.io.categories import role_of_text  # arrays of numbers never need Arrow

    role = role_of_text(table.others[name])
    if role is Role.TEXT and table.named and _is_called_an_id(name):
        return Role.ID
    return Role.FREE_TEXT if is_free_text(table, name, role) else role
