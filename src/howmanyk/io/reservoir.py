"""A uniform sample that can be drawn block by block and merged: each row gets a random ticket, and the lowest win."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.blocks import Blocks, Key
from howmanyk.io.inputs import cells_of, read
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.io.table import Table
from howmanyk.progress import Report

STREAMED_SAMPLE_ROWS = 12_000


@dataclass(frozen=True)
class Reservoir:
    tickets: np.ndarray
    winners: Any  # an array, or an Arrow table
    size: int
    entrants: int

    @classmethod
    def among(cls, rows: Any, size: int, rng: np.random.Generator, weights: np.ndarray | None = None) -> "Reservoir":
        if weights is not None:
            return cls(rng.exponential(size=len(rows)) / weights, rows, size, len(rows))._cut()
        # The lowest few of many tickets can be drawn directly, from the gaps between them.
        count = min(size, len(rows))
        tickets = np.cumsum(rng.exponential(size=count) / (len(rows) - np.arange(count)))
        return cls(tickets, _take(rows, rng.choice(len(rows), count, replace=False)), size, len(rows))

    def merged(self, other: "Reservoir") -> "Reservoir":
        if not len(self.tickets) or not len(other.tickets):
            return self if len(self.tickets) else other
        tickets, winners = np.append(self.tickets, other.tickets), _joined(self.winners, other.winners)
        return Reservoir(tickets, winners, self.size, self.entrants + other.entrants)._cut()

    def _cut(self) -> "Reservoir":
        if len(self.tickets) <= self.size:
            return self
        lowest = np.sort(np.argpartition(self.tickets, self.size)[: self.size])
        return Reservoir(self.tickets[lowest], _take(self.winners, lowest), self.size, self.entrants)


def _take(rows: Any, chosen: np.ndarray) -> Any:
    return rows[chosen] if isinstance(rows, np.ndarray) else rows.take(chosen)


def _joined(first: Any, second: Any) -> Any:
    if type(first) is not type(second) or first.shape[1:] != second.shape[1:]:
        raise InputError(f"the files differ in their columns: one has {first.shape[1]}, another {second.shape[1]}")
    if isinstance(first, np.ndarray):
        return np.concatenate([first, second])
    import pyarrow as pa

    if odd := set(first.column_names) ^ set(second.column_names):
        raise InputError(f"the files differ in their columns: only some have {min(odd)!r}")
    try:
        return pa.concat_tables([first, second], promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"the files differ in the type of a column: {error}") from error


def _draw(seed: int, block: Any, key: Key) -> Reservoir:
    cells = cells_of(block)
    rows = cells.as_arrow() if isinstance(cells, Sheet) else cells
    return Reservoir.among(rows, STREAMED_SAMPLE_ROWS, np.random.default_rng([seed, *key]))


def sample_of(blocks: Blocks, seed: int, threads: int, report: Report) -> Table:
    """One pass. Every row has the same chance, so a file that is sorted by cluster is no different."""
    drawn = blocks.fold(partial(_draw, seed), Reservoir.merged, threads, report)
    table = read(drawn.winners, Hints(decimal=blocks.decimal))
    # Remarks point at rows, and the sample's rows are not the table's.
    remarks = {name: f"Took some stray words in {name} as missing." for name in table.remarks}
    return replace(table, title=blocks.title, remarks=remarks, drawn_from=drawn.entrants)
