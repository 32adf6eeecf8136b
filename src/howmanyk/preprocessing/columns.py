"""Choose the columns to cluster on."""

import difflib
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.spelling import tidy
from howmanyk.io.table import Table
from howmanyk.preprocessing.roles import reasons_to_set_aside
from howmanyk.sampling import extremes
from howmanyk.wording import listed

_MOST_CATEGORIES = 200


@dataclass(frozen=True)
class Columns:
    """The chosen columns, and how to turn them into numbers."""

    measurements: list[str]
    categories: dict[str, list[str]]  # each level becomes a column of 0 and 1

    @property
    def names(self) -> list[str]:
        return [*self.measurements, *self.categories]

    def values(self, table: Table) -> np.ndarray:
        """The measurements, then the encoded categories, with NaN where a cell is missing."""
        parts = [table.select(self.measurements)]
        for name, levels in self.categories.items():
            codes, seen = table.categories(name)
            matches = np.array([[tidy(one) == tidy(level) for level in levels] for one in seen], np.float64)
            encoded = np.vstack([matches.reshape(-1, len(levels)), np.full(len(levels), np.nan)])[codes]
            parts.append(encoded)
        return np.hstack(parts) if self.categories else parts[0]


def choose_columns(table: Table, columns: Any, exclude: Any) -> tuple[Columns, dict[str, str]]:
    """The columns to use, and the reason for each one that was set aside unasked."""
    excluded = set(_resolved(table, exclude, "exclude")) if exclude is not None else set()
    offered = table.names if columns is None else _resolved(table, columns, "columns")
    names = [name for name in offered if name not in excluded]
    if not names:
        raise InputError("no usable column: `columns` and `exclude` leave none")
    aside = reasons_to_set_aside(table, names) if columns is None else {}
    forced = {name for name in names if table.codes.get(name) == "a category code"}  # typed as one by the caller
    numeric = [name for name in names if name not in table.others]
    aside |= _unvarying(table, numeric)

    encoded = [name for name in names if (name in table.others or name in forced) and name not in aside]
    measurements = [name for name in numeric if name not in aside and name not in forced]
    if not measurements and not encoded:
        measurements, encoded = _last_resort(table, aside)
    categories = {name: _levels(table, name) for name in encoded}
    used = {*measurements, *encoded}
    return Columns(measurements, categories), {name: aside[name] for name in names if name not in used}


def _unvarying(table: Table, names: list[str]) -> dict[str, str]:
    """A few rows clear most columns, so only the rest are read through."""
    lowest, highest = extremes(table.select(names, slice(None, None, 1 + len(table) // 200)))
    names = [names[index] for index in np.flatnonzero(~(lowest < highest))]
    lowest, highest = extremes(table.select(names))
    reasons = {names[index]: "empty" for index in np.flatnonzero(np.isnan(lowest))}
    return reasons | {names[index]: "constant" for index in np.flatnonzero((lowest == highest) & np.isfinite(lowest))}


def _last_resort(table: Table, aside: dict[str, str]) -> tuple[list[str], list[str]]:
    """With no measurement left, use what else could tell rows apart."""
    if encoded := [name for name, reason in aside.items() if reason.startswith("a category")]:
        return [], encoded
    usable = [
        name for name, reason in aside.items() if reason == "mostly empty" or (not table.named and reason != "empty")
    ]
    if usable := [name for name in usable if name not in table.others]:
        return usable, []
    if set(aside.values()) == {"constant"}:
        return list(aside), []
    found = listed([f"{name!r} is {reason}" for name, reason in aside.items()])
    raise InputError(f"no usable column: {found}. To use one anyway, name it in `columns`")


def _levels(table: Table, name: str) -> list[str]:
    levels = table.categories(name)[1]
    if not 0 < len(levels) <= _MOST_CATEGORIES:
        raise InputError(
            f"column {name!r} has {len(levels):,} different values; a category may have 1 to {_MOST_CATEGORIES}"
        )
    return levels


def _resolved(table: Table, wanted: Any, option: str) -> list[str]:
    """Columns given by name, in any letter case, or by position from 0."""
    known = set(table.names)
    found = []
    for item in [wanted] if isinstance(wanted, str | Integral) else wanted:
        if str(item) in known:
            found.append(str(item))
        elif isinstance(item, Integral) and -len(table.names) <= int(item) < len(table.names):
            found.append(table.names[item])
        elif len(alike := [name for name in table.names if name.casefold() == str(item).strip().casefold()]) == 1:
            found.extend(alike)
        else:
            close = difflib.get_close_matches(str(item), table.names, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"it has {listed([repr(n) for n in table.names], 12)}"
            raise InputError(f"`{option}` names {item!r}, which is not in the table; {hint}")
    return list(dict.fromkeys(found))
