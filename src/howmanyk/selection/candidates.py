"""Candidate partitions of the sample: for every k, one from each of five families."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.kernels.kmeans import quick_labels
from howmanyk.kernels.points import Points, pack
from howmanyk.selection import hierarchies
from howmanyk.selection.gaussians import FULL_AXES
from howmanyk.selection.graph import Graph, build_graph
from howmanyk.selection.measures import CONDUCTANCE, LOG_VOLUME, ROWS, measure
from howmanyk.selection.mixture import Fitted, fit_mixtures
from howmanyk.selection.projection import PrincipalAxes, fit_principal_axes, without_outliers
from howmanyk.threads import run_each

FAMILIES = ("k-means", "gaps", "valleys", "weak links", "mixture")
KMEANS, MIXTURE = FAMILIES.index("k-means"), FAMILIES.index("mixture")
TOPS = (14, 34, 70, 125, 250)  # the search widens in stages, because most data need only the first
MANY_COLUMNS = 50  # columns, from which communities see more than the candidates do
_BLURRED = 0.1  # the share of the ties between neighbours that k-means cuts
_THREADED_WORK = 20_000  # cells times k; less is not worth handing to threads
_MIXTURE_SPLIT = 0.65  # of the top k; the mixtures below and above it are about equal work, for two threads


@dataclass(frozen=True)
class SampleGeometry:
    """The sample as the verdict sees it. Nothing here depends on k."""

    kept: np.ndarray  # [sample row], False for outliers
    rows: np.ndarray  # the kept rows, as they were given
    axes: PrincipalAxes
    points: Points
    graph: Graph

    @classmethod
    def of(cls, sample: np.ndarray, threads: int) -> "SampleGeometry":
        kept = without_outliers(sample)
        rows = sample[kept]
        axes = fit_principal_axes(rows)
        points = pack(axes.coordinates(rows))
        return cls(kept=kept, rows=rows, axes=axes, points=points, graph=build_graph(points, threads))

    @property
    def Z(self) -> np.ndarray:
        return self.points.rows[: self.points.size]


@dataclass(frozen=True)
class Candidates:
    labels: np.ndarray  # [family, k - 1, row]
    measures: np.ndarray  # [family, k - 1, cluster, measure]
    mixtures: dict[int, Fitted]

    @property
    def top(self) -> int:
        return self.labels.shape[1]

    def agreement(self, family: int, k: int) -> np.ndarray:
        """The adjusted Rand index of one candidate with each family's at the same k."""
        return adjusted_rand(self.labels[:, k - 1], self.labels[family, k - 1], k)


def widths(geometry: SampleGeometry) -> list[int]:
    """The top k of each stage of the search."""
    return sorted({min(top, max(2, geometry.points.size // 2)) for top in TOPS})


def is_left_to_communities(geometry: SampleGeometry, candidates: Candidates) -> bool:
    """A wider search is slow, and in many columns it pays only if the clusters are clear."""
    clusters = candidates.measures[KMEANS, -1]
    is_blurred = np.average(clusters[:, CONDUCTANCE], weights=clusters[:, ROWS]) > _BLURRED
    return bool(candidates.top >= TOPS[1] and geometry.rows.shape[1] >= MANY_COLUMNS and is_blurred)


def hard_log_likelihood(measures: np.ndarray) -> np.ndarray:
    """Of each partition, if every cluster were a Gaussian. Up to a constant."""
    rows = measures[..., ROWS]
    return (rows * (np.log(np.maximum(rows, 1)) - measures[..., LOG_VOLUME])).sum(axis=-1)


def propose(geometry: SampleGeometry, top: int, rng: np.random.Generator, threads: int) -> Candidates:
    Z, graph, ks = geometry.Z, geometry.graph, np.arange(1, top + 1)
    threads = threads if Z.size * top > _THREADED_WORK else 1
    makers = [  # in the order of FAMILIES
        lambda: quick_labels(geometry.points, top, rng),
        lambda: hierarchies.by_prominence(graph.fine, top),
        lambda: hierarchies.by_prominence(graph.broad, top),
        lambda: hierarchies.by_weak_links(graph, top),
    ]

    def make_and_measure(make: Callable[[], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        labelings = make()
        return labelings, measure(Z, graph, labelings, ks)

    made = run_each(make_and_measure, makers, threads)
    labels = [labelings for labelings, _ in made]
    measures = [values for _, values in made]

    likeliest = np.argmax([hard_log_likelihood(values) for values in measures], axis=0)
    order = np.lexsort(labels[KMEANS][::-1])  # a block of like rows lets EM skip most clusters
    points, back = pack(Z[order, :FULL_AXES]), order.argsort()

    def fit(span: np.ndarray) -> tuple[dict[int, Fitted], np.ndarray, np.ndarray]:
        starts = {int(k): labels[likeliest[k - 1]][k - 1, order] for k in span}
        fitted = fit_mixtures(points, starts, graph.variance_floor)
        found = np.array([fitted[k].labels[back] for k in span])
        values = measure(Z, graph, found, span)
        return fitted, found, np.pad(values, [(0, 0), (0, top - values.shape[1]), (0, 0)])

    parts = run_each(fit, [span for span in np.split(ks, [int(_MIXTURE_SPLIT * top)]) if len(span)], threads)
    labels.append(np.concatenate([found for _, found, _ in parts]))
    measures.append(np.concatenate([values for _, _, values in parts]))
    mixtures = {k: one for fitted, _, _ in parts for k, one in fitted.items()}
    return Candidates(labels=np.array(labels), measures=np.array(measures), mixtures=mixtures)
