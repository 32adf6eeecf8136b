"""Columns that are not numbers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io.numbers import tidied
from howmanyk.io.spelling import ALSO_LEVELS, COMMONLY_MISSING, DATE, MISSING, tidy
from howmanyk.io.table import Role

_MISSING = tuple(word for word in MISSING if word not in ALSO_LEVELS)
_SAMPLED_CELLS = 2000
_MOST_LEVELS = 50  # a column with more is text


def levels_of(cells: ArrowArray) -> tuple[np.ndarray, list[str]]:
    """Codes and sorted levels. Each level keeps the spelling of its first cell."""
    text = cells if pa.types.is_large_string(cells.type) else cells.cast(pa.string())
    spellings = pc.unique(text)
    keys = tidied(spellings, _MISSING)
    levels = pc.unique(keys).drop_null().sort()
    codes = pc.index_in(keys, levels).fill_null(-1).take(pc.index_in(text, spellings))
    firsts = spellings.take(pc.index_in(levels, keys)).to_pylist()
    return codes.to_numpy().astype(np.intp), [cell.strip() for cell in firsts]


def texts_of(columns: list[ArrowArray]) -> tuple[np.ndarray, ArrowArray]:
    """Codes and the different texts, in the order of their first rows."""
    kind = pa.large_string()
    parts = [pc.utf8_trim_whitespace(cells.cast(kind)) for cells in columns]
    parts = [
        pc.if_else(pc.is_in(cells, pa.array(COMMONLY_MISSING, kind)), None, cells).fill_null("") for cells in parts
    ]
    joined = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*parts, pa.scalar("\n", kind)))
    texts = pc.unique(joined)
    texts = texts.filter(pc.not_equal(texts, ""))
    return pc.index_in(joined, texts).fill_null(-1).to_numpy().astype(np.intp), texts


def role_of_text(cells: ArrowArray) -> Role:
    if pa.types.is_temporal(cells.type):
        return Role.DATE
    codes, levels = levels_of(cells[:: max(1, len(cells) // _SAMPLED_CELLS)])
    if len(levels) < 2:
        return Role.CONSTANT if levels else Role.EMPTY
    if np.mean([bool(re.match(DATE, tidy(level))) for level in levels[:: 1 + len(levels) // 50]]) > 0.8:
        return Role.DATE
    if (codes < 0).mean() > 0.5:
        return Role.MOSTLY_EMPTY
    return Role.CATEGORY if len(levels) <= max(2, min(_MOST_LEVELS, (codes >= 0).sum() // 2)) else Role.TEXT
