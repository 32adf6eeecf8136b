"""What each cluster is like, and what sets it apart."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.io.table import Role
from howmanyk.preprocessing.encoders.periodic import Periodic, off_circle, on_circle
from howmanyk.wording import figure

_MEASURED = (None, Role.MOSTLY_EMPTY)
_CLEAR = 0.45  # the strength from which a trait is worth a mention


@dataclass(frozen=True)
class Trait:
    column: str
    kind: Literal["high", "low", "mostly", "around"]  # "mostly" for a category; "around" for a date or what wraps
    strength: float  # 0 if the cluster is like the other rows, 1 if the column alone tells it from them
    level: str = ""
    share: float = 0.0


@dataclass(frozen=True)
class ClusterSummary:
    cluster: int
    size: int
    share: float
    typical: dict[str, float | str]  # the median, or the commonest level
    traits: list[Trait]  # the strongest first


class Profiler:
    """Ranks and levels are worked out once, and serve the clusters of any k."""

    def __init__(self, sample: DisplaySample) -> None:
        table, self._weights = sample.table, sample.weights
        self._levels = {name: table.categories(name) for name in sample.categories}
        self._periods, self._dates, self._table = sample.periods, sample.dates, table
        others = {*sample.categories, *sample.dates}
        self.measured = [n for n in table.numeric if n not in others and sample.set_aside.get(n) in _MEASURED]
        self._names = list(dict.fromkeys([*table.names, *sample.dates]))
        values = np.ascontiguousarray(table.select(self.measured).T, np.float64)
        values[np.isinf(values)] = np.nan
        self._order = values.argsort(axis=1)
        self._ordered = np.take_along_axis(values, self._order, axis=1)
        self._present = ~np.isnan(values)
        self._ranks = np.array(
            [self._midranks(*three) for three in zip(values, self._ordered, self._order, strict=True)]
        ).reshape(values.shape)

    def _midranks(self, values: np.ndarray, ordered: np.ndarray, order: np.ndarray) -> np.ndarray:
        """The share of the weight below each value, with ties split."""
        below = np.append(0, np.cumsum(self._weights[order] * ~np.isnan(ordered)))
        ranks = below[np.searchsorted(ordered, values, "left")] + below[np.searchsorted(ordered, values, "right")]
        return np.where(np.isnan(values), 0, ranks / 2 / max(below[-1], 1e-300))

    def summarise(self, labels: np.ndarray, sizes: list[int], rows: int) -> list[ClusterSummary]:
        summaries = []
        for cluster, size in enumerate(sizes):
            inside = self._weights * (labels == cluster)
            medians, measured = self._of_measurements(inside)
            commonest, categorical = self._of_categories(inside)
            middles, around = self._of_times_and_angles(inside)
            typical = medians | commonest | middles
            measured = [one for one in measured if one.column not in middles] + around
            traits = [one for one in [*measured, *categorical] if one.strength >= _CLEAR and len(sizes) > 1]
            summary = ClusterSummary(
                cluster=cluster,
                size=size,
                share=size / rows,
                typical={name: typical[name] for name in self._names if name in typical},
                traits=sorted(traits, key=lambda one: -one.strength),
            )
            summaries.append(summary)
        return summaries

    def _of_categories(self, inside: np.ndarray) -> tuple[dict[str, float | str], list[Trait]]:
        """The commonest levels, and how much commoner they are in the cluster than outside it."""
        outside, traits = self._weights - inside, []
        commonest: dict[str, float | str] = {}
        for name, (codes, levels) in self._levels.items():
            own, rest = (np.bincount(codes + 1, part, len(levels) + 1)[1:] for part in (inside, outside))
            if not own.any():
                continue
            top = int(own.argmax())
            commonest[name], share = levels[top], float(own[top] / inside.sum())
            if rest.any() and share > 0.5:
                lead = share - float(rest[top] / outside.sum())
                traits.append(Trait(name, "mostly", strength=lead, level=levels[top], share=share))
        return commonest, traits

    def _of_times_and_angles(self, inside: np.ndarray) -> tuple[dict[str, float | str], list[Trait]]:
        """These have no high and low. A cluster stands out if the other rows lie further from its middle."""
        middles: dict[str, float | str] = {}
        traits = []
        columns: dict[str, tuple[np.ndarray, Periodic | None]] = {
            name: (self._table.select([name])[:, 0], one) for name, one in self._periods.items()
        }
        columns |= {name: (days, Periodic(1.0) if one.wraps else None) for name, (one, days) in self._dates.items()}
        for name, (values, periodic) in columns.items():
            present = np.isfinite(values)
            values, own, rest = values[present], inside[present], (self._weights - inside)[present]
            if not own.any():
                continue
            middle, distances = _middle(values, own, periodic)
            middles[name] = _as_time(middle, wraps=periodic is not None) if name in self._dates else middle
            if rest.any():
                radius = np.quantile(distances, 0.75, weights=own, method="inverted_cdf")
                strength = 1 - float(np.average(distances <= radius, weights=rest)) / 0.75
                traits.append(Trait(name, "around", strength=strength, level=figure(middles[name])))
        return middles, traits

    def _of_measurements(self, inside: np.ndarray) -> tuple[dict[str, float | str], list[Trait]]:
        """Medians, and how often a row of the cluster outranks one outside it (Cliff's delta)."""
        own, whole = self._present @ inside, self._present @ self._weights
        running = np.cumsum(inside[self._order] * ~np.isnan(self._ordered), axis=1)
        middles = [(running >= own[:, None] * half).argmax(axis=1) for half in (0.5 - 1e-9, 0.5 + 1e-9)]
        medians = sum(self._ordered[np.arange(len(own)), at] / 2 for at in middles)
        deltas = (
            (2 * (self._ranks @ inside) / np.maximum(own, 1e-300) - 1)
            * whole
            / np.maximum(whole - own, 1e-9 * whole + 1e-300)
        )
        seen = np.flatnonzero(own > 0)
        traits = [
            Trait(self.measured[at], "high" if deltas[at] > 0 else "low", min(1.0, abs(float(deltas[at]))))
            for at in seen
        ]
        return {self.measured[at]: float(np.asarray(medians)[at]) for at in seen}, traits


def _middle(values: np.ndarray, weights: np.ndarray, periodic: Periodic | None) -> tuple[float, np.ndarray]:
    """The median, or the mean round the circle; and each value's distance from it."""
    if periodic is None:
        middle = float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
        return middle, np.abs(values - middle)
    period = periodic.period
    middle = float(off_circle(weights @ on_circle(values, period), period, periodic.start))
    return middle, np.abs((values - middle + period / 2) % period - period / 2)


def _as_time(days: float, wraps: bool) -> str:
    date, _, time = str(np.datetime64(round(days * 24 * 60), "m")).partition("T")
    return time if wraps else f"{date} {time}".removesuffix(" 00:00")
