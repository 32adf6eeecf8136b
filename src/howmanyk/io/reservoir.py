"""A uniform sample that can be drawn block by block and merged: each row gets a random key, and the lowest stay."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from howmanyk.aliases import ArrowTable
from howmanyk.errors import InputError


@dataclass(frozen=True)
class Reservoir:
    """The rows keep their order."""

    keys: np.ndarray
    rows: np.ndarray | ArrowTable
    size: int
    n_seen: int

    @classmethod
    def of(
        cls, rows: np.ndarray | ArrowTable, size: int, rng: np.random.Generator, weights: np.ndarray | None = None
    ) -> Reservoir:
        if weights is not None:
            return cls(rng.exponential(size=len(rows)) / weights, rows, size, len(rows))._cut()
        # The lowest few of many keys can be drawn directly, from the spacings between them.
        count = min(size, len(rows))
        keys = np.cumsum(rng.exponential(size=count) / (len(rows) - np.arange(count)))
        chosen = np.sort(rng.choice(len(rows), count, replace=False, shuffle=False))
        return cls(rng.permutation(keys), _take(rows, chosen), size, len(rows))

    def merged(self, other: Reservoir) -> Reservoir:
        if not len(self.keys) or not len(other.keys):
            return self if len(self.keys) else other
        keys, rows = np.append(self.keys, other.keys), _joined(self.rows, other.rows)
        return Reservoir(keys, rows, self.size, self.n_seen + other.n_seen)._cut()

    def _cut(self) -> Reservoir:
        if len(self.keys) <= self.size:
            return self
        lowest = np.sort(np.argpartition(self.keys, self.size)[: self.size])
        return Reservoir(self.keys[lowest], _take(self.rows, lowest), self.size, self.n_seen)


def _take(rows: np.ndarray | ArrowTable, chosen: np.ndarray) -> np.ndarray | ArrowTable:
    return rows[chosen] if isinstance(rows, np.ndarray) else rows.take(chosen)


def _joined(first: ArrowTable, second: ArrowTable) -> np.ndarray | ArrowTable:
    if type(first) is not type(second) or first.shape[1:] != second.shape[1:]:
        raise InputError(f"the files differ in their columns: one has {first.shape[1]}, another {second.shape[1]}")
    if isinstance(first, np.ndarray):
        return np.concatenate([first, second])
    from howmanyk.io.unify import concatenated_tables  # arrays of numbers never need Arrow

    return concatenated_tables(first, second)
