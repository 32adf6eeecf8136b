"""Find totals and subtotals: rows that hold the sums or means of rows above them, too exactly for chance.

Each match is given the chance that an ordinary row would make it. Zeros and constants always would, and small whole
numbers often. A label makes a match less likely to be chance, but is never enough without one.
In doubt, a row stays.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io.number_formats import NumberFormat, style_of
from howmanyk.io.numbers import numbers_in, tidied
from howmanyk.io.spelling import OTHER_MARK, tidy

_SURE = 1e-5  # a chance below this makes a total
_POSSIBLE = 0.05  # one below this does, if the subtotals that follow bear it out
_LABELLED = 0.003  # how much less likely a label makes it
_PLACES = 4  # about how many rows could have been the one that follows
_COARSE = 0.1  # a mean that an ordinary cell meets this often, as on a rating scale, shows nothing
_AS_MEAN = 5  # ordinary rows gather at the mean, and one that stays does little harm
_MOST_ROUNDING = 0.002  # of a sum; small whole numbers are counts, which add up exactly
_FLOAT_ERROR, _SPREAD_ERROR = 1e-12, 1e-7  # of a sum, and of a spread that comes from sums of squares
_FEW_ROWS = 4  # counters add up over fewer: 0 + 1 + 2 = 3
_AMONG_FEW = 0.002  # so the chance is never taken for less there
_TOWERING = 1.5  # times as far out as any ordinary cell
_CENTRAL = 0.25  # standard deviations from the mean
_LOOK_AHEAD, _LEVELS = 5, 30  # subtotals
_JUDGED_COLUMNS, _SAMPLED_ROWS, _LAST_ROWS, _LABEL_ROWS = 60, 1000, 8, 20
_SEEN_CELLS, _MOST_DECIMALS = 30, 9
_ADDED_COLUMNS = 4  # of a long table, in which each shows much
_FIRST_WINDOW, _BATCH_ROWS = 32, 2**15
_WORDS = {"total", "totals", "subtotal", "sum", "summe", "gesamt", "mean", "average", "avg"}

Columns = list[ArrowArray]
Label = frozenset[tuple[int, str]]  # the words and blanks of a row that the rows above lack, with their columns


class _Match(NamedTuple):
    row: int
    chance: float
    label: Label
    tally: np.ndarray  # of all ordinary rows above it


@dataclass(frozen=True)
class _Ledger:
    """A tally is the count, the sum and the sum of squares of each column, over the ordinary rows so far."""

    tally: np.ndarray
    starts: tuple[np.ndarray, ...]  # the tally at the top of the table, and at the latest totals
    label: Label = frozenset()  # of the latest total

    @classmethod
    def empty(cls, width: int) -> _Ledger:
        nothing = np.zeros((3, width))
        return cls(nothing, (nothing,))

    def after(self, match: _Match) -> _Ledger:
        starts = (self.starts[0], *self.starts[1:][-_LEVELS:], match.tally)
        return _Ledger(match.tally, starts, match.label or self.label)


def totals_in(columns: Columns) -> list[int]:
    return totals_in_pieces(lambda _: columns, 1)[0]


def totals_in_pieces(read: Callable[[int], Columns], n_pieces: int) -> list[list[int]]:
    """The totals among each piece's rows. A long table is added up only if its start or its end hints at any."""
    found: list[list[int]] = [[] for _ in range(n_pieces)]
    head = [column[:_SAMPLED_ROWS] for column in read(0)[:_JUDGED_COLUMNS]]
    tail = [column[-_SAMPLED_ROWS:] for column in read(n_pieces - 1)[:_JUDGED_COLUMNS]]
    formats = {at: one for at, ends in enumerate(zip(head, tail, strict=True)) if (one := _format_of(*ends))}
    if not formats:
        return found
    with np.errstate(all="ignore"):
        values = _amounts(head, formats)
        steps = _steps_of(values).min(axis=0, initial=1)
        is_long = min(len(head[0]), len(tail[0])) == _SAMPLED_ROWS
        if is_long and not _Batch(head, values, steps, 0).totals(_Ledger.empty(len(formats)))[0]:
            if not (telling := _odd_columns(_amounts(tail, formats))):
                return found
            formats, steps = dict(list(formats.items())[at] for at in telling), steps[telling]
        ledger = _Ledger.empty(len(formats))
        for at in range(n_pieces):
            columns = read(at)[:_JUDGED_COLUMNS]
            for top in range(0, size := len(columns[0]), _BATCH_ROWS):
                cells = [column[top : top + _BATCH_ROWS] for column in columns]
                n_last = max(0, top + len(cells[0]) + _LAST_ROWS - size) if at == n_pieces - 1 else 0
                rows, ledger = _Batch(cells, _amounts(cells, formats), steps, n_last).totals(ledger)
                found[at] += [top + row for row in rows]
    return found


