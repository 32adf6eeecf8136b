"""Decide what in a table is clustered: its distances, an embedding, its text, or its ordinary columns."""

from dataclasses import dataclass, replace

import numpy as np

from howmanyk.aliases import AnyEmbedder, Metric
from howmanyk.errors import InputError
from howmanyk.io.table import Role, Table
from howmanyk.io.vectors import vector_columns
from howmanyk.preprocessing import names
from howmanyk.preprocessing.associations import related
from howmanyk.preprocessing.column_types import ColumnTypes, TypeNames
from howmanyk.preprocessing.columns import ChosenColumns, NoUsableColumnError, choose_columns
from howmanyk.preprocessing.encoders import Embedding
from howmanyk.preprocessing.encoders.distances import fit_distances, holds_distances
from howmanyk.preprocessing.metrics import BUILT_IN, ON_DIFFERENCES
from howmanyk.preprocessing.preprocessor import ColumnGroup
from howmanyk.preprocessing.roles import MOST_USED_LEVELS, roles_of
from howmanyk.preprocessing.sample import SAMPLE_ROWS
from howmanyk.preprocessing.text_columns import check_no_broken_vectors, mean_words
from howmanyk.sampling import extremes

_SURVEY = 6  # with so many related categories, a text is only a comment beside them
_PHRASE = 1.5  # words, on average: enough for a column to be text if nothing else can be used


@dataclass(frozen=True, kw_only=True)
class Options:
    scale: str = "auto"
    metric: Metric = "auto"
    types: TypeNames | None = None
    embedder: AnyEmbedder | None = None
    use_all_columns: bool = False

    @property
    def has_other_metric(self) -> bool:
        return self.metric not in BUILT_IN

    @property
    def needs_plain_values(self) -> bool:
        return self.has_other_metric and self.metric not in ON_DIFFERENCES


def choices_for(table: Table, types: ColumnTypes, options: Options) -> list[ChosenColumns]:
    """The better choice first."""
    if options.metric == "precomputed" or (options.metric == "auto" and holds_distances(table)):
        return [ChosenColumns(others=[ColumnGroup(*fit_distances(table))])]
    if table.sparse is not None:
        return [ChosenColumns()]

    vectors = vector_columns(table.numeric)
    rest = table.without([part for parts in vectors.values() for part in parts])
    check_no_broken_vectors(rest)
    roles = roles_of(rest) if vectors or rest.others else {}
    texts = _texts(rest, roles, types, options)
    embeddings = [ColumnGroup(parts, Embedding(options.metric in ("auto", "cosine"))) for parts in vectors.values()]
    if options.use_all_columns:
        others = rest.without(texts)
        [chosen, *_] = _ordinary(others, types, options) if others.names else [ChosenColumns()]
        return [replace(chosen, others=[*chosen.others, *embeddings], texts=texts)]
    if texts and (options.embedder is not None or any(map(types.is_text, texts))):
        return [_alone(table, roles, ChosenColumns(texts=texts))]
    if embeddings:
        return [_alone(table, roles, ChosenColumns(others=[max(embeddings, key=lambda one: len(one.columns))]))]

    try:
        choices = _ordinary(table, types, options)
    except NoUsableColumnError:
        texts = texts or [
            name for name in table.others if roles[name] is Role.TEXT and mean_words(table, name) >= _PHRASE
        ]
        if not texts:
            raise
    else:
        best = choices[0]
        if not texts or best.measurements or best.others or types.names or _is_a_survey(best, table):
            return choices
    return [_alone(table, roles, ChosenColumns(texts=texts))]


def _texts(table: Table, roles: dict[str, Role], types: ColumnTypes, options: Options) -> list[str]:
    if declared := [name for name in table.names if types.is_text(name)]:
        return declared
    undeclared = [name for name in table.others if name not in types]
    texts = [name for name in undeclared if roles[name] is Role.FREE_TEXT]
    if options.use_all_columns:  # too many levels for a category
        words = [name for name in undeclared if roles[name] is Role.TEXT and mean_words(table, name) >= _PHRASE]
        texts += [name for name in words if len(table.categories(name)[1]) > MOST_USED_LEVELS]
    if options.embedder is not None and not texts:
        candidates = [name for name in undeclared if roles[name] not in (Role.DATE, Role.EMPTY)]
        if not candidates:
            raise InputError("the table has no column of text to embed", keyword="embedder")
        texts = [max(candidates, key=lambda name: (mean_words(table, name), roles[name] is Role.TEXT))]
    return texts


def _is_a_survey(chosen: ChosenColumns, table: Table) -> bool:
    if len(chosen.categories) < _SURVEY:
        return False
    sample = table.block(0, SAMPLE_ROWS)
    pairs = related([sample.categories(name)[0] for name in chosen.categories], sample.select([]))
    return bool(pairs.any(axis=1).sum() >= _SURVEY)


def _alone(table: Table, roles: dict[str, Role], chosen: ChosenColumns) -> ChosenColumns:
    used = set(chosen.used)
    return replace(
        chosen, set_aside={name: roles.get(name, Role.BESIDE_TEXT) for name in table.names if name not in used}
    )


def _ordinary(table: Table, types: ColumnTypes, options: Options) -> list[ChosenColumns]:
    if not options.needs_plain_values:
        return choose_columns(table, types, options.use_all_columns)
    roles = {
        name: role
        for name, role in roles_of(table).items()
        if name in table.others or (role in (Role.ID, Role.ID_OR_CODE, Role.COUNTER) and not options.use_all_columns)
    }
    used = [name for name in table.numeric if name not in roles]
    if options.metric == "haversine":
        ranges = dict(zip(used, zip(*extremes(table.select(used)), strict=True), strict=True))
        [used, *_] = names.place_columns(ranges) or [used]
        if len(used) != 2 or np.nanmax(np.abs(table.select(used[:1]))) > 90:
            raise InputError("the metric 'haversine' needs two columns: latitude, then longitude", keyword="columns")
    if not used:
        raise NoUsableColumnError(f"the metric {options.metric!r} needs columns of numbers", keyword="metric")
    return [ChosenColumns(measurements=used, set_aside=roles)]
