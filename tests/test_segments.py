"""Segments to act on: their sizes, stability, profiles, rules, and numbers over time."""

import copy
import json
import pickle
import sqlite3
from contextlib import closing
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted
from scipy.stats import mannwhitneyu
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score as ari

import howmanyk
from howmanyk.cli import main
from howmanyk.diagnostics.ranks import Standing
from howmanyk.selection.stability import Stability

X, TRUTH = blobs(3)
FRAME = pd.DataFrame(X, columns=["a", "b"])


def customers(rows=1500, seed=0):
    """One continuous group with long tails."""
    rng = np.random.default_rng(seed)
    wealth = rng.normal(size=rows)
    return pd.DataFrame(
        {
            "customer_id": np.arange(rows) + 1000,
            "born": rng.normal(1970, 12, rows).round(),
            "spend": np.exp(5 + wealth + 0.4 * rng.normal(size=rows)).round(2),
            "visits": np.exp(2 + 0.5 * wealth + 0.5 * rng.normal(size=rows)).round(1),
            "churn": (rng.random(rows) < 0.3 - 0.1 * wealth).astype(int),
            "plan": rng.choice(["basic", "Plus", "max"], rows),
        }
    )


def explained(rows, labels):
    within = sum(np.square(rows[labels == one] - rows[labels == one].mean(axis=0)).sum() for one in set(labels))
    return 1 - within / np.square(rows - rows.mean(axis=0)).sum()


def by_sql(frame, expression):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return np.array([row[0] for row in database.execute(f"select {expression} from t")])


def test_no_clusters_still_gives_segments_and_says_how():
    rows = np.random.default_rng(0).normal(size=(2000, 3)) * [3, 2, 1]
    result = howmanyk.estimate(rows)
    segments = result.segments
    assert (result.k, segments.labels.min()) == (1, 0)
    assert segments.k > 2
    assert segments.segments is segments
    assert f"into {segments.k} segments" in str(result)
    assert "--segments" in str(result)
    assert (howmanyk.estimate(rows, segments=True).labels == segments.labels).all()
    assert [one["size"] for one in result.to_dict()["suggested_segments"]] == segments.sizes


def test_clear_clusters_are_their_own_segments_and_outliers_join_them():
    clean = howmanyk.estimate(X)
    assert clean.segments is clean
    result = howmanyk.estimate(np.vstack([X, [[500, 500], [np.nan, np.nan]]])).renamed(["first"])
    segments = result.segments
    assert result.labels[-2:].tolist() == [-1, -1]
    assert (segments.labels[:300] == result.labels[:300]).all()
    assert segments.labels[-2] >= 0
    assert segments.labels[-1] == -1
    assert np.flatnonzero(segments.outliers).tolist() == np.flatnonzero(result.outliers).tolist() == [300]
    assert segments.names == {0: "first"}
    assert segments.predict([[900, 900]])[0] >= 0


@pytest.mark.parametrize("seed", range(6))
def test_segments_reach_the_least_size(seed):
    rng = np.random.default_rng(seed)
    rows = rng.standard_t(2, size=(rng.integers(200, 900), rng.integers(1, 6)))
    k = int(rng.integers(3, 7))
    assert min(howmanyk.estimate(rows, k=k, scale="none").sizes) >= 0.03 * len(rows)
    result = howmanyk.estimate(rows, k=k, scale="none", min_size=0.8 / k)
    assert min(result.sizes) >= 0.8 / k * len(rows)
    assert (result.predict(rows) == result.labels).all()


def test_a_least_size_holds_in_a_sampled_table_and_a_saved_model(tmp_path):
    rows = np.random.default_rng(0).standard_t(2, size=(40_000, 2))
    result = howmanyk.estimate(rows, k=5, scale="none", min_size=6000)
    result.save(tmp_path / "m.json")
    assert min(result.sizes) >= 6000
    assert (howmanyk.load(tmp_path / "m.json").predict(rows) == result.labels).all()


