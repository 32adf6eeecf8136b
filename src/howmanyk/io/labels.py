"""Write the input's rows again, with their clusters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray, ArrowTable
from howmanyk.errors import InputError
from howmanyk.io.append import append_to_lines
from howmanyk.io.outputs import replacing
from howmanyk.io.readers import COMPRESSIONS
from howmanyk.io.sheet import Sheet
from howmanyk.io.spelling import PLAIN_NUMBER
from howmanyk.io.writers import WRITERS, write_delimited
from howmanyk.threads import run_each, thread_count

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".tab", ".parquet", ".xlsx", ".jsonl", *COMPRESSIONS, "")


def write_labels(sheets: Iterable[Sheet], labels: np.ndarray, target: Path) -> str:
    """Write the pieces of a table one after another, and return the new column's name."""
    rest = _read_ahead(iter(sheets))
    first = next(rest)
    taken = {name.casefold() for name in first.names}
    name = next(name for n in range(1, len(taken) + 2) if (name := f"cluster_{n}".removesuffix("_1")) not in taken)
    compression = COMPRESSIONS.get(target.suffix.lower())
    suffix = Path(target.stem if compression else target.name).suffix.lower()
    pieces = _with_labels(chain([first], rest), labels)
    with replacing(target) as draft, compression.open(draft, "wb") if compression else draft.open("wb") as file:
        if first.text and suffix not in WRITERS and (suffix != ".tsv" or first.text.separator == "\t"):
            for sheet, own in pieces:
                append_to_lines(sheet, first, own, name, file)
            return name
        # Only a whole column shows that none of its cells would change as a number.
        as_numbers = bool(first.text) and suffix in WRITERS and len(first) == len(labels)
        tables = (_labelled(sheet, first.names, own, name, as_numbers) for sheet, own in pieces)
        if suffix in WRITERS:
            WRITERS[suffix](tables, file)
        else:
            write_delimited(tables, file, "\t" if suffix in (".tsv", ".tab") else ",", guard=not first.text)
    return name


def _read_ahead(sheets: Iterator[Sheet]) -> Iterator[Sheet]:
    """Read the next piece while this one is written."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, sheets, None)
        while (sheet := coming.result()) is not None:
            coming = reader.submit(next, sheets, None)
            yield sheet


def _with_labels(sheets: Iterator[Sheet], labels: np.ndarray) -> Iterator[tuple[Sheet, np.ndarray]]:
    done = 0
    for sheet in sheets:
        if done + len(sheet) <= len(labels):
            yield sheet, labels[done : done + len(sheet)]
        done += len(sheet)
    if done != len(labels):
        raise InputError(f"the input changed while it was read: it had {len(labels):,} rows, and now has {done:,}")


def _labelled(sheet: Sheet, names: list[str], labels: np.ndarray, name: str, as_numbers: bool) -> ArrowTable:
    columns = sheet.as_arrow().select(names).columns
    columns = run_each(_typed, columns, thread_count(None)) if as_numbers else columns
    return pa.table([*columns, labels.astype(np.int32)], [*names, name])


def _typed(cells: ArrowArray) -> ArrowArray:
    """Plain numbers become numbers. Anything that would change, such as a leading zero, stays text."""
    values = pc.if_else(pc.is_in(cells, pa.array(["", "NA", "NaN", "nan"])), None, cells)
    if not pc.all(pc.match_substring_regex(values, f"^{PLAIN_NUMBER}$")).as_py():
        return cells
    return values.cast(pa.float64() if pc.any(pc.match_substring_regex(values, "[.e]")).as_py() else pa.int64())
