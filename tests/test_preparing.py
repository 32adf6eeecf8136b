"""Choosing, scaling and filling columns, and the inputs that break other tools."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import howmanyk

X, TRUTH = blobs(3)
FRAME = pd.DataFrame(X, columns=["x", "y"])


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("customerID", rng().integers(10**6, size=300), "an ID"),
        ("ref", rng().permutation(300) + 1000, "an ID"),
        ("ref", [f"{value:06}" for value in rng().integers(10**5, size=300)], "an ID or a code"),
        ("n", np.arange(300) % 110, "a row counter"),
        ("Unnamed: 0", rng().choice(9000, 300), "a row counter"),
        ("c", 4.5, "constant"),
        ("year", rng().integers(2001, 2020, 300), "a date"),
        ("order date", rng().integers(45000, 46000, 300), "a date"),
        ("seen", pd.date_range("2020-01-01", periods=300), "a date"),
        ("seen", pd.date_range("2020-01-01", periods=300).strftime("%d.%m.%Y"), "a date"),
        ("remark", [f"said {value}" for value in range(300)], "text"),
        ("Region", rng().integers(1, 9, 300), "a category code"),
        ("q", rng().integers(0, 2, 300), "a category code"),
        ("q", pd.Categorical(rng().integers(0, 9, 300)), "a category code"),
        ("plan", rng().choice(["a", "b"], 300), "a category"),
        ("rare", np.where(rng().random(300) < 0.9, np.nan, rng().normal(size=300)), "mostly empty"),
    ],
)
def test_what_is_set_aside(name, values, reason):
    result = howmanyk.estimate(pd.concat([pd.DataFrame({name: values}, index=range(300)), FRAME], axis=1))
    assert (result.k, result.columns) == (3, ["x", "y"])
    assert f"Set aside as {reason}: {name}." in result.notes


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("q1", rng().integers(1, 6, 300)),
        ("rating", rng().integers(1, 4, 300)),
        ("kids", rng().choice(3, 300, p=[0.6, 0.3, 0.1])),
        ("visits per year", rng().poisson(9, 300)),
        ("age", np.sort(rng().integers(18, 90, 300))),
        ("paid", rng().choice(10**6, 300, replace=False)),
    ],
)
def test_ratings_and_counts_are_measurements(name, values):
    assert name in howmanyk.estimate(FRAME.assign(**{name: values})).columns


def test_categories_are_encoded_when_named_or_when_nothing_else_is_left():
    words = np.where(rng().random((300, 9)) < 0.93, TRUTH[:, None], rng().integers(3, size=(300, 9)))
    frame = pd.DataFrame(np.array(["red", "green", "blue"])[words]).add_prefix("q")
    result = howmanyk.estimate(frame)
    assert adjusted_rand_score(TRUTH, result.labels) > 0.95
    assert (result.predict(frame.map(str.upper)) == result.labels).all()
    assert howmanyk.estimate(FRAME.assign(q=frame.q0), columns=["x", "y", "q"]).columns == ["x", "y", "q"]


def test_columns_of_one_kind_are_left_alone():
    assert noted(howmanyk.estimate(load_digits().data[:500]), "Left the columns")
    assert noted(howmanyk.estimate(X), "Left the columns")


@pytest.mark.parametrize("scale", ["auto", "standard", "robust"])
def test_mixed_units(scale):
    r = rng()
    result = howmanyk.estimate(
        np.c_[r.uniform(0, 1000, 200), np.repeat([0, 1], 100) + r.normal(0, 0.05, 200)], scale=scale
    )
    assert result.k == 2
    assert noted(result, "Rescaled")


def test_it_says_when_the_scale_changes_k():
    r = rng()
    result = howmanyk.estimate(np.c_[r.uniform(0, 1e9, 200), np.repeat([0, 1], 100) + r.normal(0, 0.05, 200)])
    assert noted(result, 'with `scale="none"` the likeliest k is 1')


def test_skewed_spending_makes_no_tiny_cluster():
    means = np.array([[0, 0, 0, 0], [3, 3, 0, -3]])[TRUTH % 2]
    result = howmanyk.estimate(np.rint(500 * np.exp(means + rng().normal(size=(300, 4)))))
    assert noted(result, "logarithms")
    assert result.sizes == pytest.approx([200, 100], abs=6)


def test_rows_with_gaps_are_labelled():
    wide, truth = blobs(4, 100, 6)
    holed = np.where(rng().random(wide.shape) < 0.2, np.nan, wide)
    holed[7] = np.nan
    result = howmanyk.estimate(holed)
    assert (result.k, result.labels[7]) == (4, -1)
    assert adjusted_rand_score(truth, result.labels) > 0.95
    assert (result.predict(holed) == result.labels).all()
    assert np.isnan(holed[7]).all()


def test_raw_penguins(penguins_csv):
    result = howmanyk.estimate(penguins_csv.with_name("penguins-raw.csv"))
    assert result.k in (2, 3)
    assert "Sample Number" not in result.columns
    assert (len(result.labels), (result.labels < 0).sum()) == (344, 2)


def test_predict_finds_columns_by_name_or_position():
    frame = FRAME.assign(id=range(300))
    result = howmanyk.estimate(frame)
    for rows in (frame[["y", "x"]], frame.to_numpy(), X):
        assert (result.predict(rows) == result.labels).all()
    assert (howmanyk.estimate(X).predict(FRAME) == result.labels).all()
    with pytest.raises(howmanyk.InputError, match="lack 'y'"):
        result.predict(frame[["x"]])


def test_the_same_result_every_time():
    small = blobs(6, 8)[0]
    results = [howmanyk.estimate(small) for _ in range(30)]
    assert {(result.k, result.confidence, tuple(result.labels)) for result in results} == {
        (6, results[0].confidence, tuple(results[0].labels))
    }


def test_weights():
    four, truth = blobs(4)
    assert howmanyk.estimate(four, sample_weight=truth != 1).k == 3
    uneven = howmanyk.estimate(four, sample_weight=rng().lognormal(0, 1.5, 400))
    assert (uneven.k, uneven.confidence > 0.8) == (4, True)
    weights = rng().integers(0, 4, 400)
    weighted, repeated = howmanyk.estimate(four, sample_weight=weights), howmanyk.estimate(four.repeat(weights, axis=0))
    assert weighted.probabilities == repeated.probabilities
    assert (weighted.labels.repeat(weights) == repeated.labels).all()


@pytest.mark.parametrize("wild", [[500, 500], [X[5, 0], 999], [-1e15, 0]])
@pytest.mark.parametrize("units", [[1, 1], [1, 1000]])
def test_a_wild_row_is_named(wild, units):
    result = howmanyk.estimate(np.vstack([X, wild]) * units)
    assert (result.k, np.flatnonzero(result.labels < 0).tolist()) == (3, [300])
    assert noted(result, "1 outlier, far from every cluster: row 300")


@pytest.mark.parametrize("moved", [X + 1e9, (X + 1e6).astype(np.float32), X * 1e-150, X * 1e150], ids=range(4))
def test_offsets_and_magnitudes(moved):
    assert (howmanyk.estimate(moved).labels == howmanyk.estimate(X).labels).all()


def test_skewed_noise_searched_far_and_rare_events_are_one_group():
    assert howmanyk.estimate(rng().lognormal(size=(5000, 5)), k=range(1, 101)).k == 1
    assert howmanyk.estimate(rng().random((1000, 2000)) < 0.005).k == 1


@pytest.mark.parametrize("columns", [4, 8, 12])
def test_shares_of_a_whole_are_one_group(columns):
    assert howmanyk.estimate(rng().dirichlet(np.ones(columns), 4000)).k == 1


def test_discrete_and_repeated_rows():
    assert howmanyk.estimate(rng().normal(size=(4, 3)).repeat(25, axis=0)).k <= 4
    assert noted(howmanyk.estimate(rng().integers(0, 2, (200, 2))), "discrete")
    assert howmanyk.estimate(np.full((40, 3), 0.1)).k == 1
    assert howmanyk.estimate(rng().integers(0, 2, (200, 2)), k=4).sizes[-1] > 30


def test_constant_repeated_and_summed_columns():
    result = howmanyk.estimate(np.c_[X, np.ones(300), X[:, 0], X.sum(axis=1)])
    assert result.k == 3
    assert noted(result, "constant: x2")


@pytest.mark.parametrize("shape", [(2, 1), (10, 11), (30, 50)])
def test_few_rows(shape):
    result = howmanyk.estimate(rng().normal(size=shape))
    assert result.k == 1
    assert noted(result, "rows are few")


def test_sampling_does_not_lose_a_few_distant_rows():
    many = rng().normal(size=(120_012, 4))
    many[-12:] += 500
    labels = howmanyk.estimate(many).labels
    assert np.flatnonzero(labels != 0).tolist() == list(range(120_000, 120_012))


def test_one_column_of_two_modes():
    assert howmanyk.estimate(rng().normal(size=200) + np.repeat([0, 8], 100)).k == 2


@pytest.mark.parametrize("seed", range(40))
def test_any_small_table_gets_a_whole_answer(seed):
    r = np.random.default_rng(seed)
    shape = r.integers(2, 60), r.integers(1, 6)
    table = r.normal(size=shape).round(r.integers(-1, 3)) * 10.0 ** r.integers(-3, 4, shape[1])
    table[1:][r.random((shape[0] - 1, shape[1])) < r.choice([0, 0.3])] = np.nan
    result = howmanyk.estimate(table, scale=r.choice(["auto", "none", "standard", "robust"]))
    assert min(result.sizes) > 0
    assert len(result.sizes) == result.k
    assert sum(result.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.empty((0, 3)), {}, "no rows"),
        ([], {}, "no rows"),
        ([[1, 2]], {}, "only one row"),
        (np.full((9, 2), np.nan), {}, "no usable column"),
        (FRAME, {"exclude": ["x", "y"]}, "no usable column"),
        (FRAME.mask(X[4, 1] == FRAME, -np.inf), {}, "row 4, column 'y' holds infinity"),
        ([[1, 2], [3]], {}, "row 1 has 1 values"),
        (np.zeros((3, 3, 3)), {}, "shape"),
        (X * 1j, {}, "real numbers"),
        (None, {}, "NoneType"),
        ("no such file.csv", {}, "No such file"),
        (X, {"scale": "log"}, "auto, none, standard, robust"),
        (X, {"sample_weight": [1]}, "300 rows"),
        (X[:5], {"k": 6}, "5 distinct rows"),
    ],
    ids=range(14),
)
def test_bad_input_names_the_cause(data, options, message):
    with pytest.raises(howmanyk.InputError, match=message):
        howmanyk.estimate(data, **options)
