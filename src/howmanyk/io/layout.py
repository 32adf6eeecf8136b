"""Find the table among a file's rows: below titles and units, above totals and footnotes."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.errors import InputError
from howmanyk.io.sheet import check_width
from howmanyk.io.spelling import DATE, CellKind, kind_of, tidy
from howmanyk.io.totals import totals_in
from howmanyk.notes import Note

HEAD_ROWS = 120
_JUDGED_COLUMNS = 60
_UNITS = (
    r"[(\[].*[)\]]|[mckμn]?(m|g|l|s|v|a|w|hz|pa)[23]?(/\w+)?|%|°?[cf]|years?|days?|min|h|[$€£]|usd|eur|count|units?"
)
_MOST_FOOTNOTES = 20
_NAMES_SEEN = 50
_SENTENCE_WORDS = 6
_NAME_WORDS, _NAME_LETTERS = 3, 40
_MOST_TITLES, LINES_SEEN = 3, 30
_NAME_OF_TEXTS = r"(text|comment|review|feedback|message|body|description|response|answer|verbatim|headline|tweet)s?"
_FOOTNOTE = (
    r"[*†‡©]|# |\(\d+ rows?\b|(generated|exported|printed|created) (on|by|at|from)\b"
    r"|(data )?(sources?|notes?|nb|quellen?|hinweis|stand|fuente|fonte|notas?|bron|generated|exported) ?:"
)

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    headers: list[str] | None
    header_record: int | None
    start: int  # the first record below the header
    width: int
    has_row_names: bool
    notes: list[Note]


def find_layout(head: Rows, header: bool | None) -> Layout:
    records = [at for at, row in enumerate(head) if any(cell.strip() for cell in row)]
    if not records:
        raise InputError("the table has no rows: the file is empty")
    later = records[len(records) // 3 :]
    width = max(Counter(len(head[at]) for at in later).items(), key=lambda pair: pair[::-1])[0]
    check_width(width)
    kind = cache(kind_of)
    kinds = {at: [kind(cell) for cell in (head[at] + [""] * width)[: min(width, _JUDGED_COLUMNS)]] for at in records}
    tallies = [Counter(column) for column in zip(*(kinds[at] for at in later), strict=True)]
    numeric = [column for column, tally in enumerate(tallies) if tally[CellKind.NUMBER] > tally[CellKind.WORD]]
    for column in numeric:  # 400nm is a name, unless the numbers below it have units too
        if not any(_ends_in_a_letter(head[at], column) for at in later if kinds[at][column] == CellKind.NUMBER):
            for at in records:
                if kinds[at][column] == CellKind.NUMBER and _ends_in_a_letter(head[at], column):
                    kinds[at][column] = CellKind.WORD
    usual = float(np.median([len(tallies) - kinds[at].count(CellKind.EMPTY) for at in later]))

    def fill(at: int) -> float:
        return (len(tallies) - kinds[at].count(CellKind.EMPTY)) / max(usual, 1)

    def holds(at: int, kind: CellKind) -> bool:
        return any(kinds[at][column] == kind for column in numeric)

    def is_data(at: int) -> bool:
        seen = [kinds[at][column] for column in numeric]
        return (
            fill(at) > 0.5
            and seen.count(CellKind.NUMBER) > seen.count(CellKind.WORD)
            and not head[at][0].rstrip().endswith(":")
        )

    first = next((at for at in records if is_data(at) and not _numbers_the_columns(head, at, records, numeric)), None)
    if first is None:  # no numbers to go by
        top = next((at for at in records if fill(at) >= 0.7), records[0])
        if header is not False and width == 1 and len(head[top]) == 1:
            if (named := header_of_texts([" ".join(row) for row in head[:LINES_SEEN]])) is not None:
                return Layout(head[named][:1], named, named + 1, 1, False, on_titles(records.index(named)))
            header = bool(header)
        above, first = [at for at in records if at <= top], top if header is False else top + 1
    else:
        above = [at for at in records if at < first]
    candidates = [at for at in above if fill(at) > 0.5 and len(head[at]) <= width + 1 + width // 2]
    candidates = [
        at for at in candidates if not numeric or {CellKind.WORD, CellKind.NUMBER} & {kinds[at][c] for c in numeric}
    ]

    def fitness(at: int) -> tuple[bool, bool, int, int, int]:
        """Of two rows that could both be the header, the second is more likely data with stray words in it."""
        blanks_above = at - records.index(at)
        return (
            not _is_units(head[at]),
            not holds(at, CellKind.NUMBER),
            min(len(set(head[at]) - {""}), width),
            blanks_above,
            -at,
        )

    best = max(candidates, key=fitness, default=None)
    if header is False or (best is None and not header):
        start = min(
            [first, *(at for at in above if len(head[at]) == width and (fill(at) > 0.5 or holds(at, CellKind.NUMBER)))]
        )
        notes = [Note("no_header")]
        return Layout(None, None, start, width, False, notes + on_titles(sum(at < start for at in above)))
    best = max(at for at in records if at <= first) if best is None else best
    # Incomplete rows may come between the header and the first full row of data.
    below = [at for at in above if at > best]
    skipped = [at for at in above if at < best] + [at for at in below[:2] if _is_units(head[at])]
    headers = _without_comment_mark(head[best], width)
    has_row_names = len(headers) == width - 1 and all(head[at][-1].strip() for at in later if len(head[at]) == width)
    if has_row_names:
        headers = ["", *headers]
    width = max(width, len(headers))
    start = max(best, *skipped, 0) + 1
    return Layout(headers + [""] * (width - len(headers)), best, start, width, has_row_names, on_titles(len(skipped)))


def header_of_texts(lines: list[str]) -> int | None:
    """In the first lines of one column. Below titles, it needs a usual name, or the only gap just above it."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    after_gaps = [at for before, at in pairwise(filled) if at > before + 1]
    for at in filled[: _MOST_TITLES + 1]:
        is_heading = names_a_column(lines[at]) or lines[at].rstrip().endswith("?")
        if re.fullmatch(_NAME_OF_TEXTS, lines[at].strip(), re.IGNORECASE) or (is_heading and after_gaps == [at]):
            return at
    return filled[0] if filled and names_a_column(lines[filled[0]]) else None


