"""Fit a preprocessor to a table, and draw the sample that k is chosen on."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.checks import check_size
from howmanyk.io.dataset import Dataset
from howmanyk.io.table import Role, Table
from howmanyk.notes import Note
from howmanyk.preprocessing.columns import ChosenColumns, choose_columns
from howmanyk.preprocessing.encoders import Numbers, OneHot, SparsePCA
from howmanyk.preprocessing.imputation import has_missing, imputed
from howmanyk.preprocessing.preprocessor import ColumnGroup, Preprocessor
from howmanyk.preprocessing.sample import dithered, representative_rows
from howmanyk.preprocessing.scaling import Scaling, check_scale, fit_scaling

_ALIKE_SPREADS = 1.5  # within this ratio, standardising changes too little to be worth a second verdict


class OtherScale(NamedTuple):
    """A scale that "auto" might have chosen instead, and the dithered sample under it."""

    scale: str
    sample: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Encoded rows with no missing values, which stand for the table."""

    exact: np.ndarray
    dithered: np.ndarray
    distinct_rows: int  # in the table
    other_scale: OtherScale | None = None


@dataclass(frozen=True, kw_only=True)
class Preprocessed:
    preprocessor: Preprocessor
    values: np.ndarray  # of all the table's rows, not yet encoded
    weights: np.ndarray  # 0 for a row with nothing to go on
    sample_rows: np.ndarray
    sample: Sample
    set_aside: dict[str, Role]
    notes: list[Note]

    def matrix(self, rows: np.ndarray | slice) -> np.ndarray:
        """These rows, encoded and with no missing values."""
        return imputed(self.preprocessor.encode(self.values[rows]), self.sample.exact)


def preprocess(
    dataset: Dataset, context: Context, *, scale: str = "auto", cosine: bool = False, use_all_columns: bool = False
) -> Preprocessed:
    table, rng = dataset.sample(), np.random.default_rng(context.seed)
    _check(table, scale)
    if table.sparse is None:
        chosen = choose_columns(table, use_all_columns)
        groups = _groups(table, chosen)
    else:
        chosen = ChosenColumns([], [], {})
        groups = [ColumnGroup([], SparsePCA.fit(table, cosine, rng))]
    used = [*chosen.measurements, *chosen.categories]
    unscaled = Preprocessor(dataset.schema.narrowed(used), groups, unit_length=cosine and table.sparse is None)
    values = unscaled.values(table)
    weights, on_missing = _without_blank_rows(values, table.weights)
    rows, distinct = representative_rows(values, weights, rng, context.threads)

    if cosine and scale == "auto":
        scale = "none"  # centring would move the origin of the angles
    # Categories are 0 or 1, so measurements beside them need a scale to match.
    exact = values[rows]
    preprocessor = _scaled(unscaled, exact, "standard" if chosen.categories and scale == "auto" else scale)
    spread, is_coarse = dithered(exact, distinct, rng)
    references = preprocessor.encode(exact)
    sample = Sample(
        exact=imputed(references, references),
        dithered=imputed(preprocessor.encode(spread), references),
        distinct_rows=distinct,
    )
    if scale == "auto" and len(chosen.measurements) > 1:
        sample = replace(sample, other_scale=_other_scale(preprocessor, spread))

    notes = [
        *dataset.notes,
        *table.notes,
        *_on_columns(table, chosen),
        *on_missing,
        *_on_encoding(preprocessor, chosen, scale),
    ]
    if is_coarse.all():
        notes.append(Note("discrete"))
    return Preprocessed(
        preprocessor=preprocessor,
        values=values,
        weights=weights,
        sample_rows=rows,
        sample=sample,
        set_aside=chosen.set_aside,
        notes=notes,
    )


def _check(table: Table, scale: str) -> None:
    check_scale(scale)
    check_size(table)
    if len(table) == 1:
        raise InputError("the table has only one row (1 sample); clustering needs at least two")
    if table.sparse is not None and scale not in ("auto", "none"):
        raise InputError("a sparse matrix is not rescaled; scale it beforehand", keyword="scale")


def _groups(table: Table, chosen: ChosenColumns) -> list[ColumnGroup]:
    groups = [ColumnGroup(chosen.measurements, Numbers())] if chosen.measurements else []
    return groups + [ColumnGroup([name], OneHot.fit(table, name)) for name in chosen.categories]


def _without_blank_rows(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, list[Note]]:
    if not has_missing(values):
        return weights, []
    absent = np.isnan(values)
    blank = absent.all(axis=1)
    if not weights[~blank].any():
        raise InputError("no row has both a value and a weight above zero")
    n_incomplete, n_blank = int((absent.any(axis=1) & ~blank).sum()), int(blank.sum())
    notes = [Note("incomplete_rows", rows=n_incomplete)] if n_incomplete else []
    if n_blank:
        notes.append(Note("blank_rows", rows=n_blank))
    return np.where(blank, 0, weights), notes


def _scaled(preprocessor: Preprocessor, sample: np.ndarray, scale: str) -> Preprocessor:
    """The measurements, if there are any, are the first group."""
    first, *rest = preprocessor.groups
    if not isinstance(first.encoder, Numbers):
        return preprocessor
    encoder = Numbers(fit_scaling(sample[:, : len(first.columns)], scale))
    return structs.replace(preprocessor, groups=[ColumnGroup(first.columns, encoder), *rest])


def _scaling_of(preprocessor: Preprocessor) -> Scaling | None:
    encoder = preprocessor.groups[0].encoder
    return encoder.scaling if isinstance(encoder, Numbers) else None


def _other_scale(preprocessor: Preprocessor, sample: np.ndarray) -> OtherScale | None:
    scale = "none" if _scaling_of(preprocessor) else "standard"
    other = _scaled(preprocessor, sample, scale)
    if (scaling := _scaling_of(other)) and scaling.spread.max() < _ALIKE_SPREADS * scaling.spread.min():
        return None
    matrix = other.encode(sample)
    return OtherScale(scale, imputed(matrix, matrix))


def _on_columns(table: Table, chosen: ChosenColumns) -> list[Note]:
    notes = [
        Note("set_aside", role=role, columns=[name for name, own in chosen.set_aside.items() if own is role])
        for role in dict.fromkeys(chosen.set_aside.values())
    ]
    for name in chosen.measurements:
        if name in table.strays and table.drawn_from:  # the sample's rows are not the table's
            notes.append(Note("some_strays", column=name))
        elif name in table.strays:
            rows, examples = table.strays[name]
            cells = [(cell, table.row_number(row)) for cell, row in zip(examples, rows.tolist(), strict=False)]
            notes.append(Note("strays", column=name, count=len(rows), cells=cells))
    if chosen.categories:
        notes.append(Note("encoded_categories", columns=chosen.categories))
    return notes


def _on_encoding(preprocessor: Preprocessor, chosen: ChosenColumns, scale: str) -> list[Note]:
    scaling, notes = _scaling_of(preprocessor), []
    if preprocessor.schema.sparse:
        notes.append(Note("sparse_components", count=preprocessor.n_coordinates))
    elif scaling is None:
        if scale == "auto" and len(chosen.measurements) > 1:
            notes.append(Note("left_unscaled"))
    elif scale == "robust":
        notes.append(Note("scaled_robustly"))
    else:
        if scaling.skewed:
            notes.append(Note("took_logarithms", columns=[chosen.measurements[at] for at in scaling.skewed]))
        notes.append(Note("standardised", units_differ=scale == "auto" and not scaling.skewed))
    if preprocessor.unit_length:
        notes.append(Note("unit_length"))
    return notes
