"""The rows themselves: where they lie, how each column spreads, and how they regroup as k grows."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from howmanyk.errors import InputError
from howmanyk.views.findings import Findings
from howmanyk.views.palette import colour, ink_on
from howmanyk.views.plots.canvas import SMALL, SomeAxes, legend, new_figure, one, safe, several, theme, titled
from howmanyk.views.plots.fonts import plain
from howmanyk.views.scene import Scene
from howmanyk.wording import counted, shortened

if TYPE_CHECKING:
    from mpl_toolkits.mplot3d import Axes3D  # type: ignore[import-untyped]

_OUTSIDE = 0.2  # of the frame; far outliers stop there
_MOST_AS_VECTORS = 1500  # more points than this become an image, to keep an SVG small
_TOTAL_SPACING = 0.2  # between the bars of one k, whose heights add up to 1


def scatter(findings: Findings, ax: Axes | None = None, k: int | None = None, columns: list[str] | None = None) -> Axes:
    """Two chosen columns, or the view that parts the clusters best."""
    ax = one(ax)
    for axis, name in zip((ax.xaxis, ax.yaxis), _draw_rows(findings, ax, k, columns, 2), strict=True):
        axis.set_label_text(safe(name), fontsize=9, color=theme(ax).soft, **plain(name))
    return ax


def scatter3d(
    findings: Findings, ax: Axes3D | None = None, k: int | None = None, columns: list[str] | None = None
) -> Axes3D:
    ax = ax if ax is not None else new_figure(6.4, 5.6).add_subplot(projection="3d")
    if ax.name != "3d":
        raise InputError("this plot needs axes made with projection='3d'")
    ax.computed_zorder = False
    ax.set_box_aspect(None, zoom=0.88)
    ax.tick_params(colors=theme(ax).soft, labelsize=SMALL)
    for axis, name in zip((ax.xaxis, ax.yaxis, ax.zaxis), _draw_rows(findings, ax, k, columns, 3), strict=True):
        axis.set_pane_color(theme(ax).faint, 0.25)
        axis.set_label_text(safe(name), fontsize=9, color=theme(ax).soft, **plain(name))
    return ax


def _draw_rows(findings: Findings, ax: Axes3D, k: int | None, columns: list[str] | None, count: int) -> list[str]:
    """Flat axes serve too: they take the same calls, with one coordinate fewer."""
    if columns is not None and len(columns) != count:
        raise InputError(f"this plot takes {count} columns; got {len(columns)}")
    diagnostics = findings.diagnostics
    cut, view = diagnostics.cut(k), Scene.of(diagnostics, count, columns)
    points, inside = view.points, cut.labels >= 0
    low, high = view.low - _OUTSIDE * (view.high - view.low), view.high + _OUTSIDE * (view.high - view.low)
    colours = np.array([colour(number) for number in cut.colours])
    size = float(np.clip(12_000 / len(points), 5, 26))
    ax.scatter(
        *points[inside].T,
        c=colours[cut.labels[inside]],
        s=size,
        lw=0,
        alpha=0.75,
        rasterized=len(points) > _MOST_AS_VECTORS,
    )
    if not inside.all():
        is_clipped = ((points[~inside] < low) | (points[~inside] > high)).any()
        label = "outliers (far ones at the edge)" if is_clipped else "outliers"
        ax.scatter(*np.clip(points[~inside], low, high).T, marker="x", c=theme(ax).ink, s=18, lw=0.8, label=label)
        legend(ax, loc="lower right", bbox_to_anchor=(1, 0.98), borderaxespad=0, handletextpad=0.1)
    for number, fill, row in zip(cut.numbers, colours, view.anchors(cut), strict=True):
        if cut.k > 1 and row is not None:
            box = {"boxstyle": "circle,pad=0.2", "fc": fill, "ec": theme(ax).paper, "lw": 1}
            style = {"color": ink_on(fill), "fontsize": SMALL if cut.k <= 15 else 7, "fontweight": "bold", "bbox": box}
            ax.text(*points[row], str(number), ha="center", va="center", zorder=5, **style)
    for at, axis in enumerate(getattr(ax, f"{letter}axis") for letter in "xyz"[:count]):
        if not view.has_units or at >= len(view.names):
            axis.set_ticks([])
    sampled = "" if diagnostics.sample.is_whole else ", a sample"
    titled(ax, ("The rows" if cut.k == 1 else f"The rows in {cut.k} clusters") + sampled)
    return [*view.names, "", ""][:count]


def distributions(
    findings: Findings, ax: SomeAxes = None, k: int | None = None, columns: list[str] | None = None
) -> np.ndarray:
    """For each column and cluster: the median, the middle half, and the range from 5% to 95%."""
    diagnostics = findings.diagnostics
    cut, columns = diagnostics.cut(k), columns or diagnostics.telling_columns(12)
    if not columns:
        raise InputError("there is no numeric column to draw")
    panels = several(ax, len(columns), 4, (2.8, min(1.3 + 0.16 * cut.k, 6)))
    colours, clusters = [colour(number) for number in cut.colours], np.arange(cut.k)
    for panel, name in zip(panels, columns, strict=True):
        low, lower, median, upper, high = diagnostics.quantiles(name, k).T
        panel.hlines(clusters, low, high, colors=colours, lw=1)
        panel.barh(clusters, upper - lower, 0.55, lower, color=colours)
        panel.plot(
            median, clusters, "o", mfc=theme(panel).paper, mec=theme(panel).ink, mew=0.6, ms=5 if cut.k < 15 else 2.5
        )
        panel.use_sticky_edges = False
        panel.set_ylim(cut.k - 0.3, -0.7)
        panel.set_yticks(clusters[:: -(-cut.k // 12)], map(str, cut.numbers[:: -(-cut.k // 12)]))
        panel.xaxis.set_major_locator(MaxNLocator(4))
        panel.grid(axis="x", color=theme(panel).faint, linewidth=0.6)
        titled(panel, shortened(name, 28), y="cluster" if panel in panels[::4] else "")
    return panels


def flow(findings: Findings, ax: Axes | None = None, ks: range | None = None) -> Axes:
    """Each column is one k. Ribbons show where the rows of each cluster go at the next."""
    ax, diagnostics = one(ax), findings.diagnostics
    ks = ks or range(max(1, findings.k - 4), min(max(findings.k + 2, 5), diagnostics.selection.distinct_rows) + 1)
    if any(after != k + 1 for k, after in pairwise(ks)):
        raise InputError("ks must be consecutive, such as range(1, 7)")
    heights = np.array(diagnostics.cut(ks[0]).sizes) / sum(diagnostics.cut(ks[0]).sizes)
    tops, ease = _stacked(heights, np.arange(ks[0])), (1 - np.cos(np.linspace(0, np.pi, 24))) / 2
    for k in ks:
        colours = [colour(number) for number in diagnostics.cut(k).colours]
        ax.bar(np.full(k, k), heights, 0.14, tops, color=colours, zorder=3)
        if k == ks[-1]:
            break
        flows = diagnostics.flows(k)
        heights = flows.sum(axis=0)
        after = _stacked(heights, np.argsort((tops @ flows) / np.maximum(heights, 1e-12), kind="stable"))
        leaving, arriving = tops.copy(), after.copy()
        for a, b in sorted(zip(*np.nonzero(flows), strict=True), key=lambda pair: (tops[pair[0]], after[pair[1]])):
            edge = leaving[a] + (arriving[b] - leaving[a]) * ease
            ax.fill_between(
                np.linspace(k + 0.07, k + 0.93, 24), edge, edge + flows[a, b], color=colours[a], alpha=0.35, lw=0
            )
            leaving[a], arriving[b] = leaving[a] + flows[a, b], arriving[b] + flows[a, b]
        tops = after
    ax.set(xticks=list(ks), yticks=[], ylim=(1.22, -0.02))
    ax.spines[["left", "bottom"]].set_visible(False)
    return titled(ax, f"How {counted(findings.rows, 'row')} regroup as k grows", "k")


def _stacked(heights: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Where each cluster's bar starts, with space between them."""
    spacing, tops = _TOTAL_SPACING / max(len(heights) - 1, 4), np.empty(len(heights))
    tops[order] = np.cumsum(heights[order] + spacing) - heights[order] - spacing
    return tops + (_TOTAL_SPACING - spacing * (len(heights) - 1)) / 2
