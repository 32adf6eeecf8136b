"""Feed damaged tables to the parsers. Each must give a table, or an InputError that names the file.

    python fuzz/parsers.py --seconds 120

The first input of each kind of failure is cut down and saved. The exit code is 1 if there was any.
"""

import argparse
import datetime
import io
import json
import random
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import numpy as np
import xlsxwriter

import howmanyk
from howmanyk.context import Context
from howmanyk.io import pieces
from howmanyk.io.dataset import Dataset
from howmanyk.io.labels import write_labels

Item = TypeVar("Item")
Grid = list[list[object]]

SLOW_SECONDS = 5
SHRINKING_SECONDS = 3
PIECE_BYTES = 64
TARGETS = ["out.csv", "out.jsonl", "out.parquet"]
NUMBERS = [
    *("1,234.5", "1.234,5", "5.012", "1 234", "1'234", "$5", "5 €", "(12)", "12-", "12%", "3 kg", "1.1K", "$2B"),
    *("1e999", "-inf", "1e", "1..2", ",", ".", "-", "--1", "007", "9" * 400, "0x1F", "1_000", "٣", "²", "½"),
]
WORDS = ["", " ", "NA", "#N/A", "Total", "Subtotal", "Mean", "x", "é", "a\nb", 'a"b', "a,b;c", "# note", "true"]
VALUES = [None, True, 0, -1.5, 2**63, 10**30, 1e308]
NESTED = [[], {}, [1, 2], [1, "a"], [[1], [2, 3]], [None], {"a": 1}, {"a": {"b": []}}, {"": None}, float("inf")]
TIMES = [datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 5), datetime.time(5), datetime.timedelta(days=2)]
SPLINTERS = [
    *(bytes([letter]) for letter in b"\"',;|\t\r\n\0\\ []{}:#\xff\xe9"),
    *(b"\r\n", b'""', b"\n\n", b"sep=;\n", b"\xef\xbb\xbf", b"\xff\xfe", b"null", b"NaN", b"\\ud800", b"[" * 2000),
]


def grid_of(rng: random.Random, odd: list[object]) -> Grid:
    """A tidy table, in which a few cells, rows or columns are then spoilt."""
    width = rng.randint(1, 5)
    grid: Grid = [[f"c{at}" for at in range(width)]]
    grid += [[round(rng.gauss(50, 30), 2) for _ in range(width)] for _ in range(rng.choice([0, 1, 2, 5, 12, 70]))]
    for _ in range(rng.randint(0, 5)):
        at, column, cell = rng.randrange(len(grid)), rng.randrange(width), rng.choice(odd)
        match rng.randrange(6):
            case 0:
                grid.insert(at, [rng.choice(odd) for _ in range(rng.randint(0, width + 1))])
            case 1:
                grid[at] = grid[at][:column]
            case 2:
                grid.append([rng.choice(WORDS), *grid[at][1:]])
            case 3:
                for row in grid[at:]:
                    row[column : column + 1] = [cell]
            case _:
                grid[at][column : column + 1] = [cell]
    return grid


def mutated(rng: random.Random, content: bytes) -> bytes:
    for _ in range(rng.choice([0, 0, 1, 2, 6])):
        start = rng.randint(0, len(content))
        end = start + rng.choice([0, 0, 1, 8, len(content)])
        content = content[:start] + rng.choice([b"", content[start:end] * 2, rng.choice(SPLINTERS)]) + content[end:]
    return content


def some_text(rng: random.Random) -> bytes:
    separator, ending = rng.choice([",", ";", "\t", "|", " ", "  "]), rng.choice(["\n", "\r\n", "\r"])
    quote = rng.choice(["", '"'])
    lines = (separator.join(f"{quote}{cell}{quote}" for cell in row) for row in grid_of(rng, [*NUMBERS, *WORDS]))
    return ending.join(lines).encode(rng.choice(["utf-8", "utf-8", "utf-8", "utf-16", "cp1252"]), "replace")


def some_numbers(rng: random.Random) -> bytes:
    signs = [*"0123456789" * 2, *".,.,-+()e %$€kKMB'"]
    cells = [rng.choice(NUMBERS), *("".join(rng.choices(signs, k=rng.randint(1, 7))) for _ in range(rng.randint(0, 3)))]
    return "".join(["a\tb\n", *(f"{rng.choice(cells)}\t{rng.randint(0, 99)}\n" for _ in range(12))]).encode()


