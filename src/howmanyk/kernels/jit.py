"""How kernels are compiled.

numba's cache does not notice a change to a kernel that is called from another file. Installing rewrites every file, so
users are safe; after editing a kernel in a checkout, delete the `__pycache__` folders.

Two habits keep the first run short. A step is optimised again in each of its callers, so calls are kept shallow. A
literal argument gets a version of its own, so constants are passed as `np.intp(0)`.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

_Function = Callable[..., Any]  # numba converts arguments and results, so Python's annotations do not bind callers

# Sums may be reordered so that loops vectorise. Infinity keeps its meaning, which kernels rely on.
# Kernels never allocate, so they do without reference counts (`_nrt`), which are slow to compile and to run.
_OPTIONS = {
    "_nrt": False,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep the result on disk."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**_OPTIONS)(function)


def step(function: _Function) -> _Function:
    """Compile a function that only other kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: _Function) -> _Function:
    """Compile a small function into each kernel that calls it."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def read_only(array: np.ndarray) -> np.ndarray:
    """The caller's array in the one form that kernels are compiled for, whatever its order and flags."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
