"""`howmanyk.elbow`: read a bare curve, and say whether its elbow can be trusted."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.methods.examination import Examination, examine
from howmanyk.views.sentences.elbows import conclusion
from howmanyk.views.terminal import elbow_summary


@dataclass(frozen=True, repr=False)
class Elbow(Examination):
    """Each rule's pick, how the picks move, and the conclusion."""

    @property
    def conclusion(self) -> str:
        return conclusion(self)

    def to_dict(self) -> dict[str, Any]:
        fit = self.hyperbola
        return {
            "picks": self.picks,
            "dependable": self.dependable,
            "k": self.k,
            "conclusion": self.conclusion,
            "hyperbola": {"a": fit.a, "b": fit.b, "peak": fit.peak} if fit else None,
            "explained_variance": self.explained_variance,
            "by_units": self.by_units,
            "by_aspect": self.by_aspect,
            "by_range": {f"{low}:{high}": picks for (low, high), picks in self.by_range.items()},
        }

    def plot(self, kind: str = "elbow", ax: Any = None, **options: Any) -> Any:
        """Draw the "elbow", the fitted "hyperbola", or the curve at several "aspects" and ranges."""
        from howmanyk.views.plots import curves

        if kind not in ("elbow", "hyperbola", "aspects"):
            raise InputError(f"unknown plot {kind!r}; the plots are elbow, hyperbola and aspects")
        return getattr(curves, kind)(self, ax, **options)

    def __repr__(self) -> str:
        return f"Elbow(k={self.k}, picks={self.picks})"

    def __str__(self) -> str:
        return elbow_summary(self)


def elbow(ks: Any, values: Any) -> Elbow:
    """Examine a falling curve, such as SSE against k."""
    try:
        xs, ys = (
            np.array(list(ks), np.float64),
            np.array(list(values.values() if isinstance(values, dict) else values), np.float64),
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"ks and values must be lists of numbers: {error}") from error
    if xs.ndim != 1 or xs.shape != ys.shape:
        raise InputError(f"ks and values must be lists of one length; got {len(xs)} and {len(ys)}")
    if len(xs) < 3:
        raise InputError(f"an elbow needs at least 3 points; got {len(xs)}")
    if not (np.isfinite(xs).all() and (xs == np.rint(xs)).all() and xs.min() >= 1 and len(set(xs)) == len(xs)):
        raise InputError("ks must be different whole numbers from 1 up")
    if len(bad := np.flatnonzero(~np.isfinite(ys) | (ys < 0))):
        raise InputError(f"the value at k = {xs[bad[0]]:.0f} is {ys[bad[0]]}; an SSE is finite and not negative")
    if ys[xs.argmax()] > ys[xs.argmin()]:
        raise InputError("the curve rises; give a falling one, such as SSE or 1 - explained variance")
    return Elbow(**vars(examine(dict(sorted(zip(xs.astype(int).tolist(), ys.tolist(), strict=True))))))