@pytest.mark.parametrize("options", [{}, {"k": range(1, 4)}])
def test_rows_that_are_all_alike_are_their_own_segments(options):
    result = howmanyk.estimate([[1.0, 2.0]] * 30 + [[5.0, 7.0]], sample_weight=[1] * 30 + [0], **options)
    assert result.segments.k == 1
    assert "No clusters" in str(result)


@pytest.mark.parametrize("odd", [0.75, 4.0, 1e6])
def test_no_segment_is_empty_where_the_least_size_cannot_be_had(odd):
    assert howmanyk.estimate(np.append(np.ones(699), odd)[:, None], k=2, min_size=5).sizes == [699, 1]


def test_a_natural_cluster_may_be_small_unless_a_size_is_given():
    rows = np.vstack([blobs(2, 600)[0], np.random.default_rng(0).normal(size=(20, 2)) + 60])
    assert howmanyk.estimate(rows, k=3).sizes == howmanyk.estimate(rows).segments.sizes == [600, 600, 20]
    assert min(howmanyk.estimate(rows, k=3, min_size=0.05).sizes) >= 61
    assert min(howmanyk.estimate(rows, min_size=0.05).segments.sizes) >= 61


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_size": 0.7}, "share up to 0.5"),
        ({"min_size": "5%"}, "share up to 0.5"),
        ({"min_size": 0.3, "k": 4}, "4 segments cannot each hold 30"),
        ({"min_size": 100_000}, "2 segments cannot each hold 100,000 of"),
        ({"min_size": 0.1, "method": "gap"}, "makes its own sizes"),
        ({"describe": ["a"], "exclude": ["a"]}, "is excluded"),
        ({"describe": ["a", "b"]}, "no usable column"),
        ({"describe": ["c"]}, "no column 'c'"),
        ({"like": 3}, "saved model's path"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(howmanyk.InputError, match=words):
        howmanyk.estimate(FRAME, **options)


def test_a_cut_is_as_compact_as_kmeans_and_does_not_move_with_the_seed():
    rows = np.random.default_rng(1).normal(size=(6000, 4)) * [3, 2, 1, 1]
    one, two = (howmanyk.estimate(rows, k=range(3, 7), random_state=seed) for seed in (0, 1))
    assert ari(one.labels, two.labels) > 0.99
    assert explained(rows, one.labels) > 0.99 * explained(
        rows, KMeans(one.k, n_init=10, random_state=0).fit_predict(rows)
    )


def test_a_fixed_k_keeps_natural_shapes():
    rows, truth = make_circles(800, noise=0.04, factor=0.4, random_state=0)
    result = howmanyk.estimate(rows, k=2)
    assert ari(truth, result.labels) == 1
    assert min(one.stability for one in result.profile()) > 0.95  # k-means would say otherwise


def test_the_end_of_a_long_tail_is_no_outlier():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(size=(1500, 2)), 30 + rng.standard_t(5, size=(1500, 2))])
    labels = howmanyk.estimate(np.vstack([rows, [[-200, 300]]])).labels
    assert np.flatnonzero(labels < 0).tolist() == [3000]


@pytest.mark.parametrize("options", [{}, {"clusterer": AgglomerativeClustering()}, {"method": "calinski-harabasz"}])
def test_at_is_a_run_at_that_k(options):
    result = howmanyk.estimate(X, **options)
    for k in (2, 3, 5):
        assert (result.at(k).labels == howmanyk.estimate(X, k=k, **options).labels).all()
    assert not set(result.at(5).reasons) & set(result.reasons)


def test_what_needs_the_rows_says_so_once_they_are_gone():
    rows = X.copy()
    result = howmanyk.estimate(rows)
    assert copy.deepcopy(result).at(2).k == 2
    thawed = pickle.loads(pickle.dumps(result))
    assert str(thawed) == str(result)
    with pytest.raises(howmanyk.InputError, match="pickled"):
        thawed.at(2)
    rows[17] += 1
    with pytest.raises(howmanyk.InputError, match="has been changed"):
        result.at(2)


