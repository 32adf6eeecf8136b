"""Everything that the views can draw, each part computed on first use."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from howmanyk.diagnostics.axes import Coordinates, of_columns, separating
from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.display_sample import DRAWN_ROWS, DisplaySample
from howmanyk.diagnostics.profiles import ClusterSummary, Profiler
from howmanyk.diagnostics.surveyed import Surveyed
from howmanyk.diagnostics.thresholds import Rule, find_rules
from howmanyk.diagnostics.valleys import Valleys
from howmanyk.errors import InputError
from howmanyk.kernels.agreement import contingency
from howmanyk.kernels.clusterers import ExternalClusterer, LostClustererError
from howmanyk.kernels.clustering import Centered, group_means, order_by_size
from howmanyk.kernels.partitions import Partitions, row_silhouettes
from howmanyk.methods import table as methods
from howmanyk.methods.examination import Examination, examine
from howmanyk.methods.silhouettes import SilhouettePlot
from howmanyk.model.cluster_model import ClusterModel
from howmanyk.model.tally import Tally
from howmanyk.selection import classic
from howmanyk.selection.partition import Partition
from howmanyk.selection.posterior import PLAUSIBLE
from howmanyk.selection.segments import are_usable, choose_segments
from howmanyk.selection.selection import Selection, Survey
from howmanyk.selection.stability import Stability, stability

_RULES, _ROUGH_RULES = (5000, 30), (1000, 10)  # the rows and the measured columns that they are grown on
_MOST_SURVEYED = 30  # values of k; with more, the slow methods are not run unasked
_FOLLOWED_KS = 8  # up to so many above the answer, colours are handed on from k to k
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """One value of k to choose from.

    Attributes
    ----------
    k : int
    probability : float or None
        That the data have this many natural clusters. A named method gives none.
    stability : float
        How well resamples of the rows give the same segments, as an adjusted Rand index: 1 if they always do.
    smallest : float
        The smallest segment's share of the rows.
    explained : float
        The share of the variance that lies between the segments, after scaling.

    Examples
    --------
    >>> import howmanyk
    >>> [row.k for row in howmanyk.estimate("examples/customers.csv").compare() if row.stability > 0.95]
    [...4]
    """

    k: int
    probability: float | None
    stability: float
    smallest: float
    explained: float


@dataclass(frozen=True)
class Silhouettes:
    by_cluster: list[np.ndarray]  # each from the highest down
    plot: SilhouettePlot


@dataclass(kw_only=True)
class Diagnostics:
    sample: DisplaySample
    selection: Selection
    model: ClusterModel
    sizes: list[int]
    rows: int
    tally: Tally
    small_table: Surveyed | None
    _cuts: dict[int, Cut] = field(default_factory=dict)
    _summaries: dict[Cut, list[ClusterSummary]] = field(default_factory=dict)
    _overall: ClusterSummary | None = None
    _stabilities: dict[Cut, Stability] = field(default_factory=dict)

    def nearby(self, count: int, least: int = 1) -> list[int]:
        """The values of k most worth a look: the answer, its likely rivals, its other levels, its neighbours."""
        selection, k = self.selection, self.selection.k
        top = min(selection.distinct_rows, max(k, len(selection.sample) // 2), 2 * k + count)

        def interest(one: int) -> tuple[bool, bool, float]:
            is_rival = selection.probabilities.get(one, 0) >= PLAUSIBLE or one in selection.levels
            return one != k, not is_rival, abs(one - k - 0.1)  # of two neighbours, the finer comes first

        return [cut.k for cut in self.possible_cuts(sorted(sorted(range(least, top + 1), key=interest)[:count]))]

    def cut(self, k: int | None = None) -> Cut:
        if k is None or k == self.selection.k:
            return self._answer
        if not 1 <= k <= self.selection.distinct_rows:
            raise InputError(f"k must be from 1 to {self.selection.distinct_rows}; got {k}")
        if k not in self._cuts:
            self._cuts[k] = self._new_cut(self.selection.partition(k))
        return self._cuts[k]

    @cached_property
    def _answer(self) -> Cut:
        return Cut(
            k=self.selection.k,
            label=self.model.assigner.predict,
            is_compact=self.selection.chosen.is_cut and self.selection.clusterer is None,
            labels=self.sample.labels,
            numbers=self.model.numbers,
            names=self.model.names,
            sizes=self.sizes,
            colours=list(range(self.selection.k)),
        )

    @cached_property
    def suggested(self) -> Cut | None:
        """The segments to show under an answer that cannot serve as segments itself."""
        selection = self.selection
        if selection.labels_every_row or selection.clusterer is not None or are_usable(selection):
            return None
        if (found := choose_segments(selection, None)) is None:
            return None
        is_usual = found.k != selection.k and found.chosen is selection.partition(found.k)
        return self.cut(found.k) if is_usual else self._new_cut(found.chosen)

    def _new_cut(self, partition: Partition) -> Cut:
        sample, k = self.sample, partition.k
        clusters = _nearest_cluster(partition, np.arange(k), sample.matrix)
        firsts = np.nan_to_num(group_means(sample.matrix[:, :1], sample.weights, clusters, k))
        places = order_by_size(np.bincount(clusters, sample.weights, k), firsts).argsort()
        labels, stands_for = places[clusters], None if sample.is_whole else sample.weights
        counts = np.bincount(labels, stands_for, k)
        sizes = counts if sample.is_whole else counts / counts.sum() * self.rows
        return Cut(
            k=k,
            label=partial(_nearest_cluster, partition, places),
            is_compact=partition.is_cut,
            labels=labels,
            numbers=list(range(k)),
            names={},
            sizes=np.diff(np.rint(np.cumsum([0, *sizes]))).astype(int).tolist(),
            colours=self._colours(labels, k),
        )

    @property
    def is_slow_to_refit(self) -> bool:
        """The caller's clusterer is not run on resamples unasked."""
        return isinstance(self.selection.clusterer, ExternalClusterer)

    def stability(self, cut: Cut) -> Stability:
        if cut not in self._stabilities:
            segmenter = self.selection.segmenter
            labels = cut.label(segmenter.rows[segmenter.compared])
            self._stabilities[cut] = stability(self.selection, labels, cut.k, cut.is_compact)
        return self._stabilities[cut]

    def possible_cuts(self, ks: list[int]) -> list[Cut]:
        cuts = []
        for k in (k for k in ks if k == self.selection.k or k * self.selection.segmenter.least(k) <= 1):
            with suppress(InputError):  # too few distinct rows, or the caller's clusterer does not give it
                cuts.append(self.cut(k))
        return cuts

    def compare(self, ks: list[int]) -> list[Comparison]:
        return [self.comparison(cut) for cut in self.possible_cuts(ks)]

    @cached_property
    def _centered(self) -> Centered:
        inside = self.sample.labels >= 0  # one far outlier would be all the variance
        return Centered.of(self.sample.matrix, self.sample.weights * inside)

    def comparison(self, cut: Cut) -> Comparison:
        probabilities = self.selection.probabilities
        return Comparison(
            k=cut.k,
            probability=probabilities.get(cut.k, 0.0) if probabilities else None,
            stability=self.stability(cut).overall,
            smallest=min(cut.sizes) / self.rows,
            explained=self._centered.explained_variance(cut.labels, cut.k),
        )

    def rules(self, cut: Cut, is_rough: bool = False) -> list[Rule]:
        """Rough ones are quicker, from fewer rows and columns."""
        rows, columns = _ROUGH_RULES if is_rough else _RULES
        return find_rules(self.sample, self.model.preprocessor, cut, self._profiler.telling(cut, columns), rows)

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

    def summaries(self, cut: Cut, every_column: bool = False) -> list[ClusterSummary]:
        """Of a wide table, only the most telling columns are summarised unless every one is asked for."""
        exact = self.tally if cut is self._answer else None
        if every_column:
            return self._profiler.summarise(cut, self.rows, exact, self.sample.table.numeric)
        if cut not in self._summaries:
            self._summaries[cut] = self._profiler.summarise(cut, self.rows, exact)
        return self._summaries[cut]

    def overall(self, columns: Collection[str]) -> ClusterSummary:
        """All rows as one group, in at least these columns."""
        if self._overall is None or set(self._profiler.measured).intersection(columns).difference(
            self._overall.typical
        ):
            labels = np.zeros_like(self.sample.labels)
            everyone = replace(self._answer, k=1, labels=labels, numbers=[-1], sizes=[self.rows])
            [self._overall] = self._profiler.summarise(everyone, self.rows, self.tally.pooled(), columns)
        return self._overall

    @property
    def shown_columns(self) -> list[str]:
        """All that a profile can have."""
        return [*self._profiler.measured, *self.sample.categories, *self.sample.dates]

    def telling_columns(self, count: int) -> list[str]:
        """The measured columns that part the answer's clusters best, in the table's order."""
        used, strengths = set(self.sample.columns), dict.fromkeys(self._profiler.measured, 0.0)
        for trait in (
            trait for summary in self.summaries(self.cut()) for trait in summary.traits if trait.column in strengths
        ):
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
        """The columns themselves, if they are few enough."""
        sample = self.sample
        if len(sample.columns) <= axes and set(sample.columns) <= set(sample.table.numeric) - set(sample.categories):
            columns = columns or sample.columns
        if columns:
            return of_columns(sample, columns)
        return replace(self._separating, points=self._separating.points[:, :axes], names=self._separating.names[:axes])

    @cached_property
    def _separating(self) -> Coordinates:
        return separating(self.sample, 3)

    def silhouettes(self, k: int) -> Silhouettes:
        cut, metric, threads = self.cut(k), self.selection.metric, self.selection.context.threads
        rows = np.flatnonzero(cut.labels >= 0)[:DRAWN_ROWS]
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
    def surveyed(self) -> Surveyed:
        return self.small_table or Surveyed.sampled(self.selection)

    @cached_property
    def _partitions(self) -> Partitions:
        selection, rows, weights = self.selection, self.surveyed.rows, self.surveyed.weights
        ks = classic.ks_to_survey(selection.unrestricted_k, min(len(rows), len(selection.sample)))
        try:
            return selection.cluster(rows, ks, weights, with_neighbours=True)
        except LostClustererError:  # a pickled result still has a report, which says that it fell back on k-means
            return replace(selection, clusterer=None).cluster(rows, ks, weights, with_neighbours=True)

    @property
    def has_external_clusterer(self) -> bool:
        return isinstance(self._partitions.clusterer, ExternalClusterer)

    def pick(self, method: str) -> methods.Pick:
        name = methods.method_name(method)
        return self.selection.survey.picks.get(name) or methods.run(name, self._partitions)

    @property
    def too_slow_to_survey(self) -> list[str]:
        """The caller's clusterer, or a long range of k, is not run hundreds of times unasked."""
        costs = ["refits", "EM"] if len(self._partitions.ks) > _MOST_SURVEYED else []
        costs += ["refits"] if self.has_external_clusterer else []
        return [name for name, one in methods.METHODS.items() if one.cost in costs]

    @cached_property
    def survey(self) -> Survey:
        known, refused = self.selection.survey.picks, self.selection.survey.refusals
        skipped = self.too_slow_to_survey
        found = classic.survey(
            self._partitions, [name for name in methods.METHODS if name not in {*known, *refused, *skipped}]
        )
        picks = found.picks | known
        return Survey({name: picks[name] for name in methods.METHODS if name in picks}, found.refusals | refused)

    @cached_property
    def elbow(self) -> Examination:
        return examine({k: self._partitions.inertia[k] for k in self._partitions.ks})

    @cached_property
    def structureless(self) -> dict[int, float]:
        """The SSE that uniform noise of the same extent would have, from the same start."""
        if self.selection.distinct_rows == 1:
            return {}
        try:
            gap = methods.run("gap", replace(self._partitions, metric="euclidean"), resamples=2)
        except InputError:
            return {}
        logs, curve = gap.details["expected_log_inertia"], self.elbow.curve
        return {k: curve[1] * float(np.exp(logs[k] - logs[1])) for k in curve if k in logs}


def _nearest_cluster(partition: Partition, places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.asarray(places[partition.rule.unbounded().assign(partition.scaler.transform(rows))])
