"""What the caller says that columns are, overriding what would be worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.column_filter import resolve_names
from howmanyk.io.spelling import tidy
from howmanyk.io.table import Table
from howmanyk.preprocessing.word_scales import WordScale, scale_of
from howmanyk.wording import listed

_PERIODS = {"hour": 24.0, "weekday": 7.0, "month": 12.0, "degrees": 360.0, "radians": 2 * np.pi}
_DAY_FIRST = {"date": None, "day-first": True, "month-first": False}
TYPES = ("number", "category", "text", *_DAY_FIRST, *_PERIODS)

TypeNames = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class ColumnTypes:
    names: dict[str, str] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)  # of a category's levels

    @classmethod
    def of(cls, types: TypeNames | None, table: Table) -> "ColumnTypes":
        found = cls()
        if types is not None and not isinstance(types, Mapping):
            raise InputError("give the types as a dict, such as {'zone': 'category'}", keyword="types")
        given = (types or {}).items()
        kinds = {name: kind for column, kind in given for name in resolve_names(table.names, [column], "types")}
        for name, kind in kinds.items():
            if not isinstance(kind, str):
                found.orders[name], kind = [tidy(str(level)) for level in kind], "category"
            elif (kind := kind.strip().lower()) not in TYPES:
                raise InputError(f"{kind!r} is no type; give {listed(TYPES, 12)}, or the levels in order", "types")
            if name in table.others and kind in ("number", *_PERIODS):
                raise InputError(
                    f"column {name!r} does not hold numbers, so it cannot be of the type {kind!r}", "types"
                )
            if name not in table.others and kind == "text":
                raise InputError(f"column {name!r} holds numbers, so it cannot be of the type 'text'", "types")
            found.names[name] = kind
        return found

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def is_category(self, name: str) -> bool:
        return self.names.get(name) == "category"

    def is_text(self, name: str) -> bool:
        return self.names.get(name) == "text"

    def is_date(self, name: str) -> bool:
        return self.names.get(name) in _DAY_FIRST

    def day_first(self, name: str) -> bool | None:
        return _DAY_FIRST[self.names.get(name, "date")]

    def period(self, name: str) -> float | None:
        return _PERIODS.get(self.names.get(name, ""))

    def scale(self, name: str, levels: list[str]) -> WordScale | None:
        """A column that is called a plain category has no order."""
        if name not in self.orders:
            return None if name in self else scale_of(levels)
        order = self.orders[name]
        positions = np.array([order.index(tidy(level)) if tidy(level) in order else np.nan for level in levels])
        if np.count_nonzero(~np.isnan(positions)) < 2:
            raise InputError(f"the order given for {name!r} is not of its levels: {listed(levels)}", keyword="types")
        return WordScale(positions)
