"""One pass over every row: its label, and the facts about each cluster."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from howmanyk.io.blocks import Blocks, Collection, Key
from howmanyk.io.inputs import read
from howmanyk.io.reservoir import Reservoir
from howmanyk.io.sheet import Hints
from howmanyk.io.table import Table
from howmanyk.kernels.clustering import group_sums
from howmanyk.preprocessing.prepare import Prepared, Recipe
from howmanyk.progress import Report
from howmanyk.selection.assigner import Assigner

_OUTSKIRT_ROWS = 3000
_NAMED_OUTLIERS = 6
_CHUNK_CELLS = 2**18

# From a block to its chosen columns, all its numeric columns, and its weights.
Opener = Callable[[Any], tuple[np.ndarray, np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class RowLabeller:
    """The whole way from a row in its own units to its cluster's number."""

    recipe: Recipe
    labeller: Assigner
    numbers: np.ndarray  # [the labeller's cluster], with -1 last
    decimal: str | None = None

    def __call__(self, rows: Any) -> np.ndarray:
        table = read(rows, Hints(decimal=self.decimal))
        values = self.recipe.values(table)
        found = [_locate(self.recipe, self.labeller, values[rows]).labels for rows in _chunks(values)]
        return self.numbers[np.concatenate(found)]


class _Located(NamedTuple):
    matrix: np.ndarray
    scaled: np.ndarray
    labels: np.ndarray
    squares: np.ndarray  # to the cluster's middle, in the labeller's scaler
    blank: np.ndarray  # rows with no value at all


def _chunks(values: np.ndarray) -> list[slice]:
    """At least one, each small enough to stay in the cache."""
    step = max(256, _CHUNK_CELLS // values.shape[1])
    return [slice(start, start + step) for start in range(0, max(len(values), 1), step)]


def _locate(recipe: Recipe, labeller: Assigner, values: np.ndarray) -> _Located:
    matrix = recipe.matrix(values)
    scaled = labeller.scaler.transform(matrix)
    labels, squares = labeller.locate(scaled)
    blank = np.isnan(values[:, 0])
    blank[blank] = np.isnan(values[blank]).all(axis=1)
    labels[blank] = -1
    return _Located(matrix, scaled, labels, squares, blank)


@dataclass(frozen=True)
class Census:
    """Indexed by the labeller's own clusters, with the unlabelled rows first."""

    counts: np.ndarray
    masses: np.ndarray
    sums: np.ndarray  # [2, cluster, numeric column]: of the values, and of the weights of those present
    framed_sums: np.ndarray  # [cluster, column as it was clustered]
    squares: float  # of the labelled rows to their middles
    outliers: int
    first_outliers: list[int]
    outskirts: Reservoir  # of the rows that lie far out, as they were clustered
    labels: list[np.ndarray]

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    def inertia(self, labeller: Assigner) -> float:
        """The sum of squared distances to the clusters' means, as the rows were clustered."""
        masses = np.maximum(self.masses[1:], 1e-300)
        excess = np.square(self.framed_sums - masses[:, None] * labeller.middles).sum(axis=1) / masses
        return max(self.squares - float(excess.sum()), 0.0) / labeller.scaler.factor / labeller.scaler.factor

    def merged(self, other: "Census") -> "Census":
        firsts = self.first_outliers + [self.rows + row for row in other.first_outliers]
        return Census(
            self.counts + other.counts,
            self.masses + other.masses,
            self.sums + other.sums,
            self.framed_sums + other.framed_sums,
            self.squares + other.squares,
            self.outliers + other.outliers,
            firsts[:_NAMED_OUTLIERS],
            self.outskirts.merged(other.outskirts),
            self.labels + other.labels,
        )


def _count(recipe: Recipe, labeller: Assigner, opener: Opener, keep: bool, seed: int, block: Any, key: Key) -> Census:
    values, numbers, weights = opener(block)
    k, rng = len(labeller.middles), np.random.default_rng([seed, *key])

    def count(rows: slice) -> Census:
        (matrix, scaled, labels, squares, blank), weight = _locate(recipe, labeller, values[rows]), weights[rows]
        counted, stray = ~blank & (weight > 0), labels < 0
        outliers = np.flatnonzero(stray & counted)
        far = np.flatnonzero((stray | (squares > np.square(labeller.rims)[labels])) & counted)
        return Census(
            np.bincount(labels + 1, minlength=k + 1),
            np.bincount(labels + 1, weight, k + 1),
            group_sums(numbers[rows], weight, labels, k),
            group_sums(scaled, weight, labels, k)[0],
            float(np.einsum("i,i->", np.where(stray, 0, weight), squares)),
            len(outliers),
            outliers[:_NAMED_OUTLIERS].tolist(),
            Reservoir.among(matrix[far], _OUTSKIRT_ROWS, rng, weight[far]),
            [labels.astype(np.int8 if k < 128 else np.int16)] * keep,
        )

    return reduce(Census.merged, map(count, _chunks(values)))


def _open_slice(table: Table, prepared: Prepared, rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return prepared.values[rows], table.numbers[rows], prepared.weights[rows]


def _open_piece(recipe: Recipe, numeric: list[str], decimal: str | None, piece: Any) -> tuple[np.ndarray, ...]:
    table = read(piece, Hints(decimal=decimal))
    if not len(table):
        return recipe.values(table), np.empty((0, len(numeric))), np.empty(0)
    table = table if table.named else table.renamed(recipe.table_names)
    return recipe.values(table), table.select(numeric), np.ones(len(table))


def take_census(
    blocks: Blocks | None, table: Table, prepared: Prepared, labeller: Assigner, seed: int, threads: int, report: Report
) -> Census:
    """Without `blocks`, the table holds every row. With them it is only their sample."""
    opener: Any = (
        partial(_open_piece, prepared.recipe, table.numeric, blocks.decimal)
        if blocks
        else partial(_open_slice, table, prepared)
    )
    step = partial(_count, prepared.recipe, labeller, opener, not isinstance(blocks, Collection), seed)
    return (blocks or Blocks.of_rows(*prepared.values.shape)).fold(step, Census.merged, threads, report)


def by_size(census: Census, recipe: Recipe, labeller: Assigner, blocks: Blocks | None) -> tuple[RowLabeller, Any]:
    """Number the clusters from the heaviest down. Return the labeller for new rows, and the labels of all rows."""
    numbers = np.append(np.lexsort((labeller.middles[:, 0], -census.masses[1:])).argsort(), -1)
    row_labeller = RowLabeller(recipe, labeller, numbers, blocks.decimal if blocks else None)
    if isinstance(blocks, Collection):
        return row_labeller, blocks.map(row_labeller)
    # A streamed table may have a billion rows, so its labels stay as small as they can.
    lookup = numbers.astype(census.labels[0].dtype) if blocks else numbers
    return replace(row_labeller, decimal=None), np.concatenate([lookup[part] for part in census.labels])
