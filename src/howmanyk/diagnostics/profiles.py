"""What each cluster is like, and what sets it apart."""

from dataclasses import dataclass

import numpy as np

from howmanyk.diagnostics.sample import DisplaySample
from howmanyk.wording import listed, shortened

_MOST_LEVELS = 60
_CLEAR = 0.45  # the strength from which a trait is worth a mention


@dataclass(frozen=True)
class Trait:
    column: str
    kind: str  # "high", "low", or "mostly" for a category
    strength: float  # 0 if the cluster is like the other rows, 1 if the column alone tells it from them
    level: str = ""
    share: float = 0.0

    def as_words(self) -> str:
        """Of a category. A code means nothing without its column, so there the column comes first."""
        column, level = shortened(self.column), shortened(self.level)
        return f"{self.share:.0%} {level} ({column})" if level[:1].isalpha() else f"{self.share:.0%} {column} = {level}"


@dataclass(frozen=True)
class ClusterProfile:
    cluster: int
    size: int
    share: float
    typical: dict[str, float | str]  # the median, or the commonest level
    traits: list[Trait]  # the strongest first

    @property
    def description(self) -> str:
        parts = [one.as_words() for one in self.traits if one.kind == "mostly"][:2]
        measured = [one for one in self.traits if one.kind != "mostly"][:4]
        for kind in dict.fromkeys(one.kind for one in measured):
            parts.append(f"{kind} {listed([shortened(one.column) for one in measured if one.kind == kind])}")
        return "; ".join(parts) or ("all the rows" if self.share > 0.9 else "no single column sets it apart")


class Profiler:
    """Ranks and levels are worked out once, and serve the clusters of any k."""

    def __init__(self, specimen: DisplaySample) -> None:
        table, aside, self._weights = specimen.table, specimen.aside, specimen.weights
        self._levels = {}
        for name in table.names:
            if name in table.others or aside.get(name) in ("a category code", "a date"):
                codes, levels = table.categories(name)
                if 1 < len(levels) <= min(_MOST_LEVELS, len(codes) // 2):
                    self._levels[name] = codes, levels
        self.measured = [n for n in table.numeric if aside.get(n, "mostly empty") == "mostly empty"]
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

    def profile(self, labels: np.ndarray, sizes: list[int], rows: int) -> list[ClusterProfile]:
        profiles = []
        for cluster, size in enumerate(sizes):
            inside = self._weights * (labels == cluster)
            typical, traits = self._of_measurements(inside)
            for name, (codes, levels) in self._levels.items():
                own, rest = (
                    np.bincount(codes + 1, part, len(levels) + 1)[1:] for part in (inside, self._weights - inside)
                )
                if own.any():
                    top = int(own.argmax())
                    typical[name], share = levels[top], float(own[top] / inside.sum())
                    lead = share - rest[top] / max(self._weights.sum() - inside.sum(), 1e-300)
                    traits += [Trait(name, "mostly", float(lead), levels[top], share)] * bool(
                        rest.any() and share > 0.5
                    )
            traits = sorted(
                (one for one in traits if one.strength >= _CLEAR and len(sizes) > 1), key=lambda one: -one.strength
            )
            profiles.append(
                ClusterProfile(cluster, size, size / rows, {n: typical[n] for n in self._names if n in typical}, traits)
            )
        return profiles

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
