"""Every kind of column: categories, scales in words, placeholders, counts, and what wraps round."""

import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted
from scipy.stats import chi2_contingency
from sklearn.metrics import adjusted_rand_score as ari

import howmanyk
from howmanyk.cli import main
from howmanyk.preprocessing.associations import chi_squared
from howmanyk.preprocessing.word_scales import scale_of

X, TRUTH = blobs(3)
FRAME = pd.DataFrame(X, columns=["x", "y"])
AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def latent_classes(rng, truth, columns, faithful=0.9):
    k = truth.max() + 1
    codes = np.where(
        rng.random((len(truth), columns)) < faithful, truth[:, None], rng.integers(k, size=(len(truth), columns))
    )
    return pd.DataFrame(np.array(list("abcdefgh"))[codes]).add_prefix("q")


def test_chi_squared_is_scipys(rng):
    codes = np.array([rng.integers(-1, 3, 200), rng.integers(0, 4, 200)])
    table = pd.crosstab(*codes[:, codes[0] >= 0])
    assert chi_squared(codes, np.array([3, 4]))[0, 1] == pytest.approx(chi2_contingency(table).statistic, rel=1e-4)


@pytest.mark.parametrize(("k", "columns", "numbers"), [(2, 8, 0), (3, 6, 2), (5, 12, 1), (3, 5, 7)])
def test_levels_that_go_together_are_clusters(rng, k, columns, numbers):
    truth = rng.integers(k, size=800)
    frame = latent_classes(rng, truth, columns).join(pd.DataFrame(rng.normal(size=(800, numbers))).add_prefix("m"))
    result = howmanyk.estimate(frame)
    assert result.k == k
    assert ari(truth, result.labels) > 0.93
    assert noted(result, "The categories matter here: without") == bool(numbers)


@pytest.mark.parametrize("levels", [[3], [3, 3], [2, 2, 2], [2, 5, 9, 4], [4] * 15])
def test_independent_categories_are_no_clusters(rng, levels):
    frame = pd.DataFrame({f"q{at}": rng.choice(list("pqrstuvwx")[:n], 700) for at, n in enumerate(levels)})
    result = howmanyk.estimate(frame)
    assert (result.k, result.sizes) == (1, [700])
    assert noted(result, "form no clusters")
    assert len(howmanyk.estimate(frame, k=3).sizes) == 3


