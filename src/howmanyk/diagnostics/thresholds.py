"""Short rules that reproduce the clusters, in the table's own units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.diagnostics.tree import Column, Node, Split, grow
from howmanyk.errors import InputError
from howmanyk.preprocessing.preprocessor import Preprocessor

Level = str | float | bool


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A number or date lies above `above` and up to `up_to`. A category is among its `levels`, or is not."""

    column: str
    kind: Literal["number", "date", "time", "category"]
    above: float = -np.inf  # dates and times are in days
    up_to: float = np.inf
    levels: tuple[str, ...] = ()
    spellings: tuple[Level, ...] = ()  # of those levels, as the table has them
    is_negated: bool = False
    or_missing: bool = False
    placeholders: tuple[float, ...] = ()  # numbers that count as missing


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The rows that meet all its conditions go to its cluster."""

    cluster: int
    conditions: list[Condition]
    share: float  # of all rows, meet it
    precision: float  # of those, are in its cluster
    coverage: float  # of its cluster's rows, meet it


def find_rules(
    sample: DisplaySample, preprocessor: Preprocessor, cut: Cut, telling: list[str], most_rows: int
) -> list[Rule]:
    """No row of the sample meets two of them. Of the measured columns, only the `telling` ones are used."""
    if preprocessor.schema.sparse or sample.is_opaque:
        raise InputError("clusters of texts, embeddings, distances or a sparse matrix have no rules; save the model")
    columns = [_column(sample, preprocessor, name) for name in sample.columns if _is_usable(sample, name, telling)]
    if not columns:
        raise InputError("no column that was clustered can be put in a rule")
    inside = np.flatnonzero(cut.labels >= 0)
    grown = inside if len(columns) == 1 else inside[:most_rows]
    some = [column._replace(values=column.values[grown]) for column in columns]
    leaves = grow(some, cut.labels[grown], sample.weights[grown], cut.k)
    if len(columns) == 1 and not columns[0].n_levels:
        leaves = _joined(leaves)

    masses, rules = np.bincount(cut.labels[inside], sample.weights[inside], cut.k), []
    for leaf in leaves:
        cluster, meets = int(leaf.masses.argmax()), _needed(leaf, columns, inside)
        weights = sample.weights[inside] * np.all([*meets.values(), np.ones(len(inside), bool)], axis=0)
        right = weights[cut.labels[inside] == cluster].sum()
        rule = Rule(
            cluster=cut.numbers[cluster],
            conditions=[
                _condition(sample, preprocessor, columns[at], [step for step in leaf.path if step[0].column == at])
                for at in meets
            ],
            share=float(weights.sum() / masses.sum()),
            precision=float(right / weights.sum()),
            coverage=float(right / masses[cluster]),
        )
        rules.append(rule)
    return sorted(rules, key=lambda rule: (rule.cluster, -rule.coverage))


def _needed(leaf: Node, columns: list[Column], rows: np.ndarray) -> dict[int, np.ndarray]:
    """By column, which rows meet the leaf's conditions on it. One that follows from the rest is left out."""
    meets: dict[int, np.ndarray] = {}
    for split, is_left in leaf.path:
        meets[split.column] = meets.get(split.column, True) & (
            split.goes_left(columns[split.column].values[rows]) == is_left
        )
    for column in list(meets):
        others = [own for at, own in meets.items() if at != column]
        if others and meets[column][np.all(others, axis=0)].all():
            del meets[column]
    return meets


def _joined(leaves: list[Node]) -> list[Node]:
    """On one column, neighbouring stretches of a cluster become one."""
    joined = leaves[:1]
    for leaf in leaves[1:]:
        if leaf.masses.argmax() != (last := joined[-1]).masses.argmax():
            joined.append(leaf)
            continue
        path = [step for step in last.path if not step[1]] + [step for step in leaf.path if step[1]]
        joined[-1] = Node(np.append(last.rows, leaf.rows), last.masses + leaf.masses, path)
    return joined


def _is_usable(sample: DisplaySample, name: str, telling: list[str]) -> bool:
    return name in telling or name in sample.categories or name in sample.dates


def _is_category(sample: DisplaySample, preprocessor: Preprocessor, name: str) -> bool:
    is_boolean = name in preprocessor.schema.formats and preprocessor.schema.formats[name].boolean
    return name not in sample.dates and (name in sample.categories or is_boolean)


def _column(sample: DisplaySample, preprocessor: Preprocessor, name: str) -> Column:
    if name in sample.dates:
        return Column(name, sample.dates[name][1].astype(np.float64))
    if not _is_category(sample, preprocessor, name):
        return Column(name, sample.table.select([name])[:, 0].astype(np.float64))
    codes, levels = sample.table.categories(name)
    return Column(name, np.where(codes < 0, np.nan, codes), len(levels))


def _condition(
    sample: DisplaySample, preprocessor: Preprocessor, column: Column, steps: list[tuple[Split, bool]]
) -> Condition:
    """All that a path says of one column."""
    name = column.name
    if column.n_levels:
        return _on_levels(sample, preprocessor, column, steps)
    takes_missing = all(split.missing_left == is_left for split, is_left in steps)
    return Condition(
        column=name,
        kind="number" if name not in sample.dates else "time" if sample.dates[name][0].wraps else "date",
        above=max((split.threshold for split, is_left in steps if not is_left), default=-np.inf),
        up_to=min((split.threshold for split, is_left in steps if is_left), default=np.inf),
        or_missing=takes_missing and bool(np.isnan(column.values).any()),
        placeholders=tuple(preprocessor.placeholders.get(name, ())),
    )


def _on_levels(
    sample: DisplaySample, preprocessor: Preprocessor, column: Column, steps: list[tuple[Split, bool]]
) -> Condition:
    name, every, has_missing = column.name, set(range(column.n_levels)), bool(np.isnan(column.values).any())
    codes = every.intersection(*(split.levels if is_left else every - split.levels for split, is_left in steps))
    takes_missing = not any(is_left for _, is_left in steps)
    is_negated = takes_missing and (has_missing or 2 * len(codes) > column.n_levels)
    named, levels = sorted(every - codes if is_negated else codes), sample.table.categories(name)[1]
    spellings: list[Level]
    if name in sample.table.others:
        spellings = sample.table.others[name].filter(np.isin(column.values, named)).unique().cast("string").to_pylist()
    elif preprocessor.schema.formats[name].boolean:
        spellings = [levels[at] == "1" for at in named]
    else:
        spellings = [float(levels[at]) for at in named]
    return Condition(
        column=name,
        kind="category",
        levels=tuple(levels[at] for at in named),
        spellings=tuple(sorted(spellings)),
        is_negated=is_negated,
        or_missing=is_negated,
    )
