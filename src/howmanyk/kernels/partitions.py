"""Clusterings of one matrix for several k, with the statistics that methods share."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from howmanyk.aliases import Metric
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.kernels.clusterers import Clusterer
from howmanyk.kernels.clustering import Clustering
from howmanyk.kernels.pairs import PairCounts, SortedPairs, sorted_pairs
from howmanyk.kernels.silhouette import silhouettes, silhouettes_by_metric
from howmanyk.notes import Note
from howmanyk.sampling import systematic
from howmanyk.threads import run_each

EXACT_SILHOUETTE_ROWS = 50_000
SAMPLED_SILHOUETTE_ROWS = 20_000
METRIC_SILHOUETTE_ROWS = 10_000
PAIR_ROWS = 3000


def row_silhouettes(
    X: np.ndarray, rows: np.ndarray, weights: np.ndarray, labelings: list[np.ndarray], *, metric: Metric, threads: int
) -> np.ndarray:
    """[labeling, row], among these rows of X."""
    if metric == "euclidean":
        return silhouettes(X[rows], weights, labelings, threads)
    return silhouettes_by_metric(X, rows, weights, labelings, metric)


@dataclass(kw_only=True)
class Partitions:
    X: np.ndarray
    weights: np.ndarray
    by_k: dict[int, Clustering]  # may hold the neighbours of `ks` too
    ks: list[int]  # those that a method may pick
    clusterer: Clusterer | None  # None for labels that were made elsewhere
    metric: Metric
    context: Context
    memo: dict[Hashable, Any] = field(default_factory=dict)  # each method keeps its own kind of work here

    @classmethod
    def made_by(
        cls,
        clusterer: Clusterer,
        X: np.ndarray,
        *,
        weights: np.ndarray,
        ks: list[int],
        metric: Metric,
        context: Context,
        with_neighbours: bool = False,
    ) -> "Partitions":
        """Several methods compare a k with its neighbours, so those can be clustered too."""
        clustered = sorted({k + step for k in ks for step in (-1, 0, 1)} - {0}) if with_neighbours else ks
        by_k = clusterer.fit(X, weights, clustered, context)
        if any(clustering.inertia == np.inf for clustering in by_k.values()):
            raise InputError("the values are too large to square; divide them all by one factor")
        if not (formed := [k for k in ks if k in by_k]):
            raise InputError(
                f"{ks[0]} clusters could not be formed; the data may have fewer than {ks[0]} distinct rows"
            )
        return cls(
            X=X, weights=weights, by_k=by_k, ks=formed, clusterer=clusterer, metric=metric, context=context.quiet()
        )

    @property
    def splits(self) -> dict[int, Clustering]:
        """The clusterings with two clusters or more, which most scores need."""
        return {k: self.by_k[k] for k in self.ks if k > 1}

    @cached_property
    def has_whole_weights(self) -> bool:
        return bool((self.weights == np.rint(self.weights)).all())

    @cached_property
    def n_rows(self) -> int:
        """Whole weights count copies. Other weights say only how much each row matters, whatever they add up to."""
        return int(self.weights.sum() if self.has_whole_weights else np.count_nonzero(self.weights))

    @cached_property
    def inertia(self) -> dict[int, float]:
        """For every clustering at hand, and always for k = 1."""
        whole = self.by_k.get(1) or Clustering.of(self.X, self.weights, np.zeros(len(self.X), np.intp))
        return {k: clustering.inertia for k, clustering in ({1: whole} | self.by_k).items()}

    def unweighted(self, most: int) -> tuple[np.ndarray, list[Note]]:
        """Up to `most` indices in which weights have become repeats, and a note if they are only a sample."""
        whole, total = self.has_whole_weights, self.n_rows
        rng = np.random.default_rng(self.context.seed)
        order = rng.permutation(len(self.weights))
        rows = np.sort(order[systematic(self.weights[order], min(total, most), rng)])
        exact = total <= most and (whole or np.ptp(self.weights[self.weights > 0]) == 0)
        return rows, [] if exact else [Note("scored_a_sample", rows=len(rows))]

    @cached_property
    def silhouettes(self) -> tuple[np.ndarray, np.ndarray, dict[int, np.ndarray], list[Note]]:
        """The rows that were scored, their weights, their silhouettes at each k, and a note on sampling."""
        euclidean = self.metric == "euclidean"
        rows, weights, notes = np.arange(len(self.X)), self.weights, list[Note]()
        if len(rows) > (EXACT_SILHOUETTE_ROWS if euclidean else METRIC_SILHOUETTE_ROWS):
            drawn, notes = self.unweighted(SAMPLED_SILHOUETTE_ROWS if euclidean else METRIC_SILHOUETTE_ROWS)
            rows, repeats = np.unique(drawn, return_counts=True)
            weights = repeats.astype(np.float64)
        labelings = [clustering.labels_at(rows) for clustering in self.splits.values()]
        if not labelings:
            return rows, weights, {}, notes
        values = row_silhouettes(self.X, rows, weights, labelings, metric=self.metric, threads=self.context.threads)
        return rows, weights, dict(zip(self.splits, values, strict=True)), notes

    @cached_property
    def pairs(self) -> tuple[SortedPairs, dict[int, PairCounts], list[Note]]:
        rows, notes = self.unweighted(PAIR_ROWS)
        pairs = sorted_pairs(self.X, rows, self.metric)
        counts = run_each(
            lambda clustering: pairs.counts(clustering.labels_at(rows)), self.splits.values(), self.context.threads
        )
        split = {k: one for k, one in zip(self.splits, counts, strict=True) if 0 < one.within < len(pairs.distances)}
        return pairs, split, notes
