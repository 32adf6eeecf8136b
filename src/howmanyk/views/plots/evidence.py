"""The evidence, against k."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from howmanyk.errors import InputError
from howmanyk.methods.silhouettes import best_plot
from howmanyk.views.findings import Findings
from howmanyk.views.palette import colour
from howmanyk.views.plots import curves
from howmanyk.views.plots.canvas import SMALL, SomeAxes, against_k, one, several, theme, titled
from howmanyk.wording import percent

_LEAST_SHOWN, _LEAST_LABELLED = 0.02, 0.05  # probabilities
_SLIVER = 0.01  # so that a bar of no height still shows its place
_SILHOUETTES_DRAWN = 300  # at most, for each cluster


def probabilities(findings: Findings, ax: Axes | None = None) -> Axes:
    if not findings.probabilities:
        raise InputError(f"{findings.method} gives no probabilities; plot its 'scores'")
    ax = one(ax)
    top = max(8, findings.k + 3, *(k + 1 for k, share in findings.probabilities.items() if share > _LEAST_SHOWN))
    shown = {k: share for k, share in findings.probabilities.items() if k <= top}
    ax.bar(
        list(shown),
        list(shown.values()),
        color=[theme(ax).accent if k == findings.k else theme(ax).pale for k in shown],
    )
    for k, share in shown.items():
        if k == findings.k or (share >= _LEAST_LABELLED and top < 16):
            ax.annotate(
                percent(share),
                (k, share),
                (0, 3),
                textcoords="offset points",
                ha="center",
                fontsize=SMALL,
                color=theme(ax).ink,
            )
    ax.set_ylim(0, 1.1)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return against_k(ax, "How likely each k is", "probability")


def groups(findings: Findings, ax: Axes | None = None) -> Axes:
    """A bar for each cluster. It is pale where chance could give such a dip."""
    ax, valleys = one(ax), findings.diagnostics.valleys
    if valleys:
        colours = [colour(cluster) if is_clear else theme(ax).pale for cluster, is_clear in enumerate(valleys.is_clear)]
        ax.bar(findings.clusters if findings.k > 1 else [0, 1], np.maximum(valleys.depths, _SLIVER), color=colours)
    ax.set_ylim(0, 1.1)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    against_k(ax, "The valley around each cluster" if findings.k > 1 else "The valley in the best split", "depth")
    ax.xaxis.label.set_text(f"{'cluster' if findings.k > 1 else 'half'} (grey: no deeper than chance)")
    return ax


def elbow(findings: Findings, ax: Axes | None = None, explained: bool = False) -> Axes:
    return curves.elbow(findings.diagnostics.elbow, ax, explained, findings.diagnostics.structureless)


def scores(findings: Findings, ax: Axes | None = None, method: str | None = None) -> Axes:
    """Any method's score, with its standard errors if it has them."""
    outcome = findings.diagnostics.pick(method or ("silhouette" if findings.probabilities else findings.method))
    ax, ks = one(ax), list(outcome.scores)
    errors = [outcome.errors[k] for k in ks] if outcome.errors else None
    ax.errorbar(
        ks,
        list(outcome.scores.values()),
        errors,
        fmt="o-",
        color=theme(ax).ink,
        ms=3,
        lw=1.3,
        ecolor=theme(ax).soft,
        capsize=2,
    )
    ax.axvline(outcome.k, color=theme(ax).accent, lw=1, ls="--")
    return against_k(ax, f"{outcome.method} picks {outcome.k}", "score")


def silhouettes(findings: Findings, ax: SomeAxes = None, ks: int | Sequence[int] | None = None) -> np.ndarray:
    """Silhouette plots side by side, each with the rule that it fails."""
    ks = findings.diagnostics.nearby(4, least=2) if ks is None else list(np.ravel(ks).tolist())
    if not ks or min(ks) < 2:
        raise InputError("silhouettes need two clusters or more")
    found = {k: findings.diagnostics.silhouettes(k) for k in ks}
    best = best_plot({k: values.plot for k, values in found.items()})
    left = min(-0.1, *(group[-1] for one_k in found.values() for group in one_k.by_cluster if len(group)))
    panels = several(ax, len(ks), 4, (2.9, 3.8))
    for panel, (k, values) in zip(panels, found.items(), strict=True):
        cut, top = findings.diagnostics.cut(k), 0.0
        for cluster, (group, size) in enumerate(zip(values.by_cluster, cut.sizes, strict=True)):
            height, shown = size / sum(cut.sizes), group[:: 1 + len(group) // _SILHOUETTES_DRAWN]
            panel.fill_betweenx(
                top + np.linspace(0, height, 2 * len(shown)),
                shown.repeat(2),
                color=colour(cut.colours[cluster]),
                lw=0,
            )
            if k <= 15 and height > 0.03:
                panel.text(
                    left,
                    top + height / 2,
                    str(cut.numbers[cluster]),
                    va="center",
                    fontsize=SMALL,
                    color=theme(panel).soft,
                )
            top += height + 0.1 / max(k, 6)
        panel.axvline(values.plot.mean, color=theme(panel).ink, ls="--", lw=1)
        panel.axvline(0, color=theme(panel).faint, lw=0.8)
        panel.set(xlim=(left - 0.02, 1), ylim=(top, -0.02), yticks=[])
        panel.spines["left"].set_visible(False)
        if not values.plot.passes:
            remark = "fails: a cluster is short of the mean"
        else:
            remark = "passes both rules" if k == best else f"fails: less even sizes, {values.plot.unevenness:.1f} to 1"
        titled(panel, f"k = {k}, mean {values.plot.mean:.2f}", remark)
    return panels
