"""Read JSON and JSON Lines, in each of the shapes that a table is saved in."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeAlias

import msgspec
import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.encoding import decoded, on_encoding
from howmanyk.io.frames import from_records, from_rows, from_values, header_of, with_index
from howmanyk.io.python_cells import is_too_sparse, values_under
from howmanyk.io.sheet import Hints, Sheet, check_width
from howmanyk.notes import Note

Json: TypeAlias = Any  # whatever the parser gives

HEAD_BYTES = 2**20  # enough to tell JSON by
_LEAST_COUNTED_ROWS = 20  # fewer keys that count from 0 may well name columns
_PADDING = b"\0\xff\xfe\xef\xbb\xbf"  # of UTF-16, UTF-32 and byte-order marks
_OPENING = re.compile(rb'((//|#|```).*\n)*\s*(\[?\s*\{\s*["}]|\[\s*(\[|\]\s*$|\n|null\s*,))')
# Python writes NaN and Infinity, which are not JSON. Outside strings, each is swapped for a numeral that stands for it.
_UP_TO_A_WORD = re.compile(rb'((?:[^"NI]++|"(?:[^"\\]++|\\.)*+")*+)(NaN|Infinity|.*)', re.DOTALL)
_NAN = "0e999"
_NUMERALS = {b"NaN": _NAN.encode(), b"Infinity": b"1e999"}
_STRICT = msgspec.json.Decoder()
_LENIENT = msgspec.json.Decoder(float_hook=lambda numeral: math.nan if numeral == _NAN else float(numeral))


def is_json(head: bytes) -> bool:
    start = head[:200].translate(None, _PADDING).lstrip()
    if _OPENING.match(start):
        return True
    if not start.startswith(b"["):
        return False
    # A line of delimited text may start with a bracket too.
    lines = head.translate(None, _PADDING).decode("ascii", "ignore").encode().strip().split(b"\n", 2)[:2]
    return len(lines) == 1 or any(line.startswith(b"[") and _parses(_with_numerals(line)) for line in lines)


def read_json(raw: memoryview, hints: Hints) -> Sheet:
    content, encoding, _ = decoded(raw, hints.encoding)
    values = _parsed(content)
    whole = values[0] if len(values) == 1 and isinstance(values[0], dict | list) else values
    sheet = _from_object(whole, hints.header) if isinstance(whole, dict) else _from_list(whole, hints.header)
    return replace(sheet, notes=on_encoding(encoding) + sheet.notes)


def _parsed(content: memoryview) -> list[Json]:
    """Every value at the top level: one for a document, and one a line for JSON Lines."""
    with suppress(msgspec.DecodeError):
        return _STRICT.decode_lines(content)
    text = _with_numerals(bytes(content))
    try:
        return _LENIENT.decode_lines(text)
    except msgspec.DecodeError as error:
        cause = re.sub(r"^JSON is malformed: | \(byte \d+\)| - at .*", "", str(error)).lower()
        raise InputError(f"line {_broken_line(text, str(error))} is not valid JSON ({cause})") from error


def _with_numerals(text: bytes) -> bytes:
    return _UP_TO_A_WORD.sub(lambda found: found[1] + _NUMERALS.get(found[2], found[2]), text)


def _parses(line: bytes) -> bool:
    with suppress(msgspec.DecodeError):
        _LENIENT.decode(line)
        return True
    return False


def _broken_line(text: bytes, message: str) -> int:
    """The parser notices a line that was cut short only further on, so JSON Lines are tried one by one."""

    def lines() -> Iterator[tuple[int, bytes]]:
        return ((number, line) for number, line in enumerate(io.BytesIO(text), 1) if line.strip())

    top = [line for _, line in islice(lines(), 2)]
    if top[0].strip() != b"[" and any(map(_parses, top)):
        return next((number for number, line in lines() if not _parses(line)), 1)
    place = re.search(r"\(byte (\d+)\)", message)
    return text.count(b"\n", 0, int(place[1]) if place else len(text.rstrip())) + 1


def _from_list(rows: list[Json], header: bool | None) -> Sheet:
    kinds = set(map(type, rows))
    if dict in kinds:
        sheet = from_records(rows)
    elif list not in kinds:
        return from_values(None, [rows] if rows else [])
    elif odd := next((at for at, row in enumerate(rows, 1) if not isinstance(row, list)), None):
        raise InputError(f"record {odd} is not an array of values, as the others are")
    elif len(sheet := from_rows(rows, header)) < len(rows):  # the first names the columns, so the rest are records
        return replace(sheet, records=np.arange(1, len(rows)))
    return replace(sheet, json_rows=rows, records=np.arange(len(rows)))


def _from_object(whole: dict[str, Json], header: bool | None) -> Sheet:
    data, schema, values = whole.get("data"), whole.get("schema"), list(whole.values())
    if isinstance(data, list) and isinstance(schema, dict) and "fields" in schema:  # pandas' orient "table"
        key = schema.get("primaryKey")
        return with_index(_from_list(data, header), key if isinstance(key, list) else [key])
    if isinstance(data, list) and isinstance(whole.get("columns"), list) and all(type(row) is list for row in data):
        return _from_split(list(map(header_of, whole["columns"])), data, whole.get("index"))
    if values and all(isinstance(one, dict) and one for one in values) and _share_keys(values):
        return _from_objects(whole)
    tables = list(_tables_in(whole))
    is_columns = values and all(isinstance(one, list) for one in values)
    if is_columns and (not tables or (len(values) > 1 and len(set(map(len, values))) == 1)):
        check_width(len(values))
        return from_values(list(whole), values)
    if not tables:
        return _from_list([whole], header)
    sheet = _from_list(max(tables, key=len), header)
    return replace(sheet, notes=[Note("chose_json_list", lists=len(tables))])


def _tables_in(whole: dict[str, Json]) -> Iterator[list[Json]]:
    for value in whole.values():
        if isinstance(value, dict):
            yield from _tables_in(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield value


def _from_split(headers: list[str], rows: list[list[Json]], index: Json) -> Sheet:
    """pandas' orient "split"."""
    check_width(len(headers))
    if odd := next((at for at, row in enumerate(rows, 1) if len(row) != len(headers)), None):
        raise InputError(f"record {odd} has {len(rows[odd - 1])} values where the table has {len(headers)} columns")
    columns = ([row[at] for row in rows] for at in range(len(headers)))
    return _indexed(index, headers, columns) if isinstance(index, list) else from_values(headers, columns)


