"""Python values, such as those of a workbook or of JSON, as one Arrow column.

Arrow's own guess goes by the first value, and makes the rest fit: after a date, 5 is a day in 1970.
"""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from numbers import Number
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from howmanyk.aliases import ArrowArray
from howmanyk.io.number_formats import style_of
from howmanyk.io.spelling import MISSING, tidy

# Empty cells take memory but no room in a file, so a table may have only so many.
_FREE_CELLS, _CELLS_PER_VALUE = 2_000_000, 25
_FAMILIES = (bool, Number, str, datetime.date, Mapping, list)  # the types in each can share a column


class Column(NamedTuple):
    cells: ArrowArray
    is_exact: bool  # or else the cells serve for analysis only


def as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else str(value)


def is_too_sparse(cells: int, filled: int) -> bool:
    return cells > _FREE_CELLS + _CELLS_PER_VALUE * filled


def values_under(key: object, records: Iterable[dict[object, object]]) -> list[object]:
    return list(map(dict.get, records, repeat(key)))


def with_midnights(values: Sequence[object]) -> list[object]:
    """A workbook gives a time at midnight as a bare date."""
    return [datetime.datetime.combine(one, datetime.time()) if type(one) is datetime.date else one for one in values]


def column_of(values: Sequence[object]) -> Column:
    kinds = _kinds(values)
    if kinds == {float}:
        return Column(pa.array(values, pa.float64()), True)
    if len(families := _families(kinds)) <= 1:
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return _of_one_family(values, kinds, families)
        return Column(_spelt(values), False)
    present = [None if _is_missing(value) else value for value in values]
    if 2 * sum(isinstance(value, Mapping) for value in present) > sum(value is not None for value in present):
        present = [value if isinstance(value, Mapping) else None for value in present]
    is_mixed = len(_families(_kinds(present))) > 1
    return Column(_spelt(present) if is_mixed else column_of(present).cells, False)


def _kinds(values: Sequence[object]) -> set[type]:
    return set(map(type, values)) - {NoneType}


def _families(kinds: set[type]) -> set[type]:
    return {next((family for family in _FAMILIES if issubclass(kind, family)), kind) for kind in kinds}


def _is_missing(value: object) -> bool:
    return math.isnan(value) if isinstance(value, float) else tidy(str(value)) in MISSING


def _of_one_family(values: Sequence[Any], kinds: set[type], families: set[type]) -> Column:  # Any: `kinds` tells
    if families == {Mapping}:
        return _of_records(values)
    if families == {list}:
        items = column_of(list(chain.from_iterable(filter(None, values))))
        ends = pa.array(np.cumsum([0, *(len(value or ()) for value in values)]), pa.int32())
        return Column(pa.ListArray.from_arrays(ends, items.cells, mask=_nulls(values)), items.is_exact)
    if kinds > {datetime.date}:
        values = with_midnights(values)
    return Column(pa.array(values, from_pandas=families != {Number}), True)


def _of_records(values: Sequence[Mapping[object, object] | None]) -> Column:
    records = [value if isinstance(value, dict) else dict(value or {}) for value in values]
    keys = dict.fromkeys(chain.from_iterable(records))
    if not keys or len(keys) * len(records) > _CELLS_PER_VALUE * (len(records) + sum(map(len, records))):
        return Column(_spelt(values), False)  # such keys are data, and name no columns
    fields = [column_of(values_under(key, records)) for key in keys]
    cells = pa.StructArray.from_arrays([one.cells for one in fields], list(map(str, keys)), mask=_nulls(values))
    has_every_key = all(value is None or len(value) == len(keys) for value in values)
    return Column(cells, has_every_key and all(one.is_exact for one in fields))


def _nulls(values: Sequence[object]) -> ArrowArray:
    return pa.array([value is None for value in values], pa.bool_())


def _spelt(values: Sequence[object]) -> ArrowArray:
    """As text. Among numerals, a true number has no decimal mark, so that it is the same whichever they use."""
    texts = [as_text(value) if value is None or isinstance(value, float) else str(value) for value in values]
    unmarked = [_unmarked(text) if isinstance(one, float) else text for one, text in zip(values, texts, strict=True)]
    cells = pa.array([text or None for text in unmarked], pa.string())
    return cells if style_of(cells) else pa.array([text or None for text in texts], pa.string())


def _unmarked(numeral: str) -> str:
    """1.25 is 125e-2."""
    digits, _, exponent = numeral.partition("e")
    whole, _, fraction = digits.partition(".")
    return f"{int(whole + fraction)}e{int(exponent or 0) - len(fraction)}" if fraction else numeral
