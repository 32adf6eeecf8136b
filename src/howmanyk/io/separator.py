"""Find the character between the cells of delimited text."""

import re
from itertools import islice
from statistics import mode

from howmanyk.errors import InputError
from howmanyk.io.lines import QUOTED, records
from howmanyk.io.prose import is_quoted_as_csv
from howmanyk.io.spelling import CellKind, kind_of

_SEPARATORS = ",;\t| "
_SEEN_RECORDS, _SEEN_LETTERS, _SEEN_WORDS = 50, 4000, 60
_NEARLY_ALL = 0.8


def separator_of(content: memoryview, named: str | None, is_prose: bool) -> str:
    if named:
        separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(named, named)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
            raise InputError(f"the separator must be one character, 'tab' or 'space'; got {separator!r}")
        return separator
    if told := re.match(rb'"?sep=([\t !#-~])"?[^\w\r\n]*[\r\n]', content):
        return told[1].decode()
    if is_prose:
        return "," if is_quoted_as_csv(content) else "\t"

    # What a quoted cell holds says nothing about the separator.
    head = islice(records(content, _SEPARATORS), _SEEN_RECORDS)
    lines = [re.sub(QUOTED, '"x"', record.decode().rstrip("\r\n").replace("\0", "")) for record in head] or [""]
    below_titles = lines[len(lines) // 4 :]
    sample = below_titles[: max(2, _SEEN_LETTERS * len(lines) // (1 + sum(map(len, lines))))]
    import clevercsv  # other formats need not wait for it

    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=_possible(lines))
    return (dialect and dialect.delimiter) or ";"


def _possible(lines: list[str]) -> list[str]:
    """In a file of one column, commas may belong to its numbers, and spaces to its sentences."""
    are_numbers = all(kind_of(line) is not CellKind.WORD and " " not in line.strip() for line in lines[1:])
    ruled_out = {",": are_numbers and "," not in lines[0], " ": _is_prose(lines)}
    return [mark for mark in _SEPARATORS if not ruled_out.get(mark)]


def _is_prose(lines: list[str]) -> bool:
    """Words are cells if most are numbers, or if they line up under a header with numbers in one place."""
    rows = [[kind_of(word) is CellKind.NUMBER for word in line.split()[:_SEEN_WORDS]] for line in lines]
    later = [row for row in rows[len(rows) // 3 :] if row] or [[]]
    width = mode(map(len, later))
    even = [row for row in later if len(row) == width]
    has_numbers = any(2 * sum(column) > len(even) for column in zip(*even, strict=True))
    has_header = any(max(2, width - 1) <= len(row) <= width for row in rows if row is rows[0] or not any(row))
    lines_up = len(even) >= _NEARLY_ALL * len(later) and has_numbers and has_header
    return not lines_up and 2 * sum(map(sum, later)) <= sum(map(len, later))
