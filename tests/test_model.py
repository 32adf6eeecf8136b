"""Saving, loading and assigning."""

import copy
import json
import pickle
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

import howmanyk
from howmanyk.cli import main

STORED = Path(__file__).parent / "models"
X, TRUTH = blobs(3, 100, 3)
FRAME = pd.DataFrame(X + 50, columns=["age", "income", "visits"]).round(2)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reloaded(data, **options):
    result = howmanyk.estimate(data, **options)
    result.save("model.json")
    return result, howmanyk.load("model.json")


def kinds_of_data():
    rng = np.random.default_rng(0)
    moons = make_moons(400, noise=0.05, random_state=0)[0]
    rare = np.vstack([blobs(2, 30_000)[0], rng.normal(90, 1, (50, 2))])
    words = np.array(["a", "b", "c"])[
        np.where(rng.random((300, 6)) < 0.9, TRUTH[:, None], rng.integers(3, size=(300, 6)))
    ]
    return {
        "round": (FRAME, {}),
        "float32": (X.astype(np.float32), {}),
        "missing": (np.where(rng.random(X.shape) < 0.2, np.nan, X), {}),
        "skewed": (np.exp(rng.normal(size=(300, 3)) + 4 * np.eye(3)[TRUTH]), {}),
        "stretched": (
            (rng.normal(size=(600, 2)) * [12, 1] + np.outer(TRUTH.repeat(2), [0, 7])) @ [[4, 3], [-3, 4]],
            {},
        ),
        "moons": (moons, {}),
        "one group": (rng.normal(size=(50, 2)), {}),
        "two rows": ([[0.0], [1.0]], {}),
        "huge": (X * 1e150, {}),
        "rare": (rare, {}),
        "categories": (pd.DataFrame(words).add_prefix("q"), {}),
        "cosine": (X - X.mean(axis=0), {"metric": "cosine"}),
        "sparse": (sparse.csr_array(rng.random((300, 90)) < 0.05 + 0.5 * np.eye(3)[TRUTH].repeat(30, axis=1)), {}),
        "method": (X, {"method": "silhouette"}),
        "clusterer": (moons, {"clusterer": AgglomerativeClustering(linkage="single")}),
    }


KINDS = kinds_of_data()


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_labels_as_the_result_did(kind):
    data, options = KINDS[kind]
    result, model = reloaded(data, **options)
    assert (model.k, model.columns, model.sizes) == (result.k, result.columns, result.sizes)
    assert (model.predict(data) == result.labels).all()
    assigned = model.assign(data)
    assert (assigned.labels == result.labels).all()
    assert assigned.shares == assigned.original_shares
    assert [note for note in assigned.notes if "no value" not in note] == []
    model.save("again.json")
    assert Path("again.json").read_bytes() == Path("model.json").read_bytes()


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.json")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_stored_models_still_open(path):
    """The rows beside each model were drawn from known groups, and are not those that it was fitted to."""
    rows = pd.read_csv(path.with_suffix(".csv"), dtype=str)
    truth = rows.pop("truth").astype(int)
    data = sparse.csr_array(rows.astype(float).to_numpy()) if path.stem == "sparse" else rows
    assert howmanyk.load(path).predict(data).tolist() == truth.tolist()


def test_every_kind_of_encoder_and_rule_has_a_stored_model():
    from howmanyk.preprocessing.encoders.base import Encoder
    from howmanyk.selection.rules import Rule

    stored = "".join(path.read_text("utf-8") for path in STORED.glob("*/*.json"))
    for kind in (*Encoder.__subclasses__(), *Rule.__subclasses__()):
        assert f'"kind":"{kind.__struct_config__.tag}"' in stored


def test_streamed_and_dask_rows(capsys):
    result, model = reloaded(FRAME)
    Path("parts").mkdir()
    for number, rows in enumerate([FRAME[:0], FRAME[:120], FRAME[120:][["visits", "age", "income"]]]):
        rows.to_parquet(f"parts/{number}.parquet", index=False)
    assert (model.predict("parts") == result.labels).all()
    for lazy in (dd.from_pandas(FRAME, 3), dd.from_pandas(FRAME.astype(str), 3), da.from_array(FRAME.to_numpy(), 70)):
        assert (np.asarray(model.predict(lazy).compute()) == result.labels).all()
        assert model.assign(lazy).sizes == result.sizes
    assert main(["assign", "model.json", "parts", "--json", "--labels", "out.parquet"]) == 0
    assert json.loads(capsys.readouterr().out)["sizes"] == result.sizes
    assert (pd.read_parquet("out.parquet").cluster == result.labels).all()


def test_names_may_change_their_letter_case_and_order():
    result, model = reloaded(FRAME)
    assert (model.predict(FRAME.rename(columns=str.upper).iloc[:, ::-1].assign(extra="x")) == result.labels).all()
    assert len(model.predict(FRAME[:0])) == 0


def german(values):
    return [f"{value:,}".replace(",", ".") for value in values]


def test_new_numbers_are_read_as_the_first_were():
    sales = np.random.default_rng(0).normal(np.repeat([500, 5000], [200, 300]), 60).astype(int)
    result, model = reloaded({"sales": german(sales)})
    assert result.sizes == [300, 200]
    assert model.predict({"sales": ["5.012", "4.987"]}).tolist() == [0, 0]
    assert model.predict({"sales": [5012, 498]}).tolist() == [0, 1]
    assert model.predict({"sales": ["5,012", "498.5"]}).tolist() == [0, 1]  # 498.5 cannot be German
    assert model.predict(howmanyk.read({"sales": ["498.001"]}, decimal=".")).tolist() == [1]


