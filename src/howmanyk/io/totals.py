"""Find totals and subtotals: rows that hold the sums or means of rows above them, too exactly for chance.

Each match is given the chance that an ordinary row would make it. Zeros and constants always would, and small whole
numbers often. A label makes a match less likely to be chance, but is never enough without one.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from howmanyk.aliases import ArrowArray
from howmanyk.io.amounts import amounts, decimal_marks, steps_of
from howmanyk.io.spelling import tidy

_SURE = 1e-5  # a chance below this makes a total
_POSSIBLE = 0.05  # one below this does, if the subtotals that follow bear it out
_LABELLED = 0.003  # how much less likely a label makes it
_PLACES = 4  # about how many rows could have been the one that follows
_COARSE = 0.1  # a mean that an ordinary cell meets this often, as on a rating scale, shows nothing
_FEW_ROWS = 4  # counters add up over fewer: 0 + 1 + 2 = 3
_AMONG_FEW = 0.002  # so the chance is never taken for less there
_TOWERING = 1.5  # times as far out as any ordinary cell
_CENTRAL = 0.25  # standard deviations from the mean
_LOOK_AHEAD, _LEVELS = 5, 30  # subtotals
_JUDGED_COLUMNS, _SAMPLED_ROWS, _LAST_ROWS, _LABEL_ROWS = 60, 1000, 8, 20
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
    label: Label | None = None  # of the latest total

    def after(self, match: _Match) -> _Ledger:
        starts = (self.starts[0], *self.starts[1:][-_LEVELS:], match.tally)
        return _Ledger(match.tally, starts, match.label or self.label or frozenset())


def totals_in(columns: Columns) -> list[int]:
    return totals_in_pieces(lambda _: columns, 1)[0]


def totals_in_pieces(read: Callable[[int], Columns], n_pieces: int) -> list[list[int]]:
    """The totals among each piece's rows. A long table is added up only if its start or its end hints at any."""
    found: list[list[int]] = [[] for _ in range(n_pieces)]
    head = [column[:_SAMPLED_ROWS] for column in read(0)[:_JUDGED_COLUMNS]]
    tail = [column[-_SAMPLED_ROWS:] for column in read(n_pieces - 1)[:_JUDGED_COLUMNS]]
    if not (marks := decimal_marks(head, tail)):
        return found
    with np.errstate(all="ignore"):
        values, nothing = amounts(head, marks), np.zeros((3, len(marks)))
        steps, ledger = np.nanmin(steps_of(values), axis=0, initial=1), _Ledger(nothing, (nothing,))
        is_long = min(len(head[0]), len(tail[0])) == _SAMPLED_ROWS
        if is_long and not _ends_oddly(amounts(tail, marks)) and not _Batch(head, values, steps, 0).totals(ledger)[0]:
            return found
        for at in range(n_pieces):
            columns = read(at)[:_JUDGED_COLUMNS]
            for top in range(0, size := len(columns[0]), _BATCH_ROWS):
                cells = [column[top : top + _BATCH_ROWS] for column in columns]
                n_last = max(0, top + len(cells[0]) + _LAST_ROWS - size) if at == n_pieces - 1 else 0
                rows, ledger = _Batch(cells, amounts(cells, marks), steps, n_last).totals(ledger)
                found[at] += [top + row for row in rows]
    return found


def _ends_oddly(values: np.ndarray) -> bool:
    """One of the last rows is far out like a sum, central like a mean, or lacks a number that the others have."""
    above, last = np.ma.masked_invalid(values[:-_LAST_ROWS]), values[-_LAST_ROWS:]
    middle = above.mean(axis=0).filled(np.nan)
    reach, distance = abs(above - middle).max(axis=0).filled(np.nan), abs(last - middle)
    is_central = distance < _CENTRAL * above.std(axis=0).filled(np.nan)
    is_odd = (distance > _TOWERING * reach) | (np.isnan(last) & (above.count(axis=0) == len(above)))
    return bool(is_odd.any() or (2 * is_central.sum(axis=1) > np.isfinite(last).sum(axis=1)).any())


