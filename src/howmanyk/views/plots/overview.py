"""One page with the answer, the clusters and the evidence; and the table of all plots."""

import textwrap
from collections.abc import Callable
from typing import cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.gridspec import SubplotSpec

from howmanyk.views.findings import Findings
from howmanyk.views.palette import colour
from howmanyk.views.plots import curves, evidence, rows
from howmanyk.views.plots.canvas import SMALL, Drawn, new_figure, styled, theme, titled
from howmanyk.views.plots.fonts import plain
from howmanyk.views.terminal import headline
from howmanyk.wording import printable, shortened

SIZE = (12, 8.5)
_MOST_DESCRIBED = 8
_LONGEST_BAR = 0.62  # of the panel's width


def overview(findings: Findings, ax: Axes | Figure | SubFigure | None = None) -> Figure:
    """Returns the figure. `ax` may be a figure, or axes whose place the page takes."""
    figure: Figure | SubFigure
    if ax is None:
        figure = new_figure(*SIZE)
    elif isinstance(ax, Axes):
        ax.set_axis_off()
        figure = ax.figure.add_subfigure(cast(SubplotSpec, ax.get_subplotspec()))
    else:
        figure = ax
    if ax is None or figure is ax:
        figure.figure.set_layout_engine("constrained", rect=(0.015, 0.015, 0.97, 0.96))
    grid = figure.add_gridspec(3, 6, height_ratios=[0.62, 3, 2], hspace=0.05, wspace=0.08)
    head = figure.add_subplot(grid[0, :])
    head.set_axis_off()
    head.text(0, 1, headline(findings), fontsize=20, fontweight="bold", color=theme(head).ink, va="top")
    why = textwrap.fill(printable(" ".join(findings.reasons)), 150)
    head.annotate(
        why,
        (0, 1),
        (0, -30),
        "axes fraction",
        "offset points",
        fontsize=10,
        color=theme(head).soft,
        va="top",
        **plain(why),
    )
    rows.scatter(findings, figure.add_subplot(grid[1, :3]))
    if findings.k > 1:
        clusters(findings, figure.add_subplot(grid[1, 3:]))
    elif columns := findings.diagnostics.telling_columns(3):
        parts = grid[1, 3:].subgridspec(len(columns), 1)
        for at, name in enumerate(columns):
            _histogram(findings, name, figure.add_subplot(parts[at]))
    (evidence.probabilities if findings.probabilities else evidence.scores)(findings, figure.add_subplot(grid[2, :2]))
    evidence.groups(findings, figure.add_subplot(grid[2, 2:4]))
    evidence.elbow(findings, figure.add_subplot(grid[2, 4:]))
    return figure.figure


def _histogram(findings: Findings, name: str, ax: Axes) -> None:
    counts, edges = findings.diagnostics.histogram(name)
    styled(ax).stairs(counts, edges, fill=True, color=colour(0), alpha=0.75)
    ax.set_yticks([])
    titled(ax, shortened(name))


def clusters(findings: Findings, ax: Axes | None = None, k: int | None = None) -> Axes:
    """Each cluster's size, and what sets it apart."""
    ax = ax if ax is not None else new_figure(6.4, 4.6).add_subplot()
    ax.set_axis_off()
    profiles, cut = findings.profiles(k), findings.diagnostics.cut(k)
    shown = profiles[:_MOST_DESCRIBED]
    for at, profile in enumerate(shown):
        ax.barh(
            at,
            _LONGEST_BAR * profile.size / max(cut.sizes),
            0.035 * max(len(shown), 4),
            0.05,
            color=colour(cut.colours[at]),
        )
        ax.text(0, at, str(profile.cluster), va="center", fontweight="bold", color=theme(ax).ink, fontsize=10)
        ax.text(
            0.06 + _LONGEST_BAR * profile.size / max(cut.sizes),
            at,
            f"{profile.size:,} rows, {profile.share:.0%}",
            va="center",
            fontsize=SMALL,
            color=theme(ax).ink,
        )
        words = textwrap.fill(
            printable(f"{profile.name}: {profile.description}" if profile.name else profile.description),
            74,
            max_lines=2 if len(shown) < 7 else 1,
            placeholder=" ...",
        )
        ax.annotate(
            words,
            (0.05, at),
            (0, -8),
            textcoords="offset points",
            va="top",
            fontsize=SMALL,
            color=theme(ax).soft,
            **plain(words),
        ).set_in_layout(False)
    ax.set(xlim=(0, 1), ylim=(max(len(shown), 3) - 0.2, -0.35))
    return titled(ax, "The clusters" if shown == profiles else f"The first {len(shown)} of {len(profiles)} clusters")


PLOTS: dict[str, Callable[..., Drawn]] = {
    "overview": overview,
    "clusters": clusters,
    "probabilities": evidence.probabilities,
    "groups": evidence.groups,
    "elbow": evidence.elbow,
    "hyperbola": lambda findings, ax=None: curves.hyperbola(findings.diagnostics.elbow, ax),
    "aspects": lambda findings, ax=None: curves.aspects(findings.diagnostics.elbow, ax),
    "silhouettes": evidence.silhouettes,
    "scores": evidence.scores,
    "scatter": rows.scatter,
    "scatter3d": rows.scatter3d,
    "distributions": rows.distributions,
    "flow": rows.flow,
}
