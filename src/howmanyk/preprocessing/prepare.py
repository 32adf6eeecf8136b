"""From a table to the matrix that is clustered, with a recipe that does the same to new rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.checks import check_finite, check_size
from howmanyk.io.table import Table
from howmanyk.preprocessing.columns import Columns, choose_columns
from howmanyk.preprocessing.imputation import NearestRowImputer
from howmanyk.preprocessing.sample import dithered, representative_rows
from howmanyk.preprocessing.scaling import Scaling, check_scale, fit_scaling
from howmanyk.wording import counted, listed


@dataclass(frozen=True)
class Recipe:
    """What was done to a table."""

    table_names: list[str]
    named: bool
    columns: Columns
    scaling: Scaling | None  # for the measurements
    donors: NearestRowImputer  # scaled
    unit_length: bool  # so that Euclidean distance ranks rows as cosine distance does

    def values(self, table: Table) -> np.ndarray:
        """The chosen columns of new rows, found by name or, if they have no names, by position."""
        names = self.columns.names
        if not len(table):  # an empty block's columns may be of any type
            return np.empty((0, len(self.donors.medians)))
        if not table.named or not (self.named or set(names) <= set(table.names)):
            layouts = [layout for layout in (self.table_names, names) if len(layout) == len(table.names)]
            if not layouts:
                raise InputError(
                    f"the new rows have {counted(len(table.names), 'column')}, not {len(self.table_names)}; "
                    "one row goes in a list of its own"
                )
            table = table.renamed(layouts[0])
        if absent := sorted(set(names) - set(table.names)):
            raise InputError(f"the new rows lack {listed([repr(name) for name in absent])}")
        if worded := [name for name in self.columns.measurements if name in table.others]:
            raise InputError(f"column {worded[0]!r} of the new rows is not numeric")
        values = self.columns.values(table)
        check_finite(table, names, values, allow_missing=True)
        return values

    def matrix(self, values: np.ndarray) -> np.ndarray:
        """The values, scaled and with their gaps filled."""
        scaled = _scaled(values, self.scaling)
        filled = self.donors.fill(scaled) if np.isnan(np.einsum("ij->", scaled)) else scaled
        return _of_unit_length(filled) if self.unit_length else filled


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    values: np.ndarray  # the chosen columns in their own units, with gaps
    weights: np.ndarray  # 0 for a row with nothing to go on
    sample_rows: np.ndarray
    exact_sample: np.ndarray  # those rows, scaled and filled
    sample: np.ndarray  # and dithered
    rival: tuple[str, np.ndarray] | None  # another scale that "auto" might have chosen, and the sample under it
    distinct_rows: int
    aside: dict[str, str]  # the reason for each column that was set aside
    notes: list[str]


def prepare(
    table: Table,
    weights: np.ndarray,
    columns: Any,
    exclude: Any,
    scale: str,
    seed: int,
    threads: int,
    cosine: bool = False,
) -> Prepared:
    check_scale(scale)
    scale = "none" if cosine and scale == "auto" else scale  # centring would move the origin of the angles
    check_size(table)
    if len(table) == 1:
        raise InputError("the table has only one row (1 sample); clustering needs at least two")
    chosen, aside = choose_columns(table, columns, exclude)
    values = chosen.values(table)
    notes = table.notes + _notes_on_set_aside(aside) + [table.remarks[n] for n in chosen.names if n in table.remarks]
    if chosen.categories:
        notes.append(f"Encoded as categories: {listed(list(chosen.categories))}.")
    if check_finite(table, chosen.names, values, allow_missing=True):
        absent = np.isnan(values)
        weights = np.where(absent.all(axis=1), 0, weights)
        notes += _notes_on_gaps(absent)
        if not weights.any():
            raise InputError("no row has both a value and a weight above zero")

    rng = np.random.default_rng(seed)
    rows, distinct = representative_rows(values, weights, rng, threads)
    exact, width = values[rows], len(chosen.measurements)
    # Categories are 0 or 1, so measurements beside them need a scale to match.
    scaling = (
        fit_scaling(exact[:, :width], "standard" if chosen.categories and scale == "auto" else scale) if width else None
    )
    recipe = Recipe(table.names, table.named, chosen, scaling, NearestRowImputer.among(_scaled(exact, scaling)), cosine)
    spread, coarse = dithered(exact, distinct, rng)
    notes += _notes_on_scaling(chosen.measurements, scaling, scale)
    notes += ["Scaled each row to length 1, to compare them by cosine."] * cosine
    if coarse.all():
        notes.append(
            "The data are discrete. Values were spread over their steps, so that no level counts as a cluster."
        )
    rival = _rival(recipe, spread, width) if scale == "auto" and width > 1 else None
    return Prepared(
        recipe, values, weights, rows, recipe.matrix(exact), recipe.matrix(spread), rival, distinct, aside, notes
    )


def _rival(recipe: Recipe, sample: np.ndarray, width: int) -> tuple[str, np.ndarray] | None:
    scale = "none" if recipe.scaling else "standard"
    scaling = fit_scaling(sample[:, :width], scale)
    if scaling and scaling.spread.max() < 1.5 * scaling.spread.min():
        return None
    return scale, replace(recipe, scaling=scaling, donors=NearestRowImputer.among(_scaled(sample, scaling))).matrix(
        sample
    )


def _of_unit_length(rows: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))
    return rows * (1 / np.where(lengths > 0, lengths, 1)).astype(rows.dtype)[:, None]


def _scaled(values: np.ndarray, scaling: Scaling | None) -> np.ndarray:
    if scaling is None:
        return values
    width = len(scaling.center)
    scaled = scaling.apply(values[:, :width])
    return scaled if width == values.shape[1] else np.hstack([scaled, values[:, width:]])


def _notes_on_set_aside(aside: dict[str, str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, reason in aside.items():
        groups.setdefault(reason, []).append(name)
    return [f"Set aside as {reason}: {listed(names, 12)}." for reason, names in groups.items()]


def _notes_on_gaps(absent: np.ndarray) -> list[str]:
    blank = int(absent.all(axis=1).sum())
    partial = int(absent.any(axis=1).sum()) - blank
    notes = [f"Filled the gaps in {counted(partial, 'row')} from the most similar rows."] if partial else []
    return notes + ([f"Gave -1 to {counted(blank, 'row')} with no value in any column used."] if blank else [])


def _notes_on_scaling(names: list[str], scaling: Scaling | None, scale: str) -> list[str]:
    if scaling is None:
        return ["Left the columns as they are: they are on one scale."] if scale == "auto" and len(names) > 1 else []
    skewed = [names[index] for index in scaling.skewed]
    notes = [f"Took logarithms, to tame strong skew: {listed(skewed)}."] if skewed else []
    if scale == "robust":
        return ["Rescaled each column by its median and interquartile range."]
    because = ", because their units differ" if scale == "auto" and not skewed else ""
    return [*notes, f"Rescaled the columns to equal spread{because}."]
