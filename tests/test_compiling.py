"""The first run, and the cache of kernels."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

CUSTOMERS = Path(__file__).parents[1] / "examples" / "customers.csv"
COUNTING = f"""
from numba.core import event
import numpy as np, howmanyk
with event.install_recorder("numba:compile") as compiled:
    result = howmanyk.estimate({str(CUSTOMERS)!r}, method="all")
    result.to_html(), result.at(3).membership
    howmanyk.estimate(np.random.default_rng(0).normal(size=(30_000, 70)).astype(np.float32), metric="cosine", k=3)
print(result.k, len(compiled.buffer))
"""


def run(cache, *words):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.run([sys.executable, *words], env=environment, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    assert str(folder) in run(folder, "-m", "howmanyk", "compile")
    return folder


def test_nothing_is_left_to_compile(cache):
    assert run(cache, "-c", COUNTING) == "4 0\n"
    assert len(list(cache.rglob("*_measure_each*.nbc"))) == 1  # the helper compiled the very version that is used


def test_a_damaged_cache_is_rebuilt(cache):
    [index], [code] = cache.rglob("*._nearest-*.nbi"), cache.rglob("*._prim-*.nbc")
    index.write_bytes(b"not a pickle")
    code.write_bytes(code.read_bytes()[:500])
    assert run(cache, "-m", "howmanyk", str(CUSTOMERS)).startswith("4 clusters")
    assert run(cache, "-c", COUNTING) == "4 0\n"
