"""A file with one text on each line, whose commas and quotation marks belong to the texts."""

from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.io.layout import LINES_SEEN, header_of_texts, names_a_column, on_titles
from howmanyk.io.lines import cells_in, records
from howmanyk.io.sheet import Sheet
from howmanyk.io.spelling import CellKind, kind_of
from howmanyk.notes import Note

_SEEN_RECORDS = 200
_NEARLY_ALL = 0.8


def is_one_column_of_prose(content: memoryview) -> bool:
    """Most lines are several words, and no separator cuts them evenly or cuts the first into names."""
    for separator in ",;\t|":
        rows = [
            cells_in(line, separator) for line in islice(records(content, separator), _SEEN_RECORDS) if line.strip()
        ]
        if len(rows) < 3:
            return False
        later = rows[len(rows) // 4 :]
        [(width, count)] = Counter(map(len, later)).most_common(1)
        has_header = len(rows[0]) > 1 and all(map(names_a_column, rows[0])) and width > 1
        if has_header or (width > 1 and count >= _NEARLY_ALL * len(later)):
            return False
        if any(len(row) > 1 and all(kind_of(cell) is CellKind.NUMBER for cell in row[1:]) for row in later[-3:]):
            return False
    lines = [" ".join(row).split()[:20] for row in later]
    n_numbers = np.mean([kind_of(word) is CellKind.NUMBER for words in lines for word in words] or [True])
    return bool(np.median(list(map(len, lines))) >= 3 and n_numbers < 0.2)


def is_quoted_as_csv(content: memoryview) -> bool:
    """Whether a writer of CSV made it: every comma and quotation mark stands inside a quoted cell."""
    for record in islice(records(content, ","), 50 * _SEEN_RECORDS):
        cell = record.strip()
        is_quoted = len(cell) > 1 and cell[:1] == cell[-1:] == b'"' and b'"' not in cell[1:-1].replace(b'""', b"")
        if not is_quoted and (b"," in cell or b'"' in cell):
            return False
    return True


def read_lines(content: memoryview, header: bool | None, notes: list[Note]) -> Sheet:
    lines = pa.array(str(content, "utf-8").replace("\r\n", "\n").replace("\r", "\n").split("\n"), pa.large_string())
    rows = np.flatnonzero(pc.utf8_length(pc.utf8_trim_whitespace(lines)).to_numpy())
    head = lines[int(rows[0]) :][:LINES_SEEN].to_pylist()
    named = None if header is False else header_of_texts(head)
    named = 0 if header and named is None else named
    if named is None:
        notes = [*notes, Note("no_header")]
    else:
        is_below = rows > rows[0] + named
        notes, rows = [*notes, *on_titles(int((~is_below).sum()) - 1)], rows[is_below]
    n_empty = int(rows[-1] - rows[0] + 1 - len(rows)) if len(rows) else 0
    notes += [Note("skipped_empty", rows=n_empty)] if n_empty else []
    return Sheet(None if named is None else [head[named]], [lines.take(rows)], rows, notes=notes)
