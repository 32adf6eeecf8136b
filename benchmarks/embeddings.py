"""Sentence embeddings, beside UMAP + HDBSCAN as BERTopic runs them, and beside EVoC.

The folder holds .npy files of a few thousand embeddings each. The large tables are drawn from them, with noise.
"""

import argparse
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from evoc import EVoC
from sklearn.cluster import HDBSCAN
from timing import Targets, header, row, timed
from umap import UMAP

import howmanyk


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def umap_and_hdbscan(X):
    return HDBSCAN(min_cluster_size=10).fit_predict(UMAP(15, 5, "cosine", min_dist=0).fit_transform(X))


def enlarged(X, rows):
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((rows, X.shape[1]), np.float32) * X.std()
    return unit(X[rng.integers(len(X), size=rows)] + 0.5 * noise)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sets = {
        path.stem: unit(np.load(path).astype(np.float32)) for path in sorted(parser.parse_args().folder.glob("*.npy"))
    }
    warnings.simplefilter("ignore")  # the peers' own
    targets, first = Targets(), next(iter(sets.values()))
    for compile_it in (howmanyk.estimate, umap_and_hdbscan, EVoC().fit):
        compile_it(first)
    header("set", "rows", "k", "s", "vs UMAP + HDBSCAN (10x)", "100,000 rows: s", "vs EVoC (4x)")
    for name, X in sets.items():
        large = enlarged(X, 100_000)
        (small, result), (seconds, _) = timed(partial(howmanyk.estimate, X)), timed(partial(howmanyk.estimate, large))
        recipe = targets.at_least(timed(partial(umap_and_hdbscan, X))[0] / small, 10)
        evoc = targets.at_least(timed(partial(EVoC().fit, large))[0] / seconds, 4)
        row(name, f"{len(X):,}", result.k, f"{small:.2f}", recipe, f"{seconds:.2f}", evoc)
    targets.finish()


if __name__ == "__main__":
    main()
