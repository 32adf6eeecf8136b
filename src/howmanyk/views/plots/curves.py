"""The elbow, and why it moves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from howmanyk.errors import InputError
from howmanyk.methods.examination import Examination
from howmanyk.views.plots.canvas import SMALL, SomeAxes, against_k, legend, one, several, theme


def elbow(
    found: Examination, ax: Axes | None = None, explained: bool = False, structureless: dict[int, float] | None = None
) -> Axes:
    """The scree plot, as SSE or as explained variance, with each rule's pick."""
    if explained and not found.explained_variance:
        raise InputError("explained variance needs a curve that starts at k = 1, above zero")
    ax = one(ax)

    def heights(curve: dict[int, float]) -> dict[int, float]:
        return {k: 1 - value / found.curve[1] for k, value in curve.items()} if explained else curve

    if structureless:
        ax.plot(
            list(structureless),
            list(heights(structureless).values()),
            "--",
            color=theme(ax).soft,
            lw=1,
            label="structureless data",
        )
    curve = heights(found.curve)
    ax.plot(
        list(curve),
        list(curve.values()),
        "o-",
        color=theme(ax).ink,
        ms=3 if len(curve) < 40 else 0,
        lw=1.3,
        label="these data",
    )
    picks = sorted({k for k in found.picks.values() if k})
    for k, marker in zip(picks, "osD^v", strict=False):
        rules = ", ".join(rule for rule, pick in found.picks.items() if pick == k)
        label = f"{k}: " + rules.replace(", ", ",\n", 3 if len(rules) > 25 else 0)
        ax.plot(k, curve[k], marker, ms=9, mfc="none", mec=theme(ax).accent, mew=1.5, label=label)
    ax.set_ylim(0, 1.02 if explained else None)
    if explained:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    legend(ax, loc="best", frameon=True, edgecolor="none", framealpha=0.7)
    title = f"A dependable elbow at {found.k}" if found.dependable else "No dependable elbow"
    return against_k(ax, title, "explained variance" if explained else "sum of squared errors")


def hyperbola(found: Examination, ax: SomeAxes = None) -> np.ndarray:
    """The fitted a / x^b, and its curvature."""
    fit, ks = found.hyperbola, list(found.curve)
    if fit is None:
        raise InputError("no hyperbola fits this curve, because it does not fall")
    top, bottom = several(ax, 2, 1, (6.4, 2.7))
    x = np.linspace(ks[0], min(max(ks[-1], 1.3 * fit.peak), 20 * ks[-1]), 400)
    top.plot(ks, list(found.curve.values()), "o", color=theme(top).ink, ms=3, label="these data")
    top.plot(x, fit.at(x), color=theme(top).accent, label=f"{fit.a:.4g} / x^{fit.b:.2f}")
    legend(top)
    bottom.plot(x, fit.curvature(x), color=theme(top).accent)
    for panel in (top, bottom) if x[0] <= fit.peak <= x[-1] else ():
        panel.axvline(fit.peak, color=theme(top).soft, ls=":")
    against_k(top, "The fitted hyperbola", "sum of squared errors")
    against_k(bottom, f"Its curvature peaks at {fit.peak:.3g}, in these units", "curvature")
    return np.array([top, bottom])


def aspects(found: Examination, ax: SomeAxes = None) -> np.ndarray:
    """The same curve in three shapes of chart, and over three ranges."""
    spans = list(found.by_range)
    spans = list(dict.fromkeys([spans[0], spans[len(spans) // 3], spans[-1]]))
    whole = min(found.curve), max(found.curve)
    views = [(whole, aspect, found.by_aspect[aspect]["by eye"], "By eye") for aspect in (0.25, 1, 2)]
    views += [(span, 0.7, found.by_range[span]["kneedle"], f"Kneedle on {span[0]} to {span[1]}") for span in spans]
    panels = several(ax, len(views), 3, (3.3, 3))
    for panel, ((low, high), aspect, k, reader) in zip(panels, views, strict=True):
        part = {k: value for k, value in found.curve.items() if low <= k <= high}
        panel.plot(list(part), list(part.values()), "o-", color=theme(panel).ink, ms=2.5, lw=1.2)
        if k:
            panel.plot(k, part[k], "o", ms=9, mfc="none", mec=theme(panel).accent, mew=1.5)
        panel.set_box_aspect(aspect)
        panel.set_yticks([])
        against_k(panel, f"{reader}: {k or 'none'}", "").xaxis.label.set_fontsize(SMALL)
    return panels
