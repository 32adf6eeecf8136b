"""The rows that are kept with a result, to describe and draw it."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec

import numpy as np

from howmanyk.diagnostics.topics import Terms
from howmanyk.io.dataset import Dataset
from howmanyk.io.table import Role, Table
from howmanyk.io.vectors import vector_columns
from howmanyk.model.fitting import Fit
from howmanyk.optional import require
from howmanyk.preprocessing.encoders import Dates, Distances, Embedding, Periodic, Text
from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.preprocessing.roles import has_few_levels, is_category, roles_of
from howmanyk.transient import Transient

DRAWN_ROWS = 4000
_MOST_WHOLE_ROWS, _MOST_WHOLE_CELLS = 12_000, 2**19  # up to both, every row is kept and profiles are exact
_LEAST_PER_CLUSTER = 25
_MOST_OUTLIERS = 150
_CODED = (Role.CATEGORY_CODE, Role.UNRELATED_CATEGORY, Role.DERIVED, Role.DATE)


@dataclass(frozen=True, kw_only=True)
class DisplaySample:
    """Its rows are shuffled, so the first few stand for them all."""

    table: Table  # in its own units; of the text, only the categories and `texts`
    whole_rows: Transient[Table]  # with names and free text too
    positions: np.ndarray | None  # in the table, unless it is streamed
    matrix: np.ndarray  # the columns used, as they were clustered
    labels: np.ndarray  # places in the list of the clusters, or -1
    weights: np.ndarray  # how much of the whole table each row stands for
    columns: list[str]  # those used
    categories: list[str]  # with few enough levels to describe a cluster
    periods: dict[str, Periodic]  # of the numeric columns that wrap
    dates: dict[str, tuple[Dates, np.ndarray]]  # those used, with their values
    set_aside: dict[str, Role]
    described: list[str]  # the caller's outcomes
    only_described: list[str]  # those of them that were not clustered
    texts: list[str]  # the columns whose words describe the clusters
    word_counts: Terms | None  # in their place, if the table itself counts words
    row_names: str | None  # the column that names the rows of a matrix of distances
    is_opaque: bool  # the rows were clustered on text, an embedding or distances, and on no column that can be shown
    is_whole: bool

    @classmethod
    def draw(cls, dataset: Dataset, data: Preprocessed, fit: Fit, seed: int) -> "DisplaySample":
        """In proportion to weight, but no cluster is missed, and outliers do not crowd the rest."""
        source = dataset.sample()
        numbers = fit.labels if dataset.in_memory else fit.model.label(source)
        labels = np.searchsorted([-1, *fit.model.numbers], numbers) - 1 if fit.model.kept_numbers else numbers
        whole, weights, rng = (
            data.preprocessor.describable(source, data.values),
            data.weights,
            np.random.default_rng(seed),
        )
        chances = (weights > 0).astype(np.float64)
        if chances.sum() > np.clip(
            _MOST_WHOLE_CELLS // max(len(whole.names), data.values.shape[1]), DRAWN_ROWS, _MOST_WHOLE_ROWS
        ):
            masses = np.bincount(labels + 1, weights)
            quotas = np.maximum(DRAWN_ROWS * masses / masses.sum(), _LEAST_PER_CLUSTER)
            quotas[0] = min(quotas[0], _MOST_OUTLIERS)
            chances = np.minimum(weights * (quotas / np.maximum(masses, 1e-300))[labels + 1], 1)
        rows = rng.permutation(np.flatnonzero(rng.random(len(chances)) < chances))

        preprocessor = data.preprocessor
        parts = {part for own in vector_columns(whole.numeric).values() for part in own}
        table, texts = whole.take(rows, [name for name in whole.names if name not in parts]), _texts(whole, data)
        dates = {
            group.columns[0]: (group.encoder, data.values[rows, columns.start])
            for group, columns in data.preprocessor.value_slices()
            if isinstance(group.encoder, Dates)
        }
        coded = {*data.categories, *data.tallied, *(name for name, role in data.set_aside.items() if role in _CODED)}
        categories = [
            name
            for name in table.names
            if name not in (*dates, *texts)
            and (has_few_levels(table, name) if name in coded else is_category(table, name))
        ]
        return cls(
            table=table.without([name for name in table.others if name not in (*categories, *texts)]),
            whole_rows=Transient(table),
            positions=rows if dataset.in_memory else None,
            matrix=data.matrix(rows),
            labels=labels[rows],
            weights=weights[rows] / chances[rows],
            columns=table.names if preprocessor.schema.sparse else preprocessor.columns,
            categories=categories,
            periods=data.preprocessor.periods,
            dates=dates,
            set_aside=data.set_aside,
            described=source.described,
            only_described=source.only_described,
            texts=texts,
            word_counts=_word_counts(source, rows, dataset.vocabulary) if dataset.vocabulary else None,
            row_names=next((name for name in table.others if name not in categories), None)
            if preprocessor.takes_distances
            else None,
            is_opaque=all(isinstance(group.encoder, Text | Embedding | Distances) for group in preprocessor.groups),
            is_whole=len(rows) == np.count_nonzero(weights) and fit.rows == len(whole),
        )

    @cached_property
    def terms(self) -> Terms | None:
        return Terms.of(self.table, self.texts) if self.texts else self.word_counts

    def text(self, row: int) -> str:
        return "".join(self.table.block(row, row + 1).texts(self.texts)[1].to_pylist())

    @cached_property
    def flags(self) -> set[str]:
        """The numeric columns of 0 and 1, whose mean is a rate."""
        values = self.table.numbers
        is_flag = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0) & (values == 1).any(axis=0)
        return {self.table.numeric[at] for at in np.flatnonzero(is_flag)}

    def cells(self, row: int, names: list[str]) -> dict[str, float | str | None]:
        """Of one row, in those of these columns that are at hand."""
        table = self.whole_rows.value or self.table
        numeric = [name for name in names if name not in table.others and name in table.names]
        found: dict[str, float | str | None] = {
            name: value if np.isfinite(value) else None
            for name, value in zip(numeric, table.select(numeric, slice(row, row + 1))[0].tolist(), strict=True)
        }
        found |= {name: str(cells[row]) if cells[row].is_valid else None for name, cells in table.others.items()}
        return {name: found[name] for name in names if name in found}


def _texts(table: Table, data: Preprocessed) -> list[str]:
    """Those that were clustered; or else those to describe; or else those that stand beside an embedding."""
    if clustered := data.preprocessor.columns_of(Text):
        return clustered
    if asked := [name for name in table.described if name in table.others]:
        roles = roles_of(table.without([name for name in table.names if name not in asked]))
        if free := [name for name in asked if roles[name] in (Role.FREE_TEXT, Role.TEXT)]:
            return free
    beside = [name for name, role in data.set_aside.items() if role is Role.FREE_TEXT]
    return beside if data.preprocessor.columns_of(Embedding) and find_spec("sklearn") else []


def _word_counts(table: Table, rows: np.ndarray, vocabulary: list[str]) -> Terms:
    sparse = require("scipy.sparse", "sklearn", "a vocabulary")
    return Terms(vocabulary, sparse.csr_array(table.numbers[rows] if table.sparse is None else table.sparse[rows]))
