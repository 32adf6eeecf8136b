"""The fitted way from a table to the matrix that is clustered. The first rows and new ones both take it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from msgspec import structs

from howmanyk.context import Context
from howmanyk.io.schema import Schema
from howmanyk.io.table import Table
from howmanyk.io.vectors import as_wholes
from howmanyk.preprocessing.embedder import Embedder
from howmanyk.preprocessing.encoders import AnyEncoder, Distances, Embedding, Periodic, Places, Text
from howmanyk.preprocessing.encoders.base import of_unit_length
from howmanyk.preprocessing.metrics import MetricMap
from howmanyk.preprocessing.placeholders import without_placeholders
from howmanyk.stored import Stored, check


class ColumnGroup(Stored, frozen=True):
    columns: list[str]
    encoder: AnyEncoder
    weight: float = 1.0


class Preprocessor(Stored, frozen=True):
    schema: Schema  # of the columns used, and no others
    groups: list[ColumnGroup]
    unit_length: bool  # so that Euclidean distance ranks rows as cosine distance does
    placeholders: dict[str, list[float]]  # numbers that count as missing
    metric_map: MetricMap | None = None  # the last step, for any other metric

    def __post_init__(self) -> None:
        check(bool(self.groups), "it has no columns")
        for group in self.groups:
            check(set(group.columns) <= self.schema.positions.keys(), "an encoded column is not in the schema")
            group.encoder.check(group.columns, self.schema)
        if self.metric_map:
            self.metric_map.check(self._n_encoded)

    @property
    def columns(self) -> list[str]:
        if self.schema.sparse or self.takes_distances:
            return [f"x{at}" for at in range(self.schema.width)]
        return as_wholes(list(self.schema.positions))

    @property
    def takes_distances(self) -> bool:
        return isinstance(self.groups[0].encoder, Distances)

    def columns_of(self, kind: type[Text | Embedding]) -> list[str]:
        return [name for group in self.groups if isinstance(group.encoder, kind) for name in group.columns]

    def within(self, context: Context) -> Preprocessor:
        """The same, with that run's threads and progress for embedding texts."""
        return self._with_texts(lambda text: text.within(context))

    def with_embedder(self, embedder: Embedder) -> Preprocessor:
        return self._with_texts(lambda text: structs.replace(text, embedder=embedder) if text.embedder else text)

    def _with_texts(self, change: Callable[[Text], Text]) -> Preprocessor:
        if not self.columns_of(Text):
            return self
        groups = [
            structs.replace(group, encoder=change(group.encoder)) if isinstance(group.encoder, Text) else group
            for group in self.groups
        ]
        return structs.replace(self, groups=groups)

    @property
    def n_coordinates(self) -> int:
        return self.metric_map.placement.axes.shape[1] if self.metric_map else self._n_encoded

    @property
    def _n_encoded(self) -> int:
        return sum(group.encoder.n_coordinates(group.columns) for group in self.groups)

    def transform(self, table: Table) -> np.ndarray:
        """The coordinates of each row, with NaN where its cells are missing."""
        return self.encode(self.values(table))

    @property
    def periods(self) -> dict[str, Periodic]:
        """The numeric columns that wrap, whose averages must be taken round a circle."""
        periods = {}
        for group in self.groups:
            if isinstance(group.encoder, Periodic):
                periods[group.columns[0]] = group.encoder
            elif isinstance(group.encoder, Places):
                periods[group.columns[1]] = Periodic(360.0, group.encoder.start)
        return periods

    def value_slices(self) -> Iterator[tuple[ColumnGroup, slice]]:
        start = 0
        for group in self.groups:
            stop = start + group.encoder.n_values(group.columns)
            yield group, slice(start, stop)
            start = stop

    def cleaned(self, table: Table) -> Table:
        return without_placeholders(table, self.placeholders)

    def values(self, table: Table) -> np.ndarray:
        if table.values is not None:
            return table.values
        table = self.cleaned(table)
        return _side_by_side([group.encoder.values(table, group.columns) for group in self.groups])

    def encode(self, values: np.ndarray) -> np.ndarray:
        parts = []
        for group, columns in self.value_slices():
            coordinates = group.encoder.encode(values[:, columns])
            parts.append(coordinates if group.weight == 1 else coordinates * group.weight)
        matrix = _side_by_side(parts)
        if self.metric_map:
            return self.metric_map.apply(matrix)
        return of_unit_length(matrix) if self.unit_length else matrix

    def describable(self, table: Table, values: np.ndarray) -> Table:
        """As centres and profiles speak of it: a sparse matrix is known by its components, distances not at all."""
        if self.takes_distances:
            return table.without(table.numeric)
        if not self.schema.sparse:
            return self.cleaned(table)
        names = [f"component {number}" for number in range(values.shape[1])]
        return Table(names=names, numeric=names, numbers=values, named=False)


def _side_by_side(parts: list[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.hstack(parts)
