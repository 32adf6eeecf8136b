"""Candidate partitions of the sample: for every k, one from each of five families."""

from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.kernels.kmeans import quick_labels
from howmanyk.kernels.points import Points, pack
from howmanyk.selection import hierarchies
from howmanyk.selection.gaussians import FULL_AXES
from howmanyk.selection.graph import Graph, build_graph
from howmanyk.selection.measures import LOG_VOLUME, ROWS, measure
from howmanyk.selection.mixture import Fitted, fit_mixtures
from howmanyk.selection.projection import Projection, fit_projection, without_wild_rows
from howmanyk.threads import run_each

FAMILIES = ("k-means", "gaps", "valleys", "weak links", "mixture")
KMEANS, GAPS, VALLEYS, LINKS, MIXTURE = range(5)
TOPS = (14, 34, 70, 125, 250)


@dataclass(frozen=True)
class SampleGeometry:
    """The sample as the verdict sees it. Nothing here depends on k."""

    kept: np.ndarray  # [sample row], False for wild rows
    rows: np.ndarray  # the kept rows, as they were given
    projection: Projection
    points: Points
    graph: Graph

    @classmethod
    def of(cls, sample: np.ndarray, rng: np.random.Generator, threads: int) -> "SampleGeometry":
        kept = without_wild_rows(sample)
        rows = sample[kept]
        space = fit_projection(rows, rng)
        points = pack(space.project(space.scaler.transform(rows)))
        return cls(kept, rows, space, points, build_graph(points, threads))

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


def hard_log_likelihood(measures: np.ndarray) -> np.ndarray:
    """Of each partition, if every cluster were a Gaussian. Up to a constant."""
    rows = measures[..., ROWS]
    return (rows * (np.log(np.maximum(rows, 1)) - measures[..., LOG_VOLUME])).sum(axis=-1)


def propose(geometry: SampleGeometry, top: int, rng: np.random.Generator, threads: int) -> Candidates:
    Z, graph, ks = geometry.Z, geometry.graph, np.arange(1, top + 1)
    threads = threads if Z.size * top > 20_000 else 1
    makers = [
        lambda: quick_labels(geometry.points, top, rng),
        lambda: hierarchies.by_prominence(graph.fine, top),
        lambda: hierarchies.by_prominence(graph.broad, top),
        lambda: hierarchies.by_weak_links(graph, top),
    ]
    made = run_each(lambda make: (labels := make(), measure(Z, graph, labels, ks)), makers, threads)
    labels, measures = map(list, zip(*made, strict=True))

    likeliest = np.argmax([hard_log_likelihood(values) for values in measures], axis=0)
    order = np.lexsort(labels[KMEANS][::-1])  # a block of like rows lets EM skip most clusters
    points, back = pack(Z[order, :FULL_AXES]), order.argsort()

    def fit(span: np.ndarray) -> tuple[dict[int, Fitted], np.ndarray, np.ndarray]:
        fitted = fit_mixtures(points, {int(k): labels[likeliest[k - 1]][k - 1, order] for k in span}, graph.grain)
        found = np.array([fitted[k].labels[back] for k in span])
        values = measure(Z, graph, found, span)
        return fitted, found, np.pad(values, [(0, 0), (0, top - values.shape[1]), (0, 0)])

    parts = run_each(fit, [span for span in np.split(ks, [int(0.65 * top)]) if len(span)], threads)
    labels.append(np.concatenate([found for _, found, _ in parts]))
    measures.append(np.concatenate([values for _, _, values in parts]))
    return Candidates(np.array(labels), np.array(measures), {k: one for part in parts for k, one in part[0].items()})
