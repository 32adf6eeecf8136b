"""Columns that are not numbers."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.io.numbers import tidied
from howmanyk.io.spelling import DATE, tidy


def levels_of(cells: Any) -> tuple[np.ndarray, list[str]]:
    """Codes and sorted levels. Each level keeps the spelling of its first cell."""
    text = cells.cast(pa.string())
    keys = tidied(text)
    levels = pc.unique(keys).drop_null().sort()
    firsts = text.take(pc.index_in(levels, keys)).to_pylist()
    return pc.index_in(keys, levels).fill_null(-1).to_numpy().astype(np.intp), [cell.strip() for cell in firsts]


def kind_of_text(cells: Any) -> str:
    if pa.types.is_temporal(cells.type):
        return "a date"
    codes, levels = levels_of(cells[:: max(1, len(cells) // 2000)])
    if not levels:
        return "empty"
    if np.mean([bool(re.match(DATE, tidy(level))) for level in levels[:: 1 + len(levels) // 50]]) > 0.8:
        return "a date"
    return "a category" if len(levels) <= max(2, min(50, (codes >= 0).sum() // 2)) else "text"