def _share_keys(objects: list[dict[str, Json]]) -> bool:
    """As the rows or columns of a table do, and the parts of a wrapper do not."""
    if len(objects) == 1:
        return not any(isinstance(value, dict | list) for value in objects[0].values())
    return 2 * sum(not one.keys().isdisjoint(objects[0]) for one in objects) > len(objects)


def _from_objects(whole: dict[str, dict[object, Json]]) -> Sheet:
    """pandas' orients "columns" and "index", which differ only in which keys name the rows."""
    outer, objects = list(whole), list(whole.values())
    inner = list(dict.fromkeys(chain.from_iterable(objects)))
    if is_too_sparse(len(outer) * len(inner), sum(map(len, objects))):
        raise InputError(f"the keys keep changing: {len(outer):,} objects have {len(inner):,} between them")
    # Rows are counted from 0, or else they are the more numerous.
    holds_rows = (_count_rows(outer), len(outer)) > (_count_rows(inner), len(inner))
    check_width(len(inner if holds_rows else outer))
    if holds_rows:
        sheet = _indexed(outer, list(map(str, inner)), (values_under(key, objects) for key in inner))
    else:
        sheet = _indexed(inner, outer, (list(map(one.get, inner)) for one in objects))
    return replace(sheet, notes=[Note("json_orientation", holds_rows=holds_rows)])


def _count_rows(keys: list[Json]) -> bool:
    return len(keys) >= _LEAST_COUNTED_ROWS and all(key == str(at) for at, key in enumerate(keys))


def _indexed(index: list[Json], headers: list[str], columns: Iterable[list[Json]]) -> Sheet:
    name = "index"
    while name in headers:
        name += "_"
    return with_index(from_values([name, *headers], chain([index], columns)), [name])