def test_the_comparison_is_true_of_each_k():
    rows = np.random.default_rng(0).normal(size=(500, 2)) * [3, 1]
    result = howmanyk.estimate(rows)
    table = pd.DataFrame(result.compare()).set_index("k")
    assert list(table.index) == list(range(1, 9))
    for k in (2, 5):
        labels = result.at(k).labels
        assert table.explained[k] == pytest.approx(explained(rows, labels))
        assert table.smallest[k] == np.bincount(labels).min() / 500
        assert table.probability[k] == result.probabilities[k]
        drawn = [np.random.default_rng(seed).permutation(rows)[:400] for seed in range(20)]
        looped = np.mean([ari(labels, KMeans(k, n_init=3, random_state=0).fit(some).predict(rows)) for some in drawn])
        assert table.stability[k] == pytest.approx(looped, abs=0.12)


def test_each_segment_has_its_own_stability():
    rng = np.random.default_rng(0)
    result = howmanyk.estimate(np.vstack([rng.normal(size=(600, 3)), 0.3 * rng.normal(size=(100, 3)) + 20]), k=4)
    *slices, apart = [one.stability for one in result.profile()]
    assert (result.sizes[-1], apart) == (100, 1)
    assert max(slices) < 0.85


def test_stability_by_hand():
    found = Stability.of(np.array([0, 0, 0, 1, 1, -1]), 3, np.array([[1, 1, 0, 0, 0, 1]]))
    assert found.by_cluster[:2].tolist() == pytest.approx([2 / 3, 2 / 3])
    assert np.isnan(found.by_cluster[2])
    assert found.overall == pytest.approx(ari([0, 0, 0, 1, 1], [1, 1, 0, 0, 0]))


def test_membership_falls_towards_borders_and_far_out():
    rows = np.random.default_rng(0).uniform(size=(1000, 1))
    result = howmanyk.estimate(rows, k=2)
    [border] = result.rules().breaks
    assert result.membership[np.abs(rows[:, 0] - border).argmin()] == pytest.approx(0.5, abs=0.05)
    assert result.membership[np.abs(rows[:, 0] - 0.25).argmin()] > 0.95
    far = howmanyk.estimate(np.vstack([X, [[90, 90]]]), k=3)
    assert far.membership[-1] < 0.05 < 0.9 < np.median(far.membership)


@pytest.mark.parametrize("rows", [1500, 30_000])
def test_outcomes_and_totals_are_what_pandas_finds(rows):
    frame = customers(rows)
    result = howmanyk.estimate(frame, k=4, describe=["churn", "plan", "spend"])
    profile, groups = result.profile(), frame.groupby(result.labels)
    assert result.columns == ["born", "visits"]
    assert [one.rates["churn"]["1"] for one in profile] == pytest.approx(groups.churn.mean().tolist())
    assert [one.rates["plan"]["Plus"] for one in profile] == pytest.approx(
        groups.plan.agg(lambda plan: (plan == "Plus").mean()).tolist()
    )
    assert [one.totals["spend"] for one in profile] == pytest.approx((groups.spend.sum() / frame.spend.sum()).tolist())
    assert profile.overall.means["spend"] == pytest.approx(frame.spend.mean())
    assert f"{frame.churn.mean():.0%}" in str(result)
    for one in profile:
        assert (result.labels[one.members] == one.cluster).all()
        assert [row["customer_id"] for row in one.examples] == frame.customer_id[one.members].tolist()
    tidy = profile.to_frame().query("column == 'visits' and statistic == 'mean'")
    assert tidy.value.tolist() == pytest.approx(groups.visits.mean().tolist())
    assert tidy.all_rows.tolist() == pytest.approx([frame.visits.mean()] * 4)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["centers"] == result.centers.tolist()


def test_descriptions_differ_and_read_well():
    frame = customers()
    for options in ({"k": 8}, {"k": 7, "columns": ["born"]}, {"k": 3, "columns": ["born"]}):
        profile = howmanyk.estimate(frame, **options).profile()
        lines = [one.description for one in profile]
        assert len(set(lines)) == len(lines)
        assert "customer_id" not in "".join(lines)
        assert "1,9" not in repr(profile)
    assert sorted(lines) == ["high born", "low born", "mid born"]


