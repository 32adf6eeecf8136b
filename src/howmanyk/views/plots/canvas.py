"""Axes in our style. Style is set on each artist, never in Matplotlib's global settings."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from howmanyk.errors import InputError
from howmanyk.views.palette import FAINT, INK, SOFT
from howmanyk.wording import printable, shortened

Panels = Any
Drawn = Any
SMALL = 8.5
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # a $ in a column's name is a dollar sign


def new_figure(width: float, height: float) -> Any:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained", facecolor="white")


def one(ax: Any) -> Any:
    return styled(ax if ax is not None else new_figure(6.4, 4.2).add_subplot())


def several(ax: Any, count: int, columns: int, size: tuple[float, float]) -> np.ndarray:
    """`count` panels: new ones, the caller's, or the caller's one divided up."""
    columns = min(columns, count)
    rows = -(-count // columns)
    if ax is None:
        figure = new_figure(max(4.5, size[0] * columns), size[1] * rows + 0.3)
        panels = [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
    elif np.ndim(ax) or count == 1:
        panels = list(np.ravel(ax))[:count]
    else:
        ax.set_axis_off()
        places = [divmod(at, columns) for at in range(count)]
        boxes = [(c / columns, 1 - (r + 1) / rows, 0.8 / columns, (1 - 0.25 * (rows > 1)) / rows) for r, c in places]
        panels = [ax.inset_axes(box) for box in boxes]
    if len(panels) < count:
        raise InputError(f"this plot needs {count} axes, or one to divide; got {len(panels)}")
    return np.array([styled(panel) for panel in panels], object)


def styled(ax: Any) -> Any:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(FAINT)
    ax.tick_params(colors=SOFT, labelsize=SMALL, length=2)
    ax.set_axisbelow(True)
    return ax


def titled(ax: Any, title: str, x: str = "", y: str = "") -> Any:
    ax.set_title(printable(title), loc="left", fontsize=10.5, color=INK, fontweight="bold", **PLAIN)
    ax.set_xlabel(safe(x), fontsize=9, color=SOFT, **PLAIN)
    ax.set_ylabel(safe(y), fontsize=9, color=SOFT, **PLAIN)
    return ax


def against_k(ax: Any, title: str, y: str) -> Any:
    ax.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.grid(axis="y", color=FAINT, linewidth=0.6)
    return titled(ax, title, "k", y)


def legend(ax: Any, **options: Any) -> None:
    for text in ax.legend(fontsize=SMALL, labelcolor=INK, **{"frameon": False} | options).get_texts():
        text.set(**PLAIN)


def safe(text: str) -> str:
    return printable(shortened(text, 60))
