"""The charts of the evidence: the same Matplotlib plots as anywhere else, in the page's colours."""

import io
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from howmanyk.views.findings import Findings
from howmanyk.views.palette import LIGHT
from howmanyk.views.plots import evidence
from howmanyk.views.plots.canvas import Axes, Figure
from howmanyk.views.sentences.elbows import conclusion

_SIZE = (4.2, 3.0)  # inches; small, so that its text can be read on a phone


class Chart(NamedTuple):
    title: str
    svg: Markup
    caption: str


def charts_of(findings: Findings, k: int) -> list[Chart]:
    """The silhouettes are those at k."""
    plots: list[tuple[Callable[[Findings, Axes], object], str]] = []
    if findings.probabilities:
        plots.append(
            (evidence.probabilities, "A model that learnt from simulated tables weighs gaps, valleys and fit.")
        )
    plots.append((evidence.groups, "How far the rows thin out towards the closest rival. 100% is an empty gap."))
    plots.append((partial(evidence.elbow, explained=_varies(findings)), conclusion(findings.diagnostics.elbow)))
    if k > 1:
        caption = (
            "Silhouettes: near 1, a row is far closer to its own cluster than to the next. They suit round ones only."
        )
        plots.append((partial(evidence.silhouettes, ks=[k]), caption))
    return [_chart(partial(plot, findings), caption, number) for number, (plot, caption) in enumerate(plots)]


def _varies(findings: Findings) -> bool:
    return bool(findings.diagnostics.elbow.explained_variance)


def _chart(plot: Callable[[Axes], object], caption: str, number: int) -> Chart:
    figure, text = Figure(_SIZE, facecolor="none"), io.StringIO()
    figure.set_layout_engine("none")
    ax = figure.add_axes((0.15, 0.15, 0.82, 0.74), facecolor=LIGHT.paper)
    plot(ax)
    figure.savefig(text, format="svg", facecolor="none", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = text.getvalue()
    svg = re.sub(r'<style.*?</style>|<!--.*?-->| xmlns(:xlink)?="[^"]*"', "", svg[svg.index("<svg") :], flags=re.DOTALL)
    ids: dict[str, int] = {}  # Matplotlib's are random, and repeat from chart to chart
    svg = re.sub(
        r'( id="|href="#|url\(#)([^")]+)',
        lambda found: f"{found[1]}chart{number}-{ids.setdefault(found[2], len(ids))}",
        re.sub(r"\s+", " ", svg),
    )
    for name, colour in LIGHT._asdict().items():
        svg = svg.replace(colour.lower(), f"var(--{name})")
    return Chart(ax.get_title("left"), Markup(svg), caption)  # it holds none of the user's text
