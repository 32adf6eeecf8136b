"""One pass over every row: its label, and the facts about each cluster."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from howmanyk.context import Context
from howmanyk.io.dataset import Dataset
from howmanyk.io.reservoir import Reservoir
from howmanyk.io.table import Table
from howmanyk.kernels.clustering import group_sums, means_from
from howmanyk.model.assigner import Assigner
from howmanyk.model.cluster_model import ClusterModel, compact
from howmanyk.model.tally import Tally
from howmanyk.preprocessing.encoders.periodic import Periodic, off_circle, on_circle

_FAR_ROWS = 3000
_NAMED_OUTLIERS = 6


@dataclass(frozen=True, kw_only=True)
class ClusterStats:
    """Clusters are in the rule's own order. Those of two blocks can be merged."""

    rows: int
    counts: np.ndarray
    masses: np.ndarray
    outlier_masses: np.ndarray  # the part of them that outliers make up, if those are labelled
    tally: Tally
    circle_sums: np.ndarray  # [column that wraps, cluster, 2]: of its cosines and sines
    scaled_sums: np.ndarray  # [cluster, coordinate]
    squares: float  # of the labelled rows to their medians
    outliers: int
    first_outliers: list[int]
    far_rows: Reservoir  # those past their cluster's rim, encoded
    clusters: list[np.ndarray]  # of each row, unless they stay on Dask

    @classmethod
    def of(cls, dataset: Dataset, model: ClusterModel, tallied: list[str], context: Context) -> "ClusterStats":
        step = partial(_of_block, model, tallied, keep_labels=dataset.keeps_labels)
        return dataset.fold(step, cls.merged, context.during("labelling the rows"))

    def merged(self, other: "ClusterStats") -> "ClusterStats":
        first_outliers = self.first_outliers + [self.rows + row for row in other.first_outliers]
        return ClusterStats(
            rows=self.rows + other.rows,
            counts=self.counts + other.counts,
            masses=self.masses + other.masses,
            outlier_masses=self.outlier_masses + other.outlier_masses,
            tally=self.tally.merged(other.tally),
            circle_sums=self.circle_sums + other.circle_sums,
            scaled_sums=self.scaled_sums + other.scaled_sums,
            squares=self.squares + other.squares,
            outliers=self.outliers + other.outliers,
            first_outliers=first_outliers[:_NAMED_OUTLIERS],
            far_rows=self.far_rows.merged(other.far_rows),
            clusters=self.clusters + other.clusters,
        )

    def centers(self, names: list[str], periods: dict[str, Periodic]) -> np.ndarray:
        """Halfway between 23 and 1 o'clock is midnight."""
        centers = means_from(self.tally.sums)[:-1]
        for (name, one), sums in zip(periods.items(), self.circle_sums, strict=True):
            centers[:, names.index(name)] = off_circle(sums, one.period, one.start)
        return centers

    def inertia(self, assigner: Assigner) -> float:
        """The sum of squared distances to the clusters' means, as the rows were clustered."""
        masses = np.maximum(self.masses, 1e-300)
        excess = np.square(self.scaled_sums - masses[:, None] * assigner.medians).sum(axis=1) / masses
        return max(self.squares - float(excess.sum()), 0.0) / assigner.scaler.factor / assigner.scaler.factor


def _of_block(
    model: ClusterModel, tallied: list[str], table: Table, rng: np.random.Generator, *, keep_labels: bool
) -> ClusterStats:
    k, weights, values = model.assigner.k, table.weights, model.preprocessor.values(table)
    found = model.assigner.assign(model.preprocessor.encode(values))
    clusters, counted = found.clusters, ~found.blank & (weights > 0)
    unlabelled = clusters < 0
    outliers = np.flatnonzero(found.is_far & counted)
    far = np.flatnonzero((unlabelled | (found.squares > np.square(model.assigner.rim_radii)[clusters])) & counted)
    described = model.preprocessor.describable(table, values)
    circles = [
        on_circle(described.select([name])[:, 0], one.period) for name, one in model.preprocessor.periods.items()
    ]
    return ClusterStats(
        rows=len(table),
        counts=np.bincount(clusters + 1, minlength=k + 1)[1:],
        masses=np.bincount(clusters + 1, weights, k + 1)[1:],
        outlier_masses=np.bincount(clusters[outliers] + 1, weights[outliers], k + 1)[1:],
        tally=Tally.of(described, weights, clusters, k, tallied),
        circle_sums=np.array([group_sums(points, weights, clusters, k)[0] for points in circles]),
        scaled_sums=group_sums(found.scaled, weights, clusters, k)[0],
        squares=float(np.einsum("i,i->", np.where(unlabelled, 0, weights), found.squares)),
        outliers=len(outliers),
        first_outliers=outliers[:_NAMED_OUTLIERS].tolist(),
        far_rows=Reservoir.of(found.matrix[far], _FAR_ROWS, rng, weights[far]),
        clusters=[compact(clusters, k)] if keep_labels else [],
    )
