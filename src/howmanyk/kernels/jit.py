"""How kernels are compiled.

numba's cache does not notice a change to a kernel that is called from another file. Installing rewrites every file, so
users are safe; after editing a kernel in a checkout, delete the `__pycache__` folders.

This file and `simd.py` use parts of numba that are not public, so `pyproject.toml` bounds its version.

A literal argument gets a version of its own, which lengthens the first run, so constants are passed as `np.intp(0)`.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult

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


class _Cache(FunctionCache):
    """A file that is damaged, or cannot be written, only means compiling again."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling may raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _StepCode(JITCodeLibrary):
    """Each kernel optimises its own copy of a step, and turns that into machine code. So the step does neither."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy for kernels, before the change below
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM emits no code for these
        super()._finalize_final_module()


class _StepCompiler(Compiler):
    def compile_extra(self, function: _Function) -> CompileResult:
        self.state.library = _StepCode(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep the result on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _Cache(function)
    return compiled


def cache_folder(compiled: Any) -> Path | None:  # Any, since numba's dispatchers have no public type
    return Path(folder) if (folder := compiled.stats.cache_path) else None


def is_missing(compiled: Any) -> bool:
    """Whether a kernel could be in the cache, but has not been compiled since its file was written."""
    if compiled.signatures or (folder := cache_folder(compiled)) is None:
        return False
    written = Path(inspect.getfile(compiled.py_func)).stat().st_mtime
    return not any(index.stat().st_mtime >= written for index in folder.glob(f"*.{compiled.__name__}-*.nbi"))


def step(function: _Function) -> _Function:
    """Compile a function that only other kernels call."""
    return numba.njit(no_cpython_wrapper=True, pipeline_class=_StepCompiler, **_OPTIONS)(function)


def inlined(function: _Function) -> _Function:
    """Compile a small function into each kernel that calls it."""
    return numba.njit(no_cpython_wrapper=True, pipeline_class=_StepCompiler, forceinline=True, **_OPTIONS)(function)


def read_only(array: np.ndarray) -> np.ndarray:
    """The caller's array in the one form that kernels are compiled for, whatever its order and flags."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
