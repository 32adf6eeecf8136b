"""One pass over streamed data, for the rows that stand for them. How to read every block is then decided on those."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from howmanyk.context import Context
from howmanyk.io.blocks import Block, Blocks, Key
from howmanyk.io.inputs import cells_of
from howmanyk.io.reservoir import Reservoir
from howmanyk.io.sheet import Cells, Sheet
from howmanyk.notes import Note

_SAMPLE_ROWS = 12_000
_WHOLE_CELLS = 2**23  # small files are kept whole up to this, so that they give just what one file would


@dataclass(frozen=True)
class StreamSample:
    """Every row has the same chance, so a file that is sorted by cluster is no different."""

    reservoir: Reservoir
    about: Sheet | None  # what the first block says of its columns, with the notes of all blocks and no cells

    @classmethod
    def of(cls, blocks: Blocks, is_small: bool, context: Context) -> StreamSample:
        return blocks.fold(
            partial(_draw, context.seed, is_small, blocks.least_rows), cls.merged, context.during("sampling the rows")
        )

    def merged(self, other: StreamSample) -> StreamSample:
        about = self.about if self.reservoir.n_seen else other.about
        if about is not None and self.about is not None and other.about is not None:
            about = replace(about, notes=_summed([*self.about.notes, *other.about.notes]))
        return StreamSample(self.reservoir.merged(other.reservoir), about)

    @property
    def cells(self) -> Cells:
        rows = self.reservoir.rows
        if self.about is None or isinstance(rows, np.ndarray):
            return rows
        return replace(self.about, columns=rows.columns)


def _draw(seed: int, is_small: bool, least_rows: int, block: Block, key: Key) -> StreamSample:
    cells, rng = cells_of(block), np.random.default_rng([seed, *key])
    size = max(_SAMPLE_ROWS, _WHOLE_CELLS // max(cells.shape[1], 1)) if is_small else _SAMPLE_ROWS
    # A small part of a large table gives only its share, give or take chance, so no more rows need be copied.
    share = size * cells.shape[0] / least_rows if least_rows else size
    rows = cells.as_arrow() if isinstance(cells, Sheet) else cells
    reservoir = replace(Reservoir.of(rows, min(size, int(share + 6 * np.sqrt(share)) + 10), rng), size=size)
    return StreamSample(reservoir, _about(cells) if isinstance(cells, Sheet) else None)


def _about(sheet: Sheet) -> Sheet:
    return Sheet(sheet.headers, [], notes=sheet.notes, index_columns=sheet.index_columns, separator=sheet.separator)


def _summed(notes: list[Note]) -> list[Note]:
    """One note of each kind, which counts the rows of them all."""
    by_kind: dict[str, Note] = {}
    for note in notes:
        first = by_kind.setdefault(note.kind, note)
        before, more = first.facts.get("rows"), note.facts.get("rows")
        if first is not note and isinstance(before, int) and isinstance(more, int):
            by_kind[note.kind] = first.with_facts(rows=before + more)
    return list(by_kind.values())
