"""Choose the columns to cluster on."""

from dataclasses import dataclass

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.table import Role, Table
from howmanyk.preprocessing.roles import roles_of
from howmanyk.sampling import extremes
from howmanyk.wording import listed


@dataclass(frozen=True)
class ChosenColumns:
    measurements: list[str]
    categories: list[str]
    set_aside: dict[str, Role]


def choose_columns(table: Table, use_all: bool) -> ChosenColumns:
    """With `use_all` the caller has named the columns, so only those that do not vary are set aside."""
    roles = {} if use_all else roles_of(table)
    roles |= _unvarying(table, table.numeric)
    declared = {name for name, role in table.roles.items() if role is Role.CATEGORY_CODE}
    usable = [name for name in table.names if name not in roles]
    categories = [name for name in usable if name in table.others or name in declared]
    measurements = [name for name in usable if name not in table.others and name not in declared]
    if not usable:
        measurements, categories = _last_resort(table, roles)
    used = {*measurements, *categories}
    return ChosenColumns(measurements, categories, {name: roles[name] for name in table.names if name not in used})


def _unvarying(table: Table, names: list[str]) -> dict[str, Role]:
    """A few rows clear most columns, so only the rest are read through."""
    lowest, highest = extremes(table.select(names, slice(None, None, 1 + len(table) // 200)))
    names = [names[index] for index in np.flatnonzero(~(lowest < highest))]
    lowest, highest = extremes(table.select(names))
    roles = {names[index]: Role.EMPTY for index in np.flatnonzero(np.isnan(lowest))}
    return roles | {names[index]: Role.CONSTANT for index in np.flatnonzero((lowest == highest) & np.isfinite(lowest))}


def _last_resort(table: Table, roles: dict[str, Role]) -> tuple[list[str], list[str]]:
    """With no measurement left, use what else could tell rows apart."""
    if categories := [name for name, role in roles.items() if role in (Role.CATEGORY, Role.CATEGORY_CODE)]:
        return [], categories
    usable = [
        name for name, role in roles.items() if role is Role.MOSTLY_EMPTY or not (table.named or role is Role.EMPTY)
    ]
    if usable := [name for name in usable if name not in table.others]:
        return usable, []
    if set(roles.values()) == {Role.CONSTANT}:
        return list(roles), []
    found = listed([f"{name!r} is {role.value}" for name, role in roles.items()])
    raise InputError(f"no usable column: {found}. To use one anyway, name it", keyword="columns")
