"""The numbers that the report's script draws, cut down so that the file stays small."""

import numpy as np

from howmanyk.diagnostics.axes import Coordinates
from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.views.findings import Findings
from howmanyk.views.palette import colour
from howmanyk.views.profiles import Json
from howmanyk.wording import printable, shortened

_MOST_POINTS = 3000


def shown_ks(findings: Findings) -> list[int]:
    return findings.diagnostics.nearby(8 if findings.k <= 30 else 3 if findings.k <= 250 else 1)


def numbers_for(findings: Findings) -> Json:
    diagnostics = findings.diagnostics
    whole, valleys = diagnostics.elbow.curve[1] or 1, diagnostics.valleys
    return {
        "k": findings.k,
        "flat": _view(diagnostics, diagnostics.coordinates(2)),
        "solid": _view(diagnostics, diagnostics.coordinates(3)),
        "levels": {k: _cut(diagnostics, k) for k in shown_ks(findings)},
        "probabilities": findings.probabilities,
        "valleys": list(zip(valleys.depths.tolist(), valleys.is_clear.tolist(), strict=True)) if valleys else [],
        "elbow": {k: value / whole for k, value in diagnostics.elbow.curve.items()},
        "structureless": {k: value / whole for k, value in diagnostics.structureless.items()},
    }


def _view(diagnostics: Diagnostics, view: Coordinates) -> Json:
    """Coordinates from 0 to 1000 across the clustered rows. Outliers stop just outside; missing values are null."""
    inside = view.points[diagnostics.sample.labels >= 0]
    low, high = np.nan_to_num(np.fmin.reduce(inside)), np.nan_to_num(np.fmax.reduce(inside))
    places = np.clip((view.points[:_MOST_POINTS] - low) / np.where(high > low, high - low, 1), -0.04, 1.04)
    return {
        "points": [None if np.isnan(row).any() else np.rint(1000 * row).astype(int).tolist() for row in places],
        "names": [printable(shortened(name, 50)) for name in view.names],
        "ends": np.column_stack([low, high]).tolist() if view.has_units else None,
    }


def _cut(diagnostics: Diagnostics, k: int) -> Json:
    cut = diagnostics.cut(k)
    found = {
        "labels": cut.labels[:_MOST_POINTS].tolist(),
        "sizes": cut.sizes,
        "colours": list(map(colour, cut.colours)),
    }
    if k == 1:
        return found
    values, steps = diagnostics.silhouettes(k), max(4, 400 // k)
    thinned = [
        group[np.linspace(0, len(group) - 1, steps).astype(int)] if len(group) else group for group in values.by_cluster
    ]
    return found | {
        "silhouettes": [np.round(group, 3).tolist() for group in thinned],
        "mean": round(values.plot.mean, 3),
    }
