"""Everything that the views can draw, each part computed on first use."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from howmanyk.diagnostics.axes import Coordinates, of_columns, separating
from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.diagnostics.profiles import ClusterSummary, Profiler
from howmanyk.diagnostics.valleys import Valleys
from howmanyk.errors import InputError
from howmanyk.kernels.agreement import contingency
from howmanyk.kernels.clusterers import ExternalClusterer, LostClustererError
from howmanyk.kernels.clustering import group_means
from howmanyk.kernels.partitions import Partitions, row_silhouettes
from howmanyk.methods import table as methods
from howmanyk.methods.examination import Examination, examine
from howmanyk.methods.silhouettes import SilhouettePlot
from howmanyk.model.assigner import Assigner
from howmanyk.selection import classic
from howmanyk.selection.posterior import PLAUSIBLE
from howmanyk.selection.selection import Selection, Survey

_SURVEYED_ROWS = 1500
_FOLLOWED_KS = 8  # up to so many above the answer, colours are handed on from k to k
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Cut:
    """The display sample in k clusters, numbered by size."""

    k: int
    labels: np.ndarray
    sizes: list[int]  # in the whole table; estimated, unless this is the answer or the sample is whole
    colours: list[int]  # a cluster keeps the colour of the answer's cluster that it is most like


@dataclass(frozen=True)
class Silhouettes:
    by_cluster: list[np.ndarray]  # each from the highest down
    plot: SilhouettePlot


@dataclass(kw_only=True)
class Diagnostics:
    sample: DisplaySample
    selection: Selection
    sizes: list[int]
    rows: int
    _cuts: dict[int, Cut] = field(default_factory=dict)

    def nearby(self, count: int, least: int = 1) -> list[int]:
        """The values of k most worth a look: the answer, its likely rivals, its other levels, its neighbours."""
        selection, k = self.selection, self.selection.k
        top = min(selection.distinct_rows, max(k, len(selection.sample) // 2), 2 * k + count)

        def interest(one: int) -> tuple[bool, bool, float]:
            is_rival = selection.probabilities.get(one, 0) >= PLAUSIBLE or one in selection.levels
            return one != k, not is_rival, abs(one - k - 0.1)  # of two neighbours, the finer comes first

        ks = []
        for one in sorted(sorted(range(least, top + 1), key=interest)[:count]):
            with suppress(InputError):  # the caller's clusterer may not give every k
                ks.append(self.cut(one).k)
        return ks

    def cut(self, k: int | None = None) -> Cut:
        k = self.selection.k if k is None else k
        if k == self.selection.k:
            return Cut(k, self.sample.labels, self.sizes, list(range(k)))
        if k not in self._cuts:
            self._cuts[k] = self._new_cut(k)
        return self._cuts[k]

    def _new_cut(self, k: int) -> Cut:
        if not 1 <= k <= self.selection.distinct_rows:
            raise InputError(f"k must be from 1 to {self.selection.distinct_rows}; got {k}")
        sample, assigner = self.sample, Assigner.fit(self.selection.partition(k))
        clusters = assigner.assign(sample.matrix).clusters
        masses = np.bincount(clusters + 1, sample.weights, k + 1)[1:]
        labels = assigner.numbered_by_size(masses).numbered(clusters)
        sizes = np.sort(masses)[::-1] * (sum(self.sizes) / sample.weights[sample.labels >= 0].sum())
        return Cut(k, labels, np.rint(sizes).astype(int).tolist(), self._colours(labels, k))

    def _colours(self, labels: np.ndarray, k: int) -> list[int]:
        earlier = self.cut()
        if 0 < k - earlier.k < _FOLLOWED_KS:  # so that a cluster that has split off keeps its colour too
            with suppress(InputError):
                earlier = self.cut(k - 1)
        both = (labels >= 0) & (earlier.labels >= 0)
        painted = np.array(earlier.colours)[earlier.labels[both]]
        shared = contingency(labels[both], painted, max(k, self.selection.k)).astype(np.float64)[:k]
        colours = [-1] * k
        for _ in range(k):
            cluster, colour = np.unravel_index(shared.argmax(), shared.shape)
            colours[cluster], shared[cluster], shared[:, colour] = int(colour), -1, -1
        return colours

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self.sample)

    def summaries(self, k: int | None = None) -> list[ClusterSummary]:
        cut = self.cut(k)
        return self._profiler.summarise(cut.labels, cut.sizes, self.rows)

    def telling_columns(self, count: int) -> list[str]:
        """The measured columns that part the answer's clusters best, in the table's order."""
        used, strengths = set(self.sample.columns), dict.fromkeys(self._profiler.measured, 0.0)
        for trait in (trait for summary in self.summaries() for trait in summary.traits if trait.column in strengths):
            strengths[trait.column] += trait.strength
        best = set(sorted(strengths, key=lambda name: (-strengths[name], name not in used))[:count])
        return [name for name in strengths if name in best]

    def quantiles(self, column: str, k: int | None = None) -> np.ndarray:
        """[cluster, 5]: at 5%, 25%, 50%, 75% and 95%. NaN for a cluster with no value."""
        cut, values, weights = self.cut(k), self.coordinates(1, [column]).points[:, 0], self.sample.weights
        quantiles = np.full((cut.k, len(_QUANTILES)), np.nan)
        for cluster in range(cut.k):
            if (rows := (cut.labels == cluster) & np.isfinite(values)).any():
                quantiles[cluster] = np.quantile(values[rows], _QUANTILES, weights=weights[rows], method="inverted_cdf")
        return quantiles

    def histogram(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        values = self.coordinates(1, [column]).points[:, 0]
        rows = (self.sample.labels >= 0) & np.isfinite(values)
        bins = max(1, min(len(np.unique(values[rows])), int(np.sqrt(rows.sum())) + 1, 40))
        return np.histogram(values[rows], bins, weights=self.sample.weights[rows])

    def coordinates(self, axes: int, columns: list[str] | None = None) -> Coordinates:
        return of_columns(self.sample, columns) if columns else separating(self.sample, axes)

    def centers(self, points: np.ndarray, k: int | None = None) -> np.ndarray:
        """Each cluster's mean; or its nearest row, where the mean lies in a hollow such as a ring's."""
        cut = self.cut(k)
        centers = group_means(points, self.sample.weights, cut.labels, cut.k)
        for cluster, center in enumerate(centers):
            rows = points[(cut.labels == cluster) & ~np.isnan(points).any(axis=1)]
            if len(rows) > 30:
                spans = np.ptp(rows, axis=0)
                distances = np.linalg.norm((rows - center) / np.where(spans > 0, spans, np.inf), axis=1)
                center[:] = rows[distances.argmin()] if distances.min() > 0.5 * np.median(distances) else center
        return centers

    def silhouettes(self, k: int) -> Silhouettes:
        cut, metric, threads = self.cut(k), self.selection.metric, self.selection.context.threads
        rows = np.flatnonzero(cut.labels >= 0)
        labels, weights = cut.labels[rows], self.sample.weights[rows]
        [values] = row_silhouettes(self.sample.matrix, rows, weights, [labels], metric=metric, threads=threads)
        groups = [np.sort(values[labels == cluster])[::-1] for cluster in range(k)]
        return Silhouettes(groups, SilhouettePlot.of(values, labels, weights, np.array(cut.sizes)))

    def flows(self, k: int) -> np.ndarray:
        """[cluster at k, cluster at k + 1]: the share of the rows that go from one to the other."""
        first, second, weights = self.cut(k).labels, self.cut(k + 1).labels, self.sample.weights
        both = (first >= 0) & (second >= 0)
        shares = np.bincount(first[both] * (k + 1) + second[both], weights[both], k * (k + 1))
        return shares.reshape(k, k + 1) / shares.sum()

    @cached_property
    def valleys(self) -> Valleys | None:
        """Of the answer's clusters, or of the best split in two if it has none. None if the rows cannot be split."""
        with suppress(InputError):
            cut = self.cut(max(2, self.selection.k))
            return Valleys.of(self.selection, self.sample, cut.labels, cut.k)
        return None

    @cached_property
    def _partitions(self) -> Partitions:
        sample, k = self.selection.sample, self.selection.k
        X = sample[np.unique(np.linspace(0, len(sample) - 1, max(_SURVEYED_ROWS, 10 * k)).astype(int))]
        ks = classic.ks_to_survey(k, len(X))
        try:
            return self.selection.cluster(X, ks, with_neighbours=True)
        except LostClustererError:  # a pickled result still has a report, which says that it fell back on k-means
            return replace(self.selection, clusterer=None).cluster(X, ks, with_neighbours=True)

    @property
    def surveyed_rows(self) -> int:
        return len(self._partitions.X)

    @property
    def has_external_clusterer(self) -> bool:
        return isinstance(self._partitions.clusterer, ExternalClusterer)

    def pick(self, method: str) -> methods.Pick:
        name = methods.method_name(method)
        return self.selection.survey.picks.get(name) or methods.run(name, self._partitions)

    @cached_property
    def survey(self) -> Survey:
        """The caller's clusterer may be slow, so it is not run hundreds of times unasked."""
        known = self.selection.survey.picks
        skipped = {
            name for name, one in methods.METHODS.items() if one.cost == "refits" and self.has_external_clusterer
        }
        found = classic.survey(self._partitions, [name for name in methods.METHODS if name not in {*known, *skipped}])
        picks = found.picks | known
        return Survey({name: picks[name] for name in methods.METHODS if name in picks}, found.refusals)

    @cached_property
    def elbow(self) -> Examination:
        return examine({k: self._partitions.inertia[k] for k in self._partitions.ks})

    @cached_property
    def structureless(self) -> dict[int, float]:
        """The SSE that uniform noise of the same extent would have, from the same start."""
        if self.selection.distinct_rows == 1:
            return {}
        options = {"resamples": 2} if self.has_external_clusterer else {}
        try:
            gap = methods.run("gap", replace(self._partitions, metric="euclidean"), **options)
        except InputError:
            return {}
        logs, curve = gap.details["expected_log_inertia"], self.elbow.curve
        return {k: curve[1] * float(np.exp(logs[k] - logs[1])) for k in curve if k in logs}
