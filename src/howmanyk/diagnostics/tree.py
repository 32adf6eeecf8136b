"""A small decision tree that tells the clusters apart by a few round thresholds and levels."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

_MOST_DEPTH = 4  # and more where the clusters are many
_LEAVES_PER_CLUSTER = 2.5
_WORTH_A_RULE = 0.01  # of the rows must be put right by a split, once its clusters all have a rule
_MOST_ORDERS = 8  # of a category's levels: those of the largest clusters
_ROUNDING_COST = 0.003  # of a split's gain may go for a rounder threshold


class Column(NamedTuple):
    name: str
    values: np.ndarray  # NaN where missing; for a category, the positions of its levels
    n_levels: int = 0


@dataclass(frozen=True)
class Split:
    """The left side is up to a threshold, or holds some levels. A missing level always goes right."""

    column: int
    gain: float
    threshold: float = np.nan
    levels: frozenset[int] = frozenset()
    missing_left: bool = False

    def goes_left(self, values: np.ndarray) -> np.ndarray:
        if self.levels:
            return np.isin(values, list(self.levels))
        return np.where(np.isnan(values), self.missing_left, values <= self.threshold)


@dataclass(eq=False)
class Node:
    rows: np.ndarray
    masses: np.ndarray  # [cluster]
    path: list[tuple[Split, bool]] = field(default_factory=list)  # each split above it, and whether it went left
    children: list[Node] = field(default_factory=list)

    def leaves(self) -> list[Node]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]

    def twigs(self) -> list[Node]:
        """The nodes whose children are both leaves."""
        below = [twig for child in self.children for twig in child.twigs()]
        return below or ([self] if self.children else [])


def grow(columns: list[Column], labels: np.ndarray, weights: np.ndarray, k: int) -> list[Node]:
    """The leaves. It grows by Gini impurity, the best split first, and then drops the splits that add little."""
    root = Node(np.arange(len(labels)), np.bincount(labels, weights, k))
    # Small clusters count for more than their size, or they would get no rule.
    fair = weights / np.sqrt(root.masses[labels])
    depth = k if len(columns) == 1 else max(_MOST_DEPTH, int(np.log2(k)) + 3)
    waiting = {root: _best_split(columns, root.rows, labels, fair)}
    for _ in range(4 * k):
        node = max(waiting, key=lambda one: getattr(waiting[one], "gain", 0))
        if not (split := waiting.pop(node)):
            break
        left = split.goes_left(columns[split.column].values[node.rows])
        for side, rows in ((True, node.rows[left]), (False, node.rows[~left])):
            child = Node(rows, np.bincount(labels[rows], weights[rows], k), [*node.path, (split, side)])
            node.children.append(child)
            waiting[child] = _best_split(columns, rows, labels, fair) if len(child.path) < depth else None
    _prune(root, k)
    return root.leaves()


def _prune(root: Node, k: int) -> None:
    while twigs := root.twigs():
        n_rules = np.bincount([leaf.masses.argmax() for leaf in root.leaves()], minlength=k)
        worths = [_worth(twig, n_rules) / root.masses.sum() for twig in twigs]
        if min(worths) == np.inf or (min(worths) >= _WORTH_A_RULE and n_rules.sum() <= _LEAVES_PER_CLUSTER * k):
            return
        twigs[int(np.argmin(worths))].children = []


def _worth(twig: Node, n_rules: np.ndarray) -> float:
    """The weight that its split puts right. A cluster's only rule is worth any amount."""
    winners = [child.masses.argmax() for child in twig.children]
    if any(n_rules[winner] == 1 and winner != twig.masses.argmax() for winner in winners):
        return np.inf
    return float(sum(child.masses.max() for child in twig.children) - twig.masses.max())


def _best_split(columns: list[Column], rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Split | None:
    present, own = np.unique(labels[rows], return_inverse=True)
    if len(present) == 1:
        return None
    found = [
        _by_levels(at, column.values[rows], column.n_levels, own, weights[rows])
        if column.n_levels
        else _by_threshold(at, column.values[rows], own.astype(np.int16), weights[rows])
        for at, column in enumerate(columns)
    ]
    best = max(found, key=lambda split: split.gain)
    return best if best.gain > 1e-9 * weights[rows].sum() else None


def _purities(labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each run of rows from the first, the sum of its clusters' squared weights over its whole weight."""
    by_cluster = labels.argsort(kind="stable")
    masses, earlier = np.bincount(labels, weights), np.empty(len(labels))
    earlier[by_cluster] = weights[by_cluster].cumsum() - (masses.cumsum() - masses)[labels[by_cluster]]
    return np.cumsum(weights * (2 * earlier - weights)) / weights.cumsum()


def _by_threshold(column: int, values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Split:
    order, n_missing, best = values.argsort(), int(np.isnan(values).sum()), Split(column, 0.0)
    for missing_left in (False, True) if n_missing else (False,):
        rows = np.roll(order, n_missing) if missing_left else order
        ordered, left = values[rows], _purities(labels[rows], weights[rows])
        gains = left[:-1] + _purities(labels[rows[::-1]], weights[rows[::-1]])[-2::-1] - left[-1]
        places = np.flatnonzero(ordered[:-1] < ordered[1:])
        if len(places) and gains[places].max() > best.gain:
            threshold, gain = _round_threshold(ordered[places], ordered[places + 1], gains[places])
            best = Split(column, gain, threshold, missing_left=missing_left)
    return best


def _round_threshold(lows: np.ndarray, highs: np.ndarray, gains: np.ndarray) -> tuple[float, float]:
    """Each gain is for a threshold from its low up to its high. The fewest digits that do all but as well win."""
    best = int(gains.argmax())
    low, high = float(lows[best]), float(highs[best])
    middle = low if high - low == 1 and low.is_integer() else low / 2 + high / 2
    for digits in range(1, 16):
        rounded = float(f"{middle:.{digits}g}")
        at = int(np.searchsorted(lows, rounded, "right")) - 1
        is_central = at != best or abs(rounded - middle) <= 0.3 * (high - low)  # a wide gap is safest near its middle
        if at >= 0 and rounded < highs[at] and gains[at] >= (1 - _ROUNDING_COST) * gains[best] and is_central:
            return rounded, float(gains[at])
    return low, float(gains[best])


def _by_levels(column: int, values: np.ndarray, n_levels: int, labels: np.ndarray, weights: np.ndarray) -> Split:
    """For each cluster, the levels that hold most of it go left, as in Breiman's shortcut for two classes."""
    k, codes = int(labels.max()) + 1, np.nan_to_num(values, nan=n_levels).astype(np.intp)
    table = np.bincount(codes * k + labels, weights, (n_levels + 1) * k).reshape(-1, k)
    seen, whole = np.flatnonzero(table[:-1].any(axis=1)), table.sum(axis=0)
    if not len(seen):
        return Split(column, 0.0)
    shares = table[seen] / table[seen].sum(axis=1, keepdims=True)
    orders = seen[np.argsort(-shares[:, np.argsort(-whole)[:_MOST_ORDERS]].T, kind="stable")]  # [cluster, rank]
    left = table[orders].cumsum(axis=1)
    sides = np.array([left, whole - left])
    gains = (np.square(sides).sum(axis=3) / np.maximum(sides.sum(axis=3), 1e-12)).sum(axis=0)
    order, last = divmod(int(gains.argmax()), len(seen))
    gain = float(gains.max() - np.square(whole).sum() / whole.sum())
    return Split(column, gain, levels=frozenset(orders[order, : last + 1].tolist()))