@pytest.mark.parametrize(("first", "later"), [("{} kg", "{} lb"), ("${}", "€{}")])
def test_another_unit_is_never_read_as_the_first(first, later):
    result, model = reloaded(FRAME.assign(income=FRAME.income.map(first.format)))
    assert (model.predict(FRAME) == result.labels).all()
    changed = FRAME.assign(income=FRAME.income.map(later.format))
    [note] = model.assign(changed).notes
    assert "300 cells of income" in note
    with pytest.raises(howmanyk.InputError, match=r"'income'.*another unit: row 0"):
        model.predict(changed)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda values: values / 1000, "income may be in another unit"),
        (lambda values: values * 2.2, "income may be in another unit"),
        (lambda values: values + 20, "income has shifted"),
        (lambda values: values * np.nan, "income is now empty"),
        (lambda values: values.where(values.index % 2 == 0), "income is now missing in 50%"),
        (lambda values: values.where(values.index % 5 > 0, values + 30), "Many rows fit no cluster: 60"),
    ],
)
def test_drift_is_named(change, words):
    assigned = howmanyk.estimate(FRAME).model.assign(FRAME.assign(income=change(FRAME.income)))
    assert noted(assigned, words)
    assert not noted(assigned, "visits")


@pytest.mark.parametrize("rows", [1, 5, 40, 3000])
def test_fresh_rows_of_the_same_kind_show_no_drift(rows):
    rng = np.random.default_rng(rows)

    def draw(size):
        return np.c_[rng.lognormal(0, 1, size), rng.normal(size=size), rng.poisson(2, size), rng.normal(40, 9, size)]

    model = howmanyk.estimate(draw(2000)).model
    assert [note for _ in range(10) for note in model.assign(draw(rows)).notes] == []


def test_a_new_category_is_named():
    frame = KINDS["categories"][0]
    assigned = howmanyk.estimate(frame).model.assign(frame.assign(q2=["gold"] * 7 + frame.q2[7:].str.upper().tolist()))
    assert assigned.notes == ["q2 has a new category, in 7 rows: 'gold'."]


def test_incomplete_rows_go_by_the_values_that_they_have():
    wide, truth = blobs(4, 100, 12)
    holed = np.where(np.random.default_rng(0).random(wide.shape) < 0.4, np.nan, wide)
    assert adjusted_rand_score(truth, reloaded(wide)[1].predict(holed)) > 0.95


def test_the_command(capsys):
    FRAME.to_csv("january.csv", index=False)
    FRAME[:150].to_csv("february.csv", index=False, sep=";", decimal=",")
    assert main(["january.csv", "--save", "model.json"]) == 0
    capsys.readouterr()
    assert main(["assign", "model.json", "february.csv", "--labels", "out.csv"]) == 0
    assert sorted(line.split()[1:] for line in capsys.readouterr().out.splitlines()[2:5]) == [
        ["0", "0%", "33%"],
        ["100", "67%", "33%"],
        ["50", "33%", "33%"],
    ]
    assert adjusted_rand_score(TRUTH[:150], pd.read_csv("out.csv", sep=";").cluster) == 1
    Path("model.jsonl").symlink_to("model.json")
    assert main(["assign", "model.json", "february.csv", "--labels", "model.jsonl"]) == 2
    assert main(["january.csv", "--save", "january.csv"]) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        (b"", "damaged"),
        (b"[1, 2]", "not a howmanyk model"),
        (b'{"format": 2, "anything": 1}', "format 2, newer"),
        (b'{"format": 0}', "no format 0"),
        (b'{"format": 1}', "missing required field `model`"),
        (b'{"x":' + b"[" * 100_000, "damaged"),
        (pickle.dumps({"format": 1}), "damaged"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_a_clear_error(content, message):
    if content is not None:
        Path("model.json").write_bytes(content)
    with pytest.raises(howmanyk.InputError, match=rf"model\.json.*{message}|{message}.*model\.json"):
        howmanyk.load("model.json")


def places(node, path=()):
    """Every member of every object, and the first item of every list."""
    for key in node if isinstance(node, dict) else range(min(len(node), 1)) if isinstance(node, list) else ():
        yield (*path, key)
        yield from places(node[key], (*path, key))


@pytest.mark.parametrize("kind", ["skewed", "stretched", "moons", "categories", "clusterer"])
def test_any_damage_is_refused_or_harmless(kind):
    data, options = KINDS[kind]
    k, whole, refused = reloaded(data, **options)[0].k, json.loads(Path("model.json").read_text()), 0
    for *path, last in places(whole):
        for value in ("deleted", None, "x", -1, 10**6, []):
            parent = damaged = copy.deepcopy(whole)
            for key in path:
                parent = parent[key]
            if value == "deleted":
                del parent[last]
            else:
                parent[last] = value
            Path("model.json").write_text(json.dumps(damaged))
            try:
                assert set(howmanyk.load("model.json").assign(data[:40]).labels) <= set(range(-1, k))
            except howmanyk.InputError:
                refused += 1
    assert refused > 200


def test_a_failed_save_leaves_the_old_file(monkeypatch):
    def full_disk(path, content):
        raise OSError(28, "No space left on device")

    Path("model.json").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(howmanyk.InputError, match="No space"):
        howmanyk.estimate(FRAME).save("model.json")
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_a_model_of_round_clusters_does_not_grow_with_the_rows():
    reloaded(blobs(3, 5000, 3)[0])
    assert Path("model.json").stat().st_size < 3000
