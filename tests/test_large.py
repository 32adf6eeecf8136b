"""Rare groups, embeddings, sparse data, streamed files and Dask."""

import json
import os
import tracemalloc
from functools import partial

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from helpers import blobs
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import howmanyk
from howmanyk.cli import main
from howmanyk.io import pieces, sources

X, TRUTH = blobs(4, 10_000, 5)  # sorted by cluster
X, TRUTH = X[:36_000].round(3), TRUTH[:36_000]
FRAME = pd.DataFrame(X).add_prefix("m").assign(note=np.array(["plain", 'a "b",\nc'])[np.arange(len(X)) % 2])


@pytest.mark.parametrize(("k", "columns"), [(1, 2), (3, 2), (5, 16)])
def test_a_rare_group_becomes_a_cluster(k, columns):
    many, truth = blobs(k + 1, 300_000 // k, columns)
    many, truth = many[: 300_000 + 150], truth[: 300_000 + 150]
    many[-150:] += 6
    result = howmanyk.estimate(many)
    assert result.k == k + 1
    assert (result.labels[-150:] == k).all()
    assert (result.predict(many[-300:]) == result.labels[-300:]).all()
    assert result.confidence == max(result.probabilities.values())
    assert result.profile()[k].size == pytest.approx(150, abs=5)  # a few tail rows of a neighbour may join


@pytest.mark.parametrize("columns", [1, 2, 8])
@pytest.mark.parametrize("tail", ["heavy", "skewed", "background"])
def test_tails_and_noise_are_not_rare_groups(tail, columns):
    rng = np.random.default_rng(0)
    shape = 200_000, columns
    noise = {"heavy": rng.standard_t(3, shape), "skewed": rng.exponential(size=shape)}.get(tail, rng.normal(size=shape))
    many = noise + 25 * (np.arange(len(noise)) % 2)[:, None]
    if tail == "background":
        many[:1000] = rng.uniform(-40, 70, (1000, columns))
    assert howmanyk.estimate(many).k == 2


def test_cosine_ignores_length_and_float32_is_not_copied_to_float64():
    rng = np.random.default_rng(0)
    truth = rng.integers(6, size=60_000)
    vectors = rng.standard_normal((6, 384), np.float32)[truth] + 2 * rng.standard_normal((60_000, 384), np.float32)
    vectors *= rng.lognormal(0, 1, (60_000, 1)).astype(np.float32)
    howmanyk.estimate(vectors[:5000], metric="cosine")
    tracemalloc.start()
    result = howmanyk.estimate(vectors, metric="cosine")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert adjusted_rand_score(truth, result.labels) > 0.99
    assert peak < vectors.nbytes


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_topics(metric):
    rng = np.random.default_rng(0)
    truth = rng.integers(5, size=6000)
    words = np.where(
        rng.random((6000, 40)) < 0.5,
        rng.integers(20_000, size=(6000, 40)),
        400 * truth[:, None] + rng.integers(400, size=(6000, 40)),
    )
    counts = sparse.csr_matrix((np.ones(words.size), words.ravel(), np.arange(0, words.size + 1, 40)), (6000, 20_000))
    before = counts.copy()
    result = howmanyk.estimate(counts, metric=metric)
    assert adjusted_rand_score(truth, result.labels) > 0.99
    assert (result.predict(counts[:50].tocoo()) == result.labels[:50]).all()
    assert np.array_equal(counts.indices, before.indices)


def test_sparse_noise_is_one_group():
    assert howmanyk.estimate(sparse.csr_array(np.random.default_rng(0).random((1000, 2000)) < 0.005)).k == 1


@pytest.fixture
def _small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "STREAMED_BYTES", 100_000)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 150_000)
    monkeypatch.setattr(sources, "_SMALL_BYTES", 0)


def parquet_folder(tmp_path):
    (tmp_path / "in").mkdir()
    for number, rows in enumerate([slice(0, 50), slice(0, 0), slice(50, 30_000), slice(30_000, None)]):
        FRAME[rows].to_parquet(tmp_path / "in" / f"{number}.parquet", row_group_size=9000)
    return tmp_path / "in"


@pytest.mark.usefixtures("_small_pieces")
@pytest.mark.parametrize("form", ["folder", "pattern", "csv", "npy"])
def test_streamed_files_are_labelled_like_those_in_memory(tmp_path, capsys, form):
    path, target = tmp_path / f"in.{form}", tmp_path / ("out.csv" if form == "csv" else "out.parquet")
    if form == "csv":
        FRAME.to_csv(path, index=False)
    elif form == "npy":
        np.save(path, X)
    else:
        path = parquet_folder(tmp_path) / ("*.parquet" if form == "pattern" else "")
    assert main([str(path), "--json", "--labels", str(target)]) == 0
    found, written = json.loads(capsys.readouterr().out), (pd.read_csv if form == "csv" else pd.read_parquet)(target)
    assert (found["k"], found["rows"]) == (4, len(X))
    assert any("Streamed 36,000 rows" in note for note in found["notes"])
    assert written.iloc[:, :-1].to_numpy().tolist() == (X if form == "npy" else FRAME.to_numpy()).tolist()
    assert adjusted_rand_score(TRUTH, written.cluster) > 0.999
    assert np.bincount(written.cluster + 1)[1:].tolist() == found["sizes"]
    result = howmanyk.estimate(path)
    np.testing.assert_allclose(result.centers[3], X[result.labels == 3].mean(axis=0))
    assert result.inertia == pytest.approx(np.square(X - result.centers[result.labels])[result.labels >= 0].sum(), 1e-5)
    assert "4 clusters" in result.to_html()


