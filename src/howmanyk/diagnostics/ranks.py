"""Where each cluster's values lie among those of all rows, in many columns at once."""

from dataclasses import dataclass

import numpy as np

_CORE = (0.125, 0.875)  # the quantiles between which a cluster is at home


@dataclass(frozen=True, kw_only=True)
class Standing:
    """Each is [cluster, column], and NaN where the cluster has no value."""

    medians: np.ndarray
    ranks: np.ndarray  # the mean share of all rows below one of its own, with ties split
    deltas: np.ndarray  # how often its rows outrank the others, from -1 to 1 (Cliff's delta)
    alone: np.ndarray  # 1 if no other row lies among its middle three quarters, and 0 if as many do as of its own

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray, labels: np.ndarray, k: int) -> "Standing":
        columns = np.ascontiguousarray(values.T, np.float64)
        columns = np.where(np.isinf(columns), np.nan, columns)
        order = columns.argsort(axis=1)
        ordered = np.take_along_axis(columns, order, axis=1)
        masses = np.where(np.isnan(ordered), 0, weights[order])
        below, up_to = _around_ties(ordered, masses)
        whole = np.maximum(up_to[:, -1], 1e-300)

        by_cluster = labels.astype(np.int16)[order].argsort(axis=1, kind="stable")
        parts = [np.take_along_axis(part, by_cluster, axis=1) for part in (ordered, masses, below, up_to)]
        ends, found = np.cumsum(np.bincount(labels + 1, minlength=k + 1)), np.full((4, k, len(columns)), np.nan)
        for cluster in np.flatnonzero(np.diff(ends)):
            found[:, cluster] = _of_cluster(
                *(part[:, ends[cluster] : ends[cluster + 1]] for part in parts), whole=whole
            )
        return cls(medians=found[0], ranks=found[1], deltas=found[2], alone=found[3])


def _around_ties(ordered: np.ndarray, masses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight below each value, and the weight up to and including its ties."""
    running, steps = np.cumsum(masses, axis=1), ordered[:, 1:] != ordered[:, :-1]
    is_first, is_last = (np.pad(steps, [(0, 0), side], constant_values=True) for side in ((1, 0), (0, 1)))
    below = np.maximum.accumulate(np.where(is_first, running - masses, 0), axis=1)
    return below, np.minimum.accumulate(np.where(is_last, running, np.inf)[:, ::-1], axis=1)[:, ::-1]


def _of_cluster(
    values: np.ndarray, masses: np.ndarray, below: np.ndarray, up_to: np.ndarray, *, whole: np.ndarray
) -> np.ndarray:
    running, every = np.cumsum(masses, axis=1), np.arange(len(values))
    own = np.maximum(running[:, -1], 1e-300)
    rest = np.maximum(whole - own, 1e-9 * whole)
    low, high, *middles = [
        (running >= own[:, None] * share).argmax(axis=1) for share in (*_CORE, 0.5 - 1e-9, 0.5 + 1e-9)
    ]
    ranks = np.einsum("ij,ij->i", masses, below + up_to) / 2 / own / whole
    in_core = (values >= values[every, low, None]) & (values <= values[every, high, None])
    own_core = np.maximum(np.einsum("ij,ij->i", masses, in_core), 1e-300)
    alone = 1 - (up_to[every, high] - below[every, low] - own_core) / rest * own / own_core
    medians = values[every, middles[0]] / 2 + values[every, middles[1]] / 2
    found = np.array([medians, ranks, np.clip((2 * ranks - 1) * whole / rest, -1, 1), np.clip(alone, 0, 1)])
    return np.where(running[:, -1] > 0, found, np.nan)
