"""`howmanyk.elbow`: read a bare curve, and say whether its elbow can be trusted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from howmanyk.errors import InputError
from howmanyk.methods.examination import Examination, examine
from howmanyk.views.profiles import Json
from howmanyk.views.sentences.elbows import conclusion
from howmanyk.views.terminal import elbow_summary

if TYPE_CHECKING:
    from howmanyk.views.plots.canvas import Drawn, Panels


@dataclass(frozen=True, repr=False)
class Elbow(Examination):
    """Each rule's pick, how the picks move, and the conclusion. `print` it for a summary.

    Attributes
    ----------
    k : int or None
        The elbow, if it is dependable.
    dependable : bool
        Whether the curve has exactly one of `bends`.
    bends : list of int
        Each k at which the fall is far steeper than anywhere after.
    conclusion : str
    curve : dict of {int: float}
        The values that were given, by k.
    explained_variance : dict of {int: float}
        1 - SSE(k) / SSE(1). Empty unless the curve starts at k = 1, above zero.
    picks : dict of {str: int or None}
        Each rule's k, or None where it finds none.
    by_units : dict of {float: dict}
        The picks if the data were multiplied by each factor.
    by_aspect : dict of {float: dict}
        The picks for each height over width of a chart, with "by eye" for the sharpest corner as drawn.
    by_range : dict of {(int, int): dict}
        The picks if the curve ran only from one k to another.
    hyperbola : Hyperbola or None
        The fit of a / x^b, with `a`, `b` and the `peak` of its curvature.

    Examples
    --------
    >>> import howmanyk
    >>> elbow = howmanyk.elbow(range(1, 9), [1000, 500, 100, 90, 82, 75, 69, 64])
    >>> elbow.k, elbow.dependable
    (3, True)
    """

    @property
    def conclusion(self) -> str:
        """Whether the elbow can be trusted, in words.

        Returns
        -------
        str

        Examples
        --------
        >>> import howmanyk
        >>> elbow = howmanyk.elbow(range(1, 9), [1000, 500, 100, 90, 82, 75, 69, 64])
        >>> elbow.conclusion
        'This curve has a dependable elbow at 3: ...'
        """
        return conclusion(self)

    def to_dict(self) -> Json:
        """Give everything but `curve` and `bends`, in types that `json` accepts.

        Returns
        -------
        dict

        Examples
        --------
        >>> import howmanyk
        >>> elbow = howmanyk.elbow(range(1, 9), [1000, 500, 100, 90, 82, 75, 69, 64])
        >>> elbow.to_dict()["k"]
        3
        """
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

    def plot(self, kind: str = "elbow", ax: Panels = None, **options: object) -> Drawn:
        """Draw a picture.

        Parameters
        ----------
        kind : {"elbow", "hyperbola", "aspects"}, default "elbow"
            The curve with each rule's pick, the fitted hyperbola, or the curve at several aspects and ranges.
        ax : Axes or list of Axes, optional
            Where to draw. A plot with several panels takes a list, or divides one.
        **options
            For "elbow", ``explained=True`` draws the explained variance.

        Returns
        -------
        Axes or array of Axes
            What it drew on.

        Examples
        --------
        >>> import howmanyk
        >>> elbow = howmanyk.elbow(range(1, 9), [1000, 500, 100, 90, 82, 75, 69, 64])
        >>> ax = elbow.plot(explained=True)
        """
        from howmanyk.views.plots import curves

        if kind not in ("elbow", "hyperbola", "aspects"):
            raise InputError(f"unknown plot {kind!r}; the plots are elbow, hyperbola and aspects")
        return getattr(curves, kind)(self, ax, **options)

    def __repr__(self) -> str:
        return f"Elbow(k={self.k}, picks={self.picks})"

    def __str__(self) -> str:
        return elbow_summary(self)


def elbow(ks: Iterable[float], values: Iterable[float] | dict[int, float]) -> Elbow:
    """Examine a falling curve, such as SSE against k, and say whether its elbow can be trusted.

    Parameters
    ----------
    ks : iterable of int
        At least three different numbers of clusters.
    values : iterable of float, or dict of {int: float}
        One for each of `ks`, in the same order. None may be negative.

    Returns
    -------
    Elbow

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.elbow(range(1, 9), [1000, 500, 100, 90, 82, 75, 69, 64]).k
    3
    >>> howmanyk.elbow(range(1, 9), [1000 / k for k in range(1, 9)]).dependable
    False
    """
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
