"""The rows that are kept with a result, to describe and draw it."""

from dataclasses import dataclass

import numpy as np

from howmanyk.io.table import Table
from howmanyk.preprocessing.prepare import Prepared

SPECIMEN_ROWS = 4000
_LEAST_PER_CLUSTER = 25
_MOST_OUTLIERS = 150


@dataclass(frozen=True)
class DisplaySample:
    table: Table  # every column, in its own units
    matrix: np.ndarray  # the columns used, as they were clustered
    labels: np.ndarray
    weights: np.ndarray  # how much of the whole table each row stands for
    columns: list[str]
    aside: dict[str, str]
    is_whole: bool

    @classmethod
    def draw(cls, table: Table, prepared: Prepared, labels: np.ndarray, total: int, seed: int) -> "DisplaySample":
        """In proportion to weight, but no cluster is missed, and outliers do not crowd the rest."""
        weights, rng = prepared.weights, np.random.default_rng(seed)
        chances = (weights > 0).astype(np.float64)
        if chances.sum() > SPECIMEN_ROWS:
            masses = np.bincount(labels + 1, weights)
            quotas = np.maximum(SPECIMEN_ROWS * masses / masses.sum(), _LEAST_PER_CLUSTER)
            quotas[0] = min(quotas[0], _MOST_OUTLIERS)
            chances = np.minimum(weights * (quotas / np.maximum(masses, 1e-300))[labels + 1], 1)
        rows = rng.permutation(np.flatnonzero(rng.random(len(chances)) < chances))
        return cls(
            table.take(rows),
            prepared.recipe.matrix(prepared.values[rows]),
            labels[rows],
            weights[rows] / chances[rows],
            prepared.recipe.columns.names,
            prepared.aside,
            len(rows) == np.count_nonzero(weights) and total == len(table),
        )
