"""Run kernels on several cores.

Each call makes its own pool. A shared pool hangs after a fork, and numba's `prange` kills a forked child or aborts
under concurrent callers. Work is always cut the same way, so results do not depend on the number of threads.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

from howmanyk.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core, -2 all but one, and so on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs is None:
        return cores
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, or None for every core; got {n_jobs!r}")
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def run_each(work: Callable[[Item], Outcome], items: Iterable[Item], threads: int) -> list[Outcome]:
    """`[work(item) for item in items]` on up to `threads` threads."""
    tasks = list(items)
    if min(threads, len(tasks)) < 2:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))  # after an error or Ctrl-C, `map` cancels the tasks that have not begun


@contextmanager
def meanwhile(work: Callable[[], Outcome], wanted: bool) -> Iterator[Callable[[], Outcome]]:
    """Start the work on another thread, if wanted. The function that is given back waits for it, or else does it."""
    if not wanted:
        yield work
        return
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work).result
