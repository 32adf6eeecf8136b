"""How well clusters come back when the rows are resampled."""

from dataclasses import dataclass

import numpy as np

from howmanyk.context import Context
from howmanyk.kernels.agreement import adjusted_rand, best_jaccard
from howmanyk.kernels.clusterers import Clusterer, ExternalClusterer
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.points import pack
from howmanyk.preprocessing.fitting import Sample
from howmanyk.selection.communities import Communities, about_k_communities
from howmanyk.selection.posterior import PLAUSIBLE, Posterior
from howmanyk.selection.segmenter import RESAMPLED_SHARE, Segmenter
from howmanyk.selection.selection import Selection
from howmanyk.threads import run_each

_SLOW_RESAMPLES = 4  # of the whole verdict, or of the caller's clusterer
_SLOW_ROWS, _SLOW_ROWS_PER_CLUSTER = 1000, 30
_AS_KMEANS = 0.9  # the ARI from which k-means finds the verdict's clusters, and can stand in for it


@dataclass(frozen=True)
class Stability:
    overall: float  # the mean ARI with a resample's labels
    by_cluster: np.ndarray  # the mean Jaccard index with its best match (Hennig); NaN for one with no compared row

    @classmethod
    def of(cls, labels: np.ndarray, k: int, refits: np.ndarray) -> "Stability":
        """Rows that `labels` leaves out do not count. Those that a refit leaves out are one more group of it."""
        own, others = labels[labels >= 0], refits[:, labels >= 0] + 1
        top = max(k, int(others.max(initial=0)) + 1)
        jaccards = np.where(np.bincount(own, minlength=k) > 0, best_jaccard(own, others, top).mean(axis=0)[:k], np.nan)
        return cls(float(np.clip(adjusted_rand(others, own, top).mean(), 0, 1)), jaccards)


def stability(selection: Selection, labels: np.ndarray, k: int, is_cut: bool) -> Stability:
    """Of these labels for the segmenter's compared rows. Each resample is clustered in the way that made them."""
    segmenter = selection.segmenter
    if k == 1:
        return Stability(1.0, np.ones(1))
    if isinstance(selection.clusterer, ExternalClusterer):
        return Stability.of(labels, k, _by_clusterer(segmenter, selection.clusterer, k))
    by_kmeans = Stability.of(labels, k, segmenter.refits(k, with_min_size=is_cut))
    posterior = selection.posterior
    if is_cut or posterior is None or posterior.has_run_out or by_kmeans.overall >= _AS_KMEANS:
        return by_kmeans
    proposal = posterior.consensus.proposals.get(k) if posterior.consensus else None
    if posterior.communities and proposal and proposal.family is None:
        return Stability.of(labels, k, _by_communities(selection, posterior, posterior.communities, k))
    return Stability.of(labels, k, _by_verdict(selection, posterior, k))


def _by_clusterer(segmenter: Segmenter, clusterer: Clusterer, k: int) -> np.ndarray:
    most, compared = max(_SLOW_ROWS, _SLOW_ROWS_PER_CLUSTER * k), segmenter.rows[segmenter.compared]
    drawn = [segmenter.rows[segmenter.resample(number, most) > 0] for number in range(_SLOW_RESAMPLES)]
    return np.array([clusterer.refit(rows, [min(k, len(rows))], 0, compared).predicted[0] for rows in drawn])


def _by_communities(selection: Selection, posterior: Posterior, communities: Communities, k: int) -> np.ndarray:
    scaler, segmenter = posterior.prediction.geometry.axes.scaler, selection.segmenter
    compared = pack(communities.projection.project(scaler.transform(segmenter.rows[segmenter.compared])))

    def refit(number: int) -> np.ndarray:
        rng = np.random.default_rng([3, number])
        points = rng.permutation(communities.points)[: int(RESAMPLED_SHARE * len(communities.points))]
        return about_k_communities(points, k, rng)[nearest(compared, points)[0]]

    return np.array(run_each(refit, range(_SLOW_RESAMPLES), selection.context.threads))


def _by_verdict(selection: Selection, posterior: Posterior, k: int) -> np.ndarray:
    """On the first verdict's axes, which spares a wide table most of the work."""
    geometry, segmenter, alone = posterior.prediction.geometry, selection.segmenter, Context(seed=0)
    if not selection.projected:
        selection.projected.extend(
            map(geometry.axes.coordinates, (selection.sample[geometry.kept], segmenter.rows[segmenter.compared]))
        )
    exact, compared = selection.projected
    size = min(int(np.ceil(RESAMPLED_SHARE * len(exact))), max(_SLOW_ROWS, _SLOW_ROWS_PER_CLUSTER * posterior.k))

    def refit(number: int) -> np.ndarray:
        rows = np.sort(np.random.default_rng([2, number]).permutation(len(exact))[:size])
        if (distinct := len(np.unique(exact[rows], axis=0))) < k:
            return np.zeros(len(compared), np.intp)
        if number not in selection.resampled:
            sample = Sample(
                exact=exact[rows], dithered=geometry.Z[rows], distinct_rows=distinct, origin=posterior.origin
            )
            selection.resampled[number] = Posterior.of(sample, alone)
        found = selection.resampled[number]
        is_plausible = k <= len(found.probabilities) and found.probabilities[k - 1] >= PLAUSIBLE
        keeps_k = is_plausible or found.k == 1 or k != posterior.k
        return found.partition(exact[rows], k if keeps_k else found.k, alone).label(compared)

    count = _SLOW_RESAMPLES if size <= _SLOW_ROWS else _SLOW_RESAMPLES // 2  # many clusters average out by themselves
    return np.array(run_each(refit, range(count), selection.context.threads))
