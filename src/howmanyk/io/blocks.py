"""Rows in blocks: in memory, on disk or on a Dask cluster. Every pass over all rows goes through `fold`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from howmanyk.errors import InputError
from howmanyk.optional import require
from howmanyk.progress import Report
from howmanyk.threads import run_each

Summary = TypeVar("Summary")
Key = tuple[int, int]  # a block's place: its part, and its position in that part
Part = Callable[[], Iterable[Any]]
Step = Callable[[Any, Key], Summary]
Merge = Callable[[Summary, Summary], Summary]

_BLOCK_CELLS = 2**18
_PARTS_PER_ROUND = 16
_FAN_IN = 8


def _fold_part(step: Step[Summary], merge: Merge[Summary], part: Part, index: int) -> list[Summary]:
    """One summary, or none if the part is empty."""
    found: list[Summary] = []
    for at, block in enumerate(part()):
        found = _merged(merge, [found, [step(block, (index, at))]])
    return found


def _merged(merge: Merge[Summary], lists: list[list[Summary]]) -> list[Summary]:
    found = [summary for one in lists for summary in one]
    return [reduce(merge, found)] if found else []


def _fold_on_dask(step: Step[Summary], merge: Merge[Summary], parts: list[Any]) -> list[Summary]:
    """On the current client. Only summaries travel, and they are merged on the workers."""
    dask = require("dask", "dask", "running on Dask")
    shared = dask.delayed(step)  # sent once, not with every task
    level = [dask.delayed(_fold_part)(shared, merge, part, index) for index, part in enumerate(parts)]
    while len(level) > 1:
        level = [dask.delayed(_merged)(merge, level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
    return level[0].compute()


def _only(block: Any) -> Part:
    return partial(list, [block])


@dataclass(frozen=True)
class Blocks:
    """Slices of rows in memory, or pieces of files. On Dask, the workers read the files themselves."""

    parts: list[Part]
    on_dask: bool = False
    title: str = ""
    decimal: str | None = None

    @classmethod
    def of_rows(cls, size: int, width: int) -> "Blocks":
        step = max(256, min(2**15, _BLOCK_CELLS // max(width, 1)))
        return cls([_only(slice(start, start + step)) for start in range(0, size, step)])

    def fold(self, step: Step[Summary], merge: Merge[Summary], threads: int, report: Report) -> Summary:
        """Summarise each block, and merge the summaries in order."""
        found: list[Summary] = []
        if self.on_dask and self.parts:
            report("on Dask")
            found = _fold_on_dask(step, merge, self.parts)
        else:
            for start in range(0, len(self.parts), _PARTS_PER_ROUND):  # in rounds, so that summaries do not pile up
                report(f"{10 * start // len(self.parts) * 10}%")
                indices = range(start, min(start + _PARTS_PER_ROUND, len(self.parts)))
                lists = run_each(lambda index: _fold_part(step, merge, self.parts[index], index), indices, threads)
                found = _merged(merge, [found, *lists])
        if not found:
            raise InputError("the table has no rows")
        return found[0]


@dataclass(frozen=True)
class Collection(Blocks):
    """A Dask array or data frame. Its labels stay lazy."""

    data: Any = None

    @classmethod
    def of(cls, data: Any) -> "Collection":
        from dask import delayed

        if not hasattr(data, "chunks"):
            data = data.to_frame() if data.ndim == 1 else data
            blocks = data.to_delayed()
        elif data.ndim > 2:
            raise InputError(f"the data must have rows and columns; their shape is {data.shape}")
        else:
            data = data[:, None] if data.ndim == 1 else data.rechunk({1: -1})
            blocks = data.to_delayed().ravel()
        return cls([delayed(_only)(block) for block in blocks], on_dask=True, data=data)

    def map(self, label: Callable[[Any], np.ndarray]) -> Any:
        """One label for each row, as an array or series that lines up with the input."""
        if hasattr(self.data, "chunks"):
            return self.data.map_blocks(label, drop_axis=1, dtype=np.intp, meta=np.empty(0, np.intp))
        return self.data.map_partitions(partial(_as_series, label), meta=("cluster", np.intp))


def _as_series(label: Callable[[Any], np.ndarray], frame: Any) -> Any:
    import pandas as pd

    return pd.Series(label(frame), frame.index, name="cluster")
