"""What the benchmarks share: a timer, test data, and a table of figures against targets."""

import multiprocessing
import re
import time
from functools import partial
from pathlib import Path

import numpy as np


def timed(work, budget=1.5):
    """The best time of as many runs as fit in the budget, and the outcome."""
    time.sleep(0.2)  # let the idle threads of the previous library stop spinning
    times = []
    while sum(times) < budget and len(times) < 30:
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    return min(times), outcome


def _measured(work, *arguments):
    seconds, outcome = timed(partial(work, *arguments), 1e-9)
    return seconds, outcome, int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def alone(work, *arguments):
    """Seconds, the outcome, and peak megabytes."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measured, (work, *arguments))


def data(kind, rows, columns, seed=2027):
    from sklearn.datasets import make_blobs  # not at the top, or it would count in the peak memory

    if kind == "blobs":
        return make_blobs(rows, columns, centers=8, random_state=seed)[0]
    return np.random.default_rng(seed).normal(size=(rows, columns))


def usual_loop(X, scored_rows=None):
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    labelings = (KMeans(k, random_state=0).fit_predict(X) for k in range(2, 21))
    return [silhouette_score(X, labels, sample_size=scored_rows, random_state=0) for labels in labelings]


class Targets:
    """Formats figures, and remembers whether any missed its target."""

    def __init__(self):
        self.missed = 0

    def at_least(self, figure, target, form="{:.1f}x"):
        return self._marked(form.format(figure), figure >= target)

    def at_most(self, figure, target, digits=4):
        return self._marked(f"{figure:.{digits}f}", figure <= target)

    def equal(self, figure, target):
        return self._marked(str(figure), figure == target)

    def _marked(self, text, met):
        self.missed += not met
        return text if met else f"{text} (missed)"

    def finish(self):
        print(f"\n{self.missed} missed" if self.missed else "\nevery target met")
        raise SystemExit(bool(self.missed))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
