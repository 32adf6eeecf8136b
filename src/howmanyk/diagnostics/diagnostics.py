"""Everything that the views can draw, each part computed on first use."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from howmanyk.diagnostics.axes import Coordinates, of_columns, separating
from howmanyk.diagnostics.profiles import ClusterProfile, Profiler
from howmanyk.diagnostics.sample import DisplaySample
from howmanyk.errors import InputError
from howmanyk.kernels.agreement import contingency
from howmanyk.kernels.clusterers import KMeans
from howmanyk.kernels.clustering import group_means
from howmanyk.kernels.partitions import Partitions
from howmanyk.kernels.silhouette import silhouettes
from howmanyk.methods import table as methods
from howmanyk.methods.examination import Examination, examine
from howmanyk.methods.silhouettes import LEAST_SHARE
from howmanyk.selection import classic
from howmanyk.selection.decide import Posterior, Verdict, labeller_at, weigh_sample
from howmanyk.selection.measures import separate_groups
from howmanyk.selection.partition import plain_cut

_SURVEYED_ROWS = 1500


@dataclass(frozen=True)
class Level:
    """The specimen in k clusters, numbered by size."""

    k: int
    labels: np.ndarray
    sizes: list[int]  # in the whole table; estimated, unless this is the answer or the specimen is whole
    colours: list[int]  # a cluster keeps the colour of the answer's cluster that it is most like


@dataclass(frozen=True)
class Silhouettes:
    by_cluster: list[np.ndarray]  # each from the highest down
    mean: float
    least_share: float  # of any cluster's rows above the mean
    unevenness: float  # the largest size over the smallest

    @property
    def reaches_the_mean(self) -> bool:
        return self.least_share >= LEAST_SHARE


@dataclass
class Diagnostics:
    sample: DisplaySample
    verdict: Verdict
    matrix: np.ndarray  # the verdict's own, without dither
    distinct_rows: int  # in that sample, at most
    sizes: list[int]
    rows: int
    known: dict[str, methods.Outcome]  # methods that were already run on all rows
    seed: int
    threads: int
    _levels: dict[int, Level] = field(default_factory=dict)

    def nearby(self, count: int, least: int = 1) -> list[int]:
        """The values of k most worth a look: the answer, its likely rivals, its other levels, its neighbours."""
        k, likely = self.verdict.k, self.verdict.probabilities
        ks = range(least, min(self.distinct_rows, max(k, len(self.matrix) // 2), 2 * k + count) + 1)

        def interest(one: int) -> tuple[bool, bool, float]:
            return one != k, likely.get(one, 0) < 0.05 and one not in self.verdict.levels, abs(one - k - 0.1)

        return sorted(sorted(ks, key=interest)[:count])

    def level(self, k: int | None = None) -> Level:
        k = self.verdict.k if k is None else k
        if k == self.verdict.k:
            return Level(k, self.sample.labels, self.sizes, list(range(k)))
        if k not in self._levels:
            self._levels[k] = self._cut(k)
        return self._levels[k]

    def _cut(self, k: int) -> Level:
        if not 1 <= k <= self.distinct_rows:
            raise InputError(f"k must be from 1 to {self.distinct_rows}; got {k}")
        posterior, specimen = self.verdict.posterior, self.sample
        if posterior:
            labeller, _ = labeller_at(posterior, self.matrix, k, self.seed, self.threads)
        else:
            labeller = plain_cut(self.matrix, k, self.seed, self.threads)
        found = labeller.label(specimen.matrix)
        masses = np.bincount(found + 1, specimen.weights, k + 1)[1:]
        labels = np.append(np.argsort(-masses, kind="stable").argsort(), -1)[found]
        sizes = np.sort(masses)[::-1] * (sum(self.sizes) / specimen.weights[specimen.labels >= 0].sum())
        # Just above the answer, follow the k before, so that a cluster that has split off keeps its colour too.
        model = self.level(k - 1 if 0 < k - self.verdict.k < 8 else None)
        both = (labels >= 0) & (model.labels >= 0)
        painted = np.array(model.colours)[model.labels[both]]
        shared = contingency(labels[both], painted, max(k, self.verdict.k)).astype(np.float64)[:k]
        colours = [-1] * k
        for _ in range(k):
            cluster, colour = np.unravel_index(shared.argmax(), shared.shape)
            colours[cluster], shared[cluster], shared[:, colour] = int(colour), -1, -1
        return Level(k, labels, np.rint(sizes).astype(int).tolist(), colours)

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self.sample)

    def profiles(self, k: int | None = None) -> list[ClusterProfile]:
        level = self.level(k)
        return self._profiler.profile(level.labels, level.sizes, self.rows)

    def telling_columns(self, count: int) -> list[str]:
        """The measured columns that part the answer's clusters best, in the table's order."""
        used = set(self.sample.columns)
        strengths = {name: 0.01 * (name in used) for name in self._profiler.measured}
        for trait in (trait for profile in self.profiles() for trait in profile.traits if trait.kind != "mostly"):
            strengths[trait.column] += trait.strength
        best = set(sorted(strengths, key=lambda name: -strengths[name])[:count])
        return [name for name in strengths if name in best]

    def quantiles(self, column: str, k: int | None = None) -> np.ndarray:
        """[cluster, 5]: at 5%, 25%, 50%, 75% and 95%. NaN for a cluster with no value."""
        level, values = self.level(k), self.projection(1, [column]).points[:, 0]
        groups = [(level.labels == cluster) & np.isfinite(values) for cluster in range(level.k)]
        levels, weights = [0.05, 0.25, 0.5, 0.75, 0.95], self.sample.weights
        return np.array(
            [
                np.quantile(values[rows], levels, weights=weights[rows], method="inverted_cdf")
                if rows.any()
                else [np.nan] * 5
                for rows in groups
            ]
        )

    def histogram(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        values = self.projection(1, [column]).points[:, 0]
        rows = (self.sample.labels >= 0) & np.isfinite(values)
        bins = max(1, min(len(np.unique(values[rows])), int(np.sqrt(rows.sum())) + 1, 40))
        return np.histogram(values[rows], bins, weights=self.sample.weights[rows])

    def projection(self, axes: int, columns: list[str] | None = None) -> Coordinates:
        return of_columns(self.sample, columns) if columns else separating(self.sample, axes)

    def centers(self, points: np.ndarray, k: int | None = None) -> np.ndarray:
        """Each cluster's mean; or its nearest row, where the mean lies in a hollow such as a ring's."""
        level = self.level(k)
        centers = group_means(points, self.sample.weights, level.labels, level.k)
        for cluster, center in enumerate(centers):
            rows = points[(level.labels == cluster) & ~np.isnan(points).any(axis=1)]
            if len(rows) > 30:
                spans = np.ptp(rows, axis=0)
                distances = np.linalg.norm((rows - center) / np.where(spans > 0, spans, np.inf), axis=1)
                center[:] = rows[distances.argmin()] if distances.min() > 0.5 * np.median(distances) else center
        return centers

    def silhouettes(self, k: int) -> Silhouettes:
        level = self.level(k)
        inside = level.labels >= 0
        labels, weights = level.labels[inside], self.sample.weights[inside]
        [values] = silhouettes(self.sample.matrix[inside], weights, [labels], self.threads)
        mean = float(np.average(values, weights=weights))
        groups = [np.sort(values[labels == cluster])[::-1] for cluster in range(k)]
        least = min(float((group >= mean - 1e-9).mean()) for group in groups if len(group))
        return Silhouettes(groups, mean, least, max(level.sizes) / max(min(level.sizes), 1))

    def flows(self, k: int) -> np.ndarray:
        """[cluster at k, cluster at k + 1]: the share of the rows that go from one to the other."""
        first, second, weights = self.level(k).labels, self.level(k + 1).labels, self.sample.weights
        both = (first >= 0) & (second >= 0)
        shares = np.bincount(first[both] * (k + 1) + second[both], weights[both], k * (k + 1))
        return shares.reshape(k, k + 1) / shares.sum()

    @cached_property
    def separate_groups(self) -> dict[int, int]:
        """For each k, the groups left when the best k pieces with no valley between them are joined."""
        if self.distinct_rows == 1:
            return {1: 1}
        posterior: Posterior = self.verdict.posterior or weigh_sample(
            self.matrix, self.distinct_rows, self.seed, self.threads, lambda stage: None
        )
        geometry, families = posterior.geometry, posterior.families[: 2 * self.verdict.k + 8]
        pieces = posterior.candidates.labels[families, np.arange(len(families))]
        return {k: separate_groups(geometry.Z, geometry.graph, labels, k) for k, labels in enumerate(pieces, 1)}

    @cached_property
    def _partitions(self) -> Partitions:
        X = self.matrix[
            np.unique(np.linspace(0, len(self.matrix) - 1, max(_SURVEYED_ROWS, 10 * self.verdict.k)).astype(int))
        ]
        ks = classic.ks_to_survey(self.verdict.k, len(X))
        return classic.partitions_for(
            X, np.ones(len(X)), ks, True, KMeans(), "euclidean", self.seed, self.threads, lambda stage: None
        )

    @property
    def surveyed_rows(self) -> int:
        return len(self._partitions.X)

    def outcome(self, method: str) -> methods.Outcome:
        name = methods.method_name(method)
        return self.known.get(name) or methods.run(name, self._partitions)

    @cached_property
    def survey(self) -> classic.Survey:
        found = classic.survey(
            self._partitions, lambda stage: None, [n for n in methods.METHODS if n not in self.known]
        )
        outcomes = found.outcomes | self.known
        return classic.Survey({name: outcomes[name] for name in methods.METHODS if name in outcomes}, found.refusals)

    @cached_property
    def elbow(self) -> Examination:
        return examine({k: self._partitions.inertia[k] for k in self._partitions.ks})

    @cached_property
    def structureless(self) -> dict[int, float]:
        """The SSE that uniform noise of the same extent would have, from the same start."""
        if self.distinct_rows == 1:
            return {}
        logs, curve = methods.run("gap", self._partitions).details["expected_log_inertia"], self.elbow.curve
        return {k: curve[1] * float(np.exp(logs[k] - logs[1])) for k in curve if k in logs}
