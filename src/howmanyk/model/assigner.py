"""Give any encoded row its cluster. The table's own rows and new ones go the same way."""

from typing import NamedTuple

import numpy as np
from msgspec import structs

from howmanyk.kernels.clustering import group_means, order_by_size
from howmanyk.kernels.distances import nearest, squares_to_own
from howmanyk.kernels.points import Float32Scaler, middle_of, pack
from howmanyk.preprocessing.imputation import filled_from_nearest, has_missing
from howmanyk.selection.candidates import MANY_COLUMNS
from howmanyk.selection.partition import Partition
from howmanyk.selection.rules import AnyRule, NearestCenter
from howmanyk.stored import Stored, check, check_shape

UNBOUNDED = 1e30  # beyond any scaled distance, and finite, so that JSON can hold it
_RIM = 0.65  # of the outlier radius: about four standard deviations
_FEWEST_ROWS = 5  # to measure a spread on, and to average into a prototype
_HEAVY_TAIL = 0.004  # of a cluster's rows lie past its rim; a normal one has a quarter of that or less
_WITHIN_EDGE = 0.99
_PROTOTYPES = 64
_RARE_LEAD = 0.25  # of the squared distance between them; being rare, a cluster must be clearly the nearer


class Assigned(NamedTuple):
    """For each row. Clusters are in the rule's own order."""

    matrix: np.ndarray  # with no missing values
    scaled: np.ndarray
    clusters: np.ndarray
    squares: np.ndarray  # the squared distance to the cluster's median, scaled
    is_far: np.ndarray  # from every cluster
    blank: np.ndarray  # True if it has no value at all
    is_filled: bool  # whether any had a missing value