def names_a_column(cell: str) -> bool:
    """A few words, and no sentence."""
    return (
        len(cell.split()) <= _NAME_WORDS and len(cell) <= _NAME_LETTERS and not cell.rstrip().endswith((".", "!", "。"))
    )


def _ends_in_a_letter(row: list[str], column: int) -> bool:
    return not row[column][-1:].isdigit() and bool(re.search(r"\d\W*[^\W\d]+\s*$", row[column]))


def on_titles(count: int) -> list[Note]:
    return [Note("skipped_titles", rows=count)] if count else []


def _without_comment_mark(row: list[str], width: int) -> list[str]:
    return row[1:] if row[0].strip() == "#" and len(row) > width else [row[0].removeprefix("# "), *row[1:]]


def _is_units(row: list[str]) -> bool:
    cells = [tidy(cell) for cell in row if cell.strip()]
    units = [bool(re.fullmatch(_UNITS, cell)) or not cell.strip("-=:| ") for cell in cells]
    # Names such as a, b and c look like units too.
    return sum(units) > 0.6 * len(cells) and not all(len(cell) == 1 and cell.isalpha() for cell in cells)


def _numbers_the_columns(head: Rows, at: int, records: list[int], numeric: list[int]) -> bool:
    """A header of numbers, such as 0, 1, 2 or years, steps evenly and is unlike the rows below it."""
    below = [head[other] for other in records if other > at and len(head[other]) == len(head[at])]
    columns = [column for column in numeric if column < len(head[at]) and head[at][column].strip()]
    if at != next(one for one in records if len(head[one]) == len(head[at])) and head[at - 1] and any(head[at - 1][1:]):
        return False
    with suppress(ValueError, FloatingPointError), np.errstate(all="raise"):  # a cell may be infinite
        steps = np.diff(labels := [float(head[at][column]) for column in columns])
        if len(below) > 2 and len(steps) and steps[0] > 0 and np.allclose(steps, steps[0]):
            return (len(steps) > 1 or labels == [0, 1] or 1900 <= labels[0] <= 2100) and _stands_out(
                labels, below, columns
            )
    return False


