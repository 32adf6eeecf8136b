"""The verdict from distances alone, and under other metrics."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import silhouette_score

import howmanyk
from howmanyk.cli import main
from howmanyk.preprocessing.mds import Placement

X, TRUTH = blobs(3, 80, 3)
RNG = np.random.default_rng(0)
SETS = (RNG.random((240, 30)) < 0.05 + 0.7 * np.eye(3)[TRUTH].repeat(10, axis=1)).astype(int)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
def test_flat_distances_are_kept_exactly_for_new_rows_too(metric):
    places = Placement.fit(cdist(X[::6], X[::6], metric)).place(cdist(X, X[::6], metric))
    assert pdist(places) / pdist(X) == pytest.approx(pdist(places)[0] / pdist(X)[0])


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
def test_a_matrix_gives_the_full_verdict(metric, tmp_path):
    many, truth = blobs(4, 250, 3)
    result = howmanyk.estimate(cdist(many, many, metric), metric="precomputed")
    assert (result.k, ari(truth, result.labels)) == (4, pytest.approx(1, abs=0.01))
    assert result.confidence > 0.8
    result.save(tmp_path / "m.json")
    assert (
        howmanyk.load(tmp_path / "m.json").predict(cdist(many[::9] + 0.1, many, metric)) == result.labels[::9]
    ).all()
    assert howmanyk.estimate(squareform(pdist(RNG.uniform(size=(700, 10)), metric)), metric="precomputed").k == 1


def test_shapes_and_lattices_in_a_matrix():
    rings, truth = make_circles(700, noise=0.04, factor=0.4, random_state=0)
    assert ari(truth, howmanyk.estimate(squareform(pdist(rings))).labels) == 1
    assert howmanyk.estimate(squareform(pdist(np.random.default_rng(0).integers(5, size=(700, 2))))).k == 1


@pytest.mark.parametrize("index", [False, True, "names"])
def test_the_command_knows_a_square_matrix(tmp_path, capsys, index):
    names = [f"town {at}" for at in range(240)] if index == "names" else None
    pd.DataFrame(cdist(X, X), names, names).to_csv(tmp_path / "d.csv", index=bool(index), header=bool(index))
    assert (
        main([str(tmp_path / "d.csv"), "--labels", str(tmp_path / "o.csv"), "--report", str(tmp_path / "r.html")]) == 0
    )
    printed = capsys.readouterr().out
    assert "Took the table as distances" in printed
    assert ("around town" if names else "around row") in printed
    assert ari(TRUTH, pd.read_csv(tmp_path / "o.csv", header=0 if index else None).iloc[:, -1]) == 1


def test_links_between_rows_are_not_taken_for_distances():
    links = np.triu(RNG.random((60, 60)) < 0.3, 1)
    assert not noted(howmanyk.estimate((links + links.T).astype(float)), "as distances")


@pytest.mark.parametrize(
    ("cell", "value", "words"),
    [
        ((3, 5), -1, "negative; row 3, column 5"),
        ((3, 5), 999, "symmetric; row 3, column 5"),
        ((4, 4), 1, "diagonal; row 4"),
        ((3, 5), np.nan, "row 3.*missing"),
    ],
)
def test_bad_distances(cell, value, words):
    matrix = cdist(X, X)
    with pytest.raises(howmanyk.InputError, match="square; this one is 240 by 239"):
        howmanyk.estimate(matrix[:, 1:], metric="precomputed")
    matrix[cell] = value
    with pytest.raises(howmanyk.InputError, match=words):
        howmanyk.estimate(matrix, metric="precomputed")


@pytest.mark.parametrize(
    ("metric", "rows"),
    [
        *((name, X) for name in ("manhattan", "chebyshev", "mahalanobis", "seuclidean", "sqeuclidean", "minkowski")),
        *((name, SETS) for name in ("jaccard", "hamming", "dice", "braycurtis", "correlation", "canberra")),
    ],
)
def test_other_metrics(metric, rows, tmp_path):
    result = howmanyk.estimate(rows, metric=metric)
    assert ari(TRUTH, result.labels) > 0.97
    result.save(tmp_path / "m.json")
    assert (howmanyk.load(tmp_path / "m.json").predict(rows) == result.labels).all()
    found = howmanyk.sweep(rows, k=[3], metric=metric)
    distances = squareform(pdist(rows, metric.replace("manhattan", "cityblock")))
    assert found.score("silhouette")[3] == pytest.approx(
        silhouette_score(distances, found.labels(3), metric="precomputed")
    )


def test_a_function_as_the_metric_labels_rows_and_is_not_saved(tmp_path):
    result = howmanyk.estimate(X[::4], metric=lambda a, b: np.abs(a - b).sum())
    assert ari(TRUTH[::4], result.predict(X[1::4])) == 1
    with pytest.raises(howmanyk.InputError, match="cannot be saved"):
        result.save(tmp_path / "m.json")
    assert not list(tmp_path.iterdir())


def test_haversine_in_degrees_or_radians_across_the_date_line():
    places = np.array([[-17, 180], [48, 2], [35, -100]])[TRUTH] + 2 * RNG.normal(size=(240, 2))
    places[:, 1] = (places[:, 1] + 180) % 360 - 180
    for data in (
        places,
        np.radians(places),
        pd.DataFrame({"lon": places[:, 1], "sales": X[::-1, 0], "lat": places[:, 0]}),
    ):
        assert ari(TRUTH, howmanyk.estimate(data, metric="haversine").labels) == 1
