"""The columns that the caller lets us see. The others are dropped before anything is made of them."""

import difflib
from dataclasses import dataclass, replace
from numbers import Integral

from howmanyk.aliases import ColumnNames
from howmanyk.errors import InputError
from howmanyk.io.table import Table
from howmanyk.wording import listed


@dataclass(frozen=True)
class ColumnFilter:
    columns: ColumnNames | None = None
    exclude: ColumnNames | None = None
    describe: ColumnNames | None = None  # seen too, but not clustered unless `columns` names them

    def apply(self, names: list[str]) -> list[str]:
        excluded = set() if self.exclude is None else set(resolve_names(names, self.exclude, "exclude"))
        offered = names if self.columns is None else resolve_names(names, self.columns, "columns")
        described, only_described = self._described(names), self._only_described(names)
        if both := [name for name in described if name in excluded]:
            raise InputError(f"column {both[0]!r} is excluded, so it cannot be shown", keyword="describe")
        kept = [name for name in offered if name not in excluded]
        if names and not set(kept).difference(only_described):
            raise InputError("no usable column is left", "describe" if kept else "exclude" if offered else "columns")
        return list(dict.fromkeys([*kept, *described]))

    def marked(self, table: Table, names: list[str]) -> Table:
        """`names` are all the source's columns."""
        return replace(table, described=self._described(names), only_described=self._only_described(names))

    def _described(self, names: list[str]) -> list[str]:
        return [] if self.describe is None else resolve_names(names, self.describe, "describe")

    def _only_described(self, names: list[str]) -> list[str]:
        clustered = [] if self.columns is None else resolve_names(names, self.columns, "columns")
        return [name for name in self._described(names) if name not in clustered]


EVERY_COLUMN = ColumnFilter()


def find_name(name: str, names: list[str]) -> str | None:
    """The one column that has this name in another letter case."""
    alike = [one for one in names if one.casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def resolve_names(names: list[str], wanted: ColumnNames, keyword: str) -> list[str]:
    """Columns given by name, in any letter case, or by position from 0. A nested one stands for all its parts."""
    known, found = set(names), []
    for item in [wanted] if isinstance(wanted, str | int | Integral) else wanted:
        if str(item) in known:
            found.append(str(item))
        elif isinstance(item, Integral) and -len(names) <= int(item) < len(names):
            found.append(names[int(item)])
        elif alike := find_name(str(item), names):
            found.append(alike)
        elif parts := [name for name in names if name.casefold().startswith(_stems(str(item)))]:
            found += parts
        else:
            close = difflib.get_close_matches(str(item), names, 1)
            hint = f"did you mean {close[0]!r}?" if close else f"it has {listed(list(map(repr, names)), 12)}"
            raise InputError(f"the table has no column {item!r}; {hint}", keyword=keyword)
    return list(dict.fromkeys(found))


def _stems(name: str) -> tuple[str, ...]:
    """How the parts of a nested column begin: user.age, embedding[0]."""
    return tuple(name.strip().casefold() + mark for mark in ".[")
