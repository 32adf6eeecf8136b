"""Give any row its cluster, by a rule learnt on the sample. The table's own rows and new ones go the same way."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from howmanyk.kernels.distances import nearest, squares_to_own
from howmanyk.kernels.points import Float32Scaler, middle_of, pack
from howmanyk.selection.gaussians import FULL_AXES
from howmanyk.selection.mixture import Mixture, most_likely
from howmanyk.selection.projection import Projection


class Rule(Protocol):
    def assign(self, scaled: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class NearestCenter:
    centers: np.ndarray
    labels: np.ndarray | None = None  # [centre], where a cluster has several

    def assign(self, scaled: np.ndarray) -> np.ndarray:
        center, _ = nearest(pack(scaled), self.centers)
        return center if self.labels is None else self.labels[center]


@dataclass(frozen=True)
class NearestRow:
    projection: Projection
    anchors: np.ndarray
    labels: np.ndarray  # [anchor]
    reaches: np.ndarray  # [anchor], the squared distance past which a row is not of its cluster

    def assign(self, scaled: np.ndarray) -> np.ndarray:
        anchor, squares = nearest(pack(self.projection.project(scaled)), self.anchors)
        return np.where(squares <= self.reaches[anchor], self.labels[anchor], -1)


@dataclass(frozen=True)
class MostLikely:
    projection: Projection
    mixture: Mixture
    k: int

    def assign(self, scaled: np.ndarray) -> np.ndarray:
        return most_likely(pack(self.projection.project(scaled)[:, :FULL_AXES]), self.mixture, self.k)


@dataclass(frozen=True)
class Assigner:
    """A rule, and for each cluster the distance from its middle past which a row is a stray."""

    scaler: Float32Scaler
    rule: Rule
    middles: np.ndarray
    reaches: np.ndarray
    rims: np.ndarray  # past which a row is in the outskirts, where rare clusters are looked for
    islands: int = 0  # the last clusters are rare ones, which the rule does not know

    @classmethod
    def fit(cls, scaler: Float32Scaler, rule: Rule, sample: np.ndarray, k: int) -> "Assigner":
        scaled = scaler.transform(sample)
        labels = rule.assign(scaled)
        groups = [scaled[labels == cluster] for cluster in range(k)]
        middles = np.array([middle_of(rows) if len(rows) else scaled[0] for rows in groups])
        distances = [np.sort(lengths(rows - middle)) for rows, middle in zip(groups, middles, strict=True)]
        usual = float(np.median(np.concatenate(distances)))
        reaches = np.array([_reach(ordered, usual) for ordered in distances])
        extended = [_with_tail(ordered, reach, k) for ordered, reach in zip(distances, reaches, strict=True)]
        return cls(scaler, rule, middles, np.array(extended), 0.65 * reaches)

    def with_islands(self, groups: list[np.ndarray]) -> "Assigner":
        middles = [middle_of(rows) for rows in groups]
        reaches = [_reach(np.sort(lengths(rows - middle)), 0) for rows, middle in zip(groups, middles, strict=True)]
        wider = np.append(self.reaches, reaches), np.append(self.rims, reaches)
        return Assigner(self.scaler, self.rule, np.vstack([self.middles, *middles]), *wider, len(groups))

    def label(self, matrix: np.ndarray) -> np.ndarray:
        return self.locate(self.scaler.transform(matrix))[0]

    def locate(self, scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's cluster, and its squared distance from that cluster's middle."""
        labels = self.rule.assign(scaled) if len(scaled) else np.empty(0, np.intp)
        squares = squares_to_own(scaled, self.middles, labels)
        far = (
            np.flatnonzero((labels < 0) | (squares > np.square(self.rims)[labels] / 2)) if self.islands else labels[:0]
        )
        if len(far):
            island, to_island = nearest(pack(scaled[far]), self.middles[-self.islands :])
            nearer = (2 * to_island < squares[far]) | (labels[far] < 0)  # being rare, it must be clearly nearer
            labels[far[nearer]], squares[far[nearer]] = (
                island[nearer] + len(self.middles) - self.islands,
                to_island[nearer],
            )
        return np.where(squares <= np.square(self.reaches)[labels], labels, -1), squares


def lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _reach(ordered: np.ndarray, usual: float) -> float:
    """About six standard deviations."""
    if len(ordered) < 5:
        return np.inf
    median, upper = ordered[len(ordered) // 2], ordered[3 * len(ordered) // 4]
    return float(max(upper + 8 * (upper - median), 2.5 * upper, 2 * usual) * (1 + 4 / len(ordered)))


def _with_tail(ordered: np.ndarray, reach: float, k: int) -> float:
    """A long tail with no gap in it belongs to its cluster too."""
    stride = 2.0 if k == 1 else 1.15
    for distance in ordered[ordered > reach / stride]:
        if distance > reach:
            break
        reach = max(reach, float(distance) * stride)
    return reach
