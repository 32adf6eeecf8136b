"""Choose the columns to cluster on, and say what kind each is."""

from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from howmanyk.errors import InputError
from howmanyk.io.table import Role, Table
from howmanyk.notes import Note
from howmanyk.preprocessing import names
from howmanyk.preprocessing.associations import related
from howmanyk.preprocessing.column_types import ColumnTypes
from howmanyk.preprocessing.derived import find_derived
from howmanyk.preprocessing.encoders import Dates, Periodic, Places
from howmanyk.preprocessing.placeholders import find_placeholders, without_placeholders
from howmanyk.preprocessing.preprocessor import ColumnGroup
from howmanyk.preprocessing.roles import roles_of
from howmanyk.sampling import extremes
from howmanyk.wording import listed

_SAMPLE_ROWS = 4000
_MOST_MEASUREMENTS = 64  # that categories are compared with
_FEW_MEASUREMENTS = 4  # beside so few, a month or weekday with separate seasons is used unasked
_CATEGORIES = (Role.CATEGORY, Role.CATEGORY_CODE)


class NoUsableColumnError(InputError):
    """The table has neither measurements nor categories."""


@dataclass(frozen=True, kw_only=True)
class ChosenColumns:
    measurements: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    others: list[ColumnGroup] = field(default_factory=list)  # embeddings, dates, places and what wraps; not yet scaled
    texts: list[str] = field(default_factory=list)
    set_aside: dict[str, Role] = field(default_factory=dict)
    placeholders: dict[str, list[float]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    @property
    def used(self) -> list[str]:
        others = [name for group in self.others for name in group.columns]
        return [*self.measurements, *others, *self.texts, *self.categories]

    def with_categories(self, categories: list[str]) -> "ChosenColumns":
        set_aside = {name: role for name, role in self.set_aside.items() if name not in categories}
        return replace(self, categories=[*self.categories, *categories], set_aside=set_aside)


def choose_columns(table: Table, types: ColumnTypes, use_all: bool) -> list[ChosenColumns]:
    """The better choice first. Where categories could be used or not, the other choice follows.

    With `use_all` the caller has named the columns, so only those that do not vary are set aside.
    """
    guessed = {name: role for name, role in roles_of(table).items() if name not in types}
    declared = [name for name, role in guessed.items() if table.roles.get(name) is role is Role.CATEGORY_CODE]
    plain = [name for name in table.numeric if name not in types and (use_all or name not in guessed)]
    placeholders = find_placeholders(table, [name for name in plain if name not in declared])
    table = without_placeholders(table, placeholders)
    sample = table.take(np.arange(0, len(table), -(-len(table) // _SAMPLE_ROWS)), table.names)
    roles, notes = _unvarying(table), list[Note]()
    if not use_all:
        mostly = [name for name in placeholders if np.isnan(sample.select([name])).mean() > 0.5]
        roles = guessed | dict.fromkeys(mostly, Role.MOSTLY_EMPTY) | roles
        derived = _derived(sample, roles, types)
        notes = [Note("derived", derived=derived)] if derived else []
        roles |= dict.fromkeys(derived, Role.DERIVED)
        roles = {name: role for name, role in roles.items() if name not in _seasons(sample, roles)}
    usable = [name for name in table.names if name not in roles] or _last_resort(table, roles)
    roles = {name: roles[name] for name in table.names if name not in usable}
    others = _other_groups(table, sample, usable, types, guessed)
    rest = [name for name in usable if all(name not in group.columns for group in others)]
    categories = [name for name in rest if name in table.others or name in declared or types.is_category(name)]
    chosen = ChosenColumns(
        measurements=[name for name in rest if name not in categories] if categories else rest,
        categories=categories,
        others=others,
        set_aside=roles,
        placeholders=placeholders,
        notes=notes,
    )
    return _with_or_without_categories(sample, chosen)


def _with_or_without_categories(sample: Table, chosen: ChosenColumns) -> list[ChosenColumns]:
    candidates = [name for name, role in chosen.set_aside.items() if role in _CATEGORIES]
    if not candidates:
        return [chosen]
    codes = [sample.categories(name)[0] for name in candidates]
    pairs = related(codes, sample.select(chosen.measurements[:_MOST_MEASUREMENTS]))
    useful = [name for name, own in zip(candidates, pairs, strict=True) if own.any()]
    if not chosen.used:
        return [chosen.with_categories(candidates)]
    if len(candidates) > len(chosen.used):  # the reader will wonder why most of the table was not used
        unrelated = [name for name in candidates if name not in useful]
        chosen = replace(chosen, set_aside=chosen.set_aside | dict.fromkeys(unrelated, Role.UNRELATED_CATEGORY))
    if not pairs[:, : len(candidates)].any():
        return [chosen]
    both = [chosen, chosen.with_categories(useful)]
    return both[::-1] if len(useful) > len(chosen.used) else both


def _unvarying(table: Table) -> dict[str, Role]:
    """A few rows clear most columns, so only the rest are read through."""
    lowest, highest = extremes(table.numbers[:: 1 + len(table) // 200])
    doubtful = [table.numeric[index] for index in np.flatnonzero(~(lowest < highest))]
    lowest, highest = extremes(table.select(doubtful))
    roles = {doubtful[index]: Role.EMPTY for index in np.flatnonzero(np.isnan(lowest))}
    constant = np.flatnonzero((lowest == highest) & np.isfinite(lowest))
    return roles | {doubtful[index]: Role.CONSTANT for index in constant}


def _derived(sample: Table, roles: dict[str, Role], types: ColumnTypes) -> dict[str, list[str]]:
    measurements = [name for name in sample.numeric if name not in roles]
    categories = [name for name, role in roles.items() if role in _CATEGORIES]
    if not sample.named:  # an array is taken as data that someone has prepared
        return {}
    return {name: own for name, own in find_derived(sample, measurements, categories).items() if name not in types}


def _seasons(sample: Table, roles: dict[str, Role]) -> list[str]:
    """Months or weekdays whose rows gather in two stretches or more, with next to none between."""
    if len(sample.names) - len(roles) > _FEW_MEASUREMENTS:
        return []
    found = []
    for name in (name for name in sample.numeric if roles.get(name) is Role.DATE):
        values = sample.select([name])[:, 0]
        values = values[np.isfinite(values)]
        if len(np.unique(values)) > 3 and (encoder := names.periodic(name, values.min(), values.max())):
            counts = np.bincount((values % encoder.period).astype(np.intp), minlength=int(encoder.period))
            is_busy = counts > 0.25 * counts.max()
            if (is_busy & ~np.roll(is_busy, 1)).sum() > 1:
                found.append(name)
    return found


def _last_resort(table: Table, roles: dict[str, Role]) -> list[str]:
    """With no measurement and no category left, use what else could tell rows apart."""
    if any(role in _CATEGORIES for role in roles.values()):
        return []
    numeric = {name: roles[name] for name in table.numeric}
    if usable := [
        n for n, role in numeric.items() if role is Role.MOSTLY_EMPTY or not (table.named or role is Role.EMPTY)
    ]:
        return usable
    if set(roles.values()) == {Role.CONSTANT} and numeric:
        return list(numeric)
    found = listed([f"{name!r} is {role.value}" for name, role in roles.items()])
    raise NoUsableColumnError(f"no usable column: {found}. To use one anyway, name it", keyword="columns")


def _other_groups(
    table: Table, sample: Table, usable: list[str], types: ColumnTypes, guessed: dict[str, Role]
) -> list[ColumnGroup]:
    groups = []
    for name in usable:
        if types.is_date(name) or (guessed.get(name) is Role.DATE and _holds_whole_dates(sample, name)):
            groups.append(ColumnGroup([name], _dates(table, name, types.day_first(name))))
        elif period := types.period(name):
            groups.append(ColumnGroup([name], Periodic(period)))
    numeric = [name for name in usable if name not in table.others and name not in types]
    if not table.named or len(numeric) > _MOST_MEASUREMENTS:
        return groups
    ranges = dict(zip(numeric, zip(*extremes(table.select(numeric)), strict=True), strict=True))
    for pair in names.place_columns(ranges):
        groups.append(ColumnGroup(pair, Places(start=0.0 if ranges[pair[1]][1] > 180 else -180.0)))
    for name, (low, high) in ranges.items():
        if encoder := names.periodic(name, low, high):
            groups.append(ColumnGroup([name], encoder))
    return groups


def _holds_whole_dates(sample: Table, name: str) -> bool:
    """Years and serial days are already on a line, but 20231231 is not next to 20240101."""
    return name in sample.others or 1e7 < np.fmin.reduce(sample.select([name])[:, 0]) < 1e8


def _dates(table: Table, name: str, day_first: bool | None) -> Dates:
    from howmanyk.io.dates import is_day_first  # arrays of numbers never need Arrow

    encoder = Dates(day_first=is_day_first(table, name) if day_first is None else day_first, wraps=False)
    days = encoder.values(table.block(0, _SAMPLE_ROWS), [name])
    return structs.replace(encoder, wraps=not ((days < 0) | (days >= 1)).any() and not np.isnan(days).all())