def _format_of(head: ArrowArray, tail: ArrowArray) -> NumberFormat | None:
    """Good enough to add the column up by, before the table's formats are decided. IDs are not added up."""
    style = style_of(pa.array(head[:_SEEN_CELLS].to_pylist() + tail[-_SEEN_CELLS:].to_pylist(), pa.string()))
    if not style or style.is_code or style.boolean:
        return None
    mark = "," if "," in style.ambiguous else "."
    decimal = style.decimal or (OTHER_MARK[mark] if style.ambiguous and style.n_short else mark)
    return NumberFormat(decimal=decimal, unit=style.unit, abbreviated=style.abbreviated)


def _amounts(columns: Columns, formats: dict[int, NumberFormat]) -> np.ndarray:
    return np.column_stack([numbers_in(columns[at], one) for at, one in formats.items()])


def _steps_of(values: np.ndarray) -> np.ndarray:
    """What each seems to be rounded to: 0.01 for 12.34, and 1 for 1200."""
    scaled = values[..., None] * 10.0 ** np.arange(_MOST_DECIMALS)
    is_finer = abs(scaled - np.rint(scaled)) > 1e-13 * abs(scaled)
    return 10.0 ** -is_finer.sum(axis=-1)


def _odd_columns(values: np.ndarray) -> list[int]:
    """The few to add up, if a last row is far out like a sum, central like a mean, or lacks a number."""
    above, last = np.ma.masked_invalid(values[:-_LAST_ROWS]), values[-_LAST_ROWS:]
    middle = above.mean(axis=0).filled(np.nan)
    reach, distance = abs(above - middle).max(axis=0).filled(np.nan), abs(last - middle)
    is_central = distance < _CENTRAL * above.std(axis=0).filled(np.nan)
    is_odd = (distance > _TOWERING * reach) | (np.isnan(last) & (above.count(axis=0) == len(above)))
    if not is_odd.any() and not (2 * is_central.sum(axis=1) > np.isfinite(last).sum(axis=1)).any():
        return []
    height = np.nan_to_num(distance / reach).max(axis=0)
    return np.lexsort([~is_central[-1], -height * (height > _TOWERING)])[:_ADDED_COLUMNS].tolist()


@dataclass(frozen=True)
class _Batch:
    cells: Columns
    values: np.ndarray
    steps: np.ndarray  # what each column is rounded to
    n_last: int  # how many of these rows are among the table's last

    def totals(self, ledger: _Ledger) -> tuple[list[int], _Ledger]:
        found: list[_Match] = []
        top = 0
        while match := next((one for one in self._matches(top, ledger) if self._is_borne_out(one, ledger)), None):
            found.append(match)
            top, ledger = match.row + 1, ledger.after(match)
        return self._set_apart(found), replace(ledger, tally=ledger.tally + _tallies(self.values[top:]).sum(axis=1))

    def _set_apart(self, found: list[_Match]) -> list[int]:
        """But for the table's last row, a total needs a label that is not as often on rows which do not add up."""
        n_totals = Counter(mark for match in found for mark in match.label)

        @cache
        def is_telling(mark: tuple[int, str]) -> bool:
            cells, word = self.cells[mark[0]], mark[1]
            bears = pc.match_substring(tidied(cells), word) if word else pc.equal(pc.utf8_trim_whitespace(cells), "")
            return 2 * n_totals[mark] >= pc.sum(bears, min_count=0).as_py()

        last = len(self.values) - 1 if self.n_last else None
        commonest_first = ((one.row, sorted(one.label, key=n_totals.__getitem__, reverse=True)) for one in found)
        return [row for row, label in commonest_first if row == last or any(map(is_telling, label))]

    def _is_borne_out(self, match: _Match, ledger: _Ledger) -> bool:
        chance = match.chance
        for _ in range(_LOOK_AHEAD):
            ledger = ledger.after(match)
            later = self._matches(match.row + 1, ledger, is_settled=False)
            alike = (one for one in later if one.label & match.label)
            if chance < _SURE or not (following := next(alike, None)):
                break
            match, chance = following, chance * following.chance * _PLACES
        return chance < _SURE

    def _matches(self, top: int, ledger: _Ledger, is_settled: bool = True) -> Iterator[_Match]:
        """The rows from `top` on that may be totals, if none between is. Most groups are short, so windows grow."""
        size, tally, window = len(self.values), ledger.tally, _FIRST_WINDOW
        while top < size:
            values = self.values[top : top + window]
            own = _tallies(values)
            running = own.cumsum(axis=1) + tally[:, None]
            above, tally = running - own, running[:, -1]
            group = above - ledger.starts[-1][:, None]
            is_last = np.arange(top, top + len(values)) >= size - self.n_last
            n_above = group[0].max(axis=1)
            may_be_sum = (abs(values - group[1]) <= 0.5 + np.sqrt(group[0]) * self.steps) & (values != 0)
            rows = np.flatnonzero(is_last | (n_above < _SAMPLED_ROWS) | may_be_sum.any(axis=1))
            chances = np.full(len(values), np.inf)
            chances[rows] = _chances(values[rows], group[:, rows], self.steps, is_last[rows])
            may_close = (is_last | (n_above == 0)) & (len(ledger.starts) > 1)  # several groups at once
            for row in np.flatnonzero(may_close).tolist():
                groups = above[:, row, None] - np.stack(ledger.starts, axis=1)
                chances[row] = min(chances[row], _chances(values[[row]], groups, self.steps, np.array([True])).min())
            for row in np.flatnonzero(chances <= 1).tolist():
                label = self._label(top + row, int(n_above[row]))
                chance = chances[row] * _odds(label, ledger.label, is_settled)
                is_copy = n_above[row] == 1
                if chance < _POSSIBLE and (label or is_last[row]) and (chances[row] < 1 or is_copy):
                    chance = 1 / _PLACES if is_copy and not is_settled else chance  # a repeated row bears nothing out
                    yield _Match(top + row, chance, label, above[:, row])
            top, window = top + window, 4 * window

    def _label(self, row: int, n_above: int) -> Label:
        start = max(0, row - min(n_above or _LABEL_ROWS, _LABEL_ROWS))
        label = set()
        for at, column in enumerate(self.cells):
            *above, own = column[start : row + 1].to_pylist()
            label |= {(at, word) for word in _words(own).difference(*map(_words, above))}
        return frozenset(label)


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{2,}", tidy(cell))) if cell.strip() else {""}


