"""Cells as Python values, as text and as JSON, for output that lacks their own type."""

from __future__ import annotations

import base64
import datetime
import math
from typing import TypeAlias

import msgspec
import pyarrow as pa

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io.convert import is_text

Column: TypeAlias = "ArrowArray | list[object]"  # a list, where no one Arrow type holds every cell

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
LARGEST_WHOLE = 10**15  # a float always keeps 15 digits
_TIMES = (datetime.date, datetime.time, datetime.timedelta)
_ENCODER = msgspec.json.Encoder(enc_hook=lambda value: float(value) if isinstance(value, float) else str(value))


def unwrapped(cells: ArrowArray) -> ArrowArray:
    """The same values, in a type that Arrow's functions take."""
    if pa.types.is_dictionary(cells.type):
        chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
        decoded = [unwrapped(chunk.dictionary).take(chunk.indices) for chunk in chunks]
        return pa.chunked_array(decoded, unwrapped(pa.nulls(0, cells.type.value_type)).type)
    if cells.type == pa.string_view():
        return cells.cast(pa.large_string())
    return cells.cast(pa.float32()) if cells.type == pa.float16() else cells


def python_values(cells: Column) -> list[object]:
    """Times that Python cannot hold, for their nanoseconds or their year, come as text."""
    if isinstance(cells, list):
        return cells
    cells = unwrapped(cells)
    try:
        return cells.cast(_in_microseconds(cells.type)).to_pylist()
    except (ValueError, OverflowError) as error:
        if pa.types.is_duration(cells.type):
            counts, step = cells.cast(pa.int64()).to_pylist(), _NANOSECONDS[cells.type.unit]
            return [None if count is None else _clock(count * step) for count in counts]
        if pa.types.is_temporal(cells.type):
            return cells.cast(pa.string()).to_pylist()
        raise InputError(f"a column of {cells.type} cannot be spelt out ({error}); write .parquet") from error


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")


def _clock(nanoseconds: int) -> str:
    """A duration as a spreadsheet shows it: 26:00:00.5."""
    seconds, fraction = divmod(abs(nanoseconds), _NANOSECONDS["s"])
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{'-' if nanoseconds < 0 else ''}{hours}:{minutes:02}:{seconds:02}" + f".{fraction:09}".rstrip(".0")


def spelt(value: object) -> str | None:
    """None for a missing value."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, dict | list | tuple):
        return as_json(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.timedelta):
        return _clock(value // datetime.timedelta(microseconds=1) * _NANOSECONDS["us"])
    return str(value)


def text_column(cells: Column) -> ArrowArray:
    if not isinstance(cells, list) and is_text((cells := unwrapped(cells)).type):
        return cells.cast(pa.string())
    return pa.array(map(spelt, python_values(cells)), pa.string())


def as_json(value: object) -> str:
    return as_json_lines([spelt(value) if isinstance(value, _TIMES) else value])[:-1].decode()


def as_json_lines(values: list[object]) -> bytes:
    """JSON has no NaN, which becomes null, and no infinity, which becomes the text "inf"."""
    text = _ENCODER.encode_lines(values)
    if b"null" not in text:  # msgspec writes it for both
        return text
    pairs = zip(values, text.split(b"\n"), strict=False)
    return _ENCODER.encode_lines([_finite(value) if b"null" in line else value for value, line in pairs])


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return repr(value) if isinstance(value, float) and math.isinf(value) else value
