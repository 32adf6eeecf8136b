"""An answer from a named method, or labels from the caller's clusterer, in place of our own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.kernels.clusterers import Clusterer, KMeans
from howmanyk.kernels.partitions import Partitions
from howmanyk.kernels.points import Float32Scaler
from howmanyk.methods.table import METHODS, Outcome, run
from howmanyk.progress import Report
from howmanyk.selection.assigner import Assigner, NearestCenter
from howmanyk.selection.decide import Verdict

DEFAULT_TOP = 20


@dataclass(frozen=True)
class Survey:
    """What several methods say."""

    outcomes: dict[str, Outcome]
    refusals: dict[str, str]  # why a method does not apply


def ks_to_survey(expected: int, rows: int) -> list[int]:
    return list(range(1, min(max(DEFAULT_TOP, int(1.25 * expected) + 4), max(2, rows // 2)) + 1))


def partitions_for(
    X: np.ndarray,
    weights: np.ndarray,
    ks: list[int] | None,
    neighbours: bool,
    clusterer: Clusterer,
    metric: Any,
    seed: int,
    threads: int,
    report: Report,
) -> Partitions:
    """Several methods compare a k with its neighbours, so those can be clustered too."""
    ks = ks or ks_to_survey(1, len(X))
    around = sorted({k + step for k in ks for step in (-1, 0, 1)} - {0}) if neighbours else ks
    return Partitions.made_by(clusterer, X, weights, around, ks, metric, seed, threads, report)


def by_method(name: str, partitions: Partitions, report: Report) -> tuple[Verdict, Survey]:
    report(f"scoring by {name}")
    outcome, ks = run(name, partitions), partitions.ks
    notes = list(outcome.notes)
    if 1 not in outcome.scores and ks[0] == 1:
        notes.append(f"{name} cannot answer 1, so it finds clusters even in noise.")
    if outcome.k == max(outcome.scores) and len(ks) > 1:
        notes.append("The pick is at the top of the range searched; a wider range may move it.")
    reason = f"By {name}, the pick from {ks[0]} to {ks[-1]} is {METHODS[name].reading}."
    verdict = Verdict(outcome.k, {}, labeller_of(partitions, outcome.k), [reason], [], notes)
    return verdict, Survey({name: outcome}, {})


def survey(partitions: Partitions, report: Report, names: list[str] | None = None) -> Survey:
    found = Survey({}, {})
    for name in METHODS if names is None else names:
        report(f"scoring by {name}")
        try:
            found.outcomes[name] = run(name, partitions)
        except InputError as refusal:
            found.refusals[name] = str(refusal)
    return found


def relabelled(verdict: Verdict, partitions: Partitions) -> Verdict:
    notes = [note for note in verdict.notes if "labels come from" not in note]
    notes.append("k is the verdict's own; the labels come from the given clusterer at that k.")
    return replace(verdict, labeller=labeller_of(partitions, verdict.k), notes=notes)


def labeller_of(partitions: Partitions, k: int) -> Assigner:
    """k-means labels a row by its nearest centre. Other clusters may have any shape, so by its nearest row."""
    scaler, clustering = Float32Scaler.fit(partitions.X), partitions.by_k[k]
    centers = scaler.transform(clustering.centers)
    if isinstance(partitions.clusterer, KMeans):
        rule = NearestCenter(centers)
    else:
        rule = NearestCenter(scaler.transform(partitions.X), clustering.labels)
    return Assigner(scaler, rule, centers, np.full(k, np.inf), np.full(k, np.inf))
