"""Fit a preprocessor to a table, and draw the sample that k is chosen on."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from howmanyk.aliases import Metric
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.checks import check_size
from howmanyk.io.dataset import Dataset
from howmanyk.io.table import Role, Table
from howmanyk.notes import Note
from howmanyk.preprocessing import notes
from howmanyk.preprocessing.choices import Options, choices_for
from howmanyk.preprocessing.column_types import ColumnTypes
from howmanyk.preprocessing.columns import ChosenColumns
from howmanyk.preprocessing.dither import Dither
from howmanyk.preprocessing.encoders import (
    Categories,
    Counts,
    Dates,
    Embedding,
    Numbers,
    Periodic,
    Places,
    SparsePCA,
    Text,
)
from howmanyk.preprocessing.factors import Factors, fit_factors
from howmanyk.preprocessing.imputation import filled_at_random, has_missing
from howmanyk.preprocessing.metrics import MetricMap
from howmanyk.preprocessing.preprocessor import ColumnGroup, Preprocessor
from howmanyk.preprocessing.roles import MOST_USED_LEVELS, is_category
from howmanyk.preprocessing.sample import representative_rows, weighted_rows
from howmanyk.preprocessing.scaling import Scaling, check_scale, fit_scaling
from howmanyk.preprocessing.table_kinds import are_counts, are_on_one_scale
from howmanyk.preprocessing.text_fitting import fit_text
from howmanyk.sampling import in_canonical_order

_ALIKE_SPREADS = 1.5  # within this ratio, standardising changes too little to be worth a second verdict
_TEXT_VARIANCE = 8  # beside other columns; it spreads over many coordinates, so it must weigh as several
_UNRELATED_WEIGHT = 0.1  # of categories that go with nothing, beside other columns


class Origin(NamedTuple):
    """What the coordinates came from. Categories and words leave lumps that are no clusters."""

    category_share: float = 0.0  # of the columns
    is_sparse: bool = False


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Encoded rows with no missing values, which stand for the table."""

    exact: np.ndarray
    dithered: np.ndarray
    distinct_rows: int  # in the table
    table_rows: int = 0
    origin: Origin = Origin()  # noqa: RUF009 (it is immutable)