def test_a_category_and_its_code_are_one_column(rng):
    towns = rng.integers(6, size=600)
    frame = pd.DataFrame({"town": np.array(list("uvwxyz"))[towns], "county": np.array(["p", "q"])[towns // 3]})
    result = howmanyk.estimate(frame.assign(spend=rng.normal(size=600)))
    assert result.k == 1
    assert noted(result, "county (from town)")


def test_measurements_that_show_clusters_are_used_alone(rng):
    frame = FRAME.assign(z=rng.normal(size=300)).join(latent_classes(rng, TRUTH % 2, 3))
    result = howmanyk.estimate(frame)
    assert (result.k, result.columns) == (3, ["x", "y", "z"])
    unrelated = howmanyk.estimate(FRAME.assign(town=rng.choice(list("pqrs"), 300)), columns=["x", "y", "town"])
    assert ari(TRUTH, unrelated.labels) == 1


def test_words_give_what_their_codes_give(rng):
    truth = rng.integers(2, size=400)
    votes = (
        rng.random((400, 16)) < np.where(rng.random(16) < 0.5, 0.85, 0.15) * (1 - 2 * truth[:, None]) + truth[:, None]
    )
    for table in (votes.astype(int), np.where(votes, "y", "n")):
        assert ari(truth, howmanyk.estimate(pd.DataFrame(table).add_prefix("vote ")).labels) > 0.95


@pytest.mark.parametrize(
    "levels",
    [
        list(AGREEMENT),
        ["very dissatisfied", "somewhat dissatisfied", "neither satisfied nor dissatisfied", "very satisfied"],
        ["not at all likely", "not very likely", "somewhat likely", "extremely likely"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["none", "some", "much"],
        ["LOW", "Medium", "high", "very_high"],
        ["poor", "fair", "good", "excellent"],
        ["under 18", "18-24", "25 to 34", "65+"],
        ["<$5k", "$5k-$20k", "$20k-$100k", "over $100k"],
        ["1 - awful", "2 - meh", "10 - superb"],
    ],
)
def test_ordered_words_keep_their_order(levels):
    positions = scale_of([*levels[::-1], "Don't know"]).positions
    np.testing.assert_equal(positions, [*range(len(levels))[::-1], np.nan])


@pytest.mark.parametrize("levels", [["red", "green", "blue"], ["1", "2", "3"], ["north", "south", "east", "west"]])
def test_other_words_have_none(levels):
    assert scale_of(levels) is None


def test_one_attitude_in_many_answers_is_no_clusters(rng):
    scores = np.clip(np.rint(2 + 0.8 * rng.normal(size=(900, 1)) + rng.normal(0, 0.8, (900, 10))), 0, 4).astype(int)
    result = howmanyk.estimate(pd.DataFrame(AGREEMENT[scores]).add_prefix("q"))
    assert result.k == 1
    assert noted(result, "in their order")


def test_none_and_unknown_are_levels(rng):
    frame = latent_classes(rng, TRUTH, 6).replace({"a": "None", "b": "unknown"})
    result = howmanyk.estimate(frame)
    assert {one.typical["q0"] for one in result.profile()} == {"None", "unknown", "c"}
    assert not noted(result, "incomplete")


@pytest.mark.parametrize(("top", "odd"), [(5, [3.5]), (5, [2.2, 2.4, 4.9]), (3, [1.5]), (7, [3.5] * 25)])
def test_cells_off_the_scale_make_no_clusters(rng, top, odd):
    ratings = rng.integers(1, top + 1, (600, 2)).astype(float)
    ratings[: len(odd)] = np.array(odd)[:, None]
    assert howmanyk.estimate(ratings).k == 1


@pytest.mark.parametrize("share", [0.15, 0.45])
def test_missing_values_make_no_clusters(rng, share):
    table = np.c_[rng.integers(1, 6, 2000), rng.normal(100, 20, (2000, 2))]
    table[:, 1:][rng.random((2000, 2)) < share] = np.nan
    assert howmanyk.estimate(table).k == 1


@pytest.mark.parametrize("placeholder", [-999, 9999, -1, 999.9])
def test_a_placeholder_is_missing_and_is_named(rng, placeholder):
    wide, truth = blobs(3, 200, 5)
    frame = pd.DataFrame(wide + 20).add_prefix("m")
    frame.loc[rng.random(600) < 0.1, "m1"] = placeholder
    result = howmanyk.estimate(frame)
    assert ari(truth, result.labels) > 0.98
    assert noted(result, f"Took {placeholder} in m1 as a placeholder")
    np.testing.assert_allclose(result.centers, frame.replace(placeholder, np.nan).groupby(result.labels).mean().loc[0:])
    assert (result.predict(frame) == result.labels).all()
    assert not noted(howmanyk.estimate(frame, types={"m1": "number"}), "placeholder")


@pytest.mark.parametrize("values", [np.arange(-1, 29), np.arange(70, 100), np.array([-1, 0, 1]), np.arange(-9, 21)])
def test_the_end_of_a_scale_is_no_placeholder(rng, values):
    assert not noted(howmanyk.estimate(FRAME.assign(score=rng.choice(values, 300))), "placeholder")


def test_a_column_that_is_mostly_never_is_set_aside(rng):
    result = howmanyk.estimate(FRAME.assign(days=np.where(rng.random(300) < 0.8, -1, rng.integers(1, 400, 300))))
    assert (result.k, result.columns) == (3, ["x", "y"])
    assert noted(result, "-1 in days")


@pytest.mark.parametrize("share", [0.05, 0.3])
def test_mostly_zeros_are_named_and_are_no_cluster(rng, share):
    rain = rng.exponential(20, 3000) * (rng.random(3000) < share)
    result = howmanyk.estimate(pd.DataFrame(rng.normal(size=(3000, 2)), columns=["a", "b"]).assign(rain=rain))
    assert result.k == 1
    assert noted(result, "Mostly zeros")


def test_scores_and_bins_are_set_aside(rng):
    frame = pd.DataFrame({"age": rng.integers(18, 80, 900), "spend": rng.normal(500, 90, 900)})
    frame["age band"] = pd.cut(frame.age, [0, 30, 50, 99], labels=["young", "middle", "old"]).astype(str)
    frame["s"] = 5 - pd.qcut(frame.spend, 5, labels=False)
    frame["tier"] = frame["age band"] + (frame.s > 3).astype(str)
    result = howmanyk.estimate(frame)
    assert (result.k, result.columns) == (1, ["age", "spend"])
    assert noted(result, "s (from spend)")
    assert "s" in howmanyk.estimate(frame, types={"s": "number"}).columns


def test_many_duplicates_get_a_note():
    assert noted(howmanyk.estimate(pd.concat([FRAME] * 3)), "only 300 of 900 are distinct")


@pytest.mark.parametrize(
    "name", ["time_on_site", "minutes_on_phone", "spend_to_date", "target", "day", "phone", "state"]
)
def test_a_name_alone_sets_nothing_aside(rng, name):
    assert name in howmanyk.estimate(FRAME.assign(**{name: np.rint(rng.normal(2000, 8, 300))})).columns


def test_counts_are_compared_whatever_each_row_totals(rng):
    truth = rng.integers(4, size=300)
    rates = rng.lognormal(0, 1.2, 400) * np.exp(rng.normal(size=(4, 400)) * (rng.random((4, 400)) < 0.3))
    counts = rng.poisson(rates[truth] * rng.lognormal(0.5, 0.8, (300, 1)))
    result = howmanyk.estimate(counts)
    assert ari(truth, result.labels) > 0.97
    assert (result.predict(7 * counts) == result.labels).all()
    assert noted(howmanyk.estimate(np.log1p(counts)), "Left the columns as they are")


def test_a_spectrum_stays_on_its_one_scale(rng):
    peak = np.exp(-np.square(np.linspace(-2.5, 2.5, 60)))
    spectra = rng.lognormal(0, 0.8, (200, 1)) * peak + rng.normal(0, 0.001, (200, 60))
    assert noted(howmanyk.estimate(spectra), "Left the columns as they are")


def test_amounts_that_span_orders_of_magnitude_take_the_logarithm(rng):
    amounts = np.exp(
        0.5 * rng.normal(size=(300, 6)) + 4 * np.eye(3)[TRUTH].repeat(2, axis=1) + rng.normal(size=(300, 1))
    )
    result = howmanyk.estimate(amounts)
    assert noted(result, "logarithms")
    assert ari(TRUTH, result.labels) > 0.95


@pytest.mark.parametrize("method", ["drop-ratio", "calinski-harabasz", "gap"])
def test_clusters_along_two_columns_of_many_are_not_rescaled_away(rng, method):
    wide = np.c_[blobs(6, 150)[0], rng.normal(size=(900, 20))]
    assert howmanyk.estimate(wide, method=method, k=range(2, 10)).k == 6


@pytest.mark.parametrize("method", ["calinski-harabasz", "ccc", "hartigan", "bic", "jump", "silhouette"])
def test_the_size_of_fractional_weights_changes_no_score(method):
    plain, small = (howmanyk.sweep(X, range(1, 6), sample_weight=np.full(300, w)) for w in (1, 1 / 300))
    assert small.score(method) == pytest.approx(plain.score(method), rel=1e-4)


@pytest.mark.parametrize(
    ("name", "period", "start"),
    [("pickup_hour", 24, 0), ("month", 12, 1), ("wind direction", 360, 0), ("heading", 360, -180)],
)
def test_values_wrap_round(rng, name, period, start):
    truth = np.repeat([0, 1], [300, 200])
    values = rng.normal(truth * period / 2, period / 16) % period + start
    values = np.floor(values) if name == "month" else values
    result = howmanyk.estimate(pd.DataFrame({name: values, "amount": rng.normal(30, 5, 500)}))
    assert ari(truth, result.labels) > 0.97
    from_the_seam = (result.centers[0, 0] - start + period / 2) % period - period / 2
    assert abs(from_the_seam) < period / 20
    assert f"{name} around" in result.profile()[0].description


def test_hours_worked_do_not_wrap_unless_asked(rng):
    frame = pd.DataFrame({"hours": rng.normal(np.repeat([0, 12], 200), 1.3) % 24})
    assert not noted(howmanyk.estimate(frame), "wrap")
    assert howmanyk.estimate(frame, types={"hours": "hour"}).k == 2


def test_places_at_the_date_line_and_the_pole(rng):
    truth = np.repeat([0, 1, 2], [150, 120, 100])
    latitude = np.where(truth == 0, 90 - rng.rayleigh(1, 370), rng.normal(70, 1, 370))
    longitude = np.where(truth == 0, rng.uniform(0, 360, 370), rng.normal(np.where(truth == 1, 180, 100), 3))
    result = howmanyk.estimate(pd.DataFrame({"Lat": latitude, "Lon": (longitude + 180) % 360 - 180}))
    assert ari(truth, result.labels) > 0.99


@pytest.mark.parametrize("spelling", [None, "%Y-%m-%d %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d %b %Y", "%Y%m%d"])
def test_a_named_date_is_a_time(rng, spelling):
    truth = np.repeat([0, 1, 2], [90, 60, 30])
    dates = pd.Timestamp("2023-12-31") + pd.to_timedelta(rng.normal(70 * truth, 3), "D")
    frame = pd.DataFrame({"order date": dates.strftime(spelling) if spelling else dates, "size": rng.random(180)})
    result = howmanyk.estimate(frame, columns=["order date"])
    assert (result.labels == truth).all()
    assert result.profile()[1].description.startswith("order date around 2024-03-")
    assert result.predict(frame[100:103]).tolist() == [1, 1, 1]
    assert "3 clusters" in result.to_html()


def test_a_time_of_day_wraps_at_midnight(rng):
    times = (pd.Timestamp("2024-01-02") + pd.to_timedelta(rng.normal(np.repeat([0, 12], 150), 1), "h")).strftime(
        "%H:%M"
    )
    assert howmanyk.estimate({"at": list(times)}, columns=["at"]).sizes == [150, 150]


def test_a_date_that_reads_both_ways_is_refused_until_told():
    frame = {"d": ["01/02/2024", "02/02/2024", "03/02/2024", "01/09/2024", "02/09/2024", "03/09/2024"] * 9}
    with pytest.raises(howmanyk.InputError, match="day or the month"):
        howmanyk.estimate(frame, columns=["d"])
    assert howmanyk.estimate(frame, types={"d": "day-first"}, k=2).labels[:6].tolist() in (
        [0] * 3 + [1] * 3,
        [1] * 3 + [0] * 3,
    )


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"x": "colour"}, "'colour' is no type"),
        ({"z": "number"}, "no column 'z'"),
        ({"w": "hour"}, "not hold numbers"),
        ({"w": ["p", "q"]}, "not of its levels"),
    ],
)
def test_bad_types_name_the_cause(types, message):
    with pytest.raises(howmanyk.InputError, match=message):
        howmanyk.estimate(FRAME.assign(w=["a", "b", "c"] * 100), types=types)


