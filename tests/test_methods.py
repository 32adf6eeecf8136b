"""Each classic method against R 4.2 (cluster 2.1.4, fpc 2.2.10, mclust 6.0.0), scikit-learn or brute force."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from helpers import blobs
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform
from scipy.stats import pearsonr
from sklearn import cluster, datasets, metrics, mixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import howmanyk
from howmanyk.methods.table import METHODS

ON_DISTANCES = [name for name, method in METHODS.items() if method.takes == "distances"]


@pytest.fixture(scope="module")
def on_iris(iris):
    return howmanyk.sweep(iris)


def at(scores, *ks):
    return [scores[k] for k in ks]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("silhouette", [0.681046, 0.552819, 0.498051, 0.488749]),
        ("calinski-harabasz", [513.924546, 561.627757, 530.765808, 495.541488]),
        ("dunn", [0.076506, 0.098807, 0.136543, 0.082339]),
        ("point-biserial", [0.834564, 0.714657, 0.636085, 0.614788]),
        ("gamma", [0.956298, 0.913715, 0.915729, 0.928275]),
    ],
)
def test_values_on_iris_from_fpc(on_iris, method, expected):
    assert at(on_iris.score(method), 2, 3, 4, 5) == pytest.approx(expected, rel=2e-5)


def test_picks_on_iris(iris, on_iris):
    assert [on_iris.choose(name) for name in ("silhouette", "silhouette-plot", "bic", "icl")] == [2, 3, 2, 2]
    assert at(on_iris.score("silhouette-plot"), 2, 3, 4, 5) == pytest.approx([0.48, 0.32, 0.06, 0], abs=0.01)
    assert howmanyk.sweep(iris, range(2, 10)).choose("kneedle") == 4


def test_silhouettes_by_row_and_by_cluster(iris, on_iris):
    expected, labels = metrics.silhouette_samples(iris, on_iris.labels(3)), on_iris.labels(3)
    np.testing.assert_allclose(on_iris.silhouettes(3), expected, atol=1e-5)
    means = [expected[labels == c].mean() for c in range(3)]
    assert on_iris.run("silhouette").details["clusters"][3] == pytest.approx(means, abs=1e-5)


@pytest.mark.parametrize(
    ("reference", "gaps", "errors"),
    [
        ("principal", [0.075, 0.593, 0.874, 1.003, 1.046], [0.066, 0.047, 0.043, 0.042, 0.041]),
        ("columns", [0.074, 0.985, 1.435, 1.575, 1.642], [0.046, 0.040, 0.039, 0.037, 0.038]),
    ],
)
def test_gap_from_clusgap(on_iris, reference, gaps, errors):
    outcome = on_iris.run("gap", reference=reference, resamples=400)
    assert at(outcome.scores, 1, 2, 3, 4, 5) == pytest.approx(gaps, abs=0.02)
    assert at(outcome.errors, 1, 2, 3, 4, 5) == pytest.approx(errors, rel=0.15)


@pytest.mark.parametrize(
    ("covariance", "bic", "icl"),
    [
        ("spherical", [1012.24, 853.81], [1012.24, 860.90]),
        ("diagonal", [857.55, 744.63], [857.55, 751.34]),
        ("shared", [688.10, 632.97], [688.10, 637.86]),
        ("full", [574.02, 580.84], [574.02, 584.05]),
    ],
)
def test_bic_and_icl_from_mclust(on_iris, covariance, bic, icl):
    assert at(on_iris.score("bic", covariance=covariance), 2, 3) == pytest.approx(bic, abs=0.1)
    assert at(on_iris.score("icl", covariance=covariance), 2, 3) == pytest.approx(icl, abs=0.6)


def test_prediction_strength_and_stability_from_fpc(iris):
    s = howmanyk.sweep(iris, range(1, 9))
    strengths = s.score("prediction-strength", resamples=200)
    assert at(strengths, 1, 2, 3, 4, 5) == pytest.approx([1, 0.974, 0.786, 0.581, 0.594], abs=0.04)
    jaccard = s.run("stability", resamples=300).details["jaccard"]
    assert jaccard[2] + jaccard[3] + jaccard[4] == pytest.approx(
        [0.997, 0.995, 0.953, 1, 0.942, 1, 0.851, 0.823, 0.94], abs=0.05
    )


def test_formulas_on_the_sse_of_scikit_learn():
    X, _ = blobs(4, 50, 3)
    n, p = X.shape
    W = {k: cluster.KMeans(k, n_init=30, random_state=0).fit(X).inertia_ for k in range(1, 5)}
    s = howmanyk.sweep(X, range(1, 5))
    distortion = {0: 0} | {k: (W[k] / n / p) ** (-p / 2) for k in W}
    assert s.score("jump") == pytest.approx({k: distortion[k] - distortion[k - 1] for k in W}, rel=1e-5)
    difference = {k: (k - 1) ** (2 / p) * W[k - 1] - k ** (2 / p) * W[k] for k in (2, 3, 4)}
    assert s.score("krzanowski-lai") == pytest.approx(
        {k: abs(difference[k] / difference[k + 1]) for k in (2, 3)}, rel=1e-4
    )
    assert s.score("hartigan") == pytest.approx({k: (W[k] / W[k + 1] - 1) * (n - k - 1) for k in (1, 2, 3)}, rel=1e-5)
    alpha = {2: 1 - 3 / (4 * p)}
    for k in (3, 4):
        alpha[k] = alpha[k - 1] + (1 - alpha[k - 1]) / 6
    assert s.score("pham") == pytest.approx({1: 1} | {k: W[k] / alpha[k] / W[k - 1] for k in alpha}, rel=1e-5)
    assert s.explained_variance == pytest.approx({k: 1 - W[k] / W[1] for k in W}, abs=1e-6)


def test_ccc_on_iris_as_the_sas_manual_describes_it(iris):
    """With Ward's method: a local peak at three clusters, and a higher one at five."""
    ccc = howmanyk.sweep(iris, range(1, 9), clusterer=cluster.AgglomerativeClustering()).score("ccc")
    assert ccc[2] < ccc[3] > ccc[4]
    assert ccc[3] < ccc[5]


