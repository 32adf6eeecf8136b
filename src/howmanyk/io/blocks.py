"""Rows in blocks: in memory, on disk or on a Dask cluster. Every pass over all rows goes through `fold`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import TypeAlias, TypeVar

import numpy as np

from howmanyk.aliases import DaskCollection, Data
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.optional import require
from howmanyk.threads import run_each

Summary = TypeVar("Summary")
Block: TypeAlias = Data
Key = tuple[int, int]  # a block's place: its part, and its position in that part
Part = Callable[[], Iterable[Block]]  # blocks that follow each other; parts can be read side by side
Step = Callable[[Block, Key], Summary]
Merge = Callable[[Summary, Summary], Summary]

_PARTS_PER_ROUND = 16
_FAN_IN = 8


@dataclass(frozen=True)
class Blocks:
    """Slices of rows in memory, or pieces of files. On Dask, the workers read the files themselves."""

    parts: Sequence[Part]
    on_dask: bool = False
    least_rows: int = 0  # as far as the files say

    def __iter__(self) -> Iterator[Block]:
        for part in self.parts:
            yield from part.compute()() if hasattr(part, "compute") else part()

    def fold(self, step: Step[Summary], merge: Merge[Summary], context: Context) -> Summary:
        """Summarise each block, and merge the summaries in order."""
        found: list[Summary] = []
        if self.on_dask and self.parts:
            context.report("on Dask")
            found = _fold_on_dask(step, merge, self.parts)
        else:
            for start in range(0, len(self.parts), _PARTS_PER_ROUND):  # in rounds, so that summaries do not pile up
                context.report(f"{10 * start // len(self.parts) * 10}%")
                indices = range(start, min(start + _PARTS_PER_ROUND, len(self.parts)))
                lists = run_each(lambda at: _fold_part(step, merge, self.parts[at], at), indices, context.threads)
                found = _merged(merge, [found, *lists])
        if not found:
            raise InputError("the table has no rows")
        return found[0]


def only(block: Block) -> Part:
    return partial(list, [block])


def _fold_part(step: Step[Summary], merge: Merge[Summary], part: Part, index: int) -> list[Summary]:
    """One summary, or none if the part is empty."""
    found: list[Summary] = []
    for at, block in enumerate(part()):
        found = _merged(merge, [found, [step(block, (index, at))]])
    return found


def _merged(merge: Merge[Summary], lists: list[list[Summary]]) -> list[Summary]:
    found = [summary for one in lists for summary in one]
    return [reduce(merge, found)] if found else []


def _fold_on_dask(step: Step[Summary], merge: Merge[Summary], parts: Sequence[Part]) -> list[Summary]:
    """On the current client. Only summaries travel, and they are merged on the workers."""
    dask = require("dask", "dask", "running on Dask")
    shared = dask.delayed(step)  # sent once, not with every task
    tasks = [dask.delayed(_fold_part)(shared, merge, part, index) for index, part in enumerate(parts)]
    while len(tasks) > 1:
        tasks = [dask.delayed(_merged)(merge, tasks[at : at + _FAN_IN]) for at in range(0, len(tasks), _FAN_IN)]
    return tasks[0].compute()


def is_dask_array(collection: DaskCollection) -> bool:
    return hasattr(collection, "chunks")


def with_whole_rows(collection: DaskCollection) -> DaskCollection:
    """Two-dimensional, and cut only between rows."""
    if collection.ndim > 2:
        raise InputError(f"the data must have rows and columns; their shape is {collection.shape}")
    if is_dask_array(collection):
        return collection[:, None] if collection.ndim == 1 else collection.rechunk({1: -1})
    return collection.to_frame() if collection.ndim == 1 else collection


def dask_blocks(collection: DaskCollection) -> Blocks:
    from dask import delayed

    blocks = collection.to_delayed().ravel() if is_dask_array(collection) else collection.to_delayed()
    return Blocks([delayed(only)(block) for block in blocks], on_dask=True)


def lazy_column(
    collection: DaskCollection, label: Callable[[Block], np.ndarray], name: str, dtype: type
) -> DaskCollection:
    """One value for each row, as an array or series that lines up with the input."""
    if is_dask_array(collection):
        return collection.map_blocks(label, drop_axis=1, dtype=dtype, meta=np.empty(0, dtype))
    return collection.map_partitions(partial(_as_series, label, name), meta=(name, dtype))


def _as_series(label: Callable[[Block], np.ndarray], name: str, frame: DaskCollection) -> DaskCollection:
    import pandas as pd

    return pd.Series(label(frame), frame.index, name=name)