def test_every_kind_together_in_memory_on_disk_and_on_dask(rng, tmp_path):
    truth = rng.integers(3, size=15_000)
    frame = latent_classes(rng, truth, 8).assign(
        hour=rng.normal(8 * truth, 1.5) % 24,
        income=np.where(rng.random(15_000) < 0.05, -999, rng.normal(50 + 5 * truth, 5)),
        mood=AGREEMENT[np.clip(2 * truth + rng.integers(-1, 2, 15_000), 0, 4)],
    )
    frame.loc[rng.random(15_000) < 0.2, "q1"] = None
    for number in range(3):
        frame[number * 5000 :][:5000].to_csv(tmp_path / f"{number}.csv", index=False)
    for data in (frame, tmp_path / "*.csv", dd.from_pandas(frame, 4)):
        result = howmanyk.estimate(data)
        assert ari(truth, np.asarray(result.labels)) > 0.99
        result.save(tmp_path / "model.json")
        assert (howmanyk.load(tmp_path / "model.json").predict(frame) == np.asarray(result.labels)).all()


def test_the_command_takes_types(tmp_path, capsys):
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], 200)
    table = pd.DataFrame({"at": rng.normal(12 * truth, 1) % 24, "size": np.array(["S", "M", "L"])[2 * truth]})
    table.to_csv(tmp_path / "shifts.csv", index=False)
    assert main([str(tmp_path / "shifts.csv"), "--types", "at=hour", "--types", "size=S, M, L", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["sizes"] == [200, 200] and "in their order: size" in " ".join(printed["notes"])
    assert main([str(tmp_path / "shifts.csv"), "--types", "at=clock"]) == 2
    assert "--types" in capsys.readouterr().err


def test_the_type_of_a_nested_column_covers_its_parts():
    rows = [{"user": {"plan": row % 2, "zone": row % 2}, "spend": row * 1.5 % 7} for row in range(60)]
    result = howmanyk.estimate(rows, types={"user": "category"})
    assert noted(result, "by the levels that go together: user.plan and user.zone")
