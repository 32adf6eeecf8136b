"""Large data: time beside a loop of scikit-learn's KMeans for k = 1..20, and peak memory in a process of its own."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import Targets, alone, header, row, timed

import howmanyk
from howmanyk.cli import main as command

MB = 2**20


def blobs(rows, columns, seed=0, dtype=np.float64):
    centers, rng = np.random.default_rng(1).uniform(-10, 10, (8, columns)), np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns), dtype)
    for cluster, center in enumerate(centers):
        X[cluster::8] += center.astype(dtype)
    return X


def topics(rows=100_000, columns=30_000, words=60, k=12):
    from scipy import sparse

    rng = np.random.default_rng(0)
    own = rng.integers(k, size=(rows, 1)) * 1000 + rng.integers(1000, size=(rows, words))
    used = np.where(rng.random((rows, words)) < 0.5, own, rng.integers(columns, size=(rows, words)))
    return sparse.csr_array((np.ones(used.size), used.ravel(), np.arange(0, used.size + 1, words)), (rows, columns))


def kmeans_loop(X):
    from sklearn.cluster import KMeans

    return [KMeans(k, n_init=1, random_state=0).fit(X) for k in range(1, 21)]


def k_of(make, *arguments):
    return howmanyk.estimate(make(*arguments)).k


def in_memory(targets):
    X, wide = blobs(1_000_000, 16), blobs(100_000, 384, dtype=np.float32)
    howmanyk.estimate(X[:9000])  # compile
    seconds = timed(partial(howmanyk.estimate, X))[0]
    row("1,000,000 x 16, vs the loop", "15x", targets.at_least(timed(partial(kmeans_loop, X))[0] / seconds, 15))
    limit = 2 * X.nbytes / MB + 400
    row("its peak memory, MB", f"{limit:.0f}", targets.at_most(alone(k_of, blobs, 1_000_000, 16)[2], limit, 0))
    growth = timed(partial(howmanyk.estimate, blobs(10_000_000, 16)))[0] / seconds
    row("time for ten times the rows", "11", targets.at_most(growth, 11, 1))
    seconds = timed(partial(howmanyk.estimate, wide, metric="cosine"))[0]
    row(
        "100,000 x 384, cosine, vs the loop",
        "10x",
        targets.at_least(timed(partial(kmeans_loop, wide))[0] / seconds, 10),
    )
    _, k, peak = alone(k_of, topics)
    row("sparse 100,000 x 30,000: k", "12", targets.equal(k, 12))
    row("its peak memory, MB", "1536", targets.at_most(peak, 1536, 0))
    X = blobs(2_000_000, 16)
    X[:1000] = np.random.default_rng(2).normal(size=(1000, 16))
    row("size of a 0.05% group among 2,000,000", "1000", targets.equal(howmanyk.estimate(X).sizes[-1], 1000))


def read_only(folder):
    return sum(len(pq.read_table(path)) for path in sorted(folder.iterdir()))


def run_command(source, target, *options):
    import contextlib
    import io
    import json

    with contextlib.redirect_stdout(io.StringIO()) as output:
        command([str(source), "--json", "--labels", str(target), *options])
    return json.loads(output.getvalue())["k"]


def on_disk(targets, folder, rows):
    import dask.dataframe as dd
    from distributed import Client, LocalCluster
    from sklearn.metrics import adjusted_rand_score

    (source := folder / "in").mkdir()
    for part in range(rows // 1_000_000):
        columns = blobs(1_000_000, 16, part, np.float32).T
        pq.write_table(pa.table({f"m{at}": values for at, values in enumerate(columns)}), source / f"{part:03}.parquet")
    os.sync()  # or the system would still be saving the files, and slow the reading that we are compared with
    reading = timed(partial(read_only, source), 10)[0]
    seconds, local = timed(partial(howmanyk.estimate, source), 10)
    row(f"{rows:,} x 16 in Parquet: time over reading, labels in memory", "", f"{seconds / reading:.1f}")
    seconds = alone(run_command, source, folder / "labels.parquet", "--labels-only")[0]
    row("the same with `--labels-only` written", "3", targets.at_most(seconds / reading, 3, 1))
    seconds, k, peak = alone(run_command, source, folder / "out.parquet")
    row("the same with every column and the labels written", "", f"{seconds / reading:.1f}")
    row("its k", "8", targets.equal(k, 8))
    row("its peak memory, MB", "1024", targets.at_most(peak, 1024, 0))
    times = []
    for workers in (1, 2):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster):
            frame = dd.read_parquet(source)
            howmanyk.estimate(frame.partitions[:4])  # load the kernels on each worker
            seconds, result = timed(partial(howmanyk.estimate, frame))
            times.append(seconds)
            labels = result.labels.partitions[0].compute()
            if workers == 2:
                flags = ("--labels-only", "--scheduler", cluster.scheduler_address)
                few, every = (
                    alone(run_command, files, folder / f"parts{at}.parquet", *flags)[2]
                    for at, files in enumerate([source / "00*.parquet", source])
                )
    row("on Dask: k", "8", targets.equal(result.k, 8))
    error = 1 - adjusted_rand_score(labels, local.labels[: len(labels)])
    row("1 - ARI against the local run, first partition", "0.01", targets.at_most(error, 0.01))
    row("two workers vs one", "1.6x", targets.at_least(times[0] / times[1], 1.6))
    row("`--scheduler --labels`: the client's peak memory for 10,000,000 rows, MB", "", f"{few:.0f}")
    row("the same for all the rows", f"{1.1 * few:.0f}", targets.at_most(every, 1.1 * few, 0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=50, help="rows in Parquet; each million takes 150 MB of disk")
    targets = Targets()
    header("work", "target", "measured")
    in_memory(targets)
    with tempfile.TemporaryDirectory() as folder:
        on_disk(targets, Path(folder), parser.parse_args().millions * 1_000_000)
    targets.finish()


if __name__ == "__main__":
    main()