def some_json(rng: random.Random) -> bytes:
    names, *rows = grid_of(rng, [*NUMBERS[:4], *WORDS, *VALUES, *NESTED])
    records = [dict(zip(map(str, names), row, strict=False)) for row in rows]
    columns = {str(name): [record.get(str(name)) for record in records] for name in names}
    documents: list[list[object]] = [
        [*records],
        [*rows],
        [records],
        [[names, *rows]],
        [columns],
        [{name: dict(enumerate(cells)) for name, cells in columns.items()}],
        [{"columns": names, "index": list(range(len(rows))), "data": rows}],
        [{"schema": {"fields": [{"name": name} for name in names], "primaryKey": names[:1]}, "data": records}],
    ]
    return "\n".join(map(json.dumps, rng.choice(documents))).encode()


def workbook_of(grid: Grid) -> bytes:
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm", "strings_to_formulas": False}
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        page = book.add_worksheet()
        for at, row in enumerate(grid):
            page.write_row(at, 0, row)
    return content.getvalue()


def failure_of(content: bytes, folder: Path, streamed: bool, target: str) -> str | None:
    """What went wrong and where, in words that are the same for the same fault."""
    path, start = folder / "damaged.in", time.monotonic()
    path.write_bytes(content)
    sizes = {"STREAMED_BYTES": 1 if streamed else pieces.STREAMED_BYTES, "PIECE_BYTES": PIECE_BYTES}
    try:
        with patch.multiple(pieces, **sizes), warnings.catch_warnings(action="error"):
            source = howmanyk.read(path, n_jobs=1)
            if not (n_rows := sum(map(len, source.sheets()))):
                return None
            write_labels(source, np.zeros(n_rows, int), folder / target, threads=1)
            Dataset.open(source, Context())
    except howmanyk.InputError as error:
        # A column of a table that has been read is named on its own, as it is for a data frame.
        if path.name not in str(error) and "column" not in str(error):
            return f"an InputError that names no file, {_place(error)}"
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        return f"{type(error).__name__} {_place(error)}"
    return "too slow" if time.monotonic() - start > SLOW_SECONDS else None


def _place(error: BaseException) -> str:
    package = str(Path(howmanyk.__file__).parent)
    frame = [one for one in traceback.extract_tb(error.__traceback__) if one.filename.startswith(package)][-1]
    return f"in {Path(frame.filename).name}:{frame.lineno}"


def shrunk(items: list[Item], still_fails: Callable[[list[Item]], bool]) -> list[Item]:
    """Leave out ever smaller stretches, for as long as the failure stays."""
    step, deadline = len(items) // 2, time.monotonic() + SHRINKING_SECONDS
    while step and time.monotonic() < deadline:
        at = 0
        while at < len(items) and time.monotonic() < deadline:
            if still_fails(fewer := items[:at] + items[at + step :]):
                items = fewer
            else:
                at += step
        step //= 2
    return items


def run_case(seed: str, folder: Path, seen: Counter[str], found: Path) -> None:
    rng = random.Random(seed)
    items: list
    if make := rng.choice([some_text, some_text, some_numbers, some_json, None]):
        items, packed, suffix = list(mutated(rng, make(rng))), bytes, ".txt"
    else:  # the archive is left whole, since its parser is not ours
        items, packed, suffix = grid_of(rng, [*NUMBERS, *WORDS, *VALUES, *TIMES]), workbook_of, ".xlsx"
    streamed, target = rng.random() < 0.25, rng.choice(TARGETS)
    check = partial(failure_of, folder=folder, streamed=streamed, target=target)
    if (failure := check(packed(items))) is None:
        return
    seen[failure] += 1
    if seen[failure] == 1:
        found.mkdir(parents=True, exist_ok=True)
        saved = found / f"{seed}{suffix}"
        saved.write_bytes(packed(shrunk(items, lambda fewer: check(packed(fewer)) == failure)))
        print(f"{failure}: {saved}, {'streamed' if streamed else 'whole'}, to {target}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60, help="how long to run (default 60)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--found", type=Path, default=Path("fuzz-found"), help="the folder for inputs that fail")
    options = parser.parse_args()
    deadline, n_cases, seen = time.monotonic() + options.seconds, 0, Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < deadline:
            run_case(f"{options.seed}-{n_cases}", Path(folder), seen, options.found)
            n_cases += 1
    print(
        f"{seen.total():,} of {n_cases:,} inputs failed", *(f"{n:6} {one}" for one, n in seen.most_common()), sep="\n"
    )
    return 1 if seen else 0


if __name__ == "__main__":
    raise SystemExit(main())