@dataclass(frozen=True)
class _Batch:
    cells: Columns
    values: np.ndarray
    steps: np.ndarray  # what each column is rounded to
    n_last: int  # how many of these rows are among the table's last

    def totals(self, ledger: _Ledger) -> tuple[list[int], _Ledger]:
        found: list[int] = []
        top = 0
        while match := next((one for one in self._matches(top, ledger) if self._is_borne_out(one, ledger)), None):
            found.append(match.row)
            top, ledger = match.row + 1, ledger.after(match)
        return found, replace(ledger, tally=ledger.tally + _tallies(self.values[top:]).sum(axis=1))

    def _is_borne_out(self, match: _Match, ledger: _Ledger) -> bool:
        chance = match.chance
        for _ in range(_LOOK_AHEAD):
            ledger = ledger.after(match)
            later = self._matches(match.row + 1, ledger, is_settled=False)
            alike = (one for one in later if one.label == match.label or one.label & match.label)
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
            is_whole = (np.isclose(values, group[1]) | np.isnan(values)).all(axis=1)
            chances = np.full(len(values), np.inf)
            chances[rows] = _chances(values[rows], group[:, rows], self.steps, is_last[rows])
            may_close = (is_last | (n_above == 0)) & (ledger.label is not None)  # several groups at once
            for row in np.flatnonzero(may_close).tolist():
                groups = above[:, row, None] - np.stack(ledger.starts, axis=1)
                chances[row] = min(chances[row], _chances(values[[row]], groups, self.steps, np.array([True])).min())
            for row in np.flatnonzero(chances <= 1).tolist():
                label = self._label(top + row, int(n_above[row]))
                chance = chances[row] * _odds(label, ledger.label, is_settled, is_whole[row])
                if chance < _POSSIBLE and (chances[row] < 1 or n_above[row] == 1):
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


def _odds(label: Label, latest: Label | None, is_settled: bool, is_whole: bool) -> float:
    """A label counts if it is a usual one, or like that of the latest total. So does the lack of one, where a
    total without one `is_settled` and every number in this row adds up.
    """
    is_usual = any(word in _WORDS for _, word in label)
    if latest and label & latest:
        return _LABELLED ** (1 + (is_usual or is_settled))
    return _LABELLED if is_usual or (is_settled and is_whole and label == latest) else 1


def _tallies(values: np.ndarray) -> np.ndarray:
    is_number = np.isfinite(values)
    numbers = np.where(is_number, values, 0)
    return np.stack([is_number, numbers, numbers**2])


def _chances(values: np.ndarray, group: np.ndarray, steps: np.ndarray, is_expected: np.ndarray) -> np.ndarray:
    """For each row, how likely an ordinary one is to match its group's sums or means so well; infinite for no match."""
    count, total, squares = group
    n_rows, mean, own_steps = count.max(axis=1), total / count, steps_of(values)
    spread, distance = np.sqrt(np.maximum(squares / count - mean**2, 0)), abs(values - mean)
    slack = np.minimum(count / 2, np.sqrt(count)) * steps + 1e-9 * abs(total)  # the cells above are rounded too
    is_filled = np.isfinite(values) & (values != 0) & (count > 0)
    n_filled = (np.isfinite(values) & ((values != 0) | (total != 0))).sum(axis=1)

    sum_error, mean_error = abs(values - total), distance
    is_sum = is_filled & (sum_error <= own_steps / 2 + slack)
    is_mean = is_filled & (mean_error <= own_steps / 2 + slack / count)
    width = np.maximum(2.5 * spread, distance)  # over which an ordinary cell could lie
    of_sum, of_mean = (np.fmin(1, np.maximum(own_steps, 2 * error) / width) for error in (sum_error, mean_error))
    heights = np.where(is_sum & (of_sum < 1), total**2 / squares, 0)  # in cells, were they all of one size
    n_towering = (heights > _TOWERING**2).sum(axis=1)  # few ordinary rows dwarf the others, let alone in two columns
    rarity = np.where(n_towering > 1, _POSSIBLE, 1) / heights.max(axis=1)
    # Unless a total is expected there, any of the group's rows could have been the one to match.
    tries = np.where(is_expected, 1, n_rows)
    as_sum = _jointly(of_sum, is_sum, n_filled) * np.where(n_towering > 0, rarity, tries)
    as_mean = _jointly(of_mean, is_mean & (of_mean < _COARSE), n_filled) * tries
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
