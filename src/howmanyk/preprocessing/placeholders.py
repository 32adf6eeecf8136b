"""Numbers that stand for "unknown" or "never", such as -999."""

import re
from dataclasses import replace

import numpy as np

from howmanyk.io.table import Table

_SAMPLED_CELLS = 2**20
_FEWEST_CELLS = 3  # one or two are slips, and their rows are outliers
_SPELLING = r"-?(9{2,}[789]?(\.9+)?|8{3,}|7{3,})|-[1789]|-32768|32767|65535"
_FAR = 0.5  # of the range of the other values
_SPIKE = 5  # times as many cells as the next few values have


def find_placeholders(table: Table, names: list[str]) -> dict[str, list[float]]:
    step = 1 + len(table) // max(_SAMPLED_CELLS // max(len(names), 1), 2000)
    values = table.select(names, slice(None, None, step))
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    suspects = {end for end in np.unique(ends).tolist() if _is_spelt_like_one(end)}
    found = {names[at]: _of_column(values[:, at]) for at in np.flatnonzero(np.isin(ends, list(suspects)).any(axis=0))}
    found = {name: own for name, own in found.items() if own}
    # One that is sure in some columns is one in the others too, however rare it is there.
    sure = [value for own in found.values() for value in own if abs(value) > 99]
    for at in np.flatnonzero(np.isin(ends, sure).any(axis=0)):
        if own := _of_column(values[:, at], fewest=1):
            found[names[at]] = own
    return found


def _is_spelt_like_one(value: float) -> bool:
    return re.fullmatch(_SPELLING, f"{value:.7g}" if abs(value) < 1e6 else f"{value:.0f}") is not None


def _of_column(values: np.ndarray, fewest: int = _FEWEST_CELLS) -> list[float]:
    """At either end, a run of such numbers that stands clear of the rest."""
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    low, high = (_run_length(side) for side in (levels, levels[::-1]))
    rest, found = levels[low : len(levels) - high], []
    if len(rest) < 2:
        return []
    for side, own, run in ((levels, counts, low), (levels[::-1], counts[::-1], high)):
        for length in range(run, 0, -1):
            gap = abs(side[length] - side[length - 1])
            is_far = gap > _FAR * (rest[-1] - rest[0]) and abs(side[length - 1]) > 1
            # A scale may run from -1, but amounts that start at 0 have no -1 unless it means something else.
            is_negative = side[length - 1] < 0 <= side[length] and len(rest) > 10
            is_spike = own[length - 1] > _SPIKE * np.median(own[length : length + 5]) or gap > 1
            if own[:length].sum() >= fewest and (is_far or (is_negative and is_spike)):
                found += side[:length].tolist()
                break
    return sorted(found)


def _run_length(levels: np.ndarray) -> int:
    return next((at for at, level in enumerate(levels[:4].tolist()) if not _is_spelt_like_one(level)), 0)


def without_placeholders(table: Table, placeholders: dict[str, list[float]]) -> Table:
    if not placeholders:
        return table
    numbers = table.numbers.copy()
    for at, name in enumerate(table.numeric):
        if name in placeholders:  # in single precision too, so that 999.9 matches however it was stored
            column = numbers[:, at]
            column[np.isin(column.astype(np.float32), np.array(placeholders[name], np.float32))] = np.nan
    return replace(table, numbers=numbers)
