"""Rules that give any row a cluster. Each takes rows that have been through its partition's scaler."""

import numpy as np
from msgspec import structs

from howmanyk.kernels.distances import nearest
from howmanyk.kernels.points import pack
from howmanyk.selection.gaussians import FULL_AXES, Gaussians
from howmanyk.selection.min_size import Cells
from howmanyk.selection.mixture import Mixture, most_likely
from howmanyk.selection.projection import Projection
from howmanyk.stored import Stored, check, check_shape


class Rule(Stored, frozen=True, tag_field="kind"):
    def assign(self, scaled: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def unbounded(self) -> "Rule":
        """The same rule, with a cluster for even the farthest row."""
        return self

    def check(self, k: int, width: int) -> None:
        """Raise ValueError unless it sorts rows of this width into k clusters."""
        raise NotImplementedError


class NearestCenter(Rule, frozen=True, tag="nearest-center"):
    centers: np.ndarray
    projection: Projection | None = None  # if the centres lie in one
    offsets: np.ndarray | None = None  # added to each centre's squared distance, so that small segments grow

    def assign(self, scaled: np.ndarray) -> np.ndarray:
        return Cells(self.centers, self.offsets).assign(_projected(scaled, self.projection))

    def check(self, k: int, width: int) -> None:
        check_shape("centers", self.centers, k, _checked_width(self.projection, width))
        if self.offsets is not None:
            check_shape("offsets", self.offsets, k)
            check((self.offsets >= 0).all(), "an offset is negative")


class NearestRow(Rule, frozen=True, tag="nearest-row"):
    """For clusters of any shape."""

    rows: np.ndarray
    labels: list[int]
    projection: Projection | None = None
    squared_radii: np.ndarray | None = None  # [row], past which a new row is not of its cluster

    def assign(self, scaled: np.ndarray) -> np.ndarray:
        row, squares = nearest(pack(_projected(scaled, self.projection)), self.rows)
        labels = np.array(self.labels)[row]
        return labels if self.squared_radii is None else np.where(squares <= self.squared_radii[row], labels, -1)

    def unbounded(self) -> Rule:
        return structs.replace(self, squared_radii=None)

    def check(self, k: int, width: int) -> None:
        check(bool(self.labels) and 0 <= min(self.labels) <= max(self.labels) < k, "a row's cluster does not exist")
        check_shape("rows", self.rows, len(self.labels), _checked_width(self.projection, width))
        if self.squared_radii is not None:
            check_shape("squared_radii", self.squared_radii, len(self.labels))


class MostLikely(Rule, frozen=True, tag="most-likely"):
    """The likeliest component of a mixture of Student's t."""

    projection: Projection
    counts: np.ndarray
    means: np.ndarray
    whiteners: np.ndarray
    log_volumes: np.ndarray
    background: np.ndarray

    @classmethod
    def of(cls, mixture: Mixture, k: int, projection: Projection) -> "MostLikely":
        fit = mixture.fit
        return cls(
            projection=projection,
            counts=fit.counts[:k],
            means=fit.means[:k],
            whiteners=np.tril(fit.whiteners[:k]),
            log_volumes=fit.log_volumes[:k],
            background=mixture.background,
        )

    def assign(self, scaled: np.ndarray) -> np.ndarray:
        k, axes = self.means.shape
        fit = Gaussians.empty(k, axes)
        fit.counts[:k], fit.means[:k] = self.counts, self.means
        fit.whiteners[:k], fit.log_volumes[:k] = self.whiteners, self.log_volumes
        return most_likely(pack(self.projection.project(scaled)[:, :axes]), Mixture(fit, self.background), k)

    def check(self, k: int, width: int) -> None:
        axes = min(_checked_width(self.projection, width), FULL_AXES)
        check_shape("counts", self.counts, k)
        check_shape("means", self.means, k, axes)
        check_shape("whiteners", self.whiteners, k, axes, axes)
        check_shape("log_volumes", self.log_volumes, k)
        check_shape("background", self.background, 2)
        check((self.counts >= 0).all() and 0 < self.background[0] < 1, "the mixture's shares are out of range")


AnyRule = NearestCenter | NearestRow | MostLikely


def _projected(scaled: np.ndarray, projection: Projection | None) -> np.ndarray:
    return scaled if projection is None else projection.project(scaled)


def _checked_width(projection: Projection | None, width: int) -> int:
    if projection is None:
        return width
    projection.check(width)
    return projection.offset.size
