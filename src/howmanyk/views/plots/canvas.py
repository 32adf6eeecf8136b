"""Axes in our style. Style is set on each artist, never in Matplotlib's global settings."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from howmanyk.errors import InputError
from howmanyk.views.palette import DARK, LIGHT, Theme, is_dark
from howmanyk.views.plots.fonts import TextOptions, plain
from howmanyk.wording import printable, shortened

SomeAxes: TypeAlias = Axes | Sequence[Axes] | np.ndarray | None
Panels: TypeAlias = SomeAxes | Figure | SubFigure  # only the overview takes a figure
Drawn: TypeAlias = Axes | np.ndarray | Figure

SMALL = 8.5


def theme(ax: Axes) -> Theme:
    """To suit the background, which is the user's style or their own."""
    for fill in (
        ax.get_facecolor() if ax.axison else "none",
        ax.figure.get_facecolor(),
        ax.figure.figure.get_facecolor(),
    ):
        if to_rgba(fill)[3] > 0:
            return DARK if is_dark(to_hex(fill)) else LIGHT
    return LIGHT


def new_figure(width: float, height: float) -> Figure:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def one(ax: Axes | None) -> Axes:
    return styled(ax if ax is not None else new_figure(6.4, 4.2).add_subplot())


def several(ax: SomeAxes, count: int, columns: int, size: tuple[float, float]) -> np.ndarray:
    """`count` panels: new ones, the caller's, or the caller's one divided up."""
    columns = min(columns, count)
    rows = -(-count // columns)
    if ax is None:
        figure = new_figure(max(4.5, size[0] * columns), size[1] * rows + 0.3)
        panels = [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
    elif not isinstance(ax, Axes) or count == 1:
        panels = list(np.asarray(ax, object).flat)[:count]
    else:
        ax.set_axis_off()
        places = [divmod(at, columns) for at in range(count)]
        width, height = 0.8 / columns, 0.75 / rows if rows > 1 else 1  # the rest is for labels and titles
        boxes = [(column / columns, 1 - (row + 1) / rows, width, height) for row, column in places]
        panels = [ax.inset_axes(box) for box in boxes]
    if len(panels) < count:
        raise InputError(f"this plot needs {count} axes, or one to divide; got {len(panels)}")
    return np.array([styled(panel) for panel in panels], object)


def styled(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(theme(ax).faint)
    ax.tick_params(colors=theme(ax).soft, labelsize=SMALL, length=2)
    ax.set_axisbelow(True)
    return ax


def titled(ax: Axes, title: str, x: str = "", y: str = "") -> Axes:
    ax.set_title(printable(title), loc="left", fontsize=10.5, color=theme(ax).ink, fontweight="bold", **plain(title))
    ax.set_xlabel(safe(x), fontsize=9, color=theme(ax).soft, **plain(x))
    ax.set_ylabel(safe(y), fontsize=9, color=theme(ax).soft, **plain(y))
    return ax


def against_k(ax: Axes, title: str, y: str) -> Axes:
    ax.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.grid(axis="y", color=theme(ax).faint, linewidth=0.6)
    return titled(ax, title, "k", y)


def legend(ax: Axes, **options: object) -> None:
    style: TextOptions = {"frameon": False} | options
    for text in ax.legend(fontsize=SMALL, labelcolor=theme(ax).ink, **style).get_texts():
        text.set(**plain(text.get_text()))


def safe(text: str) -> str:
    return printable(shortened(text))