def _odds(label: Label, latest: Label, is_settled: bool) -> float:
    """A label counts if it is a usual one, or like that of the latest total; doubly if that one `is_settled`."""
    is_usual = any(word in _WORDS for _, word in label)
    if label & latest:
        return _LABELLED ** (1 + (is_usual or is_settled))
    return _LABELLED if is_usual else 1


def _tallies(values: np.ndarray) -> np.ndarray:
    is_number = np.isfinite(values)
    numbers = np.where(is_number, values, 0)
    return np.stack([is_number, numbers, numbers**2])


def _chances(values: np.ndarray, group: np.ndarray, steps: np.ndarray, is_expected: np.ndarray) -> np.ndarray:
    """For each row, how likely an ordinary one is to match its group's sums or means so well; infinite for no match."""
    count, total, squares = group
    n_rows, mean, own_steps = count.max(axis=1), total / count, _steps_of(values)
    spread, distance = np.sqrt(np.maximum(squares / count - mean**2, 0)), abs(values - mean)
    rounding = np.minimum(count / 2, np.sqrt(count)) * steps  # the cells above are rounded too
    slack = np.minimum(rounding, _MOST_ROUNDING * abs(total)) + _FLOAT_ERROR * abs(total)
    is_filled = np.isfinite(values) & (values != 0) & (count > 0)
    n_filled = (np.isfinite(values) & ((values != 0) | (total != 0))).sum(axis=1)

    sum_error, mean_error = abs(values - total), distance
    is_sum = is_filled & (sum_error <= own_steps / 2 + slack)
    is_mean = is_filled & (mean_error <= own_steps / 2 + slack / count)
    width = np.maximum(2.5 * spread, distance)  # over which an ordinary cell could lie
    finest = np.maximum(own_steps, _SPREAD_ERROR * abs(mean))
    of_sum, of_mean = (np.fmin(1, np.maximum(finest, 2 * error) / width) for error in (sum_error, mean_error))
    of_sum[np.isclose(total**2, squares)] = 1  # under one number and zeros, a sum is only a copy
    heights = np.where(is_sum & (of_sum < 1), total**2 / squares, 0)  # in cells, were they all of one size
    n_towering = (heights > _TOWERING**2).sum(axis=1)  # few ordinary rows dwarf the others, let alone in two columns
    rarity = np.where(n_towering > 1, _POSSIBLE, 1) / heights.max(axis=1)
    # Unless a total is expected there, any of the group's rows could have been the one to match.
    tries = np.where(is_expected, 1, n_rows)
    as_sum = _jointly(of_sum, is_sum, n_filled) * np.where(n_towering > 0, rarity, tries)
    as_mean = _jointly(of_mean, is_mean & (of_mean < _COARSE), n_filled) * tries * _AS_MEAN
    as_mean[2 * is_mean.sum(axis=1) <= n_filled] = np.inf
    chances = np.fmin(as_sum, as_mean)
    chances = np.where(n_rows < _FEW_ROWS, np.maximum(chances, _AMONG_FEW), chances)
    is_copy = (n_rows == 1) & (n_filled > 0) & (2 * is_sum.sum(axis=1) > n_filled)
    return np.where(n_rows > 1, chances, np.where(is_copy, 1, np.inf))


def _jointly(chances: np.ndarray, matches: np.ndarray, n_filled: np.ndarray) -> np.ndarray:
    """IDs and ratios do not add up, so any columns may be the ones that match."""
    n_matches = matches.sum(axis=1)
    choices = _CHOICES[n_filled, n_matches]
    return np.where(n_matches > 0, np.where(matches, chances, 1).prod(axis=1) * choices, np.inf)


_CHOICES = np.array([[math.comb(n, k) for k in range(_JUDGED_COLUMNS + 1)] for n in range(_JUDGED_COLUMNS + 1)], float)
