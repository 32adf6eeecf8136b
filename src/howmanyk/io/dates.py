"""Read dates and times as days since 1970, however they were typed."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io.numbers import tidied
from howmanyk.io.table import Table

_SECONDS = 86_400
_EPOCH = datetime(1970, 1, 1)  # a time with no date falls on this day
_DAY_AND_MONTH = r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]\d"


def is_day_first(table: Table, name: str) -> bool:
    """Whether 03/04/2024 is in April. It is decided once, by the cells that can be read only one way."""
    cells = _cells(table, name)
    if not pa.types.is_string(cells.type):
        return False
    parts = pc.extract_regex(tidied(pc.unique(cells)), _DAY_AND_MONTH).drop_null()
    first, second = (pc.struct_field(parts, [at]).cast(pa.int8()).to_numpy() for at in (0, 1))
    if (first == second).all() or (first > 12).any() != (second > 12).any():
        return bool((first > 12).any())
    if any("." in cell[:3] for cell in pc.unique(cells).drop_null()[:1].to_pylist()):
        return True  # nobody puts the month first between points
    raise InputError(
        f"column {name!r} does not show whether the day or the month comes first; "
        "give its type as 'day-first' or 'month-first'",
        keyword="types",
    )


def days_of(table: Table, name: str, day_first: bool) -> np.ndarray:
    """NaN for a cell that is missing, or is no date."""
    cells = _cells(table, name)
    if pa.types.is_time(cells.type):
        return _floats(cells.cast(pa.time64("us"), safe=False).cast(pa.int64())) / 1e6 / _SECONDS
    with suppress(pa.ArrowInvalid):  # typed dates, and text in ISO 8601
        stamps = cells.cast(pa.timestamp("us", getattr(cells.type, "tz", None)), safe=False)
        return _floats(stamps.cast(pa.int64())) / 1e6 / _SECONDS
    spellings = pc.unique(cells)
    days = np.array([_day_of(text, day_first) for text in spellings.to_pylist()], np.float64)
    return days[pc.index_in(cells, spellings).to_numpy()]


def _cells(table: Table, name: str) -> ArrowArray:
    cells = table.others[name] if name in table.others else pa.array(table.select([name])[:, 0], from_pandas=True)
    if pa.types.is_floating(cells.type):  # such as 20240131
        return pc.if_else(pc.is_finite(cells), cells, None).cast(pa.int64(), safe=False).cast(pa.string())
    return cells if pa.types.is_temporal(cells.type) else cells.cast(pa.string())


def _floats(numbers: ArrowArray) -> np.ndarray:
    return numbers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _day_of(text: str | None, day_first: bool) -> float:
    if not text or not re.search(r"\d", text):
        return np.nan
    try:
        # dateutil would put the day first after a year too, and warns of zones that it does not know.
        is_day_first = day_first and not re.match(r"\s*\d{4}", text)
        moment = parser.parse(text, default=_EPOCH, dayfirst=is_day_first, tzinfos=lambda name, offset: offset or 0)
        return moment.timestamp() / _SECONDS if moment.tzinfo else (moment - _EPOCH).total_seconds() / _SECONDS
    except (ValueError, OverflowError):
        return np.nan
