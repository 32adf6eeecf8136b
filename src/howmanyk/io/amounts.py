"""The numbers in columns of text, well enough to add them up before their formats are decided."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io import spelling
from howmanyk.io.numbers import tidied

_SEEN_CELLS = 30  # at each end of a column
_MOST_DECIMALS = 9


def decimal_marks(head: list[ArrowArray], tail: list[ArrowArray]) -> dict[int, str]:
    """For each column of numbers. It is "" if no cell has decimals for certain: 1.234 then adds up as 1234."""
    marks = {}
    for at, (first, last) in enumerate(zip(head, tail, strict=True)):
        texts = map(spelling.tidy, first[:_SEEN_CELLS].to_pylist() + last[-_SEEN_CELLS:].to_pylist())
        numerals = [spelling.numeral_in(text) for text in texts if text not in spelling.MISSING]
        votes = [numeral.marks for numeral in numerals if numeral]
        if 2 * len(votes) > len(numerals):
            marks[at] = max(["", ".", ","], key=votes.count)
    return marks


def amounts(columns: list[ArrowArray], marks: dict[int, str]) -> np.ndarray:
    return np.column_stack([_numbers(columns[at], mark).to_numpy(zero_copy_only=False) for at, mark in marks.items()])


def _numbers(cells: ArrowArray, mark: str) -> ArrowArray:
    with suppress(pa.ArrowInvalid):
        if mark == "." or not pc.any(pc.match_substring(cells, ".")).as_py():
            return pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
    parts = pc.extract_regex(pc.replace_substring(tidied(cells), "\N{MINUS SIGN}", "-"), spelling.NUMBER)
    digits = pc.replace_substring_regex(pc.struct_field(parts, "digits"), rf"[^\de+{mark}-]", "")
    digits = pc.replace_substring(digits, ",", ".")
    values = pc.if_else(pc.match_substring_regex(digits, spelling.DIGITS["."]), digits, None).cast(pa.float64())
    signs = pc.binary_join_element_wise(*(pc.struct_field(parts, name) for name in ("sign", "late_sign", "end")), "")
    return pc.if_else(pc.match_substring_regex(signs, r"-|\(.*\)"), pc.negate(values), values)


def steps_of(values: np.ndarray) -> np.ndarray:
    """What each seems to be rounded to: 0.01 for 12.34, and 1 for 1200."""
    scaled = values[..., None] * 10.0 ** np.arange(_MOST_DECIMALS)
    is_finer = abs(scaled - np.rint(scaled)) > 1e-13 * abs(scaled)
    return 10.0 ** -is_finer.sum(axis=-1)
