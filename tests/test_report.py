"""The report, in real browsers."""

import os
import re
import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, tickets
from sklearn.datasets import make_circles

import howmanyk
from howmanyk.cli import main

NASTY = r"</script><img src=x onerror=alert(1)> $\frac$ & {{ 7 * 7 }}"
AS_TYPED = ["a\xa0b", "می\u200cخواهم", "👩\u200d💻"]  # noqa: RUF001
X, TRUTH = blobs(3, 80, 60)
DESKTOP, PHONE = 1200, 375


def wide_names():
    names = [f"How_satisfied_are_you_with_the_following_part_of_our_service_{at}" for at in range(60)]
    frame = pd.DataFrame(X, columns=names).assign(city=np.array(AS_TYPED)[TRUTH], churn=TRUTH == 0)
    return howmanyk.estimate(frame.assign(**{NASTY: np.array([NASTY, "b", "c"])[TRUTH]}), describe=["churn"]).renamed(
        [NASTY]
    )


MAKERS = {
    "wide names": wide_names,
    "no clusters": lambda: howmanyk.estimate(np.random.default_rng(0).normal(size=(400, 3)) * [3, 2, 1]),
    "thirty": lambda: howmanyk.estimate(np.vstack([blobs(30, 40)[0], [[900, 900], [np.nan, np.nan]]])),
    "rings": lambda: howmanyk.estimate(make_circles(600, noise=0.04, factor=0.4, random_state=0)[0]),
    "texts": lambda: howmanyk.estimate(tickets(300)[0], embedder="tfidf"),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name, make in MAKERS.items():
        make().to_html(folder / f"{name}.html", title="Q1 <b>review</b>")
    return folder


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    names = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}
    program = next(filter(None, map(shutil.which, names[request.param])), None)
    if not program and not os.environ.get("CI"):
        pytest.skip(f"no {request.param} on PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        if request.param == "chromium":
            launched = playwright.chromium.launch(executable_path=program, args=quiet)
        else:
            launched = playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        yield launched
        launched.close()


@pytest.fixture
def opened(browser, reports):
    """Opens a report. It must not fail, ask anything, or fetch anything."""
    pages, trouble = [], []

    def open_report(name, width=DESKTOP, **options):
        if browser.browser_type.name == "firefox":  # it has no way to emulate these
            options = dict.fromkeys(["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null")
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request))
        page.goto((reports / f"{name}.html").as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []


def shown(page, selector):
    return page.locator(f"[data-level]:not([hidden]) {selector}")


def picture(page):
    return page.evaluate("document.getElementById('scatter').toDataURL()")


def boxes(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(one => one.getBoundingClientRect().toJSON())")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("name", MAKERS)
def test_it_opens_with_the_segments_in_plain_words_and_fits(opened, name, width):
    page = opened(name, width)
    assert page.inner_text("h1") == "Q1 <b>review</b>"
    assert boxes(page, "[data-level]:not([hidden]) .hmk-card")[0]["top"] < 400
    assert not re.search(r"--|`|\bk\b", page.inner_text("body"))
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(("name", "width"), [("wide names", DESKTOP), ("thirty", PHONE), ("texts", PHONE)])
def test_accessibility(browser, opened, name, width, scheme):
    from axe_playwright_python.sync_playwright import Axe

    if browser.browser_type.name == "firefox" and scheme == "dark":
        pytest.skip("the driver cannot switch Firefox's theme")
    page = opened(name, width, color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    shown(page, ".hmk-card button").first.click()
    assert [(one["id"], one["nodes"][0]["html"]) for one in Axe().run(page).response["violations"]] == []
    assert (page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)") == (
        scheme == "light"
    )


def test_names_stand_whole_and_as_typed(opened):
    page = opened("wide names")
    text, headers = page.inner_text("body"), shown(page, "tbody th").all_inner_texts()
    assert all(one in text for one in [NASTY, *AS_TYPED])
    assert len(set(headers)) == len(headers) == 60
    assert "the 60 most telling of 63 columns" in text
    assert page.evaluate(
        "[...document.querySelectorAll('.hmk-scroll')].every(one => one.scrollWidth <= one.clientWidth)"
    )
    trait = shown(
        page,
        ".hmk-traits li",
    ).filter(has_text=AS_TYPED[1])
    assert trait.inner_text().startswith("100%")
    assert trait.locator("bdi").inner_text() == AS_TYPED[1]


def test_no_clusters_says_so_and_suggests_segments(opened):
    page = opened("no clusters")
    count = shown(page, ".hmk-card").count()
    assert shown(page, ".answer").inner_text() == f"These rows have no natural groups. We suggest {count} segments"


def test_switching_keeps_the_mark_changes_the_words_and_counts_every_row(opened):
    page = opened("thirty")
    seen = set()
    for k in page.locator("#choices [data-k]").all_inner_texts():
        page.click(f"#choices [data-k='{k}']")
        sizes = shown(page, ":is(.hmk-size, .hmk-remainder)").all_inner_texts()
        assert sum(int(re.search(r"([\d,]+) rows?", one)[1].replace(",", "")) for one in sizes) == 1202
        assert shown(page, ".hmk-card").count() == int(k)
        assert page.inner_text("#choices .recommended button") == "30"
        assert ("We recommend 30" in shown(page, ".lead").inner_text()) == page.is_visible("#trying") == (k != "30")
        seen.add(picture(page))
    assert len(seen) > 2


def test_a_click_highlights_a_segment_everywhere(opened):
    page = opened("no clusters")
    before = picture(page)
    shown(page, ".hmk-card").nth(1).click()
    marked = page.eval_on_selector_all(
        ":is([data-level]:not([hidden]), #badges) .chosen", "all => all.map(one => one.tagName + one.dataset.segment)"
    )
    assert set(marked) == {"LI1", "TH1", "TD1", "BUTTON1"}
    assert picture(page) != before
    page.click("#badges .chosen")
    assert (page.locator(".chosen").count(), picture(page)) == (0, before)


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_thirty_numbers_can_each_be_read(opened, width):
    badges = boxes(opened("thirty", width), "#badges :not([hidden])")
    assert len(badges) == 30
    assert min(one["height"] for one in badges) >= 24
    assert all(abs(a["x"] - b["x"]) >= 24 or abs(a["y"] - b["y"]) >= 24 for a, b in combinations(badges, 2))


def test_a_rings_number_is_on_the_ring(opened):
    page = opened("rings")
    [frame] = boxes(page, "#scatter")
    middle, half = (
        (np.array([frame["x"], frame["y"]]) + (size := np.array([frame["width"], frame["height"]]) / 2)),
        size - 34,
    )
    radii = [np.hypot(*(([one["x"] + 12, one["y"] + 12] - middle) / half)) for one in boxes(page, "#badges *")]
    assert sorted(radii) == pytest.approx([0.33, 0.85], abs=0.15)


def test_the_solid_view_turns_by_keyboard_and_by_dragging(opened):
    page = opened("wide names")
    seen = [picture(page)]
    page.focus("#depth")
    for key in ("Enter", "ArrowLeft", "ArrowUp"):
        page.keyboard.press(key)
        seen.append(picture(page))
    page.drag_and_drop("#scatter", "#hint", source_position={"x": 9, "y": 300})
    assert len({*seen, picture(page)}) == 5
    assert all(re.search(r"our_service_\d+$", one) for one in page.locator("#axes li").all_inner_texts())


def test_the_picks_are_those_of_running_every_method(tmp_path):
    pd.DataFrame(np.random.default_rng(0).lognormal(size=(440, 6))).to_csv(tmp_path / "t.csv", index=False)
    picks = []
    for words in ([], ["--method", "all"]):
        assert main([str(tmp_path / "t.csv"), "--report", str(tmp_path / "r.html"), "--title", "A & B", *words]) == 0
        text = (tmp_path / "r.html").read_text("utf-8")
        picks.append(re.search(r'<dl class="methods">.*?</dl>', text, re.DOTALL)[0])
    assert picks[0] == picks[1]
    assert "<h1>A &amp; B</h1>" in text


def test_a_notebook_shows_the_same_cards():
    result = wide_names()
    [cards, *_] = re.findall(r'<ul class="hmk-traits">.*?</dl>', result._repr_html_(), re.DOTALL)
    assert cards in result.to_html()
    assert "<script" not in result._repr_html_()


def test_the_same_run_gives_the_same_page():
    rows = np.random.default_rng(0).normal(size=(200, 3)) + np.repeat([[0], [8]], 100, axis=0)
    assert howmanyk.estimate(rows).to_html() == howmanyk.estimate(rows).to_html()