def test_cccs_expected_r2_is_that_of_a_uniform_box():
    s = howmanyk.sweep(np.random.default_rng(0).random((4000, 3)) * [6, 2, 0.3], range(1, 16))
    expected = s.run("ccc").details["expected_r2"]
    assert expected == pytest.approx({k: s.explained_variance[k] for k in expected}, abs=0.025)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "precomputed"])
def test_pair_scores_by_brute_force_with_ties(metric):
    rng = np.random.default_rng(0)
    X, labels = rng.integers(0, 5, (30, 2)).astype(float), rng.integers(3, size=30)
    apart = pdist(X, "chebyshev" if metric == "precomputed" else metric)
    s = howmanyk.Sweep.from_labels(squareform(apart) if metric == "precomputed" else X, [labels], metric=metric)
    split = np.array([a != b for a, b in combinations(labels, 2)])
    within, between, ordered = apart[~split], apart[split], np.sort(apart)
    plus, minus = (within[:, None] < between).sum(), (within[:, None] > between).sum()
    least, most = ordered[: len(within)].sum(), ordered[-len(within) :].sum()
    assert {name: s.score(name)[3] for name in ON_DISTANCES if name != "silhouette-plot"} == pytest.approx(
        {
            "silhouette": metrics.silhouette_score(squareform(apart), labels, metric="precomputed"),
            "dunn": between.min() / within.max(),
            "c-index": (within.sum() - least) / (most - least),
            "point-biserial": pearsonr(apart, split)[0],
            "gamma": (plus - minus) / (plus + minus),
        },
        abs=1e-6,
    )


@pytest.mark.parametrize("method", METHODS)
def test_every_method_through_every_door(method):
    X, _ = blobs(3, 60, 3, seed=4)
    s, result = howmanyk.sweep(X, range(1, 8)), howmanyk.estimate(X, method=method, k=range(1, 8), scale="none")
    assert (result.confidence, result.probabilities) == (None, {})
    assert result.picks == {method: result.k}
    assert len(result.sizes) == result.k
    assert (result.predict(X) == result.labels).all()
    if method not in ("second-difference", "curvature", "hartigan"):  # these are often wrong on the plainest data
        assert s.choose(method) == result.k == 3


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].cost != "refits"])
def test_whole_weights_act_as_repeats_in_every_score(method):
    X, truth = blobs(4, 25)
    weights, labelings = np.random.default_rng(0).integers(0, 4, 100), [np.minimum(truth, top) for top in range(4)]
    weighted = howmanyk.Sweep.from_labels(X, labelings, sample_weight=weights)
    repeated = howmanyk.Sweep.from_labels(X.repeat(weights, axis=0), [one.repeat(weights) for one in labelings])
    assert weighted.score(method) == pytest.approx(repeated.score(method), rel=1e-5, abs=1e-9)


@pytest.mark.parametrize(
    "X",
    [
        np.eye(4).repeat(25, axis=0),
        np.ones((20, 2)),
        [[0], [1], [5]],
        np.eye(12, 60),
        blobs(3)[0] * 1e150,
        blobs(3)[0] * 1e-150,
    ],
)
def test_awkward_data_give_finite_scores_or_a_reason(X):
    result = howmanyk.estimate(X, method="all")
    assert set(result.picks) == set(METHODS)
    assert all(np.isfinite(list(outcome.scores.values())).all() for outcome in result.outcomes.values())


