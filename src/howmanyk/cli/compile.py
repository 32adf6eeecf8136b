"""`howmanyk compile`: fill the cache of kernels, so that no later run waits for the compiler."""

from dataclasses import dataclass

import numpy as np

import howmanyk
from howmanyk.errors import InputError
from howmanyk.kernels import jit
from howmanyk.selection import measures
from howmanyk.views.profiles import Json


@dataclass(frozen=True)
class Compiled:
    folder: str

    def to_dict(self) -> Json:
        return {"folder": self.folder}

    def __str__(self) -> str:
        return f"The kernels are compiled, and kept under {self.folder}"


def compile_everything() -> Compiled:
    """By running every feature on small tables. The report also makes Matplotlib list its fonts."""
    if (folder := jit.cache_folder(measures.KERNEL)) is None:
        raise InputError("no folder for the kernels can be written; name one in NUMBA_CACHE_DIR")
    rows = np.random.default_rng(0).normal(size=(120, 6)) + np.repeat([[0], [3]], 60, axis=0)
    for dtype in (np.float64, np.float32):
        howmanyk.estimate(rows.astype(dtype), method="all", progress=True).to_html()
    # Beside the package, each of its folders has a cache of its own.
    return Compiled(str(folder.parents[1] if folder.name == "__pycache__" else folder.parent))
