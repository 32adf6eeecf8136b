"""One note for each choice that preprocessing made."""

import numpy as np

from howmanyk.io.table import Role, Table
from howmanyk.io.vectors import as_wholes
from howmanyk.notes import Note, Option
from howmanyk.preprocessing.column_types import ColumnTypes
from howmanyk.preprocessing.columns import ChosenColumns
from howmanyk.preprocessing.dither import Dither, mostly_zeros
from howmanyk.preprocessing.encoders import (
    Categories,
    Counts,
    Dates,
    Distances,
    Embedding,
    Numbers,
    Periodic,
    Places,
    SparsePCA,
)
from howmanyk.preprocessing.imputation import has_missing
from howmanyk.preprocessing.preprocessor import ColumnGroup, Preprocessor

_MANY_COPIES = 0.2  # of the rows
_WIDEST_NAMED = 50  # in a wider table, columns of mostly zeros are the rule


def on_columns(table: Table, chosen: ChosenColumns) -> list[Note]:
    notes = list(table.notes)
    for role in dict.fromkeys(chosen.set_aside.values()):
        columns = [name for name, own in chosen.set_aside.items() if own is role]
        notes += chosen.notes if role is Role.DERIVED else [Note("set_aside", role=role, columns=as_wholes(columns))]
        if role is Role.FREE_TEXT and not any(isinstance(group.encoder, Embedding) for group in chosen.others):
            notes.append(Note("unused_text", column=columns[0], option=Option("columns")))
    for name in chosen.used:
        if name in table.strays and table.drawn_from:  # the sample's rows are not the table's
            notes.append(Note("some_strays", column=name))
        elif name in table.strays:
            rows, examples = table.strays[name]
            cells = [(cell, table.row_number(row)) for cell, row in zip(examples, rows.tolist(), strict=False)]
            notes.append(Note("strays", column=name, count=len(rows), cells=cells))
    for values in dict.fromkeys(map(tuple, chosen.placeholders.values())):
        columns = [name for name, own in chosen.placeholders.items() if tuple(own) == values]
        notes.append(Note("placeholders", values=values, columns=columns, option=Option("types")))
    return notes


def on_rows(values: np.ndarray, weights: np.ndarray, distinct_rows: int, dither: Dither, is_text: bool) -> list[Note]:
    notes = []
    if has_missing(values):
        absent = np.isnan(values)
        n_blank = int(absent.all(axis=1).sum())
        if n_incomplete := int(absent.any(axis=1).sum()) - n_blank:
            notes.append(Note("incomplete_rows", rows=n_incomplete))
        if n_blank:
            notes.append(Note("blank_texts" if is_text else "blank_rows", rows=n_blank))
    rows = np.count_nonzero(weights)
    if dither.is_coarse.all():
        notes.append(Note("discrete"))
    elif rows - distinct_rows > _MANY_COPIES * rows and not dither.factors:
        notes.append(Note("copies", rows=int(rows), distinct=distinct_rows))
    return notes


def on_encoding(preprocessor: Preprocessor, scale: str, types: ColumnTypes, dither: Dither) -> list[Note]:
    notes = []
    for group, columns in preprocessor.value_slices():
        match group.encoder:
            case Numbers():
                notes += _on_numbers(group.columns, group.encoder, scale, dither.values[:, columns])
            case Counts():
                notes.append(Note("counts", option=Option("scale", "none")))
            case Categories():
                notes += _on_categories(group, group.encoder, types, dither)
            case Periodic(period=period):
                notes.append(Note("wraps", column=group.columns[0], period=period))
            case Places():
                notes.append(Note("place", columns=group.columns))
            case Dates(wraps=wraps):
                notes.append(Note("time", column=group.columns[0], wraps=wraps))
            case Embedding(unit_length=by_cosine):
                notes.append(
                    Note("embedding", column=as_wholes(group.columns)[0], size=len(group.columns), by_cosine=by_cosine)
                )
            case Distances():
                notes.append(Note("distances", count=preprocessor.n_coordinates, option=Option("metric", "euclidean")))
            case SparsePCA():
                notes.append(Note("sparse_components", count=preprocessor.n_coordinates))
    if preprocessor.metric_map:
        notes.append(Note("other_metric", name=preprocessor.metric_map.metric.name, count=preprocessor.n_coordinates))
    if preprocessor.unit_length:
        notes.append(Note("unit_length"))
    return notes


def _on_numbers(columns: list[str], encoder: Numbers, scale: str, sample: np.ndarray) -> list[Note]:
    scaling, notes = encoder.scaling, []
    if len(columns) <= _WIDEST_NAMED and len(zeros := mostly_zeros(sample)):
        notes.append(Note("mostly_zeros", columns=[columns[at] for at in zeros]))
    if scaling is None:
        if scale == "auto" and len(columns) > 1:
            notes.append(Note("left_unscaled"))
    elif scale == "robust":
        notes.append(Note("scaled_robustly"))
    else:
        if scaling.skewed:
            notes.append(Note("took_logarithms", columns=[columns[at] for at in scaling.skewed]))
        if scaling.heavy_tailed:
            notes.append(Note("pulled_in_tails", columns=[columns[at] for at in scaling.heavy_tailed]))
        notes.append(Note("standardised", units_differ=scale == "auto" and not scaling.skewed))
    return notes


def _on_categories(group: ColumnGroup, encoder: Categories, types: ColumnTypes, dither: Dither) -> list[Note]:
    scales = {name: types.scale(name, levels) for name, levels in zip(group.columns, encoder.levels, strict=True)}
    notes = []
    if plain := [name for name, scale in scales.items() if scale is None]:
        notes.append(Note("encoded_categories", columns=plain))
    if ordered := [name for name, scale in scales.items() if scale and not scale.period]:
        notes.append(Note("ordered_words", columns=ordered))
    if cyclic := [name for name, scale in scales.items() if scale and scale.period]:
        notes.append(Note("cyclic_words", columns=cyclic))
    if dither.factors and not dither.factors.are_shared:
        notes.append(Note("independent_categories", columns=group.columns))
    return notes