@pytest.mark.parametrize("seed", range(4))
def test_ranks_against_scipy(seed):
    rng = np.random.default_rng(seed)
    values, labels = rng.integers(8, size=(90, 3)).astype(float), rng.integers(-1, 3, size=90)
    values[rng.random(values.shape) < 0.1] = np.nan
    found = Standing.of(values, np.ones(90), labels, 3)
    for cluster, column in np.ndindex(3, 3):
        own, rest = (
            part[~np.isnan(part)] for part in (values[labels == cluster, column], values[labels != cluster, column])
        )
        assert found.medians[cluster, column] == np.median(own)
        assert found.deltas[cluster, column] == pytest.approx(2 * mannwhitneyu(own, rest)[0] / len(own) / len(rest) - 1)


@pytest.mark.parametrize("seed", range(4))
def test_sql_is_right_as_often_as_the_rules_say(seed):
    rng, frame = np.random.default_rng(seed), customers(800, seed)
    frame.loc[rng.random(800) < 0.1, "visits"] = np.nan
    frame.loc[rng.random(800) < 0.05, "born"] = -999
    result = howmanyk.estimate(frame, k=3 + seed)
    rules = result.rules()
    found = by_sql(frame, rules.to_sql())
    assert (found == result.labels).mean() == pytest.approx(rules.accuracy)
    assert rules.accuracy > 0.7
    assert set(found) == set(result.clusters)
    assert max(len(rule.conditions) for rule in rules) <= 3
    assert len(rules) <= 2.5 * result.k


def test_names_and_values_in_sql_stay_text():
    column, levels = 'a"; drop table t; --', np.array(["x'); drop table t; --", "Two", "3"])
    frame = pd.DataFrame({column: levels[TRUTH], "second": np.array(list("pqr"))[TRUTH], "third": levels[TRUTH]})
    frame.loc[100:120, column] = " two"
    result = howmanyk.estimate(frame, k=3, columns=[column]).renamed(["it's", "b"])
    assert (by_sql(frame, result.rules().to_sql()) == result.labels).all()
    assert set(by_sql(frame, result.rules().to_sql(names=True))) == {"it's", "b", "2"}


def test_one_column_gives_its_break_points():
    values = np.random.default_rng(0).lognormal(5, 1, 900).round(2)
    result = howmanyk.estimate({"spend": values}, k=6)
    assert len(result.rules().breaks) == 5
    assert ari(np.digitize(values, result.rules().breaks, right=True), result.labels) > 0.99


def test_a_refit_keeps_numbers_and_names_and_says_what_changed(tmp_path):
    rng, places = np.random.default_rng(0), np.array([[0, 0], [40, 0], [0, 40], [40, 40], [80, 0]])

    def rows(sizes, centers=places):
        return np.repeat(centers, sizes, axis=0) + rng.normal(size=(sum(sizes), 2))

    first = howmanyk.estimate(rows([400, 300, 200, 100, 0])).renamed(["a", "b", "c", "d"])
    first.save(tmp_path / "m.json")
    later = howmanyk.estimate(rows([300, 0, 200, 400, 100]), like=tmp_path / "m.json")
    assert later.labels.tolist() == np.repeat([0, 2, 3, 4], [300, 200, 400, 100]).tolist()
    assert (later.clusters, later.sizes, later.names) == ([0, 2, 3, 4], [300, 200, 400, 100], {0: "a", 2: "c", 3: "d"})
    assert [one.kind for one in later.changes] == ["shrank", "gone", "steady", "grew", "new"]
    assert (
        [one.cluster for one in later.profile()] == sorted({rule.cluster for rule in later.rules()}) == later.clusters
    )
    assert "3 (d) grew from 10% to 40%" in str(later)
    later.save(tmp_path / "m.json")
    assert howmanyk.load(tmp_path / "m.json").assign(places[[3, 4]]).labels.tolist() == [3, 4]

    finer = howmanyk.estimate(rows([400, 300, 200, 100, 0]), k=5, like=first)
    assert [(one.kind, one.other) for one in finer.changes if one.cluster == 4] == [("split", 0)]
    coarser = howmanyk.estimate(rows([400, 300, 200, 100, 0]), k=3, like=first)
    assert [one.kind for one in coarser.changes].count("merged") == 1


