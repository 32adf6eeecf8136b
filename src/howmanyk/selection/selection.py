"""What every way of choosing k gives."""

from dataclasses import dataclass, field

import numpy as np

from howmanyk.aliases import Metric
from howmanyk.context import Context
from howmanyk.kernels.clusterers import Clusterer, KMeans
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.table import Pick
from howmanyk.notes import Note
from howmanyk.selection.partition import Partition, clusterer_partition, kmeans_partition
from howmanyk.selection.posterior import Posterior


@dataclass(frozen=True)
class Survey:
    """What several classic methods say."""

    picks: dict[str, Pick] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)  # the error of each method that does not apply


@dataclass(frozen=True, kw_only=True)
class Selection:
    k: int
    unrestricted_k: int  # the answer if the caller had allowed any
    probabilities: dict[int, float] = field(default_factory=dict)  # none for a named method
    levels: list[int] = field(default_factory=list)
    reasons: list[Note]
    notes: list[Note] = field(default_factory=list)
    survey: Survey = field(default_factory=Survey)  # of the methods that were run on all rows

    sample: np.ndarray  # with no dither
    distinct_rows: int  # in that sample, at most
    posterior: Posterior | None = None
    clusterer: Clusterer | None = None  # None if the verdict makes the labels
    metric: Metric = "euclidean"
    context: Context
    known: dict[int, Partition] = field(default_factory=dict)

    @property
    def range_notes(self) -> list[Note]:
        if self.k == self.unrestricted_k:
            return []
        if self.unrestricted_k == 1:
            return [Note("only_a_cut", k=self.k)]
        return [Note("outside_range", k=self.k, likeliest=self.unrestricted_k)]

    def partition(self, k: int) -> Partition:
        """For any k, by the clusterer that was asked for."""
        if k not in self.known:
            self.known[k] = self._new_partition(k)
        return self.known[k]

    def _new_partition(self, k: int) -> Partition:
        if self.clusterer is not None:
            return clusterer_partition(self.cluster(self.sample, [k]), k, self.sample)
        if self.posterior is not None:
            return self.posterior.partition(self.sample, k, self.context)
        return kmeans_partition(self.sample, k, self.context)

    def cluster(self, X: np.ndarray, ks: list[int], with_neighbours: bool = False) -> Partitions:
        """Some rows, ready for the classic methods, by the clusterer and metric that were asked for."""
        return Partitions.made_by(
            self.clusterer or KMeans(),
            X,
            weights=np.ones(len(X)),
            ks=ks,
            metric=self.metric,
            context=self.context,
            with_neighbours=with_neighbours,
        )
