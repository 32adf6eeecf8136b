"""Sums and counts of the table's own columns, by cluster. Those of two blocks can be merged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from howmanyk.io.spelling import tidy
from howmanyk.io.table import Table
from howmanyk.kernels.clustering import group_sums


@dataclass(frozen=True)
class Tally:
    """The rows with no cluster come last, as one more group."""

    numeric: list[str]
    sums: np.ndarray  # [2, group, numeric column]: of the values, and of the weights of those present
    levels: dict[str, dict[str, np.ndarray]]  # [column][tidy level][group], the weight

    @classmethod
    def of(cls, table: Table, weights: np.ndarray, labels: np.ndarray, k: int, categories: list[str]) -> "Tally":
        groups, levels = np.where(labels < 0, k, labels).astype(np.intp), {}
        for name in categories:
            codes, own = table.categories(name)
            masses = np.bincount((codes + 1) * (k + 1) + groups, weights, (len(own) + 1) * (k + 1))
            levels[name] = dict(zip(map(tidy, own), masses.reshape(-1, k + 1)[1:], strict=True))
        return cls(table.numeric, group_sums(table.numbers, weights, groups, k + 1), levels)

    def merged(self, other: "Tally") -> "Tally":
        levels = {
            name: own | {level: masses + own.get(level, 0) for level, masses in other.levels[name].items()}
            for name, own in self.levels.items()
        }
        return Tally(self.numeric, self.sums + other.sums, levels)

    def in_order(self, clusters: np.ndarray) -> "Tally":
        order = np.append(clusters, len(clusters))
        return self._regrouped(lambda groups: groups[order])

    def pooled(self) -> "Tally":
        """With all the rows in one cluster."""
        return self._regrouped(lambda groups: np.array([groups.sum(axis=0), np.zeros_like(groups[0])]))

    def _regrouped(self, regroup: Callable[[np.ndarray], np.ndarray]) -> "Tally":
        levels = {name: {level: regroup(masses) for level, masses in own.items()} for name, own in self.levels.items()}
        return Tally(self.numeric, np.array([regroup(part) for part in self.sums]), levels)
