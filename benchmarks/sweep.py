"""The k-means sweep and the silhouette beside scikit-learn and faiss, k = 1..20, every library on all cores."""

import argparse
from functools import partial

import faiss
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from timing import Targets, data, header, row, timed

import howmanyk

KS = range(1, 21)
SHAPES = [(300, 4), (10_000, 2), (10_000, 32), (8000, 200), (200_000, 16), (20_000, 384)]


def scikit_learn(X, starts):
    return np.array([KMeans(k, n_init=starts, random_state=0).fit(X).inertia_ for k in KS])


def with_faiss(X):
    rows = X.astype(np.float32)
    for k in KS:
        model = faiss.Kmeans(X.shape[1], k, min_points_per_centroid=1)  # this only silences a warning
        model.train(rows)
        model.index.search(rows, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="skip the two large shapes, which take ten minutes")
    targets = Targets()
    howmanyk.sweep(data("blobs", 9000, 4)).score("silhouette")  # compile
    header("data", "ms", "vs scikit-learn (10x)", "vs faiss (2x)", "mean SSE ratio (1.002)", "worst (1.02)")
    for rows, columns in SHAPES[: 4 if parser.parse_args().quick else None]:
        for kind in ("blobs", "noise"):
            X = data(kind, rows, columns)
            ours, s = timed(partial(howmanyk.sweep, X, KS))
            ratios = np.array(list(s.inertia.values())) / scikit_learn(X, 10)
            row(
                f"{rows:,} x {columns} {kind}",
                f"{1000 * ours:.1f}",
                targets.at_least(timed(partial(scikit_learn, X, 1))[0] / ours, 10),
                targets.at_least(timed(partial(with_faiss, X))[0] / ours, 2),
                targets.at_most(ratios.mean(), 1.002),
                targets.at_most(ratios.max(), 1.02),
            )
    header("silhouette, all k", "ms", "vs scikit-learn (75x)", "largest difference (0.00001)")
    for columns in (2, 32):
        for kind in ("blobs", "noise"):
            X = data(kind, 10_000, columns)
            s = howmanyk.sweep(X, KS)
            ours, scores = timed(partial(s.score, "silhouette"), budget=1e-9)  # once: the scores are kept
            theirs, expected = timed(lambda X=X, s=s: {k: silhouette_score(X, s.labels(k)) for k in KS[1:]})
            error = max(abs(scores[k] - expected[k]) for k in expected)
            speed = targets.at_least(theirs / ours, 75)
            row(f"10,000 x {columns} {kind}", f"{1000 * ours:.1f}", speed, targets.at_most(error, 1e-5, 9))
    targets.finish()


if __name__ == "__main__":
    main()