def test_a_refit_of_segments_gives_the_same_segments():
    first = howmanyk.estimate(customers(3000), k=3, columns=["spend", "visits"])
    frame = customers(3000, seed=1)
    later = howmanyk.estimate(frame, like=first, columns=["spend", "visits"])
    assert (later.labels == first.predict(frame)).mean() > 0.9
    with pytest.raises(howmanyk.InputError, match=r"earlier model cannot label this table.*visits"):
        howmanyk.estimate(frame.drop(columns="visits"), like=first)


def test_drift_still_counts_the_outliers_of_segments():
    assigned = howmanyk.estimate(X, k=3).model.assign(np.vstack([X, X[:100] + 500]), membership=True)
    assert assigned.labels.min() == 0
    assert assigned.outliers.tolist() == [False] * 300 + [True] * 100
    assert noted(assigned, "Many rows fit no cluster: 100")


@pytest.mark.parametrize(
    ("separator", "decimal", "out"),
    [(",", ".", "o.csv"), (";", ",", "o.csv"), (",", ".", "o.parquet"), (",", ".", "o.jsonl"), (",", ".", "o.xlsx")],
)
def test_the_command_writes_names_and_fits(tmp_path, monkeypatch, capsys, separator, decimal, out):
    monkeypatch.chdir(tmp_path)
    frame = customers(400)
    frame.to_csv("t.csv", index=False, sep=separator, decimal=decimal)
    names = ['a, "b"; c', "東京"]
    words = ["--k", "3", "--min-size", "20%", "--names", '"a, ""b""; c",東京', "--rules", "--save", "m.json"]
    assert main(["t.csv", *words, "--labels", out, "--membership"]) == 0
    assert "CASE" in capsys.readouterr().out
    readers = {
        "csv": lambda path: pd.read_csv(path, sep=separator, decimal=decimal),
        "parquet": pd.read_parquet,
        "jsonl": lambda path: pd.read_json(path, lines=True),
        "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    }
    result, read = howmanyk.estimate(frame, k=3, min_size=0.2), readers[out[2:]]
    assert main(["assign", "m.json", "t.csv", "--labels", f"again_{out}", "--membership"]) == 0
    for written in (read(out), read(f"again_{out}")):
        assert written.cluster.tolist() == result.labels.tolist()
        assert written.cluster_name.fillna("").tolist() == np.array([*names, ""])[result.labels].tolist()
        assert written.membership.tolist() == pytest.approx(result.membership, abs=1e-3)
        assert written.outlier.tolist() == result.outliers.tolist()


def test_a_name_is_no_formula_and_outlives_a_narrow_encoding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.rename(columns={"a": "größe"}).to_csv("t.csv", index=False, encoding="cp1252")
    assert main(["t.csv", "--encoding", "cp1252", "--names", "=1+1,東京", "--labels", "o.csv"]) == 0
    assert set(pd.read_csv("o.csv").cluster_name.dropna()) == {"'=1+1", "東京"}


@pytest.mark.parametrize("names", [{7: "a"}, ["a", "a"], list("abcd"), {0: 3}])
def test_bad_names(names):
    with pytest.raises(howmanyk.InputError, match="names"):
        howmanyk.estimate(X).renamed(names)


@pytest.mark.parametrize("seed", range(25))
def test_any_small_table_has_sound_segments(seed):
    rng = np.random.default_rng(seed)
    rows = rng.lognormal(size=(rng.integers(3, 60), rng.integers(1, 5))).round(rng.integers(0, 3))
    rows[rng.random(rows.shape) < rng.choice([0, 0.1])] = np.nan
    result = howmanyk.estimate(rows, sample_weight=rng.uniform(0.1, 3, len(rows)) if seed % 3 == 0 else None)
    segments = result.segments
    assert ((segments.labels >= 0) == ~np.isnan(rows).all(axis=1)).all()
    assert ((segments.membership >= 0) & (segments.membership <= 1)).all()
    assert all(one.description != other.description for one, other in combinations(segments.profile(), 2))
    assert 0 < segments.rules().accuracy <= 1
    assert str(result)
    assert json.dumps(segments.to_dict(), allow_nan=False)
