"""One form for every input: a sample to look at, and tables of all the rows, block by block."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from hashlib import sha256
from operator import add

import numpy as np
from numpy.typing import ArrayLike

from howmanyk.aliases import Data, Labels
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.blocks import Block, Blocks, Key, Merge, Summary, is_dask_array, lazy_column, only
from howmanyk.io.checks import check_finite, check_size, checked_weights
from howmanyk.io.column_filter import EVERY_COLUMN, ColumnFilter
from howmanyk.io.inputs import cells_of
from howmanyk.io.schema import Schema, infer_schema
from howmanyk.io.sheet import Cells, Sheet
from howmanyk.io.sources import Source, read
from howmanyk.io.stream_sample import StreamSample
from howmanyk.io.table import Table
from howmanyk.notes import Note

_BLOCK_CELLS = 2**18  # a block stays in the cache through every step


@dataclass(frozen=True)
class Dataset:
    source: Source
    schema: Schema
    table: Table | None  # every row if they are in memory, or else a sample if one was drawn
    notes: list[Note]  # on how the files were read
    cells: Cells | None = None  # of the table, with every column
    vocabulary: list[str] | None = None  # the word of each column, for word counts
    fingerprint: bytes = b""  # of the numbers, if they may be the caller's own

    @classmethod
    def open(
        cls,
        source: Source,
        context: Context,
        *,
        wanted: ColumnFilter = EVERY_COLUMN,
        sample_weight: ArrayLike | None = None,
    ) -> Dataset:
        """Work out what the columns are."""
        if source.blocks is None:
            schema, table = infer_schema(source.cells, wanted, source.decimal, context.threads)
            table = replace(table, sample_weight=checked_weights(sample_weight, len(table)))
            return cls(source, schema, table, _notes(source.cells), source.cells)
        if sample_weight is not None:
            raise InputError("sample_weight needs the rows in memory; it cannot be lined up with streamed or Dask data")
        drawn = StreamSample.of(source.blocks, source.is_small, context)
        schema, table = infer_schema(drawn.cells, wanted, source.decimal, context.threads)
        rows = drawn.reservoir.n_seen
        table = replace(table, drawn_from=rows if rows > len(table) else 0)
        return cls(source, schema, table, _notes(drawn.cells), drawn.cells)

    @classmethod
    def open_like(cls, source: Source, schema: Schema, context: Context) -> Dataset:
        """Read new rows as earlier ones were read."""
        cells = _telling_cells(source, context)
        schema = schema.adapted_to(cells, source.decimal)
        return cls(
            source, schema, schema.parse(cells, context.threads) if source.blocks is None else None, _notes(cells)
        )

    @property
    def in_memory(self) -> bool:
        return self.source.blocks is None

    @property
    def is_lazy(self) -> bool:
        return self.source.collection is not None

    @property
    def keeps_labels(self) -> bool:
        """Those of rows on a Dask cluster stay there."""
        return self.source.blocks is None or not self.source.blocks.on_dask

    def sample(self) -> Table:
        assert self.table is not None
        return self.table

    def sample_as(self, schema: Schema) -> Table:
        """The same rows, as another model reads them."""
        return schema.adapted_to(self.cells, self.source.decimal).parse(self.cells)

    def with_vocabulary(self, vocabulary: Iterable[str] | Mapping[str, int]) -> Dataset:
        words = sorted(vocabulary, key=vocabulary.__getitem__) if isinstance(vocabulary, Mapping) else list(vocabulary)
        width = self.schema.width if self.schema.sparse else len(self.sample().numeric)
        if len(words) != width:
            raise InputError(f"got {len(words):,} words for {width:,} columns", keyword="vocabulary")
        return replace(self, vocabulary=list(map(str, words)))

    def with_values(self, values: np.ndarray) -> Dataset:
        return replace(self, table=replace(self.sample(), values=values))

    def to_keep(self) -> Dataset:
        """Without the cells as they were spelt, which take room and hold the columns that were left out."""
        fingerprint = b"" if isinstance(self.cells, Sheet) or not self.in_memory else _fingerprint(self.sample())
        return replace(
            self, source=replace(self.source, cells=None, integers=None), cells=None, fingerprint=fingerprint
        )

    def check_unchanged(self) -> None:
        if self.fingerprint and self.fingerprint != _fingerprint(self.sample()):
            raise InputError("the array has been changed since it was clustered; run estimate on it again")

    def blocks(self) -> Blocks:
        if self.source.blocks is not None:
            return self.source.blocks
        return Blocks([only(table) for table in _cut(self.sample())])

    def fold(
        self, step: Callable[[Table, np.random.Generator], Summary], merge: Merge[Summary], context: Context
    ) -> Summary:
        """Summarise every block. Its random draws follow from its place, so it can be redone anywhere."""
        return self.blocks().fold(partial(_summarise, self.schema, step, merge, context.seed), merge, context)

    def lazily(self, label: Callable[[Table], np.ndarray], name: str = "cluster", dtype: type = np.intp) -> Labels:
        return lazy_column(self.source.collection, partial(_label, self.schema, label), name, dtype)


def exact_matrix(data: Data | Source, context: Context) -> np.ndarray:
    """Every number as it is, for callers who want nothing chosen, filled in or rescaled."""
    dataset = Dataset.open(read(data, n_jobs=context.threads), context)
    table = dataset.sample()
    check_size(table)
    if table.sparse is not None:
        raise InputError("a sparse matrix this wide can only be given to estimate or AutoCluster")
    if table.others:
        raise InputError(f"column {next(iter(table.others))!r} is not numeric; drop it, or use howmanyk.estimate")
    matrix = table.numbers if dataset.in_memory else np.concatenate(dataset.fold(_numbers, add, context))
    check_finite(table, table.numeric, matrix, allow_missing=False)
    return matrix


def _fingerprint(table: Table) -> bytes:
    """The sum notices a changed cell, and the few rows a changed order."""
    numbers = table.numbers if table.sparse is None else table.sparse.data[:, None]
    return np.einsum("ij->", numbers).tobytes() + sha256(numbers[:: 1 + len(numbers) // 256].tobytes()).digest()


def _numbers(table: Table, rng: np.random.Generator) -> list[np.ndarray]:
    return [table.numbers]


def _cut(table: Table) -> list[Table]:
    """Into at least one block."""
    step = max(256, min(2**15, _BLOCK_CELLS // max(len(table.names), 1)))
    return [table.block(start, start + step) for start in range(0, max(len(table), 1), step)]


def _notes(cells: Cells) -> list[Note]:
    return cells.notes if isinstance(cells, Sheet) else []


def _telling_cells(source: Source, context: Context) -> Cells:
    """Enough to see how numbers are spelt. Data that hold no text are not read twice for that."""
    collection, no_text = source.collection, np.empty((0, 0))
    if source.blocks is None:
        return source.cells
    if collection is not None and (is_dask_array(collection) or all(one.kind != "O" for one in collection.dtypes)):
        return no_text
    first = next((cells for cells in map(cells_of, source.blocks) if cells.shape[0]), no_text)
    if isinstance(first, Sheet) and first.text is not None:
        return StreamSample.of(source.blocks, is_small=False, context=context).cells
    return first


def _tables(schema: Schema, block: Block) -> list[Table]:
    return [block] if isinstance(block, Table) else _cut(schema.parse(cells_of(block)))


def _summarise(
    schema: Schema,
    step: Callable[[Table, np.random.Generator], Summary],
    merge: Merge[Summary],
    seed: int,
    block: Block,
    key: Key,
) -> Summary:
    rng = np.random.default_rng([seed, *key])
    return reduce(merge, (step(table, rng) for table in _tables(schema, block)))


def _label(schema: Schema, label: Callable[[Table], np.ndarray], block: Block) -> np.ndarray:
    return np.concatenate([label(table) for table in _tables(schema, block)])
