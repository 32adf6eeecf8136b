import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import blobs
from sklearn import metrics
from sklearn.cluster import KMeans

import howmanyk
from howmanyk.kernels.products import product

SCORES = {
    "silhouette": metrics.silhouette_score,
    "calinski-harabasz": metrics.calinski_harabasz_score,
    "davies-bouldin": metrics.davies_bouldin_score,
}


@pytest.mark.parametrize("seed", range(10))
def test_iris_reaches_the_known_optima(iris, seed):
    s = howmanyk.sweep(iris, random_state=seed)
    assert [s.inertia[k] for k in (2, 3, 4, 5)] == pytest.approx([152.347952, 78.851441, 57.228473, 46.446182], 1e-6)
    assert np.bincount(s.labels(5)).tolist() == [50, 39, 25, 24, 12]


@pytest.mark.parametrize(("rows", "columns"), [(5, 1), (33, 3), (700, 7), (9000, 2), (5000, 40), (80_000, 5)])
def test_labels_centres_and_inertia_agree(rows, columns):
    rng = np.random.default_rng(rows)
    X, weights = rng.standard_t(5, (rows, columns)), rng.uniform(0.1, 3, rows)
    s = howmanyk.sweep(X, range(1, 13), sample_weight=weights)
    assert s.ks == list(range(1, min(rows, 12) + 1))
    assert (np.diff(list(s.inertia.values())) <= 0).all()
    for k in s.ks:
        labels, centers = s.labels(k), s.centers(k)
        means = [np.average(X[labels == c], axis=0, weights=weights[labels == c]) for c in range(k)]
        np.testing.assert_allclose(centers, means, atol=1e-5)
        assert s.inertia[k] == pytest.approx(weights @ np.square(X - centers[labels]).sum(axis=1), rel=1e-5, abs=1e-9)
        assert (metrics.pairwise_distances_argmin(X, centers) == labels).mean() >= (1 if rows < 1000 else 0.97)
        assert (np.diff(np.bincount(labels, weights)) <= 1e-4).all()


@pytest.mark.parametrize(("rows", "columns"), [(60, 4), (1500, 2), (600, 40)])
def test_as_good_as_ten_starts_of_scikit_learn(rows, columns):
    X, _ = blobs(6, rows, columns)
    s = howmanyk.sweep(X, range(1, 11))
    ratios = [s.inertia[k] / KMeans(k, n_init=10, random_state=0).fit(X).inertia_ for k in s.ks]
    assert np.mean(ratios) < 1.002
    assert max(ratios) < 1.02


@pytest.mark.parametrize("method", SCORES)
@pytest.mark.parametrize(("rows", "columns"), [(14, 1), (301, 5), (2500, 33)])
def test_scores_equal_scikit_learns(method, rows, columns):
    X = np.random.default_rng(1).lognormal(size=(rows, columns))
    s = howmanyk.sweep(X, [1, 2, 3, 7, 12])
    assert s.score(method) == pytest.approx({k: SCORES[method](X, s.labels(k)) for k in s.ks[1:]}, rel=1e-5)


@pytest.mark.parametrize("method", SCORES)
def test_whole_weights_act_as_repeated_rows(method):
    X, _ = blobs(4, 30)
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    s = howmanyk.sweep(X, range(2, 7), sample_weight=weights)
    expected = {k: SCORES[method](X.repeat(weights, axis=0), s.labels(k).repeat(weights)) for k in s.ks}
    assert s.score(method) == pytest.approx(expected, rel=1e-5)
    assert s.choose(method) == 4


@pytest.mark.parametrize(("shift", "factor"), [(1e9, 1), (0, 1e-150), (0, 1e150), ([1e12, -5], 1)])
def test_offset_and_magnitude_do_not_matter(shift, factor):
    X, _ = blobs(3)
    moved, plain = howmanyk.sweep(X * factor + shift, [3]), howmanyk.sweep(X, [3])
    assert (moved.labels(3) == plain.labels(3)).all()
    assert moved.inertia[3] / factor**2 == pytest.approx(plain.inertia[3], rel=1e-4)


def test_a_wild_row_does_not_blur_the_rest():
    X, truth = blobs(3)
    s = howmanyk.sweep(np.vstack([X, [1e12, 1e12]]), [4])
    assert metrics.adjusted_rand_score(truth, s.labels(4)[:-1]) == 1


def test_sampling_keeps_a_few_distant_rows():
    X = np.random.default_rng(0).normal(size=(120_000, 4))
    X[5000:5012] += 500
    assert np.bincount(howmanyk.sweep(X, range(1, 4)).labels(2)).tolist() == [119_988, 12]


@pytest.mark.parametrize("copies", [25, 5000])
def test_k_stops_at_the_number_of_distinct_rows(copies):
    s = howmanyk.sweep(np.random.default_rng(0).normal(size=(4, 3)).repeat(copies, axis=0))
    assert s.ks == [1, 2, 3, 4]
    assert s.inertia[4] == 0
    assert all(np.isfinite(list(s.score(method).values())).all() for method in SCORES)


def outcome(n_jobs=2):
    s = howmanyk.sweep(np.random.default_rng(0).normal(size=(20_000, 8)), range(1, 7), n_jobs=n_jobs)
    return s.inertia, s.labels(6).tolist(), s.score("silhouette")


def test_the_thread_count_and_concurrent_callers_change_nothing():
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(outcome, [1, 2, 5])
    assert others == [first, first]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_works_after_a_fork():
    before = outcome()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(outcome).get(60) == before


def test_the_input_is_neither_changed_nor_kept():
    X, _ = blobs(3)
    original = X.copy()
    s = howmanyk.sweep(X, [3])
    assert (original == X).all()
    X[:] = 0
    assert s.score("silhouette")[3] == pytest.approx(metrics.silhouette_score(original, s.labels(3)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [[1, 2], [3, np.inf]]}, "row 1, column 'x1' holds infinity"),
        ({"X": [[1, np.nan], [3, 4]]}, "row 0, column 'x1' holds a missing"),
        ({"X": np.empty((0, 2))}, "no rows"),
        ({"k": [0, 1]}, "from 1 to"),
        ({"k": (2, 9)}, r"range\(2, 10\)"),
        ({"k": 5}, "fewer than 5 distinct rows"),
        ({"sample_weight": [1, -1, 1]}, r"sample_weight\[1\]"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(howmanyk.InputError, match=message):
        howmanyk.sweep(**{"X": np.eye(3), **arguments})


@pytest.mark.parametrize("shape", [(0, 3, 2), (5, 4, 3), (4001, 33, 17), (9, 12_345, 30), (130, 131, 1027)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_product_in_pieces_is_the_product(shape, dtype):
    rng = np.random.default_rng(0)
    a, b = rng.integers(-3, 4, shape[:2]).astype(np.float32), rng.integers(-3, 4, shape[1:]).astype(dtype)
    np.testing.assert_array_equal(product(a, b), a @ b, strict=True)
    np.testing.assert_array_equal(product(a[:40], a[:40].T), a[:40] @ a[:40].T, strict=True)
