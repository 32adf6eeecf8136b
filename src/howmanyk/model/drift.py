"""Assign new rows, and find how they differ from those that the model was fitted to."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from howmanyk.context import Context
from howmanyk.io.dataset import Dataset
from howmanyk.io.reservoir import Reservoir
from howmanyk.io.table import Table
from howmanyk.model.cluster_model import ClusterModel
from howmanyk.notes import Note
from howmanyk.preprocessing.encoders import Categories, Dates, Distances, Embedding
from howmanyk.preprocessing.preprocessor import Preprocessor
from howmanyk.stored import Stored, check

_LARGEST_LOG = math.log(np.finfo(float).max)
_SAMPLED_CELLS = 2**18
_MOST_SAMPLED_ROWS = 2000
_NAMED_LEVELS = 1000  # a column with more new ones is no longer a category, and they need not all be counted
_OTHER_UNIT = 1.5  # miles for kilometres is the smallest common change
_STANDARD_ERRORS = 4
_SHIFT = 1.5  # standard deviations
_FEWEST_FOR_A_MEAN = 10  # of fewer rows, one from a long tail would shift it
_MORE_MISSING = 0.25
_MORE_UNLABELLED = 0.05


class ColumnSummary(Stored, frozen=True):
    """Of a numeric column, rounded so that it gives no cell away."""

    missing: float  # as a share of the rows
    mean: float
    deviation: float
    log_size: float  # the mean of log |x| over the values other than 0, which a change of unit shifts
    log_deviation: float

    def __post_init__(self) -> None:
        check(0 <= self.missing <= 1, "a share is out of range")
        check(self.log_size <= _LARGEST_LOG, "a size is beyond floating point")

    @classmethod
    def of_each(cls, values: np.ndarray) -> list["ColumnSummary"]:
        """For each column of [row, column]."""
        present, sizes = ~np.isnan(values), np.nan_to_num(np.abs(values, dtype=np.float64))
        units = np.maximum(sizes.max(axis=0, initial=0), np.finfo(float).tiny)  # squares of the values may overflow
        means, deviations = _moments(np.nan_to_num(values / units), present) * units
        log_sizes, log_deviations = _moments(np.log(np.where(sizes > 0, sizes, 1)), sizes > 0).round(3).tolist()
        summaries = []
        for at, missing in enumerate((1 - present.sum(axis=0) / max(len(values), 1)).round(3).tolist()):
            deviation = float(f"{deviations[at]:.3g}")
            mean = round(float(means[at]), 2 - int(math.log10(deviation or units[at])))
            summaries.append(cls(missing, mean, deviation, log_sizes[at], log_deviations[at]))
        return summaries


def _moments(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """[2, column]: the means and standard deviations of the values that are present. The others must be 0."""
    counts = np.maximum(present.sum(axis=0), 1)
    means = values.sum(axis=0) / counts
    return np.array([means, np.sqrt((np.square(values - means) * present).sum(axis=0) / counts)])


class Baseline(Stored, frozen=True):
    """What the first rows were like."""

    rows: int
    sizes: list[int]
    columns: dict[str, ColumnSummary]
    labelled_outliers: int = 0  # counted in the sizes

    def check(self, model: ClusterModel) -> None:
        check(len(self.sizes) == model.assigner.k, "the sizes are not those of the clusters")
        check(set(self.columns) == set(_measurements(model.preprocessor)), "the summaries are not those of the columns")
        check(min(self.sizes, default=-1) >= 0 and self.rows >= max(sum(self.sizes), 1), "the sizes do not add up")
        check(0 <= self.labelled_outliers <= sum(self.sizes), "the outliers outnumber the rows")

    @classmethod
    def of(
        cls, preprocessor: Preprocessor, sample: Table, rows: int, sizes: list[int], labelled_outliers: int
    ) -> "Baseline":
        names = _measurements(preprocessor)
        values = sample.select(names, slice(_most_rows(len(names))))  # they come shuffled
        summaries = dict(zip(names, ColumnSummary.of_each(values), strict=True))
        return cls(rows, sizes, summaries, labelled_outliers)


@dataclass(frozen=True, kw_only=True)
class NewRows:
    """What a pass over new rows finds. Those of two blocks can be merged."""

    counts: np.ndarray  # in the order of the clusters' numbers, with -1 first
    blank: int
    outliers: int
    missing: Counter[str]
    strays: Counter[str]
    stray_examples: dict[str, str]
    new_levels: Counter[tuple[str, str]]  # by column and level
    sample: Reservoir  # of the measurements
    labels: list[np.ndarray]

    @classmethod
    def of(cls, dataset: Dataset, model: ClusterModel, context: Context) -> "NewRows":
        step = partial(_of_block, model, keep_labels=dataset.keeps_labels)
        return dataset.fold(step, cls.merged, context.during("labelling the rows"))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    def merged(self, other: "NewRows") -> "NewRows":
        return NewRows(
            counts=self.counts + other.counts,
            blank=self.blank + other.blank,
            outliers=self.outliers + other.outliers,
            missing=self.missing + other.missing,
            strays=self.strays + other.strays,
            stray_examples=other.stray_examples | self.stray_examples,
            new_levels=Counter(dict((self.new_levels + other.new_levels).most_common(_NAMED_LEVELS))),
            sample=self.sample.merged(other.sample),
            labels=self.labels + other.labels,
        )


def _categories(preprocessor: Preprocessor) -> tuple[list[str], Categories]:
    last = preprocessor.groups[-1]
    return (last.columns, last.encoder) if isinstance(last.encoder, Categories) else ([], Categories.unfitted([]))


def _measurements(preprocessor: Preprocessor) -> list[str]:
    encoded = {
        name
        for group in preprocessor.groups
        if isinstance(group.encoder, Categories | Dates | Embedding | Distances)
        for name in group.columns
    }
    return [name for name in preprocessor.schema.formats if name not in encoded]


def _of_block(model: ClusterModel, table: Table, rng: np.random.Generator, *, keep_labels: bool) -> NewRows:
    found, k = model.assigner.assign(model.preprocessor.transform(table)), model.assigner.k
    labels, names = model.assigner.numbered(found.clusters), _measurements(model.preprocessor)
    values, missing, new_levels = (
        model.preprocessor.cleaned(table).select(names),
        Counter[str](),
        Counter[tuple[str, str]](),
    )
    if found.is_filled:
        missing.update(dict(zip(names, np.isnan(values).sum(axis=0).tolist(), strict=True)))
    categories, encoder = _categories(model.preprocessor)
    for column, name in enumerate(categories):
        codes, levels = table.categories(name)
        missing[name], *counts = np.bincount(codes + 1, minlength=len(levels) + 1).tolist()
        new_levels.update(
            {(name, levels[at]): counts[at] for at in np.flatnonzero(encoder.positions(column, levels) < 0)}
        )
    return NewRows(
        counts=np.bincount(labels + 1, minlength=k + 1),
        blank=int(found.blank.sum()),
        outliers=int(found.is_far.sum()),
        missing=missing,
        strays=Counter({name: len(strays.rows) for name, strays in table.strays.items()}),
        stray_examples={name: strays.examples[0] for name, strays in table.strays.items()},
        new_levels=new_levels,
        sample=Reservoir.of(values, min(_most_rows(len(names)), _MOST_SAMPLED_ROWS), rng),
        labels=[model.numbered(found.clusters)] if keep_labels else [],
    )


def drift_notes(model: ClusterModel, baseline: Baseline, new: NewRows) -> list[Note]:
    notes, formats = [], model.preprocessor.schema.formats
    for name in model.preprocessor.schema.positions:
        missing, before = new.missing[name] / new.rows, baseline.columns.get(name)
        if new.strays[name]:
            unit = formats[name].unit or formats[name].currency
            cell = new.stray_examples[name]
            notes.append(Note("unreadable", column=name, count=new.strays[name], cell=cell, unit=unit))
        elif missing == 1:
            notes.append(Note("now_empty", column=name))
        elif before and _has_risen(missing, before.missing, new.rows, _MORE_MISSING):
            notes.append(Note("more_missing", column=name, now=missing, before=before.missing))
        if levels := [(level, count) for (column, level), count in new.new_levels.most_common() if column == name]:
            rows = sum(count for _, count in levels)
            notes.append(Note("new_levels", column=name, levels=[level for level, _ in levels], rows=rows))
    summaries = ColumnSummary.of_each(new.sample.rows)
    for at, name in enumerate(_measurements(model.preprocessor)):
        notes += _on_values(name, new.sample.rows[:, at], summaries[at], baseline.columns[name])
    if new.blank:
        notes.append(Note("blank_rows", rows=new.blank))
    outliers, usual = new.outliers, 1 - (sum(baseline.sizes) - baseline.labelled_outliers) / baseline.rows
    if _has_risen(outliers / new.rows, usual, new.rows, _MORE_UNLABELLED):
        notes.append(Note("many_outliers", count=outliers, now=outliers / new.rows, before=usual))
    return notes


def _most_rows(width: int) -> int:
    return max(_SAMPLED_CELLS // max(width, 1), 200)


def _has_risen(share: float, before: float, rows: int, margin: float) -> bool:
    return bool(share - before > max(margin, _STANDARD_ERRORS * np.sqrt(before * (1 - before) / rows)))


def _on_values(name: str, values: np.ndarray, now: ColumnSummary, before: ColumnSummary) -> list[Note]:
    present = values[~np.isnan(values)]
    if not len(present):
        return []
    if n_sizes := np.count_nonzero(present):
        shift = now.log_size - before.log_size
        if abs(shift) > max(np.log(_OTHER_UNIT), _STANDARD_ERRORS * before.log_deviation / np.sqrt(n_sizes)):
            return [Note("other_unit", column=name, now=np.exp(now.log_size), before=np.exp(before.log_size))]
    if len(present) >= _FEWEST_FOR_A_MEAN and abs(now.mean - before.mean) > _SHIFT * before.deviation:
        return [Note("shifted", column=name, now=now.mean, before=before.mean)]
    return []
