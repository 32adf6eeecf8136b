"""The parts of the verdict, each against SciPy, scikit-learn or brute force."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.kernels.neighbours import nearest_neighbours, spanning_tree
from howmanyk.kernels.points import pack
from howmanyk.preprocessing.fitting import Origin
from howmanyk.selection.candidates import SampleGeometry, propose
from howmanyk.selection.features import compute_features
from howmanyk.selection.graph import build_graph
from howmanyk.selection.measures import LOG_VOLUME, SEPARATION, SQUARES, measure
from howmanyk.selection.mixture import fit_mixtures
from howmanyk.selection.network import load_networks, predict_k
from howmanyk.selection.noise_columns import column_weights


@pytest.mark.parametrize(("rows", "columns"), [(5, 1), (33, 2), (700, 9)])
def test_neighbours_and_spanning_tree(rows, columns):
    X = np.random.default_rng(rows).normal(size=(rows, columns))
    apart = cdist(X, X)
    indices, distances = nearest_neighbours(pack(X), 4, 2)
    assert (indices == apart.argsort(axis=1)[:, 1:5]).all()
    np.testing.assert_allclose(distances, np.sort(apart)[:, 1:5], rtol=1e-4)
    radii = distances[:, -1]
    reach = np.maximum(apart, np.maximum.outer(radii, radii)) * (1 - np.eye(rows))
    np.testing.assert_allclose(spanning_tree(pack(X), radii)[1], np.sort(minimum_spanning_tree(reach).data), rtol=1e-3)


def test_adjusted_rand():
    first, second = np.random.default_rng(0).integers(4, size=(2, 3, 50))
    second[0, :40] = first[0, :40]
    assert adjusted_rand(first, second, 4) == pytest.approx(list(map(adjusted_rand_score, first, second)))


def test_measures_of_two_known_gaussians():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(2000, 3)), rng.normal(size=(2000, 3)) + np.array([5, 0, 0])]) @ rng.normal(
        size=(3, 3)
    )
    points, labels = pack(X), np.repeat([[0, 1]], 2000, axis=1).astype(np.int16)
    [clusters] = measure(points.rows[:4000], build_graph(points, 1), labels, np.array([2]))
    assert clusters[:, SEPARATION] == pytest.approx([5, 5], rel=0.04)
    assert clusters[0, SQUARES] == pytest.approx(2000 * X[:2000].var(axis=0).sum(), rel=1e-4)
    assert clusters[0, LOG_VOLUME] == pytest.approx(np.linalg.slogdet(np.cov(X[:2000].T))[1] / 2, abs=0.05)


def test_the_mixtures_likelihood_is_that_of_students_t():
    X, truth = blobs(3, 200, 4)
    fitted = fit_mixtures(pack(X), {2: (truth > 0).astype(np.int16), 3: truth.astype(np.int16)}, variance_floor=0.01)

    def log_likelihood(k):
        fit, (background, _) = fitted[k].mixture
        parts = [
            stats.multivariate_t(fit.means[c], np.tril(fit.covariances[c]) + np.tril(fit.covariances[c], -1).T, 10)
            for c in range(k)
        ]
        density = (
            sum(part.pdf(X) * count for part, count in zip(parts, fit.counts, strict=False)) / fit.counts[:k].sum()
        )
        return np.log((1 - background) * density + background / np.prod(np.ptp(X, axis=0) + 0.1)).sum()

    assert fitted[3].log_likelihood - fitted[2].log_likelihood == pytest.approx(
        log_likelihood(3) - log_likelihood(2), 1e-3
    )
    assert adjusted_rand_score(truth, fitted[3].labels) == 1


def test_only_noise_columns_lose_weight():
    rng = np.random.default_rng(0)
    X = np.hstack([blobs(4)[0], rng.normal(size=(400, 3)), rng.uniform(size=(400, 2))])
    assert (column_weights(X - X.mean(axis=0)) < 0.5).tolist() == [False] * 2 + [True] * 5


def test_training_gives_the_model_the_features_that_it_ships_for(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "training")
    from simulator import FITTED

    from examples import examples_from

    right = []
    for seed in range(10**6, 10**6 + 20):
        examples, names = examples_from(seed, FITTED)
        for example in examples:
            probabilities, _ = predict_k(load_networks(), example.features(names))
            right.append(probabilities.argmax() == example.answer)
    assert np.mean(right) > 0.7


@pytest.fixture(scope="module")
def features():
    rng = np.random.default_rng(0)
    geometry = SampleGeometry.of(blobs(3)[0], threads=1)
    return compute_features(geometry, propose(geometry, top=14, rng=rng, threads=1), Origin())


def select(features, positions):
    return replace(features, names=[features.names[at] for at in positions], values=features.values[..., positions])


def test_swapping_any_two_neighbouring_features_is_refused(features):
    count = len(features.names)
    probabilities, _ = predict_k(load_networks(), select(features, range(count)))
    assert probabilities.argmax() + 1 == 3
    for at in range(count - 1):
        swapped = [*range(at), at + 1, at, *range(at + 2, count)]
        with pytest.raises(RuntimeError, match=f"position {at} .* Refit"):
            predict_k(load_networks(), select(features, swapped))


def test_a_missing_or_extra_feature_is_refused(features):
    every = list(range(len(features.names)))
    for positions in (every[:-1], [*every, 0]):
        with pytest.raises(RuntimeError, match="Refit"):
            predict_k(load_networks(), select(features, positions))
