"""From a sample of rows to a probability for each k."""

from dataclasses import dataclass, replace

import numpy as np

from howmanyk.context import Context
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Origin
from howmanyk.selection.candidates import KMEANS, MIXTURE, TOPS, Candidates, SampleGeometry, propose, widths
from howmanyk.selection.features import Features, compute_features
from howmanyk.selection.network import load_networks, predict_k
from howmanyk.selection.partition import Partition, candidate_partition, kmeans_partition

PLAUSIBLE = 0.05
ALIKE = 0.85  # the ARI from which two partitions tell the same story
_WIDEN = 0.08  # the probability of "beyond the top" at which the search goes on
_DOUBT = 0.01  # real data can be unlike anything simulated, so this much is spread over every k
_DOUBT_IN_ROWS = 3  # and this many rows' share more, since a small table proves less
_MOST_DOUBT = 0.4


@dataclass(frozen=True)
class Posterior:
    """The network's view of a sample. It does not depend on the range of k that was asked for."""

    geometry: SampleGeometry
    candidates: Candidates
    features: Features
    probabilities: np.ndarray  # [k - 1]
    families: np.ndarray  # [k - 1], the family whose partition fits best

    @classmethod
    def of(cls, sample: np.ndarray, distinct_rows: int, origin: Origin, context: Context) -> "Posterior":
        rng = np.random.default_rng(context.seed)
        geometry = SampleGeometry.of(sample, rng, context.threads)
        for top in widths(geometry):
            context.report(f"weighing k = 1 to {top}")
            candidates = propose(geometry, top, rng, context.threads)
            features = compute_features(geometry, candidates, origin)
            predicted, fits = predict_k(load_networks(), features)
            if predicted[-1] < _WIDEN:
                break
        ks = np.arange(1, top + 1)
        possible = features.valid.any(axis=0) & (ks <= distinct_rows)
        doubt = min(_MOST_DOUBT, _DOUBT + _DOUBT_IN_ROWS / geometry.points.size)
        probabilities = (1 - doubt) * _normalised(predicted[:-1] * possible) + doubt * _normalised(possible / ks**2)
        if top == TOPS[-1] and (predicted[-1] > 0.5 or is_near_the_limit(int(probabilities.argmax()))):
            probabilities = _normalised(ks**8.0 * possible)  # the search has run out: lean to the top, with no peak
        return cls(geometry, candidates, features, probabilities, fits.argmax(axis=0))

    @property
    def k(self) -> int:
        return int(self.probabilities.argmax()) + 1

    def feature(self, name: str) -> np.ndarray:
        """[family, k - 1]"""
        return self.features.values[..., self.features.names.index(name)]

    def partition(self, exact: np.ndarray, k: int, context: Context) -> Partition:
        """The partition that the evidence supports, or k-means where it supports none. `exact` has no dither."""
        kept = exact[self.geometry.kept]
        least = 0 if self.k > 1 else PLAUSIBLE
        if k == 1 or (k <= len(self.probabilities) and self.probabilities[k - 1] > least):
            family = int(self.families[k - 1])
            partition = candidate_partition(self.geometry, self.candidates, family, k)
            if np.isin(np.arange(k), partition.label(kept)).all():  # a cluster may have lived on the dither alone
                if self.candidates.agreement(family, k)[KMEANS] >= ALIKE:
                    return partition
                return replace(partition, notes=[Note("not_kmeans", by_mixture=family == MIXTURE)])
        return kmeans_partition(kept if len(np.unique(kept, axis=0)) >= k else exact, k, context)


def is_near_the_limit(k: int) -> bool:
    return k >= 0.9 * TOPS[-1]


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
