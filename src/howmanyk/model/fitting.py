"""Turn a partition into a model, and assign every row of the data by it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from howmanyk.aliases import Labels
from howmanyk.context import Context
from howmanyk.io.dataset import Dataset
from howmanyk.model.assigner import Assigner
from howmanyk.model.cluster_model import ClusterModel, joined
from howmanyk.model.matching import Change, Earlier
from howmanyk.model.rare import counting_rare_clusters, rare_groups
from howmanyk.model.stats import ClusterStats
from howmanyk.model.tally import Tally
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.selection.partition import clusterer_partition
from howmanyk.selection.segments import are_usable, choose_segments
from howmanyk.selection.select import Request, cluster_all_rows
from howmanyk.selection.selection import Selection


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Lists follow the clusters' numbers: from the heaviest down, unless an earlier model gave them."""

    model: ClusterModel
    selection: Selection  # with any rare clusters counted in
    labels: Labels
    rows: int
    sizes: list[int]
    outliers: int  # whether or not they have a label
    tally: Tally
    centers: np.ndarray
    center_names: list[str]
    inertia: float
    changes: list[Change]
    notes: list[Note]


@dataclass(kw_only=True)
class Fitter:
    """The data and the answer for them, from which the clusters at any k follow with one pass over the rows."""

    dataset: Dataset
    data: Preprocessed
    selection: Selection  # before rare clusters are looked for
    request: Request
    earlier: Earlier | None
    context: Context

    def first(self, wants_segments: bool) -> Fit:
        """What the request asks for. Segments follow from a range of k, or from an earlier model of segments."""
        ks, earlier = self.request.ks, self.earlier.saved.model.assigner if self.earlier else None
        if self.request.names_a_method and (self.selection.k > 1 or not wants_segments):
            return self._fit(replace(self.selection, labels_every_row=wants_segments))
        if ks is None and earlier and earlier.labels_outliers and earlier.k <= self.selection.distinct_rows:
            is_finer = are_usable(self.verdict) and self.verdict.k > earlier.k
            return self.segments(None if is_finer else [earlier.k]) or self._fit(self.verdict)
        if wants_segments:
            return self.segments([k for k in ks or [] if k > 1] or None) or self._fit(self.verdict)
        return (self.segments(ks) if ks else None) or self._fit(self.verdict)

    def segments(self, ks: list[int] | None) -> Fit | None:
        self.context.report("choosing segments")
        selection = choose_segments(self.verdict, ks)
        return self._fit(selection) if selection else None

    def to_keep(self) -> "Fitter":
        """For after the run, with no progress to report."""
        self.dataset, self.context = self.dataset.to_keep(), self.context.quiet()
        return self

    @property
    def verdict(self) -> Selection:
        return self._searched[0]

    @cached_property
    def _searched(self) -> tuple[Selection, Assigner, ClusterStats | None]:
        """Rare clusters are looked for beside the unrestricted answer, so that a range of k changes no probability."""
        selection, assigner = self.selection, Assigner.fit(self.selection.chosen)
        is_sampled = self.data.sample.table_rows > len(selection.sample)
        if not is_sampled or not selection.posterior or selection.posterior.has_run_out or selection.clusterer:
            return selection, assigner, None
        stats = self._stats(assigner)
        if groups := rare_groups(assigner, selection.sample, stats.far_rows.rows, self.context):
            return counting_rare_clusters(selection, len(groups)), assigner.with_rare_clusters(groups), None
        return selection, assigner, stats

    def _stats(self, assigner: Assigner) -> ClusterStats:
        model = ClusterModel(self.data.preprocessor, assigner)
        return ClusterStats.of(self.dataset, model, self.data.tallied, self.context)

    def _assigned(self, selection: Selection) -> tuple[Assigner, ClusterStats]:
        stats, request, k = None, self.request, selection.k
        if selection.clusterer is not None and not (selection.is_verdict and request.names_a_method):
            partitions = cluster_all_rows(self.data, request, [k], self.context, request.names_a_method)
            assigner = Assigner.fit(clusterer_partition(partitions, k, selection.sample))
        elif selection.is_verdict:
            _, assigner, stats = self._searched
        else:
            assigner = Assigner.fit(selection.chosen)
        assigner = structs.replace(assigner, labels_outliers=selection.labels_every_row)
        is_reusable = stats is not None and not (stats.outliers and selection.labels_every_row)
        return assigner, stats if stats and is_reusable else self._stats(assigner)

    def _fit(self, selection: Selection) -> Fit:
        dataset, preprocessor = self.dataset, self.data.preprocessor
        on_levels = [
            Note("coarser_level" if level < selection.k else "finer_level", k=selection.k, level=level)
            for level in selection.levels
        ]
        on_labels = selection.chosen.notes if selection.clusterer is None else []
        selection = replace(selection, notes=[*on_levels, *selection.notes_on_k, *on_labels, *selection.notes])
        assigner, stats = self._assigned(selection)
        # The verdict's clusters keep their numbers when they serve as segments.
        masses = stats.masses - stats.outlier_masses if selection.is_verdict else stats.masses
        model, changes = self._numbered(assigner.numbered_by_size(masses), stats)
        order = np.argsort(model.assigner.numbers)
        names = preprocessor.describable(dataset.sample().block(0, 1), self.data.values[:1]).numeric
        return Fit(
            model=model,
            selection=selection,
            labels=dataset.lazily(model.label)
            if dataset.is_lazy
            else joined([model.numbered(clusters) for clusters in stats.clusters], dataset),
            rows=stats.rows,
            sizes=stats.counts[order].tolist(),
            outliers=stats.outliers,
            tally=stats.tally.in_order(order),
            centers=stats.centers(names, preprocessor.periods)[order],
            center_names=names,
            inertia=stats.inertia(assigner),
            changes=changes,
            notes=_on_the_rows(dataset, stats, assigner.labels_outliers),
        )

    def _numbered(self, assigner: Assigner, stats: ClusterStats) -> tuple[ClusterModel, list[Change]]:
        if self.earlier is None:
            return ClusterModel(self.data.preprocessor, assigner), []
        labels = assigner.predict(self.data.preprocessor.encode(self.data.values))
        shares = (stats.counts[np.argsort(assigner.numbers)] / stats.rows).tolist()
        numbers, names, changes = self.earlier.match(labels, self.data.weights, shares, stats.rows)
        ranks = np.argsort(np.argsort(numbers))
        assigner = structs.replace(assigner, numbers=ranks[assigner.numbers].tolist())
        return ClusterModel(self.data.preprocessor, assigner, sorted(numbers), names), changes


def _on_the_rows(dataset: Dataset, stats: ClusterStats, labels_outliers: bool) -> list[Note]:
    table, notes = dataset.sample(), []
    if stats.rows > len(table):
        notes.append(Note("streamed", rows=stats.rows, sampled=len(table)))
    if stats.outliers:
        first = [table.row_number(row) if dataset.in_memory else row for row in stats.first_outliers]
        notes.append(Note("outliers", count=stats.outliers, first=first, are_labelled=labels_outliers))
    return notes