def test_a_counter_is_found_in_a_streamed_table(tmp_path):
    FRAME.assign(n=range(len(X))).to_parquet(tmp_path / "in", partition_cols=["note"], index=False)
    assert howmanyk.estimate(tmp_path / "in").columns == ["m0", "m1", "m2", "m3", "m4"]


def test_files_that_differ_are_refused(tmp_path):
    FRAME[:99].rename(columns={"m0": "other"}).to_parquet(parquet_folder(tmp_path) / "9.parquet")
    with pytest.raises(howmanyk.InputError, match="only some have 'm0'"):
        howmanyk.estimate(tmp_path / "in")
    with pytest.raises(howmanyk.InputError, match="no file matches"):
        howmanyk.estimate(tmp_path / "*.nothing")


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50)
    with cluster, Client(cluster) as client:
        yield client


def test_dask_with_uneven_and_empty_partitions(client):
    local = howmanyk.estimate(X)
    array = da.from_array(X, chunks=((7, 0, 20_000, 0, 15_993), (2, 3)))
    frame = dd.from_pandas(FRAME.set_axis(np.arange(len(X)) * 2), npartitions=6)
    frame = frame.repartition(divisions=[0, 1, 2, 9000, 9001, 2 * len(X) - 2])
    frame = frame.map_partitions(lambda part: part[part.index != 0])
    for data, expected in (array, local.labels), (frame, local.labels[1:]):
        result = howmanyk.estimate(data)
        assert (result.k, result.rows) == (4, len(expected))
        assert adjusted_rand_score(expected, result.labels.compute()) > 0.999
    assert frame.assign(cluster=result.labels).compute().cluster.notna().all()


def test_dask_survives_a_killed_worker(client, tmp_path):
    def die_once(block, block_id=None):
        if block_id[0] == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return block

    array = da.from_array(X, chunks=(6000, 5))
    hurt, whole = howmanyk.estimate(array.map_blocks(die_once, meta=X[:0])), howmanyk.estimate(array)
    assert (tmp_path / "died").exists()
    assert hurt.to_dict() == whole.to_dict()


def test_the_command_on_a_cluster(client, tmp_path, capsys):
    arguments = [str(parquet_folder(tmp_path)), "--json"]
    assert main([*arguments, "--scheduler", client.scheduler.address]) == 0
    remote = capsys.readouterr().out
    assert main(arguments) == 0
    assert capsys.readouterr().out == remote


@pytest.mark.parametrize("name", ["out.parquet", "out.csv.gz", "out"])
def test_workers_write_a_folder_of_parts(client, tmp_path, monkeypatch, capsys, name):
    source, on_cluster = str(parquet_folder(tmp_path)), ["--scheduler", client.scheduler.address]
    options = ["--names", "a,b", "--membership", "--labels"]
    assert main([source, *options, str(tmp_path / "one.parquet"), "--save", str(tmp_path / "m.json")]) == 0
    expected = pd.read_parquet(tmp_path / "one.parquet")
    monkeypatch.setattr("howmanyk.cli.labels.write_labels", None)  # the client must write nothing itself
    for words in (
        [source, *options],
        ["assign", str(tmp_path / "m.json"), source, *options[2:]],
    ):  # the second replaces
        assert main([*words, str(tmp_path / name), *on_cluster]) == 0
        parts = [
            (pd.read_parquet if "parquet" in name else pd.read_csv)(part)
            for part in sorted((tmp_path / name).iterdir())
        ]
        assert len(parts) > 1
        pd.testing.assert_frame_equal(pd.concat(parts, ignore_index=True), expected, check_dtype=False)
    (tmp_path / name / "notes.txt").write_text("mine")
    assert main([source, "--labels", str(tmp_path / name), *on_cluster]) == 2
    assert "it holds notes.txt" in capsys.readouterr().err
    assert not list(tmp_path.glob(".howmanyk*"))


@pytest.mark.parametrize("key", ["customer_id", "ticket", None])
@pytest.mark.parametrize(
    ("source", "target"), [("t.csv", "o.csv"), ("t.csv", "o.parquet"), ("parts", "o.parquet"), ("t.jsonl", "o.jsonl")]
)
def test_labels_only_keeps_the_id_and_nothing_else(tmp_path, monkeypatch, key, source, target):
    monkeypatch.chdir(tmp_path)
    rows, truth = blobs(3)
    frame = pd.DataFrame(rows, columns=["a", "b"]).assign(town="Oslo")
    ids = {"customer_id": np.arange(300) * 7 + 5, "ticket": [f"T-{at:x}" for at in range(300)]}
    frame = frame.assign(**{key: ids[key]}) if key else frame
    frame.to_csv("t.csv", index=False)
    frame.to_json("t.jsonl", orient="records", lines=True)
    (tmp_path / "parts").mkdir()
    frame[:100].to_parquet("parts/0.parquet", index=False)
    frame[100:].to_parquet("parts/1.parquet", index=False)
    assert main([source, "--columns", "a,b", "--labels", target, "--labels-only"]) == 0
    written = {"o.csv": pd.read_csv, "o.parquet": pd.read_parquet, "o.jsonl": partial(pd.read_json, lines=True)}[
        target
    ](target)
    assert list(written) == [*filter(None, [key]), "cluster"]
    assert adjusted_rand_score(truth, written.cluster) == 1
    assert not key or written[key].tolist() == frame[key].tolist()
