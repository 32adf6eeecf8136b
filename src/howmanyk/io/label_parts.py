"""Write labelled rows as a folder of parts, one for each part of the input, wherever that part is read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.added import Added
from howmanyk.io.blocks import Block, Blocks, Key
from howmanyk.io.inputs import cells_of
from howmanyk.io.labels import Layout, write_labels
from howmanyk.io.outputs import PART, format_at, replacing_folder
from howmanyk.io.sheet import Cells
from howmanyk.io.sources import in_memory


@dataclass(frozen=True)
class _Job:
    label: Callable[[Cells], Added]
    folder: Path
    suffix: str
    layout: Layout


def write_parts(blocks: Blocks, label: Callable[[Cells], Added], target: Path, layout: Layout, context: Context) -> str:
    """Return the name of the clusters' column. No row comes back to this process."""
    if format_at(target) == ".xlsx":
        raise InputError(f"cannot write {target}: workers write Parquet, CSV or JSON Lines")
    suffix = (format_at(target) or ".csv") + (target.suffix if target.suffix.lower() != format_at(target) else "")
    with replacing_folder(target) as draft:
        return blocks.fold(partial(_write_part, _Job(label, draft, suffix, layout)), max, context.during("writing"))


def _write_part(job: _Job, block: Block, key: Key) -> str:
    """A part that is done again replaces itself."""
    added, target = job.label(cells_of(block)), job.folder / f"{PART}{key[0]:05}-{key[1]:04}{job.suffix}"
    return write_labels(in_memory(block), added, target, threads=1, layout=job.layout) if len(added) else ""
