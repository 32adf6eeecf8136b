"""Turn the chosen partition into a model, and assign every row of the data by it."""

from dataclasses import dataclass, replace

import numpy as np

from howmanyk.aliases import Labels
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.dataset import Dataset
from howmanyk.model.assigner import Assigner
from howmanyk.model.cluster_model import ClusterModel, joined
from howmanyk.model.rare import counting_rare_clusters, rare_groups
from howmanyk.model.stats import ClusterStats
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.selection.partition import Partition
from howmanyk.selection.selection import Selection
from howmanyk.selection.verdict import segments_k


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
    """Rare clusters are looked for beside the unrestricted answer, so that a range of k changes no probability."""
    is_sampled = data.sample.table_rows > len(selection.sample)
    if (
        not is_sampled
        or selection.posterior is None
        or selection.posterior.has_run_out
        or selection.clusterer is not None
    ):
        return _assign_at(dataset, data, selection, context)
    partition = selection.partition(selection.unrestricted_k)
    assigner = Assigner.fit(partition)
    stats = ClusterStats.of(dataset, ClusterModel(data.preprocessor, assigner), context)
    if groups := rare_groups(assigner, selection.sample, stats.far_rows.rows, context):
        selection = counting_rare_clusters(selection, len(groups), ks)
    if groups and selection.k == selection.unrestricted_k:
        assigner = assigner.with_rare_clusters(groups)
        stats = ClusterStats.of(dataset, ClusterModel(data.preprocessor, assigner), context)
    elif selection.k != partition.k:
        return _assign_at(dataset, data, selection, context)
    return _fit(dataset, data, selection, partition, assigner, stats)


def best_cut(
    dataset: Dataset, data: Preprocessed, selection: Selection, ks: list[int] | None, context: Context
) -> Fit | None:
    """Two clusters or more, for data whose answer is 1. None if their rows cannot be told apart."""
    if (k := segments_k(selection, ks)) is None:
        return None
    try:
        selection.partition(k)
    except InputError:  # such as rows that differ only in what they lack
        return None
    return _assign_at(dataset, data, replace(selection, k=k, levels=[]), context)


def _assign_at(dataset: Dataset, data: Preprocessed, selection: Selection, context: Context) -> Fit:
    partition = selection.partition(selection.k)
    assigner = Assigner.fit(partition)
    stats = ClusterStats.of(dataset, ClusterModel(data.preprocessor, assigner), context)
    return _fit(dataset, data, selection, partition, assigner, stats)


def _fit(
    dataset: Dataset,
    data: Preprocessed,
    selection: Selection,
    partition: Partition,
    assigner: Assigner,
    stats: ClusterStats,
) -> Fit:
    selection = replace(selection, notes=[*selection.range_notes, *partition.notes, *selection.notes])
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
