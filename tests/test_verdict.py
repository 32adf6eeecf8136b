import copy
import pickle
import random
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import howmanyk


@pytest.mark.parametrize("k", range(1, 21))
def test_the_blob_recipe(k):
    X, truth = datasets.make_blobs(100 * k, 2, centers=k, cluster_std=0.25, random_state=0)
    result = howmanyk.estimate(X)
    assert result.k == k
    assert adjusted_rand_score(truth, result.labels) > 0.98


def test_four_blobs_form_two_larger_groups():
    result = howmanyk.estimate(datasets.make_blobs(300, centers=4, random_state=1)[0])
    assert (result.k, result.levels) == (4, [2])
    assert noted(result, "form 2 larger groups")


def test_iris_is_two_or_three(iris):
    result = howmanyk.estimate(iris)
    assert {result.k, result.runner_up} == {2, 3}
    assert min(result.probabilities[2], result.probabilities[3]) >= 0.15


def test_penguins_in_three_are_the_species(penguins_csv):
    labels = howmanyk.estimate(penguins_csv, k=3).labels
    assert adjusted_rand_score(pd.read_csv(penguins_csv).species, labels) >= 0.79


@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine, datasets.load_digits])
def test_measured_classes_are_recovered(load):
    X, truth = load(return_X_y=True)
    assert adjusted_rand_score(truth, howmanyk.estimate(X).labels) > 0.55


@pytest.mark.parametrize("source", ["normal", "uniform", "lognormal", "exponential", "laplace"])
@pytest.mark.parametrize("shape", [(60, 2), (500, 5), (5000, 3), (300, 40)])
def test_noise_is_one_group(source, shape):
    result = howmanyk.estimate(getattr(np.random.default_rng(1), source)(size=shape))
    assert result.k == 1
    assert (result.labels == 0).mean() > 0.995


def stretched(rows, random_state):
    X, truth = datasets.make_blobs(rows, centers=[[0, 0], [0, 7], [0, 14]], random_state=random_state)
    return X * [12, 1] @ [[0.8, 0.6], [-0.6, 0.8]], truth


@pytest.mark.parametrize(
    "make",
    [
        lambda rows, random_state: datasets.make_moons(rows, noise=0.06, random_state=random_state),
        lambda rows, random_state: datasets.make_circles(rows, noise=0.04, factor=0.5, random_state=random_state),
        stretched,
    ],
)
def test_shapes_that_kmeans_cuts_wrongly(make):
    (X, truth), (new, new_truth) = make(900, 0), make(300, 1)
    result = howmanyk.estimate(X)
    assert adjusted_rand_score(truth, result.labels) > 0.98
    assert noted(result, "Plain k-means would cut")
    assert (result.predict(X) == result.labels).all()
    assert adjusted_rand_score(new_truth, result.predict(new)) > 0.97
    assert result.predict([[1e4, 1e4], [1e200, 0]]).tolist() == [-1, -1]


def test_idle_columns_do_not_hide_the_clusters():
    X, truth = blobs(4)
    rng = np.random.default_rng(0)
    wide = np.hstack([X, rng.normal(size=(400, 30)) * rng.uniform(0.1, 500, 30)])
    assert adjusted_rand_score(truth, howmanyk.estimate(wide).labels) > 0.95


@pytest.mark.parametrize("k", [15, 40, 90])
def test_the_search_widens_by_itself(k):
    assert howmanyk.estimate(blobs(k, 40)[0]).k == k


def test_a_range_below_the_truth():
    result = howmanyk.estimate(blobs(12)[0], k=range(4, 12))
    assert 4 <= result.k <= 11
    assert len(set(result.labels) - {-1}) == result.k
    assert noted(result, "point to 12 clusters, beyond")
    assert result.confidence < 0.1


def test_segments_of_a_continuum_are_called_a_cut():
    result = howmanyk.estimate(np.random.default_rng(0).normal(size=(800, 3)), k=range(3, 7))
    assert 3 <= result.k <= 6
    assert min(result.sizes) > 60
    assert noted(result, "only a cut")


def test_a_range_past_the_search():
    assert len(howmanyk.estimate(blobs(3)[0], k=range(30, 33)).sizes) in range(30, 33)


@pytest.mark.parametrize("seed", range(6))
def test_order_shift_factor_limit_and_threads_change_nothing(seed):
    rng = np.random.default_rng(seed)
    X = datasets.make_blobs(rng.integers(100, 6000), 3, centers=4, cluster_std=3, random_state=seed)[0]  # a close call
    result, order = howmanyk.estimate(X), rng.permutation(len(X))
    shuffled = howmanyk.estimate(X[order], n_jobs=1)
    assert shuffled.probabilities == result.probabilities
    assert (shuffled.labels == result.labels[order]).all()
    assert howmanyk.estimate(X * 37.3 - 1000).k == result.k
    assert {howmanyk.estimate(X, k=range(1, top)).k for top in (9, 16, 41)} == {result.k}


@pytest.mark.parametrize("seed", range(6))
def test_seed_units_and_more_rows_do_not_change_a_clear_case(seed):
    X, _ = blobs(5, 80, 3, seed)
    assert howmanyk.estimate(X, random_state=seed + 1).k == 5
    assert {howmanyk.estimate(X * [unit, 1, 1]).k for unit in (0.001, 0.2, 4, 1000)} == {5}
    assert {howmanyk.estimate(blobs(5, rows, 3, seed)[0]).k for rows in (800, 8000)} == {5}


def test_the_result_is_whole_and_survives_copying():
    X, _ = blobs(3)
    result = howmanyk.estimate(X[:250])
    assert sum(result.probabilities.values()) == pytest.approx(1)
    assert result.confidence == max(result.probabilities.values()) < 1
    assert result.sizes == [100, 100, 50]
    assert 2 <= len(result.reasons) <= 3
    for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert repr(twin) == repr(result)
        assert (twin.predict(X) == result.predict(X)).all()


def global_state():
    # The key array changes only once in 624 draws, so the position counts too.
    return pickle.dumps((np.random.get_state(), random.getstate(), np.geterr(), warnings.filters[:]))  # noqa: NPY002


@pytest.mark.parametrize("draw", [np.random.random, np.random.normal, random.random])
def test_one_draw_shows_in_the_global_state(draw):
    draw()
    before = global_state()
    draw()
    assert global_state() != before


@pytest.mark.parametrize("options", [{}, {"method": "all"}, {"clusterer": KMeans()}])
def test_no_global_state_is_touched(options):
    X, _ = blobs(3, 30)
    howmanyk.estimate(X, k=range(1, 5), **options)  # libraries that it imports may add filters of their own
    before = global_state()
    result = howmanyk.estimate(X, k=range(1, 5), random_state=None, **options)
    result.predict(X), result.profile(4), result.to_html()
    assert global_state() == before


def test_the_model_is_small_plain_data():
    path = Path(howmanyk.__file__).parent / "selection" / "model.npz"
    assert path.stat().st_size < 500_000
    with np.load(path, allow_pickle=False) as stored:
        assert all(np.isfinite(stored[name]).all() for name in stored.files if name != "feature_names")
