"""Examine an elbow: does each rule's pick survive a change of units, of chart shape, or of range?"""

from dataclasses import dataclass

import numpy as np

from howmanyk.methods.elbow import Curve, Hyperbola, arrays, curvature, pick
from howmanyk.methods.table import METHODS

Picks = dict[str, int | None]
UNITS = (0.1, 1, 10)  # factors on the data; the SSE takes their squares
ASPECTS = (0.25, 0.5, 1, 2, 4)  # a chart's height over its width
_SHARP = 3.0  # structureless data stay under 2


@dataclass(frozen=True)
class Examination:
    curve: Curve
    picks: Picks
    hyperbola: Hyperbola | None
    by_units: dict[float, Picks]
    by_aspect: dict[float, Picks]  # with "by eye", the sharpest corner as drawn
    by_range: dict[tuple[int, int], Picks]
    bends: list[int]  # where the fall is far steeper than anywhere after

    @property
    def dependable(self) -> bool:
        return len(self.bends) == 1

    @property
    def k(self) -> int | None:
        """The elbow, if it is dependable."""
        return self.bends[0] if self.dependable else None

    @property
    def explained_variance(self) -> dict[int, float]:
        """1 - SSE(k) / SSE(1). Empty unless the curve starts at k = 1."""
        return {k: 1 - value / self.curve[1] for k, value in self.curve.items() if self.curve.get(1)}


def _picks(curve: Curve, factor: float = 1) -> Picks:
    scaled = {k: value * factor for k, value in curve.items()}
    return {name: pick(one.score, one.rule, scaled) for name, one in METHODS.items() if one.takes == "curve"}


def _as_drawn(curve: Curve, aspect: float) -> Picks:
    ks, values = arrays(curve)
    factor = aspect * np.ptp(ks) / (np.ptp(values) or 1)
    turns = np.diff(np.arctan(factor * np.diff(values) / np.diff(ks)))
    return _picks(curve, factor) | {"by eye": int(ks[1 + turns.argmax()]) if turns.max(initial=0) > 1e-9 else None}


def _bends(curve: Curve) -> list[int]:
    """Relative falls have no units, and comparing with every later one makes the range matter little."""
    ks, values = arrays(curve)
    falls = -np.diff(np.log(np.maximum(values, 1e-12 * values.max() + 1e-300))) / np.diff(np.log(ks))
    falls /= np.sqrt(ks[1:] * ks[:-1])  # per step of k, whatever the spacing
    sharp = [at for at in range(len(falls) - 2) if falls[at] > max(_SHARP * falls[at + 1 :].max(), 0.05)]
    return [int(ks[at + 1]) for at in sharp]


def examine(curve: Curve) -> Examination:
    ks, picks, bends = list(curve), _picks(curve), _bends(curve)
    ends = sorted({ks[at] for at in np.linspace(min(4, len(ks) - 1), len(ks) - 1, 4).round().astype(int)})
    spans = [(ks[0], end) for end in ends] + [(low, ks[-1]) for low in ks[1:2] if len(ks) > 3]
    fit = curvature(curve).details
    return Examination(
        curve=curve,
        picks=picks,
        hyperbola=Hyperbola(fit["a"], fit["b"]) if fit else None,
        by_units={factor: _picks(curve, factor**2) for factor in UNITS},
        by_aspect={aspect: _as_drawn(curve, aspect) for aspect in ASPECTS},
        by_range={(low, high): _picks({k: curve[k] for k in ks if low <= k <= high}) for low, high in spans},
        bends=bends,
    )
