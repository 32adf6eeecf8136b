"""Turn the chosen partition into a model, and assign every row of the data by it."""

from dataclasses import dataclass, replace

import numpy as np

from howmanyk.aliases import Labels
from howmanyk.context import Context
from howmanyk.io.dataset import Dataset
from howmanyk.model.assigner import Assigner
from howmanyk.model.cluster_model import ClusterModel, joined
from howmanyk.model.rare import counting_rare_clusters, rare_groups
from howmanyk.model.stats import ClusterStats
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.selection.selection import Selection


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Clusters are numbered from the heaviest down."""

    model: ClusterModel
    selection: Selection  # with any rare clusters counted in
    labels: Labels
    rows: int
    sizes: list[int]
    centers: np.ndarray
    center_names: list[str]
    inertia: float
    notes: list[Note]


def assign(dataset: Dataset, data: Preprocessed, selection: Selection, ks: list[int] | None, context: Context) -> Fit:
    partition = selection.partition(selection.k)
    selection = replace(selection, notes=[*partition.notes, *selection.notes])
    assigner = Assigner.fit(partition)
    stats = ClusterStats.of(dataset, ClusterModel(data.preprocessor, assigner), context)
    if stats.rows > len(selection.sample) and partition.finds_outliers:
        groups = rare_groups(assigner, stats.far_rows.rows, context)
        if groups and (ks is None or selection.k + len(groups) in ks):
            assigner, selection = assigner.with_rare_clusters(groups), counting_rare_clusters(selection, len(groups))
            stats = ClusterStats.of(dataset, ClusterModel(data.preprocessor, assigner), context)

    assigner = assigner.numbered_by_size(stats.masses)
    model, order = ClusterModel(data.preprocessor, assigner), np.argsort(assigner.numbers)
    if dataset.is_lazy:
        labels = dataset.lazy_labels(model.label)
    else:
        labels = joined([assigner.numbered(clusters) for clusters in stats.clusters], dataset)
    names = data.preprocessor.describable(dataset.sample().block(0, 1), data.values[:1]).numeric
    return Fit(
        model=model,
        selection=selection,
        labels=labels,
        rows=stats.rows,
        sizes=stats.counts[order].tolist(),
        centers=stats.centers(names, data.preprocessor.periods)[order],
        center_names=names,
        inertia=stats.inertia(assigner),
        notes=_on_the_rows(dataset, stats),
    )


def _on_the_rows(dataset: Dataset, stats: ClusterStats) -> list[Note]:
    table, notes = dataset.sample(), []
    if stats.rows > len(table):
        notes.append(Note("streamed", rows=stats.rows, sampled=len(table)))
    if stats.outliers:
        first = [table.row_number(row) if dataset.in_memory else row for row in stats.first_outliers]
        notes.append(Note("outliers", count=stats.outliers, first=first))
    return notes
