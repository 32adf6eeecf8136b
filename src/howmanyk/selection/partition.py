"""A division into k clusters, as a rule that can label any row."""

from dataclasses import dataclass, field

import numpy as np

from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.kernels.clusterers import KMeans
from howmanyk.kernels.clustering import group_means
from howmanyk.kernels.partitions import Partitions
from howmanyk.kernels.points import Float32Scaler
from howmanyk.notes import Note
from howmanyk.selection.candidates import KMEANS, MIXTURE, Candidates, SampleGeometry
from howmanyk.selection.communities import Communities
from howmanyk.selection.rules import AnyRule, MostLikely, NearestCenter, NearestRow

_SMALLEST_PART = (2, 5)  # rows, in a small table and in a large one
_MOST_STEPS = 30
_SAME = 0.985  # at this ARI two rules agree, and the simpler one is used
# In units of a cluster's usual distance between neighbours: a sparser row is noise, and a farther new row an outlier.
_NOISE_RADII, _OUTLIER_RADII = 4, 6


@dataclass(frozen=True, kw_only=True)
class Partition:
    k: int
    scaler: Float32Scaler
    rule: AnyRule
    rows: np.ndarray  # some of each cluster, to measure its extent
    finds_outliers: bool = True
    is_cut: bool = False  # into compact segments, with no regard for natural borders
    notes: list[Note] = field(default_factory=list)

    def label(self, rows: np.ndarray) -> np.ndarray:
        return self.rule.assign(self.scaler.transform(rows))


def kmeans_partition(rows: np.ndarray, k: int, context: Context) -> Partition:
    by_k = KMeans().fit(rows, np.ones(len(rows)), [k], context.quiet())
    if k not in by_k:
        raise InputError(f"the data have too few distinct rows to form {k} clusters")
    scaler = Float32Scaler.fit(rows)
    return Partition(k=k, scaler=scaler, rule=_nearest_center(scaler, by_k[k].centers), rows=rows)


def clusterer_partition(partitions: Partitions, k: int, sample: np.ndarray) -> Partition:
    """k-means labels a row by its nearest centre. Other clusters may have any shape, so by its nearest row."""
    scaler, clustering = Float32Scaler.fit(partitions.X), partitions.by_k[k]
    rule: AnyRule
    if isinstance(partitions.clusterer, KMeans):
        rule, one_of_each = _nearest_center(scaler, clustering.centers), clustering.centers
    else:
        rule = NearestRow(scaler.transform(partitions.X).astype(np.float64), clustering.labels.tolist())
        one_of_each = partitions.X[np.unique(clustering.labels, return_index=True)[1]]
    return Partition(k=k, scaler=scaler, rule=rule, rows=np.vstack([sample, one_of_each]), finds_outliers=False)


def candidate_partition(geometry: SampleGeometry, candidates: Candidates, family: int, k: int) -> Partition:
    """The simplest rule that reproduces a candidate. Simple rules are quicker, and smoother on new rows."""
    labels, scaler, projection = candidates.labels[family, k - 1], geometry.axes.scaler, geometry.axes.projection
    scaled = scaler.transform(geometry.rows)
    centers = group_means(scaled, np.ones(len(labels)), labels, k)
    rules: list[AnyRule] = [NearestCenter(centers), MostLikely.of(candidates.mixtures[k].mixture, k, projection)]
    for rule in rules:
        assigned = rule.assign(scaled)
        if len(np.unique(assigned)) == k and adjusted_rand(assigned, labels, k) >= _SAME:
            break
    else:
        if family == KMEANS:
            means = [geometry.Z[labels == cluster].mean(axis=0) for cluster in range(k)]
            rule = NearestCenter(np.array(means, np.float64), projection)
        elif family != MIXTURE:
            rule = _nearest_dense_row(geometry, labels, k)
    return Partition(k=k, scaler=scaler, rule=rule, rows=geometry.rows)


def community_partition(geometry: SampleGeometry, communities: Communities, labels: np.ndarray) -> Partition:
    """Each community is known by the means of its small parts, which is smoother than by its rows, and holds none."""
    k = int(labels.max()) + 1
    keys, parts = np.unique(communities.finest * k + labels, return_inverse=True)
    sizes, owners = np.bincount(parts), keys % k
    largest = np.array([sizes[owners == cluster].max() for cluster in range(k)])
    kept = sizes >= np.minimum(largest[owners], np.clip(len(labels) // 200, *_SMALLEST_PART))
    means = group_means(communities.points, np.ones(len(parts)), parts, len(keys))[kept]
    if communities.projection.unit_length:
        means /= np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-12)
    rule = NearestRow(rows=means, labels=owners[kept].tolist(), projection=communities.projection)
    return Partition(k=k, scaler=geometry.axes.scaler, rule=rule, rows=geometry.rows)


def polished(partition: Partition, rows: np.ndarray) -> Partition:
    """By Lloyd's steps from its own labels, for as long as they leave no cluster empty."""
    scaled, labels, k = partition.scaler.transform(rows), partition.label(rows), partition.k
    for _ in range(_MOST_STEPS):
        rule = NearestCenter(group_means(scaled, np.ones(len(rows)), labels, k))
        before, labels = labels, rule.assign(scaled)
        if not np.isin(np.arange(k), labels).all():
            break
        partition = Partition(k=k, scaler=partition.scaler, rule=rule, rows=rows)
        if (labels == before).all():
            break
    return partition


def _nearest_center(scaler: Float32Scaler, centers: np.ndarray) -> NearestCenter:
    return NearestCenter(scaler.transform(centers).astype(np.float64))


def _nearest_dense_row(geometry: SampleGeometry, labels: np.ndarray, k: int) -> NearestRow:
    radii = np.exp(geometry.graph.fine.radii)
    usual = np.array([np.quantile(radii[labels == cluster], 0.7) for cluster in range(k)])[labels]
    dense = radii <= _NOISE_RADII * usual
    return NearestRow(
        rows=geometry.Z[dense].astype(np.float64),
        labels=labels[dense].tolist(),
        projection=geometry.axes.projection,
        squared_radii=np.square(_OUTLIER_RADII * usual[dense]),
    )
