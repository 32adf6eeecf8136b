"""Every door and feature, on shapes that nothing was tuned to, beside the quickest peer that does the same."""

import contextlib
import io
import tempfile
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn import metrics, mixture
from sklearn.cluster import KMeans
from timing import Targets, data, header, row, timed

import howmanyk
from howmanyk.cli import main as command
from howmanyk.context import Context
from howmanyk.io.dataset import Dataset
from howmanyk.io.labels import write_labels
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.jit import step
from howmanyk.kernels.points import pack
from howmanyk.kernels.simd import broadcast, total
from howmanyk.methods.table import METHODS
from howmanyk.threads import thread_count
from howmanyk.views.plots.overview import PLOTS

quick = partial(timed, budget=0.3)


def shapes():
    yield "60 x 3", data("blobs", 60, 3, 1), 20
    yield "5,000 x 1", data("blobs", 5000, 1, 2), 20
    yield "3,000 x 700", data("blobs", 3000, 700, 3), 20
    yield "50,000 x 8, k to 100", data("blobs", 50_000, 8, 4), 100
    yield "2,000,000 x 3", data("blobs", 2_000_000, 3, 5), 20
    yield "20,000 x 5, 200 distinct", data("blobs", 200, 5, 6).repeat(100, axis=0), 20
    yield "20,000 x 10 noise", data("noise", 20_000, 10, 7), 20


def kmeans_loop(X, top):
    return [KMeans(k, n_init=1, random_state=0).fit(X) for k in range(1, top + 1)]


def run_command(*words):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        command(list(map(str, words)))


def doors(targets, folder):
    """The peer fits k-means for every k, and scores each by a silhouette of at most 2,000 rows."""
    header("speed over scikit-learn (2x)", "sweep", "estimate", "AutoCluster", "command, once started")
    for name, X, top in shapes():
        np.save(folder / "X.npy", X)
        fitting, fits = quick(partial(kmeans_loop, X, top))
        score = partial(metrics.silhouette_score, X, sample_size=2000, random_state=0)
        usual = fitting + quick(lambda score=score, fits=fits: [score(fit.labels_) for fit in fits[1:]])[0]
        ks = range(1, top + 1)
        pairs = [
            (fitting, partial(howmanyk.sweep, X, ks)),
            (usual, partial(howmanyk.estimate, X, k=ks)),
            (usual, partial(howmanyk.AutoCluster(ks).fit, X)),
            (usual, partial(run_command, folder / "X.npy", "--k", f"1:{top}")),
        ]
        row(name, *(targets.at_least(theirs / quick(ours)[0], 2) for theirs, ours in pairs))


def methods(targets):
    """From the rows to a pick. Where Python has no peer for a score, the peer only clusters."""
    X = data("blobs", 3000, 6, 8)
    fitting, fits = quick(partial(kmeans_loop, X, 20))

    def scoring(score):
        return fitting + quick(lambda: [score(X, fit.labels_) for fit in fits[1:]])[0]

    kinds = ("spherical", "diag", "tied", "full")
    mixtures = quick(
        lambda: [mixture.GaussianMixture(k, covariance_type=c).fit(X).bic(X) for k in range(1, 21) for c in kinds]
    )[0]
    pairs = scoring(metrics.silhouette_score)
    peers = {
        "none": fitting,
        "rows": scoring(metrics.davies_bouldin_score),
        "pairs": pairs,
        "EM": mixtures,
        "refits": 21 * fitting,
    }
    header("method, 3,000 x 6", "ms", "speed over scikit-learn (2x)")
    for name, method in METHODS.items():
        seconds = quick(lambda name=name: howmanyk.sweep(X).choose(name))[0]
        row(name, f"{1000 * seconds:.0f}", targets.at_least(peers[method.cost] / seconds, 2))


def files(targets, folder):
    frame = pd.DataFrame(data("blobs", 50_000, 8, 9).round(3)).add_prefix("m").assign(town="Oslo")
    formats = {
        "csv": (partial(frame.to_csv, index=False), pd.read_csv),
        "parquet": (frame.to_parquet, pd.read_parquet),
        "jsonl": (partial(frame.to_json, orient="records", lines=True), partial(pd.read_json, lines=True)),
        "xlsx": (partial(frame.to_excel, index=False, engine="xlsxwriter"), partial(pd.read_excel, engine="calamine")),
    }
    header("speed over pandas, 50,000 x 9 (2x)", "read", "write")
    for suffix, (write, read) in formats.items():
        path = folder / f"table.{suffix}"
        writing, reading = quick(partial(write, path))[0], quick(partial(read, path))[0]
        seconds, dataset = quick(
            lambda path=path: Dataset.open(howmanyk.read(path), Context(threads=thread_count(None)))
        )
        labels, target = np.zeros(len(frame), int), folder / f"out.{suffix}"
        ours = quick(partial(write_labels, dataset.source, labels, target, thread_count(None)))[0]
        row(suffix, targets.at_least(reading / seconds, 2), targets.at_least(writing / ours, 2))


def plots():
    X = data("blobs", 200_000, 6, 10)
    header("plot of 200,000 x 6, computed and saved", "ms")
    for kind in PLOTS:
        result, figure = howmanyk.estimate(X), Figure((9, 6))
        ax = figure.add_subplot(projection="3d" if kind == "scatter3d" else None)
        draw = partial(result.plot, kind, ax)
        row(
            kind,
            f"{1000 * timed(lambda draw=draw, figure=figure: (draw(), figure.savefig(io.BytesIO())), 1e-9)[0]:.0f}",
        )


def flops_of_chains(count):
    """Independent chains of fused multiply-adds on one core: 2, 3 or 8 of them, each of 32 lanes."""
    import numba

    @step
    def chains(turns, factor):
        a, b, c, d = broadcast(factor), broadcast(factor + 1), broadcast(factor + 2), broadcast(factor + 3)
        e, f, g, h = a + 4, b + 4, c + 4, d + 4
        for _ in range(turns):
            a, b = a * factor + 1, b * factor + 1
            if count > 2:
                c = c * factor + 1
            if count > 3:
                d, e, f, g, h = d * factor + 1, e * factor + 1, f * factor + 1, g * factor + 1, h * factor + 1
        return total(a + b + c + d + e + f + g + h)

    compiled = numba.njit("f4(i8, f8)")(lambda turns, factor: chains(turns, factor))
    return 10**7 * count * 32 * 2 / quick(partial(compiled, 10**7, 0.5))[0]


def kernel_share(targets):
    # Too few chains leave the multipliers idle, and too many overflow the registers. The best count depends on the CPU.
    peak = max(map(flops_of_chains, (2, 3, 8)))
    header("distance kernel, 256 centres", "GFLOPS", f"share of the peak, {peak / 1e9:.0f} GFLOPS (0.5)")
    for columns in (4, 16, 64, 384):
        X = data("noise", 8192, columns)
        rate = 2 * X.size * 256 / quick(partial(nearest, pack(X), X[:256]))[0]  # its subtractions are not counted
        row(f"{columns} columns", f"{rate / 1e9:.0f}", targets.at_least(rate / peak, 0.5).replace("x", ""))


def main():
    matplotlib.use("agg")
    targets = Targets()
    howmanyk.estimate(data("blobs", 9000, 4)).to_html()  # compile
    with tempfile.TemporaryDirectory() as folder:
        doors(targets, Path(folder))
        methods(targets)
        files(targets, Path(folder))
    plots()
    kernel_share(targets)
    targets.finish()


if __name__ == "__main__":
    main()