class Assigner(Stored, frozen=True):
    """A rule, and for each cluster the distance from its median past which a row is an outlier."""

    scaler: Float32Scaler
    rule: AnyRule
    medians: np.ndarray  # scaled, as the radii are
    outlier_radii: np.ndarray
    rim_radii: np.ndarray  # rare clusters are looked for past these
    prototypes: np.ndarray  # means of groups of rows, from which missing values are filled
    numbers: list[int]  # each cluster's place in the lists that users see
    rare_clusters: int = 0  # they come last, and the rule does not know them
    labels_outliers: bool = False  # with their nearest cluster, as segments do, and not -1

    @classmethod
    def fit(cls, partition: Partition) -> "Assigner":
        k, scaled = partition.k, partition.scaler.transform(partition.rows)
        labels = partition.rule.assign(scaled)
        groups = [scaled[labels == cluster] for cluster in range(k)]
        medians = np.array([middle_of(rows) if len(rows) else scaled[0] for rows in groups])
        radii = rims = np.full(k, UNBOUNDED)
        if partition.finds_outliers:
            distances = [np.sort(lengths(rows - median)) for rows, median in zip(groups, medians, strict=True)]
            usual = float(np.median(np.concatenate(distances)))
            cores = [_outlier_radius(ordered, usual) for ordered in distances]
            radii = np.array([_with_tail(ordered, core, k) for ordered, core in zip(distances, cores, strict=True)])
            if _are_directions(partition.rows):
                radii = np.minimum(radii, [_edge(ordered) for ordered in distances])
            rims = np.array([min(_RIM * core, _rim(ordered)) for ordered, core in zip(distances, cores, strict=True)])
        return cls(
            scaler=partition.scaler,
            rule=partition.rule,
            medians=medians.astype(np.float64),
            outlier_radii=radii,
            rim_radii=rims,
            prototypes=partition.scaler.inverse_transform(_prototypes(partition.rule, scaled, labels, medians)),
            numbers=list(range(k)),
        )

    @property
    def k(self) -> int:
        return len(self.numbers)

    def with_rare_clusters(self, groups: list[np.ndarray]) -> "Assigner":
        medians = np.array([middle_of(rows) for rows in groups])
        radii = [_outlier_radius(np.sort(lengths(rows - at)), 0) for rows, at in zip(groups, medians, strict=True)]
        return structs.replace(
            self,
            medians=np.vstack([self.medians, medians]),
            outlier_radii=np.append(self.outlier_radii, radii),
            rim_radii=np.append(self.rim_radii, radii),
            prototypes=np.vstack([self.prototypes, self.scaler.inverse_transform(medians)]),
            numbers=list(range(self.k + len(groups))),
            rare_clusters=len(groups),
        )

    def numbered_by_size(self, masses: np.ndarray) -> "Assigner":
        return structs.replace(self, numbers=order_by_size(masses, self.medians).argsort().tolist())

    def numbered(self, clusters: np.ndarray) -> np.ndarray:
        """From the rule's own order to the clusters' numbers."""
        return np.array([*self.numbers, -1], clusters.dtype)[clusters]

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.numbered(self.assign(matrix).clusters)

    def assign(self, matrix: np.ndarray) -> Assigned:
        blank, is_filled = np.zeros(len(matrix), bool), has_missing(matrix)
        if is_filled:
            blank = np.isnan(matrix).all(axis=1)
            matrix = filled_from_nearest(matrix, self.prototypes)
        scaled = self.scaler.transform(matrix)
        clusters = self.rule.assign(scaled) if len(scaled) else np.empty(0, np.intp)
        squares = squares_to_own(scaled, self.medians, clusters)
        if self.rare_clusters:
            self._move_to_rare_clusters(scaled, clusters, squares)
        is_far = squares > np.append(np.square(self.outlier_radii), np.inf).take(clusters)
        if is_far.any():
            is_far[is_far] = self._are_far_from_all(scaled[is_far])
        is_far = (is_far | (clusters < 0)) & ~blank
        if not self.labels_outliers:
            clusters[is_far] = -1
        elif len(lost := np.flatnonzero(clusters < 0)):
            clusters[lost] = self.rule.unbounded().assign(scaled[lost])
            squares[lost] = squares_to_own(scaled[lost], self.medians, clusters[lost])
        clusters[blank] = -1
        return Assigned(
            matrix=matrix,
            scaled=scaled,
            clusters=clusters,
            squares=squares,
            is_far=is_far,
            blank=blank,
            is_filled=is_filled,
        )

    def _are_far_from_all(self, scaled: np.ndarray) -> np.ndarray:
        radii = np.where(self.outlier_radii < UNBOUNDED, self.outlier_radii, 0)
        rows = scaled.astype(np.float64)
        squares = np.square(rows).sum(axis=1, keepdims=True) - 2 * rows @ self.medians.T
        return (squares + np.square(self.medians).sum(axis=1) > np.square(radii)).all(axis=1)

    def _move_to_rare_clusters(self, scaled: np.ndarray, clusters: np.ndarray, squares: np.ndarray) -> None:
        far = np.flatnonzero((clusters < 0) | (squares > np.square(self.rim_radii)[clusters] / 2))
        if len(far):
            rare, to_rare = nearest(pack(scaled[far]), self.medians[-self.rare_clusters :])
            apart = np.square(self.medians[rare - self.rare_clusters] - self.medians[clusters[far]]).sum(axis=1)
            moves = (squares[far] - to_rare > _RARE_LEAD * apart) | (clusters[far] < 0)
            clusters[far[moves]] = rare[moves] + self.k - self.rare_clusters
            squares[far[moves]] = to_rare[moves]

    def check(self, width: int) -> None:
        check(sorted(self.numbers) == list(range(self.k)), "the clusters are not numbered from 0")
        check(0 <= self.rare_clusters < self.k, "it has no ordinary cluster")
        check(self.scaler.factor > 0, "the scaler's factor is not above zero")
        check_shape("origin", self.scaler.origin, width)
        check_shape("medians", self.medians, self.k, width)
        check_shape("outlier_radii", self.outlier_radii, self.k)
        check_shape("rim_radii", self.rim_radii, self.k)
        check_shape("prototypes", self.prototypes, max(self.prototypes.size // width, 1), width)
        self.rule.check(self.k - self.rare_clusters, width)


def lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _outlier_radius(ordered: np.ndarray, usual: float) -> float:
    """About six standard deviations, by the quartiles of the distances; and more where few rows tell them."""
    if len(ordered) < _FEWEST_ROWS:
        return UNBOUNDED
    median, upper = ordered[len(ordered) // 2], ordered[3 * len(ordered) // 4]
    return float(max(upper + 8 * (upper - median), 2.5 * upper, 2 * usual) * (1 + 4 / len(ordered)))


def _are_directions(rows: np.ndarray) -> bool:
    """As embeddings are: many columns, and every row of length 1."""
    return rows.shape[1] >= MANY_COLUMNS and np.allclose(lengths(rows[:100].astype(np.float64)), 1, atol=0.01)


def _edge(ordered: np.ndarray) -> float:
    """Among directions nothing is very far. A row on another subject lies only just beyond a cluster's own."""
    if len(ordered) < _FEWEST_ROWS:
        return UNBOUNDED
    spread = ordered[3 * len(ordered) // 4] - ordered[len(ordered) // 2]
    return float((ordered[int(_WITHIN_EDGE * len(ordered))] + spread / 2) * (1 + 1 / len(ordered))) or UNBOUNDED


def _rim(ordered: np.ndarray) -> float:
    """In many columns all rows lie at much the same distance, so a little further is already far."""
    if len(ordered) < 10 * _FEWEST_ROWS:
        return UNBOUNDED
    median, upper = ordered[len(ordered) // 2], ordered[3 * len(ordered) // 4]
    return float(upper + 5 * (upper - median)) or UNBOUNDED


def _with_tail(ordered: np.ndarray, radius: float, k: int) -> float:
    """A long tail with no gap in it belongs to its cluster too. A heavy or a lone cluster's may be sparser."""
    is_heavy = np.count_nonzero((ordered > _RIM * radius) & (ordered < radius)) > _HEAVY_TAIL * len(ordered) + 3
    stride = 2.0 if k == 1 else 1.5 if is_heavy else 1.15
    for distance in ordered[ordered > radius / stride]:
        if distance > radius:
            break
        radius = max(radius, float(distance) * stride)
    return radius


def _prototypes(rule: AnyRule, scaled: np.ndarray, labels: np.ndarray, medians: np.ndarray) -> np.ndarray:
    """A round cluster needs only its centre. Other shapes are covered by the means of small cells."""
    if isinstance(rule, NearestCenter):
        return medians if rule.projection else rule.centers
    cells, _ = nearest(pack(scaled), scaled[:: -(-len(scaled) // _PROTOTYPES)])
    _, cells, sizes = np.unique(cells * (len(medians) + 1) + labels, return_inverse=True, return_counts=True)
    means = group_means(scaled, np.ones(len(scaled)), cells, len(sizes))
    is_covered = np.isin(np.arange(len(medians)), labels[sizes[cells] >= _FEWEST_ROWS])
    return np.vstack([means[sizes >= _FEWEST_ROWS], medians[~is_covered]])
