"""Answers when the probability is spread out, the classes nest, or the table is at an edge."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import howmanyk
from howmanyk.selection.posterior import shortest_interval


def unit(X):
    return X / np.linalg.norm(X, axis=-1, keepdims=True)


@pytest.mark.parametrize("seed", range(20))
def test_the_interval_is_the_shortest_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    shares, k = rng.dirichlet(np.full(15, 0.4)), int(rng.integers(1, 16))
    spans = [(low, high) for low in range(1, k + 1) for high in range(k, 16) if shares[low - 1 : high].sum() >= 0.8]
    low, high = shortest_interval(dict(enumerate(shares.tolist(), 1)), k)
    assert (low, high) in spans and high / low == min(high / low for low, high in spans)


def test_clear_clusters_have_an_interval_of_one_k():
    result = howmanyk.estimate(blobs(4)[0])
    assert result.interval == (4, 4) and result.segments is result
    assert str(result).startswith("4 clusters")


def overlapping(k, seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(k, 1500, p=rng.dirichlet(np.full(k, 3)))
    styles = rng.normal(size=(k, 3, 12))
    return (
        0.9 * rng.normal(size=(k, 12))[truth] + 0.45 * styles[truth, rng.integers(3, size=1500)]
    ) + 0.8 * rng.normal(size=(1500, 12)), truth


@pytest.mark.parametrize("seed", range(3))
def test_whether_there_are_clusters_comes_before_how_many(seed):
    X, truth = overlapping(20, seed)
    result = howmanyk.estimate(X)
    low, high = result.interval
    assert result.probabilities[1] < 0.5 and 1 < low <= result.k <= high
    assert adjusted_rand_score(truth, result.labels) > 0.4
    assert result.confidence >= 0.5 or str(result).startswith(f"About {result.k} clusters ({low} to {high})")


def test_no_clusters_still_has_segments():
    X = np.random.default_rng(0).random((500, 2))
    result = howmanyk.estimate(X)
    assert result.k == 1 and result.segments.k > 1
    assert set(result.segments.labels) == set(range(result.segments.k))
    assert (result.segments.predict(X) == result.segments.labels).all()
    assert result.segments.probabilities[1] == result.probabilities[1]


def test_topics_made_of_stories_are_counted_as_topics():
    rng = np.random.default_rng(0)
    stories = np.repeat(unit(rng.normal(size=(5, 200))), 20, axis=0) + 0.7 * unit(rng.normal(size=(100, 200)))
    drawn = rng.integers(100, size=2000)
    result = howmanyk.estimate(stories[drawn] + unit(rng.normal(size=(2000, 200))), metric="cosine")
    assert result.k == 5 and adjusted_rand_score(drawn // 20, result.labels) > 0.95
    assert max(result.levels) >= 50


def test_short_texts_as_word_counts_have_their_topics():
    rng = np.random.default_rng(0)
    common = 1 / np.arange(1, 3001)
    odds = [common * np.where(rng.random(3000) < 0.05, 12, 1) * (np.arange(3000) > 20) for _ in range(6)]
    truth = rng.integers(6, size=1800)
    counts = np.array([rng.multinomial(25, odds[topic] / odds[topic].sum()) for topic in truth])
    weighted = unit(counts * np.log(1801 / (1 + (counts > 0).sum(axis=0))))
    result = howmanyk.estimate(sparse.csr_matrix(weighted))
    assert result.k == 6 and adjusted_rand_score(truth, result.labels) > 0.7


def test_the_seed_hardly_moves_the_probability_of_ratings():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.gamma(9, 4, 600).round(), "job": rng.binomial(3, 0.65, 600)})
    table["months"] = 6 * rng.geometric(0.3, 600)
    none = [howmanyk.estimate(table, random_state=seed).probabilities[1] for seed in range(4)]
    assert np.ptp(none) < 0.2


def test_more_clear_clusters_than_can_be_counted_are_not_none():
    grid = 15 * np.stack(np.meshgrid(range(30), range(40)), -1).reshape(-1, 2)
    result = howmanyk.estimate(np.repeat(grid, 60, axis=0) + np.random.default_rng(0).normal(size=(72_000, 2)))
    assert result.k >= 200 and noted(result, "250")


def test_a_rare_cluster_shows_in_many_columns_whatever_the_range():
    X = np.random.default_rng(0).standard_normal((60_000, 120), np.float32)
    X[150:30_000, 3] += 9
    X[:150, 7] -= 13
    result = howmanyk.estimate(X)
    assert result.k == 3 and result.sizes[2] == pytest.approx(150, abs=5)
    assert howmanyk.estimate(X, k=range(1, 3)).probabilities == pytest.approx(result.probabilities)


@pytest.mark.parametrize("seed", range(3))
def test_heavy_tails_in_many_rows_are_one_group(seed):
    assert howmanyk.estimate(np.random.default_rng([7, seed]).standard_t(1.2, (150_000, 3))).k == 1


@pytest.mark.parametrize(("freedom", "columns"), [(2, 4), (3, 8)])
def test_the_arms_of_heavy_tails_are_no_rare_clusters(freedom, columns):
    noise = np.random.default_rng(3).standard_t(freedom, (200_000, columns))
    assert howmanyk.estimate(noise + 25 * (np.arange(len(noise)) % 2)[:, None]).k == 2


def test_a_much_repeated_row_is_no_cluster_of_its_own():
    X, truth = blobs(3, 300, columns=5)
    result = howmanyk.estimate(np.r_[X, np.repeat(X[:1], 400, axis=0)])
    assert result.k == 3 and adjusted_rand_score(np.r_[truth, [0] * 400], result.labels) > 0.99


def test_one_column_that_is_the_whole_answer_is_named():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 4)), columns=["a", "b", "weight", "d"])
    table.loc[:250, "weight"] += 9
    result = howmanyk.estimate(table)
    assert result.k == 2 and "weight" in result.reasons[0]


def test_no_reason_cites_more_clusters_than_there_are_distinct_rows():
    result = howmanyk.estimate(np.repeat(blobs(3, 1)[0], 30, axis=0))
    assert result.k == 3 and "into 4" not in " ".join(result.reasons)