def _stands_out(labels: list[float], below: Rows, columns: list[int]) -> bool:
    cells = [[row[column].strip() for row in below] for column in columns]
    if not all(cell.lstrip("-").isdigit() or not cell for column in cells for cell in column):
        return all(label.is_integer() for label in labels) or len(labels) > 3
    values = [[int(cell) for cell in column if cell] or [0] for column in cells]
    return any(not min(seen) <= label <= max(seen) for label, seen in zip(labels, values, strict=True))


def body_of(
    columns: list[ArrowArray], layout: Layout, totals: list[int] | None = None, is_last: bool = True
) -> tuple[list[ArrowArray], np.ndarray, list[Note]]:
    """Drop the empty rows, totals and footnotes. Return what is left, its records, and notes.

    A piece of a file cannot tell its own `totals`, so it is given their places among the rows that would else be left.
    """
    size = len(columns[0])
    blank = np.flatnonzero(_is_blank(columns[0]))
    for column in columns[1:]:
        blank = blank[_is_blank(column.take(blank))] if len(blank) else blank
    rows = np.delete(np.arange(size), blank) if len(blank) else np.arange(size)
    n_empty = int(np.searchsorted(blank, rows.max(initial=0))) if is_last else len(blank)
    notes = [Note("skipped_empty", rows=n_empty)] if n_empty else []
    if is_last and (n_footnotes := _count_footnotes(columns, rows)):
        rows = rows[:-n_footnotes]
        notes.append(Note("skipped_footer", rows=n_footnotes))
    columns = [column.take(rows) if n_empty else column[: len(rows)] for column in columns]
    if totals := totals_in(columns) if totals is None else totals:
        kept = np.delete(np.arange(len(rows)), totals)
        columns, rows = [column.take(kept) for column in columns], rows[kept]
        notes.append(Note("skipped_totals", rows=len(totals)))
    return columns, rows + layout.start, notes


def _is_blank(cells: ArrowArray) -> np.ndarray:
    return pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)).to_numpy(zero_copy_only=False)


def _count_footnotes(columns: list[ArrowArray], rows: np.ndarray) -> int:
    """Of the last rows that have only a first cell, those from the first that is no name."""
    rows = rows[-_MOST_FOOTNOTES - _NAMES_SEEN :]
    if len(columns) < 2 or len(rows) < 3:
        return 0
    firsts = [tidy(columns[0][row].as_py()) for row in rows.tolist()]

    def may_be_note(at: int) -> bool:
        others = [column[int(rows[at])].as_py().strip() for column in columns[1:_JUDGED_COLUMNS]]
        is_cut_at_commas = re.match(_FOOTNOTE, firsts[at]) and ":" in firsts[at] and not all(others)
        return _is_name(firsts[at]) and bool(is_cut_at_commas or not any(others))

    end = len(rows)
    while end > max(2, len(rows) - _MOST_FOOTNOTES) and may_be_note(end - 1):
        end -= 1
    longest = max((len(first.split()) for first in firsts[:end] if _is_name(first)), default=0)
    for at in range(end, len(rows)):
        is_set_apart = rows[at] - rows[at - 1] > np.median(np.diff(rows[:end]))
        is_sentence = len(firsts[at].split()) >= max(_SENTENCE_WORDS, 2 * longest)
        is_rule = not any(letter.isalnum() for letter in firsts[at])
        if not longest or is_set_apart or is_sentence or is_rule or re.match(_FOOTNOTE, firsts[at]):
            return len(rows) - at
    return 0


def _is_name(text: str) -> bool:
    return kind_of(text) is CellKind.WORD and not re.match(DATE, text)
