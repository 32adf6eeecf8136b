"""From a sample of rows to a probability for each k, and the best partition at each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from howmanyk.context import Context
from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Origin, Sample
from howmanyk.selection.candidates import KMEANS, MANY_COLUMNS, MIXTURE, TOPS, SampleGeometry
from howmanyk.selection.communities import Communities
from howmanyk.selection.consensus import Consensus
from howmanyk.selection.partition import Partition, candidate_partition, community_partition, kmeans_partition, polished
from howmanyk.selection.prediction import Prediction
from howmanyk.threads import meanwhile, run_each

PLAUSIBLE = 0.05
ALIKE = 0.85  # the ARI from which two partitions tell the same story
_DOUBT = 0.01  # real data can be unlike anything simulated, so this much is spread over every k
_DOUBT_IN_ROWS = 3  # and this many rows' share more, since a small table proves less
_MOST_DOUBT = 0.4
_SURE, _UNSURE = 0.9, 0.6  # between these probabilities of the likeliest k, communities gain their say
_FEW_AXES, _MANY_AXES = 3, 6  # and between these too; in few columns the other candidates do better
_FEWEST_ROWS = 30  # for communities
_MOST_DRAWS = 4
_AGREEING = 0.05  # two draws whose probabilities differ by less need no third
_CLUMPED = 4.3  # a row's widest step from one neighbour to the next, over its mean step; about 3.1 in a smooth density
_SMALLEST_CLUMP = 8  # times the sample must the table be, for clumps of a few sampled rows to be clusters

Draw = Callable[[int], np.ndarray]


@dataclass(frozen=True, kw_only=True)
class Posterior:
    """It does not depend on the range of k that was asked for."""

    prediction: Prediction  # of the first draw
    communities: Communities | None
    consensus: Consensus | None
    probabilities: np.ndarray  # [k - 1]
    has_run_out: bool = False
    origin: Origin = Origin()  # noqa: RUF009 (it is immutable)

    @classmethod
    def of(cls, sample: Sample, context: Context, redraw: Draw | None = None) -> "Posterior":
        """`redraw` gives the sample under other noise of our own, which the probabilities are averaged over."""
        geometry = SampleGeometry.of(sample.dithered, context.threads)
        size, width = geometry.rows.shape
        # Wide data nearly always need their communities, and the search leaves a core idle at times.
        is_early = context.threads > 1 and width >= MANY_COLUMNS and size >= _FEWEST_ROWS
        with meanwhile(partial(Communities.of, geometry, context.seed, context.threads), is_early) as find_communities:
            first = Prediction.on(geometry, sample, context)
        network = _averaged(first, sample, redraw, context) if redraw else first.probabilities
        if first.has_run_out or (network[0] >= 0.5 and _is_clumped(first, sample)):
            ks = np.arange(
                1.0, min(TOPS[-1], sample.distinct_rows) + 1
            )  # nothing singles out one k, so lean to the top with no peak
            return cls(
                prediction=first, communities=None, consensus=None, probabilities=_normalised(ks**8), has_run_out=True
            )
        communities, consensus = None, None
        if network[1:].any():
            given_clusters = _normalised(np.append(0, network[1:]))
            say = np.clip((_SURE - given_clusters.max()) / (_SURE - _UNSURE), 0, 1)
            say *= np.clip((width - _FEW_AXES) / (_MANY_AXES - _FEW_AXES), 0, 1)
            if network[0] < _SURE and (say or width >= MANY_COLUMNS) and size >= _FEWEST_ROWS:
                context.report("finding communities")
                communities = find_communities()
            consensus = Consensus.of(first, given_clusters, communities, say)
            network = np.append(network[0], (1 - network[0]) * consensus.probabilities[1:])
        ks = np.arange(1, len(network) + 1)
        doubt = min(_MOST_DOUBT, _DOUBT + _DOUBT_IN_ROWS / size)
        probabilities = (1 - doubt) * network + doubt * _normalised((network > 0) / ks**2)
        return cls(
            prediction=first,
            communities=communities,
            consensus=consensus,
            probabilities=probabilities,
            origin=sample.origin,
        )

    @cached_property
    def k(self) -> int:
        """Whether there are any clusters is decided before how many."""
        best = self.consensus.best() if self.consensus else None
        if best is None:
            return int(self.probabilities.argmax()) + 1
        return 1 if self.probabilities[0] >= 0.5 else best.k

    def labels(self, k: int) -> np.ndarray:
        """Of the sample's kept rows, for a k that was searched or proposed."""
        if self.consensus and k in self.consensus.proposals:
            return self.consensus.proposals[k].labels
        return self.prediction.candidates.labels[self.prediction.families[k - 1], k - 1]

    def partition(self, exact: np.ndarray, k: int, context: Context) -> Partition:
        """The partition that the evidence supports, or k-means where it supports none. `exact` has no dither."""
        kept, partition = exact[self.prediction.geometry.kept], self._supported(k)
        if partition and np.isin(np.arange(k), partition.label(kept)).all():  # a cluster may live on the dither alone
            # Categories take much dither, which blurs the borders that were drawn on it.
            is_blurred = self.origin.category_share > 0 and self.probabilities[k - 1] < _UNSURE
            return polished(partition, kept) if is_blurred else partition
        return kmeans_partition(kept if len(np.unique(kept, axis=0)) >= k else exact, k, context)

    def _supported(self, k: int) -> Partition | None:
        geometry, candidates = self.prediction.geometry, self.prediction.candidates
        least = 0 if self.k > 1 else PLAUSIBLE
        proposal = self.consensus.proposals.get(k) if self.consensus else None
        if k > 1 and (k > len(self.probabilities) or (self.probabilities[k - 1] <= least and not self.communities)):
            return None
        if proposal and proposal.family is None and self.communities and self.consensus:
            partition = community_partition(geometry, self.communities, self.consensus.settled(proposal.labels))
            return replace(partition, notes=[Note("by_communities")])
        if k > candidates.top or not self.prediction.features.valid[:, k - 1].any():
            return None
        family = proposal.family if proposal and proposal.family is not None else int(self.prediction.families[k - 1])
        partition = candidate_partition(geometry, candidates, family, k)
        if adjusted_rand(candidates.labels[family, k - 1], candidates.labels[KMEANS, k - 1], k) >= ALIKE:
            return partition
        return replace(partition, notes=[Note("not_kmeans", by_mixture=family == MIXTURE)])


