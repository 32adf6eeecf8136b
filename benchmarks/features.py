"""The harder kinds of input through each door, and what follows an estimate, beside what a user of scikit-learn writes.

That peer prepares the data as its row says. It then fits KMeans(n_init=1) for k from 2 to 10, or to the true k and a
quarter more, and scores each by a silhouette of at most 2,000 rows. For the command, it reads the same file too.
"""

import contextlib
import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from mixed import table as mixed_table
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.metrics import silhouette_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, normalize
from sklearn.tree import DecisionTreeClassifier
from timing import Targets, header, row, timed

import howmanyk
from howmanyk.cli import main as command


def best_time(work):
    """Of two runs at least, however slow."""
    return min(timed(work, budget=0.3)[0] for _ in range(2))


def frame(X):
    return pd.DataFrame(X).add_prefix("m")


def with_holes(rows):
    X = make_blobs(rows, 12, centers=5, random_state=1)[0]
    return frame(np.where(np.random.default_rng(1).random(X.shape) < 0.3, np.nan, X))


def texts(rows):
    rng, letters = np.random.default_rng(2), np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(word) for word in rng.choice(letters, (2000, 6))])
    own = rng.integers(6, size=(rows, 1)) * 200 + rng.zipf(1.3, (rows, 6)) % 200
    return pd.DataFrame({"text": list(map(" ".join, words[np.hstack([own, 1200 + rng.zipf(1.3, (rows, 6)) % 800])]))})


def counts(rows):
    rng = np.random.default_rng(3)
    rates = rng.lognormal(-1, 1, 2000) * rng.lognormal(0, 0.5, (6, 2000))
    return frame(rng.poisson(rates[rng.integers(6, size=rows)] * rng.lognormal(0, 0.4, (rows, 1))))


def encoder():
    words = (OneHotEncoder(sparse_output=False), make_column_selector(dtype_exclude="number"))
    return make_column_transformer(words, remainder=make_pipeline(SimpleImputer(), StandardScaler()))


def by_words(table):
    return normalize(TruncatedSVD(100, random_state=0).fit_transform(TfidfVectorizer().fit_transform(table.text)))


def by_totals(table):
    return PCA(50, random_state=0).fit_transform(np.log1p(1000 * normalize(table.to_numpy(float), "l1")))


def encoded(table):
    return encoder().fit_transform(table)


KINDS = {
    "mixed, one-hot": (
        lambda rows: mixed_table(4, rows, categories=9, numbers=5)[0],
        (400, 4000, 400_000),
        encoded,
        {},
        10,
    ),
    "30% missing, mean-filled": (with_holes, (400, 4000, 400_000), encoded, {}, 10),
    "texts, TF-IDF and SVD": (texts, (400, 4000, 100_000), by_words, {"embedder": "tfidf"}, 10),
    "2,000 counts, log and PCA": (counts, (400, 4000, 20_000), by_totals, {}, 10),
    "80 clusters": (
        lambda rows: frame(make_blobs(rows, 10, centers=80, random_state=4)[0]),
        (4000, 100_000),
        encoded,
        {},
        100,
    ),
    "noise, 3 to 6 segments": (
        lambda rows: frame(np.random.default_rng(5).lognormal(size=(rows, 7))),
        (400, 4000, 400_000),
        encoded,
        {"k": range(3, 7)},
        10,
    ),
}


def usual(prepare, table, top):
    X = prepare(table)
    fits = [KMeans(k, n_init=1, random_state=0).fit(X) for k in range(2, top + 1)]
    return max(fits, key=lambda fit: silhouette_score(X, fit.labels_, sample_size=2000, random_state=0))


def run_command(*words):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert command(list(map(str, words))) == 0


def doors(targets, path):
    header(
        "data, and the peer's preparation", "rows", "estimate, s", "vs the peer", "AutoCluster", "command, once started"
    )
    for name, (make, sizes, prepare, options, top) in KINDS.items():
        flags = ["--embedder", "tfidf"] if "embedder" in options else ["--k", "3:6"] if "k" in options else []
        for rows in sizes:
            (table := make(rows)).to_parquet(path, index=False)
            peer, reading = best_time(partial(usual, prepare, table, top)), best_time(partial(pd.read_parquet, path))
            seconds = best_time(partial(howmanyk.estimate, table, **options))
            ratios = [
                peer / seconds,
                peer / best_time(partial(howmanyk.AutoCluster(**options).fit, table)),
                (peer + reading) / best_time(partial(run_command, path, *flags)),
            ]
            row(name, f"{rows:,}", f"{seconds:.2f}", *(targets.at_least(ratio, 1) for ratio in ratios))


def afterwards(targets):
    header("after an estimate of a mixed table", "the peer", "rows", "s", "vs the peer")
    for rows in (4000, 400_000):
        table = mixed_table(4, rows, categories=9, numbers=5)[0]
        fitted, result = (
            make_pipeline(encoder(), KMeans(4, n_init=1, random_state=0)).fit(table),
            howmanyk.estimate(table, k=4),
        )
        tree = make_pipeline(encoder(), DecisionTreeClassifier(max_leaf_nodes=10))
        pairs = {
            "rules": (result.rules, "a decision tree", partial(tree.fit, table, result.labels)),
            "assign": (partial(result.model.assign, table), "`Pipeline.predict`", partial(fitted.predict, table)),
            "at(6)": (
                partial(result.at, 6),
                "`KMeans.fit`, encoding too",
                partial(make_pipeline(encoder(), KMeans(6)).fit, table),
            ),
        }
        for name, (ours, peer, theirs) in pairs.items():
            seconds = best_time(ours) if name != "at(6)" else timed(ours, 1e-9)[0]  # its cut is kept
            row(f"`{name}`", peer, f"{rows:,}", f"{seconds:.3f}", targets.at_least(best_time(theirs) / seconds, 1))


def main():
    targets = Targets()
    run_command("compile")
    with tempfile.TemporaryDirectory() as folder:
        doors(targets, Path(folder, "table.parquet"))
    afterwards(targets)
    targets.finish()


if __name__ == "__main__":
    main()
