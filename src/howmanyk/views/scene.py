"""What every picture of the rows shows: where they lie, how far the frame reaches, and where each number goes."""

from dataclasses import dataclass

import numpy as np

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.kernels.clustering import group_means


@dataclass(frozen=True, kw_only=True)
class Scene:
    points: np.ndarray  # [row, axis]
    names: list[str]  # of the axes that the data fill
    has_units: bool
    low: np.ndarray  # [axis], of the clustered rows
    high: np.ndarray

    @classmethod
    def of(cls, diagnostics: Diagnostics, axes: int, columns: list[str] | None = None) -> "Scene":
        view = diagnostics.coordinates(axes, columns)
        # A flat axis that the data do not fill gets scatter, so that the rows do not hide each other.
        unfilled = len(view.points), axes - len(view.names)
        points = np.hstack(
            [view.points, np.random.default_rng(0).random(unfilled) if axes == 2 else np.zeros(unfilled)]
        )
        points[np.isinf(points)] = np.nan
        low, high = (np.nan_to_num(side.reduce(points[diagnostics.sample.labels >= 0])) for side in (np.fmin, np.fmax))
        return cls(points=points, names=view.names, has_units=view.has_units, low=low, high=high)

    def anchors(self, cut: Cut, among: int | None = None) -> list[int | None]:
        """For each cluster, its row nearest to its mean, of the first so many. The mean of a ring is not on it."""
        points = (self.points[:among] - self.low) / np.where(self.high > self.low, self.high - self.low, 1)
        labels = np.where(np.isnan(points).any(axis=1), -1, cut.labels[:among])
        offsets = points - np.nan_to_num(group_means(points, np.ones(len(points)), labels, cut.k))[labels]
        order = np.lexsort((np.abs(offsets).sum(axis=1), labels))
        firsts = dict(zip(*(part.tolist() for part in np.unique(labels[order], return_index=True)), strict=True))
        return [int(order[firsts[cluster]]) if cluster in firsts else None for cluster in range(cut.k)]
