"""Compile the verdict's kernels on several cores, the first time that they are needed.

numba compiles one function at a time in a process. So other processes each compile a part, and leave it in the cache.
"""

import gc
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

import numpy as np

from howmanyk.kernels import jit
from howmanyk.kernels.agreement import pairwise_adjusted_rand
from howmanyk.kernels.clustering import group_sums
from howmanyk.kernels.distances import nearest, squares_to_own
from howmanyk.kernels.kmeans import kmeans
from howmanyk.kernels.louvain import WeightedGraph, communities
from howmanyk.kernels.points import Float32Scaler, pack
from howmanyk.selection import hierarchies, measures
from howmanyk.selection.graph import Graph, Tree, build_graph
from howmanyk.selection.mixture import fit_mixtures

_SIZE = 40
_ROWS = np.random.default_rng(0).random((_SIZE, 2), np.float32)
_LABELS = (np.arange(_SIZE) % 2).astype(np.int16)
_first = threading.Lock()  # never released, so that only one call in a process tries


def _measures() -> None:
    """On a graph made by hand, since building one needs other kernels."""
    tree = Tree(np.zeros((_SIZE - 1, 2), np.int32), np.zeros(_SIZE - 1), np.zeros(_SIZE), np.zeros(_SIZE - 1))
    graph = Graph(np.zeros((_SIZE, 2), np.int32), np.ones((_SIZE, 2)), tree, tree, 2.0, 1.0, 0.0)
    measures.measure(_ROWS, graph, _LABELS[None], np.array([2]))


def _kmeans() -> None:
    kmeans(_ROWS, np.ones(_SIZE), [2], np.random.default_rng(0), threads=1)


def _mixtures() -> None:
    fit_mixtures(pack(_ROWS), {1: 0 * _LABELS, 2: _LABELS}, variance_floor=0.01)


def _agreement() -> None:
    pairwise_adjusted_rand(_LABELS[None])


def _the_rest() -> None:
    hierarchies.by_weak_links(build_graph(pack(_ROWS), threads=1), top=2)
    communities(
        WeightedGraph.of(np.arange(2), np.array([1, 0]), np.ones(2), 2), 1.0, np.random.default_rng(0), np.arange(2)
    )
    squares_to_own(_ROWS, _ROWS[:2], nearest(pack(_ROWS), _ROWS[:2])[0])
    for rows in (_ROWS, _ROWS.astype(np.float64)):
        group_sums(Float32Scaler.fit(rows).transform(rows).astype(rows.dtype), np.ones(_SIZE), _LABELS, 2)


PARTS = {"measures": _measures, "kmeans": _kmeans, "mixtures": _mixtures, "agreement": _agreement, "rest": _the_rest}
# By the number of processes: shares of about equal time, with this process's own first.
_SHARES = {
    2: [["kmeans", "rest"], ["measures", "mixtures", "agreement"]],
    3: [["mixtures", "agreement", "rest"], ["measures"], ["kmeans"]],
}


def compile_first(threads: int) -> None:
    """Whatever a helper fails to do is compiled when it is needed, as it would be without this."""
    can_start_python = bool(sys.executable) and not getattr(sys, "frozen", False)
    if threads < 2 or not can_start_python or not _first.acquire(blocking=False) or not jit.is_missing(measures.KERNEL):
        return
    own, *others = _SHARES[min(threads, max(_SHARES))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    quiet = subprocess.DEVNULL
    with ExitStack() as stack:
        helpers = []
        for share in others:
            with suppress(OSError):
                words = [sys.executable, "-P", "-m", __name__, *share]
                helpers.append(
                    stack.enter_context(
                        subprocess.Popen(words, env=environment, stdin=quiet, stdout=quiet, stderr=quiet)
                    )
                )
                stack.callback(helpers[-1].kill)  # after Ctrl-C
        for name in own:
            PARTS[name]()
        for helper in helpers:
            helper.wait()


if __name__ == "__main__":
    gc.disable()  # the compiler's objects stay, so collections find little
    for part in sys.argv[1:]:
        PARTS[part]()
    gc.freeze()
