"""The numbers from which the report's script draws the rows, cut down so that the file stays small."""

import numpy as np

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.views.palette import colour
from howmanyk.views.profiles import Json
from howmanyk.views.scene import Scene
from howmanyk.wording import figure, printable

_MOST_POINTS, _MOST_BADGES = 3000, 80
_OUTSIDE = 0.04  # of the frame; far outliers stop there


def picture_of(diagnostics: Diagnostics, cuts: list[Cut], recommended: int) -> Json:
    flat, solid = (Scene.of(diagnostics, axes) for axes in (2, 3))
    levels = {
        cut.k: {
            "labels": cut.labels[:_MOST_POINTS].tolist(),
            "numbers": cut.numbers,
            "colours": list(map(colour, cut.colours)),
        }
        for cut in cuts
    }
    is_whole = diagnostics.sample.is_whole and len(flat.points) <= _MOST_POINTS
    return {
        "recommended": recommended,
        "most_badges": _MOST_BADGES,
        "levels": levels,
        "flat": _view(flat, cuts, is_whole),
        "solid": _view(solid, cuts, is_whole) if len(solid.names) == 3 else None,
    }


def _view(scene: Scene, cuts: list[Cut], is_whole: bool) -> Json:
    """Coordinates run from 0 to 1000 across the clustered rows, and are null for a row that lacks one."""
    spans = np.where(scene.high > scene.low, scene.high - scene.low, 1)
    places = np.rint(1000 * np.clip((scene.points[:_MOST_POINTS] - scene.low) / spans, -_OUTSIDE, 1 + _OUTSIDE))
    is_missing, rows = np.isnan(places).any(axis=1).tolist(), np.nan_to_num(places).astype(int).tolist()
    remarks = (
        [] if scene.has_units else ["Rows that are alike lie near each other, seen from where the groups show best."]
    )
    return {
        "points": [None if lacks else row for row, lacks in zip(rows, is_missing, strict=True)],
        "anchors": {cut.k: scene.anchors(cut, _MOST_POINTS) for cut in cuts},
        "axes": [
            [printable(name), f", from {figure(low)} to {figure(high)}" if scene.has_units else ""]
            for name, low, high in zip(scene.names, scene.low, scene.high, strict=False)
        ],
        "remark": " ".join(remarks if is_whole else [*remarks, f"It shows a sample of {len(rows):,} rows."]),
    }
