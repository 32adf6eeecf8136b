"""What each cluster is like, and what sets it apart."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.io.table import Role

_CLEAR = 0.45  # the strength from which a trait is worth a mention


@dataclass(frozen=True)
class Trait:
    column: str
    kind: Literal["high", "low", "mostly"]  # the last for a category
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
        self.measured = [name for name in table.numeric if sample.set_aside.get(name) in (None, Role.MOSTLY_EMPTY)]
        self._names = table.names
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
            typical = medians | commonest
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