def test_quadratic_methods_sample_and_say_so():
    s = howmanyk.sweep(blobs(3, 20_000)[0], [2, 3, 4])
    for method in ("silhouette", "gamma", "bic"):
        assert s.choose(method) == 3
        assert "sample of" in s.run(method).notes[0]
    outcome = s.run("silhouette")
    exact = metrics.silhouette_score(*blobs(3, 1500))
    assert 0 < outcome.errors[3] < 0.001
    assert outcome.scores[3] == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize(
    "clusterer",
    [
        cluster.AgglomerativeClustering(n_clusters=7),
        mixture.GaussianMixture(7, n_init=2),
        make_pipeline(StandardScaler(), cluster.KMeans(7, n_init=3)),
        lambda X, k: cluster.AgglomerativeClustering(k).fit_predict(X).astype(str),
    ],
)
def test_any_clusterer_is_used_and_left_unchanged(clusterer):
    (X, truth), before = blobs(3, 40, 3, seed=4), repr(clusterer)
    s = howmanyk.sweep(X, range(1, 6), clusterer=clusterer)
    assert s.choose("silhouette") == s.choose("gap", resamples=4) == s.choose("prediction-strength", resamples=3) == 3
    assert metrics.adjusted_rand_score(truth, howmanyk.estimate(X, clusterer=clusterer).labels) == 1
    assert repr(clusterer) == before
    assert not hasattr(clusterer, "n_features_in_")


def test_a_clusterers_own_shapes_are_kept():
    X, truth = datasets.make_moons(300, noise=0.03, random_state=0)
    result = howmanyk.estimate(X, method="dunn", clusterer=cluster.AgglomerativeClustering(linkage="single"))
    assert metrics.adjusted_rand_score(truth, result.labels) == 1


def test_rows_labelled_as_noise_are_left_out():
    X, truth = blobs(3)
    truth[:10] = -1
    s = howmanyk.Sweep.from_labels(X, {3: truth})
    assert s.score("silhouette")[3] == pytest.approx(metrics.silhouette_score(X[10:], truth[10:]))
    assert (s.labels(3)[:10] == -1).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: howmanyk.estimate(X, method="silouette"), "the methods are auto, all, kneedle, .*stability"),
        (lambda X, y: howmanyk.Sweep.from_labels(X, [y]).choose("gap"), "clusters the data again"),
        (lambda X, y: howmanyk.Sweep.from_labels(X, [y], metric="cosine").choose("ccc"), "needs Euclidean"),
        (lambda X, y: howmanyk.Sweep.from_labels(X, [y], metric="precomputed"), "must be square"),
        (lambda X, y: howmanyk.Sweep.from_labels(X, [y], metric="cosin").choose("dunn"), "cannot use the metric"),
        (lambda X, y: howmanyk.sweep(X, [3]).choose("hartigan"), "wider range"),
        (lambda X, y: howmanyk.sweep(X).choose("gap", boxes=2), "it has reference, resamples"),
        (lambda X, y: howmanyk.sweep(X, clusterer=cluster.DBSCAN()), "no n_clusters"),
        (lambda X, y: howmanyk.sweep(X, clusterer=lambda X, k: [0, 1]), "labels of shape"),
    ],
)
def test_a_method_that_cannot_apply_says_why(call, message):
    with pytest.raises(howmanyk.InputError, match=message):
        call(*blobs(3, 20))


@pytest.mark.parametrize("method", ["auto", "dunn"])
def test_another_k_is_made_by_the_same_clusterer(method):
    X = np.vstack([datasets.make_moons(300, noise=0.03, random_state=0)[0], blobs(1, 30)[0] / 20 + 4])
    linkage = cluster.AgglomerativeClustering(linkage="single")
    result = howmanyk.estimate(X, method=method, clusterer=linkage, scale="none")
    for k in (2, 3, 4, 5):
        sizes = np.bincount(linkage.set_params(n_clusters=k).fit_predict(X))
        assert [one.size for one in result.profile(k)] == sorted(sizes, reverse=True)


def test_silhouette_plots_and_scores_use_the_metric_that_was_asked_for():
    X, truth = blobs(3, 60, 4)
    result = howmanyk.estimate(X, method="dunn", metric="chebyshev", k=range(2, 3), scale="none")
    expected = metrics.silhouette_score(X, truth, metric="chebyshev")
    [panel] = result.plot("silhouettes", Figure().add_subplot(), ks=[3])
    assert panel.lines[0].get_xdata()[0] == pytest.approx(expected)
    assert result.plot("scores", Figure().add_subplot(), method="silhouette").lines[0].get_ydata()[1] == pytest.approx(
        expected
    )


def test_a_result_can_be_pickled_even_if_its_clusterer_cannot():
    X, _ = blobs(3, 30)
    result = howmanyk.estimate(X, clusterer=lambda X, k: cluster.AgglomerativeClustering(k).fit_predict(X))
    twin = pickle.loads(pickle.dumps(result))
    assert (twin.predict(X) == result.labels).all()
    assert "3 clusters" in twin.to_html()
    with pytest.raises(howmanyk.InputError, match="could not be copied"):
        twin.profile(4)