def _averaged(first: Prediction, sample: Sample, redraw: Draw, context: Context) -> np.ndarray:
    top = len(first.probabilities)

    def predict(number: int, threads: int = 1) -> np.ndarray:
        quiet = Context(seed=context.seed, threads=threads)
        found = Prediction.of(replace(sample, dithered=redraw(number)), quiet).probabilities
        within = np.pad(found, (0, top))[:top] * (first.probabilities > 0)
        return _normalised(within) if within.any() else first.probabilities

    draws = [first.probabilities, predict(1, context.threads)]
    if np.abs(draws[0] - draws[1]).sum() / 2 > _AGREEING:
        draws += run_each(predict, range(2, _MOST_DRAWS), context.threads)
    return np.mean(draws, axis=0)


def _is_clumped(prediction: Prediction, sample: Sample) -> bool:
    """Thousands of clear clusters leave a few rows each in the sample, which looks even from afar."""
    is_thinned = sample.table_rows >= _SMALLEST_CLUMP * len(sample.dithered)
    return (
        is_thinned and sample.distinct_rows > 2 * len(sample.dithered) and prediction.geometry.graph.clumping > _CLUMPED
    )


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()


def shortest_interval(probabilities: dict[int, float], k: int, mass: float = 0.8) -> tuple[int, int]:
    """The span with the least ratio of its ends that holds k and this much of the probability."""
    ks = np.array(sorted({k, *probabilities}))
    running = np.append(0, np.cumsum([probabilities.get(one, 0) for one in ks.tolist()]))
    lows = np.flatnonzero(ks <= k)
    highs = np.maximum(np.searchsorted(running, running[lows] + mass * running[-1]) - 1, lows[-1])
    lows, highs = lows[highs < len(ks)], highs[highs < len(ks)]
    best = np.argmin(ks[highs] / ks[lows])
    return int(ks[lows[best]]), int(ks[highs[best]])
