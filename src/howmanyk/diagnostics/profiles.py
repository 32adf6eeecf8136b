"""What each cluster is like, and what sets it apart."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.diagnostics.ranks import Standing
from howmanyk.io.spelling import tidy
from howmanyk.io.table import Role
from howmanyk.kernels.clustering import group_means, means_from, squared_distances
from howmanyk.model.tally import Tally
from howmanyk.preprocessing.encoders.dates import as_time
from howmanyk.preprocessing.encoders.periodic import Periodic, off_circle, on_circle
from howmanyk.wording import figure

CLEAR = 0.45  # the strength from which a trait is worth a mention
_FAINT, _MOST_FAINT = 0.15, 2  # a cluster with no clear trait gets a few from this strength
_MIDDLE = 0.17  # how far from a half the mean rank of a "mid" cluster may be
_MEASURED = (None, Role.MOSTLY_EMPTY, Role.BESIDE_TEXT)
_MOST_COMPARED = 100  # columns; of more, only those that part the clusters best can be traits
_MEMBERS = 3


@dataclass(frozen=True)
class Trait:
    column: str
    kind: Literal["high", "low", "mid", "mostly", "around"]  # "mostly" for a category; "around" for what wraps or dates
    strength: float  # 0 if the cluster is like the other rows, 1 if the column alone tells it from them
    level: str = ""
    share: float = 0.0


@dataclass(frozen=True, kw_only=True)
class ClusterSummary:
    cluster: int
    size: int
    share: float
    typical: dict[str, float | str] = field(default_factory=dict)  # the median, or the commonest level
    means: dict[str, float] = field(default_factory=dict)
    rates: dict[str, dict[str, float]] = field(default_factory=dict)  # [flag or category][level]
    totals: dict[str, float] = field(default_factory=dict)  # the cluster's share of the column's sum
    ranks: dict[str, float] = field(default_factory=dict)  # the mean share of all rows below one of its own
    traits: list[Trait] = field(default_factory=list)  # the strongest first
    words: list[str] = field(default_factory=list)  # that set its texts apart
    members: list[int] = field(default_factory=list)  # typical rows of the display sample


class Profiler:
    """It summarises the clusters of any cut of the display sample."""

    def __init__(self, sample: DisplaySample) -> None:
        self._sample, table = sample, sample.table
        others = {*sample.categories, *sample.dates}
        self.measured = [n for n in table.numeric if n not in others and sample.set_aside.get(n) in _MEASURED]
        self.measured = [] if sample.word_counts else self.measured
        self._levels = {name: table.categories(name)[1] for name in sample.categories}

    @cached_property
    def _standardised(self) -> np.ndarray:
        values = self._sample.table.select(self.measured)
        values = np.nan_to_num(values - np.nan_to_num(np.fmin.reduce(values)), posinf=0)
        values = (values / np.maximum(values.max(axis=0), np.finfo(values.dtype).tiny)).astype(np.float32)
        return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-30)

    def telling(self, cut: Cut, count: int) -> list[str]:
        """The measured columns with most of their variance between the clusters, in the table's order."""
        if len(self.measured) <= count:
            return self.measured
        sizes = np.bincount(cut.labels + 1, minlength=cut.k + 1)[1:]
        means = group_means(self._standardised, np.ones(len(cut.labels)), cut.labels, cut.k)
        shares = sizes @ np.square(np.nan_to_num(means))
        best = {self.measured[at] for at in np.argsort(-shares, kind="stable")[:count]}
        return [name for name in self.measured if name in best or name in self._sample.described]

    def summarise(self, cut: Cut, rows: int, exact: Tally | None, wanted: Collection[str] = ()) -> list[ClusterSummary]:
        """`exact` is from all the table's rows, and overrides what the sample says. `wanted` adds to the columns."""
        sample, compared = self._sample, self.telling(cut, _MOST_COMPARED)
        shown = {*compared, *wanted}
        measured = [name for name in self.measured if name in shown]
        tally = Tally.of(sample.table, sample.weights, cut.labels, cut.k, sample.categories)
        tally = tally if exact is None else replace(exact, levels=tally.levels | exact.levels)
        summaries = [
            ClusterSummary(cluster=number, size=size, share=size / rows, members=members)
            for number, size, members in zip(cut.numbers, cut.sizes, self._members(cut), strict=True)
        ]
        for summary, words in zip(
            summaries, sample.terms.distinguishing(cut.labels, cut.k) if sample.terms else [], strict=False
        ):
            summary.words.extend(words)
        self._add_ranks(summaries, cut, measured)
        self._add_sums(summaries, tally, measured)
        self._add_levels(summaries, tally)
        self._add_times_and_angles(summaries, cut)

        names = list(dict.fromkeys([*sample.table.names, *sample.dates]))
        telling = {*compared, *sample.categories, *sample.dates, *sample.periods}.difference(sample.only_described)
        for summary in summaries:
            typical = {name: summary.typical.pop(name) for name in names if name in summary.typical}
            summary.typical.update(typical)
            traits = [one for one in summary.traits if one.column in telling and cut.k > 1]
            traits.sort(key=lambda one: -one.strength)
            faint = [one for one in traits[:_MOST_FAINT] if one.strength >= _FAINT and not sample.is_opaque]
            summary.traits[:] = [one for one in traits if one.strength >= CLEAR] or faint
        return summaries

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self._sample.matrix / (np.abs(self._sample.matrix).max() or 1)  # so that squares cannot overflow

    def _members(self, cut: Cut) -> list[list[int]]:
        """The rows nearest to each cluster's mean, without copies."""
        matrix = self._matrix
        means = np.nan_to_num(group_means(matrix, self._sample.weights, cut.labels, cut.k))
        squares = squared_distances(matrix, means, cut.labels)
        order = np.lexsort((squares, cut.labels))
        order = order[np.append(True, np.diff(squares[order]).astype(bool) | np.diff(cut.labels[order]).astype(bool))]
        bounds = np.searchsorted(cut.labels[order], np.arange(cut.k + 1))
        return [order[bounds[at] : bounds[at + 1]][:_MEMBERS].tolist() for at in range(cut.k)]

    def _add_ranks(self, summaries: list[ClusterSummary], cut: Cut, measured: list[str]) -> None:
        names = [name for name in measured if name not in self._sample.periods]
        if not names:
            return
        found = Standing.of(self._sample.table.select(names), self._sample.weights, cut.labels, cut.k)
        is_mid = (np.abs(found.ranks - 0.5) < _MIDDLE) & (found.alone >= CLEAR) & (found.alone > np.abs(found.deltas))
        is_mid &= np.abs(found.deltas) < 1 - _FAINT
        strengths = np.where(is_mid, np.maximum(0.8 * found.alone, CLEAR), np.abs(found.deltas))  # an extreme says more
        for at, summary in enumerate(summaries):
            for column in np.flatnonzero(~np.isnan(found.medians[at])).tolist():
                name, strength = names[column], float(strengths[at, column])
                summary.typical[name], summary.ranks[name] = (
                    float(found.medians[at, column]),
                    float(found.ranks[at, column]),
                )
                if is_mid[at, column]:
                    summary.traits.append(Trait(name, "mid", strength))
                elif strength >= _FAINT:
                    summary.traits.append(Trait(name, "high" if found.deltas[at, column] > 0 else "low", strength))

    def _add_sums(self, summaries: list[ClusterSummary], tally: Tally, measured: list[str]) -> None:
        flags, plain = self._sample.flags, {name for name in measured if name not in self._sample.periods}
        means, sums = means_from(tally.sums), tally.sums[0]
        has_total = (sums >= 0).all(axis=0) & (sums.sum(axis=0) > 0) & np.isfinite(sums).all(axis=0)
        for column, name in enumerate(tally.numeric):
            for at, summary in enumerate(summaries if name in plain or name in flags else []):
                if not np.isfinite(mean := float(means[at, column])):
                    continue
                if name in flags:
                    summary.rates[name] = {"0": 1 - mean, "1": mean}
                else:
                    summary.means[name] = mean
                if has_total[column]:
                    summary.totals[name] = float(sums[at, column] / sums[:, column].sum())

    def _add_levels(self, summaries: list[ClusterSummary], tally: Tally) -> None:
        """The commonest levels, and how much commoner a level is in the cluster than outside it."""
        for name, seen in self._levels.items():
            spellings = {tidy(level): level for level in seen}
            levels, masses = [spellings.get(key, key) for key in tally.levels[name]], [*tally.levels[name].values()]
            by_group = np.array(masses).T
            for own, summary in zip(by_group, summaries, strict=False):
                if not own.any():
                    continue
                shares, rest = own / own.sum(), np.maximum(by_group.sum(axis=0) - own, 0)
                summary.typical[name] = levels[shares.argmax()]
                summary.rates.setdefault(name, dict(zip(levels, shares.tolist(), strict=True)))
                if rest.any():
                    leads = shares - rest / rest.sum()
                    top = int(leads.argmax())
                    summary.traits.append(Trait(name, "mostly", float(leads[top]), levels[top], float(shares[top])))

    def _add_times_and_angles(self, summaries: list[ClusterSummary], cut: Cut) -> None:
        """These have no high and low. A cluster stands out if the other rows lie further from its middle."""
        sample = self._sample
        columns: dict[str, tuple[np.ndarray, Periodic | None]] = {
            name: (sample.table.select([name])[:, 0], one) for name, one in sample.periods.items()
        }
        columns |= {name: (days, Periodic(1.0) if one.wraps else None) for name, (one, days) in sample.dates.items()}
        for name, (cells, periodic) in columns.items():
            present = np.isfinite(cells)
            values, weights, labels = cells[present], sample.weights[present], cut.labels[present]
            for at, summary in enumerate(summaries):
                own, rest = weights * (labels == at), weights * (labels != at)
                if not own.any():
                    continue
                middle, distances = _middle(values, own, periodic)
                summary.typical[name] = as_time(middle, wraps=periodic is not None) if name in sample.dates else middle
                if rest.any():
                    radius = np.quantile(distances, 0.75, weights=own, method="inverted_cdf")
                    strength = 1 - float(np.average(distances <= radius, weights=rest)) / 0.75
                    summary.traits.append(Trait(name, "around", strength, figure(summary.typical[name])))


def _middle(values: np.ndarray, weights: np.ndarray, periodic: Periodic | None) -> tuple[float, np.ndarray]:
    """The median, or the mean round the circle; and each value's distance from it."""
    if periodic is None:
        middle = float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
        return middle, np.abs(values - middle)
    period = periodic.period
    middle = float(off_circle(weights @ on_circle(values, period), period, periodic.start))
    return middle, np.abs((values - middle + period / 2) % period - period / 2)
