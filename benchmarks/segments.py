"""Segments of business tables with k from 3 to 6, beside scikit-learn's KMeans(n_init=10) on the same prepared matrix.

Agreement is the mean ARI between the labels that two 80% subsamples give to all rows, at the k that we chose.
"""

import argparse
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from timing import Targets, header, row, timed

import howmanyk
from howmanyk.selection.segmenter import RESAMPLED_SHARE, RESAMPLES, Segmenter
from howmanyk.selection.stability import Stability

KS = range(3, 7)


def whole_job(path):
    result = howmanyk.estimate(path, k=KS)
    return result, result.compare(), result.profile()


def cuts_alone(result):
    """What the loop does too: neither reading, nor preparing, nor the probabilities."""
    segmenter = Segmenter.of(result.fitter.value.data, None, result.fit.selection.context)
    for k in KS:
        Stability.of(segmenter.cut(k).label(segmenter.rows[segmenter.compared]), k, segmenter.refits(k, True))


def subsamples(X, count):
    rng = np.random.default_rng(1)
    return [X[rng.permutation(len(X))[: int(RESAMPLED_SHARE * len(X))]] for _ in range(count)]


def resampled_kmeans(X):
    for k in KS:
        labels = KMeans(k, n_init=10, random_state=0).fit_predict(X)
        for seed, rows in enumerate(subsamples(X, RESAMPLES)):
            adjusted_rand_score(labels, KMeans(k, n_init=10, random_state=seed).fit(rows).predict(X))


def agreement(labelings):
    return np.mean([adjusted_rand_score(*pair) for pair in combinations(labelings, 2)])


def explained(X, labels):
    return sum(
        (labels == one).sum() * np.square(X[labels == one].mean(axis=0) - X.mean(axis=0)).sum() for one in set(labels)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    paths, targets = parser.parse_args().tables, Targets()
    whole_job(paths[0])  # compile
    header(
        "table",
        "rows",
        "k",
        "smallest",
        "agreement",
        "KMeans's",
        "explained, over KMeans's",
        "s",
        "vs the loop",
        "its cuts alone",
    )
    for path in paths:
        seconds, (result, *_) = timed(partial(whole_job, path))
        data, k = result.fitter.value.data, result.k
        X, drawn = data.matrix(data.weights > 0), subsamples(data.matrix(data.weights > 0), 10)
        ours = agreement([howmanyk.estimate(rows, k=k, scale="none").predict(X) for rows in drawn])
        theirs = agreement(
            [KMeans(k, n_init=10, random_state=seed).fit(rows).predict(X) for seed, rows in enumerate(drawn)]
        )
        share = explained(X, result.labels[data.weights > 0]) / explained(
            X, KMeans(k, n_init=10, random_state=0).fit_predict(X)
        )
        loop = timed(partial(resampled_kmeans, X))[0]
        row(
            path.stem,
            f"{result.rows:,}",
            k,
            targets.at_least(min(result.sizes) / result.rows, 0.03, "{:.1%}"),
            targets.at_least(ours, theirs, "{:.3f}"),
            f"{theirs:.3f}",
            targets.at_least(share, 0.95, "{:.3f}"),
            f"{seconds:.2f}",
            targets.at_least(loop / seconds, 10),
            f"{loop / timed(partial(cuts_alone, result))[0]:.1f}x",
        )
    targets.finish()


if __name__ == "__main__":
    main()
