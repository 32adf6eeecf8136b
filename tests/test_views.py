import html
import io
import os
import re
import subprocess
import sys

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from sklearn.datasets import make_circles
from sklearn.metrics import silhouette_score

import howmanyk
from howmanyk.cli import main
from howmanyk.views.palette import colour, is_dark
from howmanyk.views.plots.overview import PLOTS

NASTY = r"</script><img src=x onerror=alert(1)> $\frac$ & $x_"
X, TRUTH = blobs(3, 60, 4)


@pytest.fixture(autouse=True)
def _no_windows():
    matplotlib.use("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def penguins(penguins_csv):
    return howmanyk.estimate(penguins_csv, k=3)


@pytest.fixture(scope="module")
def nasty():
    frame = pd.DataFrame(X, columns=[NASTY, "$a$", "c\x1b[0m", "d"]).assign(kind=np.array([NASTY, "$b$", "<b>"])[TRUTH])
    return howmanyk.estimate(frame)


def test_the_profile_is_what_pandas_finds(penguins, penguins_csv):
    frame = pd.read_csv(penguins_csv).assign(cluster=penguins.labels)
    medians = frame.groupby("cluster")[penguins.columns].median()
    for one in penguins.profile():
        assert one.size == (frame.cluster == one.cluster).sum()
        assert [one.typical[name] for name in penguins.columns] == pytest.approx(medians.loc[one.cluster].tolist())
    [gentoo] = [one for one in penguins.profile() if one.typical["species"] == "Gentoo"]
    assert re.match(
        r"100% Gentoo \(species\);.*high flipper_length_mm.*body_mass_g.*low bill_depth_mm", gentoo.description
    )
    assert "Gentoo" in str(penguins)


def test_a_large_tables_profile_keeps_its_small_cluster():
    many, truth = blobs(3, 30_000)
    result = howmanyk.estimate(many[:60_600])
    assert [one.size for one in result.profile()] == pytest.approx([30_000, 30_000, 600], abs=3)
    assert result.profile()[2].typical["x0"] == pytest.approx(np.median(many[truth == 2, 0]), abs=0.5)
    assert len(result.to_html().encode()) < 600_000


@pytest.mark.parametrize("kind", PLOTS)
def test_every_plot_draws_on_given_axes_and_keeps_text_as_text(nasty, kind):
    settings, open_figures = dict(matplotlib.rcParams), plt.get_fignums()
    figure = Figure()
    drawn = nasty.plot(kind, figure.add_subplot(projection="3d" if kind == "scatter3d" else None))
    assert all(part.figure.figure is figure for part in np.ravel([drawn]))
    figure.savefig(io.BytesIO(), format="svg")  # "$\frac$" would fail here as mathematics
    assert (dict(matplotlib.rcParams), plt.get_fignums()) == (settings, open_figures)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (X[:, 0], {}),
        (np.random.default_rng(0).normal(size=(50, 30)), {}),
        (np.ones((9, 2)), {}),
        ([[0, 0], [1, 1]], {}),
        (np.vstack([X * 1e100, [1e110] * 4]), {"method": "gap"}),
        (np.where(np.random.default_rng(0).random((180, 2)) < 0.1, np.nan, X[:, :2]), {"k": 5}),
        (pd.DataFrame({"a": list("xyz") * 20, "b": list("pq") * 30}), {}),
        (blobs(50, 20)[0], {}),
    ],
    ids=range(8),
)
def test_awkward_results_have_an_overview_and_a_report(data, options):
    result = howmanyk.estimate(data, **options)
    assert len(result.plot().axes) >= 5
    assert len(result.to_html().encode()) < 2_000_000


def test_a_cluster_has_one_colour_and_silhouettes_are_true(nasty):
    points = nasty.plot("scatter", columns=["$a$", "d"]).collections[0]
    colours = dict(zip(np.asarray(points.get_offsets())[:, 1], map(to_hex, points.get_facecolors()), strict=True))
    assert [colours[value] for value in X[:, 3]] == [colour(label) for label in nasty.labels]
    [panel] = nasty.plot("silhouettes", ks=[3])
    assert [to_hex(shape.get_facecolor()[0]) for shape in panel.collections] == [colour(c) for c in range(3)]
    assert panel.lines[0].get_xdata()[0] == pytest.approx(silhouette_score(X, TRUTH), abs=1e-5)


def valleys(rows):
    bars = howmanyk.estimate(rows).plot("groups").patches
    return [bar.get_height() for bar in bars], [to_hex(bar.get_facecolor()) != "#b4bec8" for bar in bars]


def test_the_valleys_agree_with_the_answer():
    assert valleys(blobs(5, 200)[0]) == ([1] * 5, [True] * 5)
    assert valleys(make_circles(600, noise=0.04, factor=0.4, random_state=0)[0]) == ([1, 1], [True, True])
    ratings = np.random.default_rng(0).integers(1, 6, (600, 3))
    depths, is_clear = valleys(ratings)
    assert len(depths) == 2 and max(depths) < 0.5 and not any(is_clear)


def test_the_command_writes_both_files(penguins_csv, tmp_path):
    report, picture = tmp_path / "a report.html", tmp_path / "out.pdf"
    assert main([str(penguins_csv), "--report", str(report), "--plot", str(picture)]) == 0
    assert picture.read_bytes().startswith(b"%PDF")
    assert f"howmanyk {penguins_csv} --report '{report}'" in html.unescape(report.read_text("utf-8"))
    assert main([str(penguins_csv), "--plot", str(tmp_path / "out.bmp")]) == 2


def test_a_notebook_shows_text_as_text(nasty):
    for shown in (nasty._repr_html_(), nasty.profile()._repr_html_()):
        assert "&lt;img" in shown
        assert "<img" not in shown


def test_plots_show_on_a_dark_style(nasty):
    with plt.style.context("dark_background"):
        for ax in nasty.plot().axes:
            inks = [line.get_color() for line in ax.lines if line.get_linestyle() == "-"]
            assert not any(is_dark(to_hex(ink)) for ink in [*inks, ax._left_title.get_color()][: len(inks) + ax.axison])


def test_names_in_other_scripts_use_a_font_that_has_them():
    from matplotlib.font_manager import findSystemFonts

    if not any("CJK" in path for path in findSystemFonts()) and not os.environ.get("CI"):
        pytest.skip("no CJK font is installed")
    result = howmanyk.estimate(pd.DataFrame(X[:, :2], columns=["年齢", "연봉"]))
    result.plot().savefig(io.BytesIO())  # a missing letter would warn, and warnings are errors here


def test_the_command_draws_under_a_notebooks_backend(penguins_csv, tmp_path):
    words = [
        sys.executable,
        "-m",
        "howmanyk",
        penguins_csv,
        "--plot",
        tmp_path / "o.png",
        "--report",
        tmp_path / "o.html",
    ]
    subprocess.run(words, env=os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}, check=True)
    assert (tmp_path / "o.png").read_bytes().startswith(b"\x89PNG")
