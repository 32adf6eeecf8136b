"""Topics from raw texts, with and without the sentence model, beside UMAP + HDBSCAN on that model's embeddings.

The folder holds Parquet files with the columns `text` and `_label`. The million texts are made from their words.
"""

import argparse
import tempfile
import time
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from timing import Targets, alone, header, row, timed

import howmanyk
from howmanyk.cli import main as command
from howmanyk.preprocessing.embedder import Embedder
from howmanyk.preprocessing.sentence_model import DEFAULT


def a_million(table, target):
    """Each is the start of one text and the end of another of its class, so that few repeat."""
    rng, table = np.random.default_rng(0), table.sort_values("_label")
    words, first = [text.split() for text in table.text], rng.integers(len(table) - 400, size=1_000_000)
    second = first + rng.integers(400, size=len(first))
    pd.DataFrame({"text": [" ".join(words[a][:6] + words[b][-4:]) for a, b in zip(first, second, strict=True)]}).to_csv(
        target, index=False
    )


def quietly(words):
    with redirect_stdout(None), redirect_stderr(None):
        return command(words)


def main():
    from embeddings import umap_and_hdbscan, unit  # not at the top, or UMAP would count in the peak memory

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sets = {path.stem: pd.read_parquet(path) for path in sorted(parser.parse_args().folder.glob("*.parquet"))}
    warnings.simplefilter("ignore")  # the peers' own
    targets, scores, embedder = Targets(), [], Embedder.of(DEFAULT)
    Embedder.of = lambda name: embedder  # it remembers the texts, so that the rest can be timed alone
    umap_and_hdbscan(np.random.default_rng(0).normal(size=(300, 8)))  # compile
    header(
        "set",
        "classes",
        "TF-IDF: k",
        "ARI",
        "s",
        "model: k",
        "ARI",
        "embedding, s",
        "the rest, s",
        "its share of UMAP + HDBSCAN's time",
    )
    for name, table in sets.items():
        texts, start = table.text.str.strip().tolist(), time.perf_counter()
        vectors = unit(embedder(texts))
        embedding = time.perf_counter() - start
        quick, by_words = timed(partial(howmanyk.estimate, texts, embedder="tfidf"))
        rest, by_model = timed(partial(howmanyk.estimate, texts, embedder=DEFAULT))
        scores.append([adjusted_rand_score(table._label, result.labels) for result in (by_words, by_model)])
        share = targets.at_most(rest / timed(partial(umap_and_hdbscan, vectors))[0], 0.2, 2)
        row(
            name,
            table._label.nunique(),
            by_words.k,
            f"{scores[-1][0]:.2f}",
            f"{quick:.2f}",
            by_model.k,
            f"{scores[-1][1]:.2f}",
            f"{embedding:.1f}",
            f"{rest:.2f}",
            share,
        )
    words, model = np.mean(scores, axis=0)
    row(
        "mean",
        "",
        "",
        targets.at_least(words, 0.4, "{:.2f}"),
        "",
        "",
        targets.at_least(model, 0.63, "{:.2f}"),
        "",
        "",
        "",
    )

    with tempfile.TemporaryDirectory() as folder:
        a_million(min(sets.values(), key=lambda table: table.text.str.len().mean()), path := Path(folder, "texts.csv"))
        seconds, _, megabytes = alone(quietly, [str(path), "--embedder", "tfidf", "--labels", f"{folder}/out.csv"])
    header("1,000,000 short texts with labels written, s", "peak memory, MB")
    row(f"{seconds:.0f}", targets.at_most(megabytes, 2000, 0))
    targets.finish()


if __name__ == "__main__":
    main()