@dataclass(frozen=True, kw_only=True)
class Preprocessed:
    preprocessor: Preprocessor
    values: np.ndarray  # of all the table's rows, not yet encoded
    weights: np.ndarray  # 0 for a row with nothing to go on
    sample_rows: np.ndarray
    weighted_rows: tuple[np.ndarray, np.ndarray]  # indices and weights
    sample: Sample
    dither: Dither
    other_scale: tuple[str, Preprocessor] | None  # that "auto" might have chosen instead
    categories: list[str]
    set_aside: dict[str, Role]
    tallied: list[str]  # the categories among the columns to describe, whose levels are counted in every row
    notes: list[Note] = field(default_factory=list)

    def all_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Those that count, encoded, and their weights."""
        used = slice(None) if self.weights.all() else self.weights > 0
        return self.matrix(used), self.weights[used]

    def matrix(self, rows: np.ndarray | slice) -> np.ndarray:
        """These rows, encoded and with no missing values."""
        return filled_at_random(
            self.preprocessor.encode(self.values[rows]), self.sample.exact, np.random.default_rng(0)
        )


def preprocess(dataset: Dataset, options: Options, context: Context) -> list[Preprocessed]:
    """One way to prepare the table; or two, the better first, where its categories could be used or not."""
    table = dataset.sample()
    _check(table, options)
    types = ColumnTypes.of(options.types, table)
    choices = choices_for(table.without(table.only_described), types, options)
    return [_fit(dataset, chosen, types, options, context) for chosen in choices]


def _check(table: Table, options: Options) -> None:
    check_scale(scale := options.scale)
    check_size(table)
    if table.sparse is not None and options.has_other_metric:
        raise InputError(
            f"a sparse matrix takes 'euclidean' or 'cosine'; make it dense for {options.metric!r}", "metric"
        )
    if len(table) == 1:
        raise InputError("the table has only one row (1 sample); clustering needs at least two")
    if table.sparse is not None and scale not in ("auto", "none"):
        raise InputError("a sparse matrix is not rescaled; scale it beforehand", keyword="scale")


def _fit(
    dataset: Dataset, chosen: ChosenColumns, types: ColumnTypes, options: Options, context: Context
) -> Preprocessed:
    table, rng = dataset.sample(), np.random.default_rng(context.seed)
    cosine = options.metric == "cosine"
    text = fit_text(table, chosen.texts, options.embedder, context)
    unscaled = Preprocessor(
        schema=dataset.schema.narrowed(chosen.used),
        groups=_groups(table, chosen, text.groups) or [ColumnGroup([], SparsePCA.fit(table, cosine, rng))],
        unit_length=cosine,
        placeholders={name: found for name, found in chosen.placeholders.items() if name in chosen.used},
    )
    values = unscaled.within(context).values(table)
    weights = _without_blank_rows(values, table.weights)
    distinct_rows, masses = in_canonical_order(values, weights, context.threads)
    rows, distinct = representative_rows(values, weights, distinct_rows, masses, rng), len(distinct_rows)
    scale = (
        "none" if (cosine or options.needs_plain_values) and options.scale == "auto" else options.scale
    )  # centring would move the angles
    # The scale belongs to the data, so it is fitted on rows that do not move with the seed.
    fixed = (
        representative_rows(values, weights, distinct_rows, masses, np.random.default_rng(0)) if context.seed else rows
    )
    preprocessor, factors = _scaled(unscaled, values[fixed], scale, types)
    if options.has_other_metric:
        preprocessor = _with_metric(preprocessor, values[fixed], options.metric)
    dither, exact = Dither.fit(preprocessor, values[rows], distinct, factors), preprocessor.encode(values[rows])
    if text.blur and len(preprocessor.groups) == 1:
        dither = replace(dither, blur=text.blur)
    sample = Sample(
        dithered=dither.draw(preprocessor, 0),
        exact=filled_at_random(exact, exact, np.random.default_rng(0)),
        distinct_rows=distinct,
        table_rows=table.drawn_from or len(table),
        origin=Origin(
            len(chosen.categories) / values.shape[1], is_sparse=table.sparse is not None or bool(chosen.texts)
        ),
    )
    return Preprocessed(
        preprocessor=preprocessor,
        values=values,
        weights=weights,
        sample_rows=rows,
        weighted_rows=weighted_rows(distinct_rows, masses, values.shape[1]),
        sample=sample,
        dither=dither,
        other_scale=_other_scale(preprocessor, dither.values)
        if scale == "auto" and not options.has_other_metric
        else None,
        categories=chosen.categories,
        set_aside=chosen.set_aside,
        tallied=[name for name in table.described if is_category(table, name)],
        notes=[
            *dataset.notes,
            *notes.on_columns(table, chosen),
            *text.notes,
            *notes.on_rows(values, weights, distinct, dither, is_text=bool(chosen.texts)),
            *notes.on_encoding(preprocessor, scale, types, dither),
        ],
    )


def _groups(table: Table, chosen: ChosenColumns, text: list[ColumnGroup]) -> list[ColumnGroup]:
    """Measurements come first, and categories last."""
    groups = [ColumnGroup(chosen.measurements, Numbers())] if chosen.measurements else []
    groups += [*chosen.others, *text]
    if chosen.categories:
        levels = [_levels(table, name) for name in chosen.categories]
        groups.append(ColumnGroup(chosen.categories, Categories.unfitted(levels)))
    return groups


def _levels(table: Table, name: str) -> list[str]:
    levels = table.categories(name)[1]
    if not 0 < len(levels) <= MOST_USED_LEVELS:
        raise InputError(
            f"column {name!r} has {len(levels):,} different values; a category may have 1 to {MOST_USED_LEVELS}"
        )
    return levels


def _without_blank_rows(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if has_missing(values):
        weights = np.where(np.isnan(values).all(axis=1), 0, weights)
    if not weights.any():
        raise InputError("no row has both a value and a weight above zero")
    return weights


def _scaled(
    unscaled: Preprocessor, sample: np.ndarray, scale: str, types: ColumnTypes
) -> tuple[Preprocessor, Factors | None]:
    """Beside another kind of column, each column gets a variance of about 1."""
    groups: list[ColumnGroup] = []
    coordinates, factors = [np.empty((len(sample), 0))], None
    for group, columns in unscaled.value_slices():
        encoder, values, weight = group.encoder, sample[:, columns], 1.0
        if isinstance(encoder, Numbers):
            encoder = _for_numbers(values, scale, is_alone=len(unscaled.groups) == 1)
        elif isinstance(encoder, Periodic | Places):
            deviation = _deviation(encoder.encode(values)) / np.sqrt(len(group.columns))
            encoder = structs.replace(encoder, radius=1 / float(deviation))
        elif isinstance(encoder, Dates):
            center = float(np.nan_to_num(np.fmin.reduce(values, axis=None)))
            encoder = structs.replace(encoder, center=center, spread=_deviation(encoder.encode(values)))
        elif isinstance(encoder, Text | Embedding) and len(unscaled.groups) > 1:
            weight = np.sqrt(_TEXT_VARIANCE).item() / _deviation(encoder.encode(values))
        elif isinstance(encoder, Categories):
            scales = [types.scale(name, levels) for name, levels in zip(group.columns, encoder.levels, strict=True)]
            factors = fit_factors(encoder.levels, scales, values, np.hstack(coordinates))
            encoder, weight = factors.encoder, _UNRELATED_WEIGHT if groups and not factors.are_shared else 1.0
        groups.append(ColumnGroup(group.columns, encoder, weight))
        if len(groups) < len(unscaled.groups):
            coordinates.append(encoder.encode(values))
    return structs.replace(unscaled, groups=groups), factors


def _with_metric(preprocessor: Preprocessor, sample: np.ndarray, metric: Metric) -> Preprocessor:
    if metric == "haversine" and (np.nanmax(np.abs(sample), axis=0) > [np.pi / 2, 2 * np.pi]).any():  # in degrees
        in_radians = Numbers(Scaling.linear(np.zeros(2), np.full(2, 180 / np.pi)))
        preprocessor = structs.replace(preprocessor, groups=[ColumnGroup(preprocessor.groups[0].columns, in_radians)])
    encoded = preprocessor.encode(sample)
    metric_map = MetricMap.fit(filled_at_random(encoded, encoded, np.random.default_rng(0)), metric)
    return structs.replace(preprocessor, metric_map=metric_map)


def _for_numbers(sample: np.ndarray, scale: str, is_alone: bool) -> Numbers | Counts:
    if scale == "counts" and np.fmin.reduce(sample, axis=None) < 0:
        raise InputError("counts cannot be negative", keyword="scale")
    if scale == "counts" or (scale == "auto" and are_counts(sample)):
        return Counts.fit(sample)
    return Numbers(fit_scaling(sample, scale, is_alone))


def _deviation(coordinates: np.ndarray) -> float:
    present = coordinates[~np.isnan(coordinates[:, 0])]
    return float(np.sqrt(present.var(axis=0).sum())) or 1.0 if len(present) else 1.0


def _other_scale(preprocessor: Preprocessor, sample: np.ndarray) -> tuple[str, Preprocessor] | None:
    [first, *rest] = preprocessor.groups
    if rest or not isinstance(first.encoder, Numbers) or len(first.columns) == 1:
        return None
    scale = "none" if first.encoder.scaling else "standard"
    if scale == "standard" and are_on_one_scale(sample):
        return None
    scaling = fit_scaling(sample, scale)
    if scaling and scaling.spread.max() < _ALIKE_SPREADS * scaling.spread.min():
        return None
    return scale, structs.replace(preprocessor, groups=[ColumnGroup(first.columns, Numbers(scaling))])
