"""What every way of choosing k gives."""

from dataclasses import dataclass, field

import numpy as np

from howmanyk.aliases import Metric
from howmanyk.context import Context
from howmanyk.kernels.clusterers import Clusterer, KMeans
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.table import Pick
from howmanyk.notes import Note
from howmanyk.selection.candidates import MANY_COLUMNS
from howmanyk.selection.partition import Partition, clusterer_partition, kmeans_partition
from howmanyk.selection.posterior import PLAUSIBLE, Posterior
from howmanyk.selection.reasons import has_clear_borders
from howmanyk.selection.segmenter import Segmenter

_FIRM = 0.3


@dataclass(frozen=True)
class Survey:
    """What several classic methods say."""

    picks: dict[str, Pick] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)  # the error of each method that does not apply


@dataclass(frozen=True, kw_only=True)
class Selection:
    k: int
    chosen: Partition  # at k, but without any rare clusters
    unrestricted_k: int  # the answer if the caller had allowed any
    is_verdict: bool = True  # False if other groups were chosen in place of that answer's
    labels_every_row: bool = False  # as segments do, outliers too
    asked: list[int] | None = None  # the values of k that the caller allowed
    probabilities: dict[int, float] = field(default_factory=dict)  # none for a named method
    levels: list[int] = field(default_factory=list)
    reasons: list[Note]
    notes_on_k: list[Note] = field(default_factory=list)  # why it is not the verdict's
    notes: list[Note] = field(default_factory=list)
    survey: Survey = field(default_factory=Survey)  # of the methods that were run on all rows
    sample: np.ndarray  # with no dither
    distinct_rows: int  # in that sample, at most
    segmenter: Segmenter
    posterior: Posterior | None = None
    clusterer: Clusterer | None = None  # None if the verdict makes the labels
    metric: Metric = "euclidean"
    context: Context
    resampled: dict[int, Posterior] = field(default_factory=dict)  # the verdicts on resamples, which every k shares
    projected: list[np.ndarray] = field(default_factory=list)  # the rows that those are drawn from, and compared on
    _partitions: dict[int, Partition] = field(default_factory=dict)
    _natural: dict[int, Partition | None] = field(default_factory=dict)

    @property
    def is_firm(self) -> bool:
        """Whether the verdict's clusters would outlast another seed, or beat a compact cut."""
        return bool(self.posterior and self.posterior.probabilities[self.posterior.k - 1] >= _FIRM) or self.beats_a_cut

    @property
    def beats_a_cut(self) -> bool:
        """As clusters with clear borders do, and communities in many columns."""
        if (posterior := self.posterior) is None:
            return False
        return self.sample.shape[1] >= MANY_COLUMNS or has_clear_borders(posterior, posterior.k)

    def partition(self, k: int) -> Partition:
        """The segments at any k, by the clusterer that was asked for."""
        if k not in self._partitions:
            self._partitions[k] = self._new_partition(k)
        return self._partitions[k]

    def _new_partition(self, k: int) -> Partition:
        if self.clusterer is not None:
            return clusterer_partition(self.cluster(self.sample, [k]), k, self.sample)
        if k == 1:
            return kmeans_partition(self.sample, 1, self.context)
        return self._natural_partition(k) or self.segmenter.cut(k)

    def is_natural(self, k: int) -> bool:
        return k > 1 and self.clusterer is None and self._natural_partition(k) is not None

    def _natural_partition(self, k: int) -> Partition | None:
        """The verdict's own clusters, or others with clear borders, if they can serve as segments."""
        if k not in self._natural:
            posterior, found = self.posterior, None
            if posterior and posterior.k > 1 and k <= self.distinct_rows:
                is_plausible = k < posterior.k or self.probabilities.get(k, 0) >= PLAUSIBLE
                is_level = k in self.levels and self.sample.shape[1] >= MANY_COLUMNS
                if self.is_firm if k == posterior.k else is_level or (is_plausible and has_clear_borders(posterior, k)):
                    found = posterior.partition(self.sample, k, self.context)
            self._natural[k] = found if found and self.is_usable(found) else None
        return self._natural[k]

    def is_usable(self, partition: Partition, may_be_small: bool = True) -> bool:
        """Two natural clusters must be large enough. All must be, if the caller has given a size."""
        segmenter, k = self.segmenter, partition.k
        is_large = segmenter.shares(partition.label(segmenter.rows), k) >= segmenter.least(k)
        return bool(is_large.sum() >= (2 if may_be_small and segmenter.min_size is None else k))

    def cluster(
        self, X: np.ndarray, ks: list[int], weights: np.ndarray | None = None, with_neighbours: bool = False
    ) -> Partitions:
        """Some rows, ready for the classic methods, by the clusterer and metric that were asked for."""
        return Partitions.made_by(
            self.clusterer or KMeans(),
            X,
            weights=np.ones(len(X)) if weights is None else weights,
            ks=ks,
            metric=self.metric,
            context=self.context,
            with_neighbours=with_neighbours,
        )
