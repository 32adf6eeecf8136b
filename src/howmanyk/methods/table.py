"""Every classic method, as one record each."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from howmanyk.errors import InputError
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods import compactness, elbow, likelihood, pairwise, resampling, silhouettes
from howmanyk.methods.scores import Rule, Scores, first_at_most, highest, last_at_least, lowest
from howmanyk.notes import Note


def _fewest(scores: Scores, ks: list[int]) -> int:
    return ks[0]


def _most(scores: Scores, ks: list[int]) -> int:
    return ks[-1]


def _best_score(scores: Scores, ks: list[int]) -> int:
    return highest(scores)


@dataclass(frozen=True)
class Method:
    score: Callable[..., Scores]
    rule: Rule
    reading: str  # the rule, in words
    cost: str  # beyond the sweep: "none", "rows", "pairs", "EM" or "refits"
    source: str
    takes: str = "coordinates"  # or "distances", under any metric; or "curve", the SSE of the ks that may be picked
    otherwise: Callable[[Scores, list[int]], int] = _fewest  # the pick when the rule finds none


@dataclass(frozen=True, kw_only=True)
class Pick:
    """One method's pick, and the scores behind it."""

    method: str
    k: int
    found: bool  # False if no k meets the rule, and `k` only stands in
    scores: dict[int, float]
    errors: dict[int, float]
    details: dict[str, Any]
    notes: list[Note]


# fmt: off
METHODS = {
    "kneedle": Method(
        elbow.kneedle, elbow.first_knee, "the first knee of the scaled SSE curve", "none",
        "Satopää, Albrecht, Irwin and Raghavan 2011", "curve"),
    "second-difference": Method(
        elbow.second_difference, elbow.sharpest_bend, "the largest second difference of SSE", "none",
        "common practice", "curve"),
    "log-second-difference": Method(
        elbow.log_second_difference, elbow.sharpest_bend, "the largest second difference of log SSE", "none",
        "common practice", "curve"),
    "drop-ratio": Method(
        elbow.drop_ratio, elbow.sharpest_bend, "the largest ratio of one drop in SSE to the next", "none",
        "common practice", "curve"),
    "curvature": Method(
        elbow.curvature, elbow.nearest_to_peak, "the peak curvature of a / x^b fitted to SSE", "none",
        "common practice", "curve", _best_score),
    "silhouette": Method(
        silhouettes.mean_silhouette, highest, "the highest mean", "pairs",
        "Rousseeuw 1987", "distances"),
    "silhouette-plot": Method(
        silhouettes.silhouette_plot, silhouettes.most_even_that_passes,
        "the most even sizes, with a fifth of every cluster above the mean", "pairs",
        "after Rousseeuw 1987", "distances"),
    "calinski-harabasz": Method(
        compactness.calinski_harabasz, highest, "the highest", "none",
        "Caliński and Harabasz 1974"),
    "davies-bouldin": Method(
        compactness.davies_bouldin, lowest, "the lowest", "rows",
        "Davies and Bouldin 1979"),
    "gap": Method(
        resampling.gap, resampling.first_within_one_error, "the first within one standard error of the next", "refits",
        "Tibshirani, Walther and Hastie 2001", otherwise=_most),
    "jump": Method(
        compactness.jump, highest, "the highest", "none",
        "Sugar and James 2003"),
    "krzanowski-lai": Method(
        compactness.krzanowski_lai, highest, "the highest", "none",
        "Krzanowski and Lai 1988"),
    "hartigan": Method(
        compactness.hartigan, first_at_most(10), "the first at 10 or below", "none",
        "Hartigan 1975", otherwise=_most),
    "pham": Method(
        compactness.pham, compactness.lowest_clear_dip, "the lowest, if below 0.85", "none",
        "Pham, Dimov and Nguyen 2005"),
    "bic": Method(
        likelihood.bic, lowest, "the lowest", "EM",
        "Schwarz 1978; Fraley and Raftery 2002"),
    "icl": Method(
        likelihood.icl, lowest, "the lowest", "EM",
        "Biernacki, Celeux and Govaert 2000"),
    "dunn": Method(
        pairwise.dunn, highest, "the highest", "pairs",
        "Dunn 1974", "distances"),
    "c-index": Method(
        pairwise.c_index, lowest, "the lowest", "pairs",
        "Hubert and Levin 1976", "distances"),
    "point-biserial": Method(
        pairwise.point_biserial, highest, "the highest", "pairs",
        "Milligan 1981", "distances"),
    "gamma": Method(
        pairwise.gamma, highest, "the highest", "pairs",
        "Baker and Hubert 1975", "distances"),
    "ccc": Method(
        compactness.cubic_clustering_criterion, highest, "the highest", "rows",
        "Sarle 1983"),
    "prediction-strength": Method(
        resampling.prediction_strength, last_at_least(0.8), "the last at 0.8 or above", "refits",
        "Tibshirani and Walther 2005", otherwise=_best_score),
    "stability": Method(
        resampling.stability, last_at_least(0.85), "the last whose every cluster has a Jaccard of 0.85", "refits",
        "Hennig 2007", otherwise=_best_score),
}
# fmt: on


def method_name(name: str, *also: str) -> str:
    """The name as the table spells it. Letter case, spaces and underscores are forgiven."""
    spelt = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    spelt = "kneedle" if spelt == "elbow" else spelt
    if spelt not in (*also, *METHODS):
        raise InputError(f"unknown method {name!r}; the methods are {', '.join([*also, *METHODS])}")
    return spelt


def run(name: str, partitions: Partitions, **options: str | int) -> Pick:
    name = method_name(name)
    key = (name, *sorted(options.items()))
    if key not in partitions.memo:
        partitions.memo[key] = _scores(name, partitions, options)
    method, scores, ks = METHODS[name], partitions.memo[key], partitions.ks
    k, notes = method.rule(scores), list(scores.notes)
    found = k is not None
    if k is None:
        k = method.otherwise(scores, ks)
        notes.append(Note("rule_not_met", method=name, low=ks[0], high=ks[-1], k=k))
    values, errors = ({k: float(value) for k, value in part.items()} for part in (scores.values, scores.errors))
    return Pick(method=name, k=k, found=found, scores=values, errors=errors, details=scores.details, notes=notes)


def _scores(name: str, partitions: Partitions, options: dict[str, str | int]) -> Scores:
    method, ks = METHODS[name], partitions.ks
    known = list(inspect.signature(method.score).parameters)[1:]
    if unknown := set(options) - set(known):
        raise InputError(f"{name} has no option {min(unknown)!r}; it has {', '.join(known) or 'none'}")
    if method.takes != "distances" and partitions.metric != "euclidean":
        others = ", ".join(other for other, record in METHODS.items() if record.takes == "distances")
        raise InputError(f"{name} needs Euclidean coordinates; with the metric {partitions.metric!r}, use {others}")
    scores = method.score({k: partitions.inertia[k] for k in ks} if method.takes == "curve" else partitions, **options)
    if not scores.values:
        raise InputError(
            f"{name} is not defined at any k from {ks[0]} to {ks[-1]} here: "
            "it needs a wider range of consecutive k, or more distinct rows than clusters"
        )
    return scores
