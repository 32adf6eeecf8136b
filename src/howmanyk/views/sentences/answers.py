"""The answer in plain words, for a reader who has never heard of k."""

from __future__ import annotations

from typing import TYPE_CHECKING

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.thresholds import Rule
from howmanyk.selection.segments import REPEATS
from howmanyk.wording import counted, listed, percent

if TYPE_CHECKING:
    from howmanyk.views.findings import Findings

UNSURE = 0.5
_SHAKY = 0.6


def of_a_cut(findings: Findings, cut: Cut, recommended: Cut, noun: str) -> tuple[str, str]:
    """A headline, and a sentence or two below it."""
    selection, these = findings.fit.selection, counted(cut.k, noun)
    if cut is not recommended:
        return f"{these}, for comparison", f"We recommend {recommended.k}. {_on_repeating(findings, cut)}"
    if findings.confidence is None:
        answer = "These rows form one group" if cut.k == 1 else f"These rows divide into {these}"
        return answer, f"That is the pick of one classic method, {findings.method}, which does not say how sure it is."
    if selection.unrestricted_k == 1:
        if cut.k == 1:
            return "These rows have no natural groups", ""
        smooth = "They shade into each other, so the borders are a choice."
        return f"These rows have no natural groups. We suggest {these}", f"{smooth} {_on_repeating(findings, cut)}"
    if not selection.is_verdict:
        natural = f"Left to themselves, the data point to {selection.unrestricted_k} natural groups."
        return f"These rows are cut into {these}", f"{_on_repeating(findings, cut)} {natural}"
    (low, high), groups = findings.interval, "natural groups" if noun == "segment" else f"{noun}s"
    if findings.confidence < UNSURE and low < high:
        detail = f"The number is not sure: anything from {low} to {high} is plausible."
        return f"These rows fall into about {cut.k} {groups}", detail
    return f"These rows fall into {cut.k} {groups}", f"We are {percent(findings.confidence)} sure of that number."


def _on_repeating(findings: Findings, cut: Cut) -> str:
    if cut.k == 1 or findings.diagnostics.is_slow_to_refit:
        return ""
    overall = findings.diagnostics.stability(cut).overall
    how = (
        "much the same ones" if overall >= REPEATS else "similar ones" if overall >= _SHAKY else "quite different ones"
    )
    return f"Other samples of the rows give {how}."


def of_stability(stability: float | None) -> str:
    if stability is None:
        return ""
    words = (
        "Stable" if stability >= REPEATS else "Fairly stable" if stability >= _SHAKY else "Unstable: treat with care"
    )
    return f"{words} ({stability:.2f})"


def of_a_rule(rule: Rule) -> str:
    return f"finds {rule.coverage:.0%} of them; right {rule.precision:.0%} of the time"


def of_the_rest(sizes: list[int], unlabelled: int, noun: str) -> list[str]:
    lines = [f"Not shown: {len(sizes):,} more {noun}s, with {counted(sum(sizes), 'row')}."] if sizes else []
    return (
        [*lines, f"In no {noun}: {counted(unlabelled, 'row')}, far from all of them or empty."] if unlabelled else lines
    )


def of_the_survey(findings: Findings) -> str:
    if findings.method == "all":
        return ""
    surveyed = findings.diagnostics.surveyed
    clusterer = "the given clusterer" if findings.diagnostics.has_external_clusterer else "k-means"
    skipped = [
        name for name in findings.diagnostics.too_slow_to_survey if name not in findings.diagnostics.survey.picks
    ]
    left_out = f" Left out as too slow here: {listed(skipped)}." if skipped else ""
    if surveyed.is_whole:
        return f"Each ran on {clusterer}, for all rows.{left_out}"
    extent = counted(len(surveyed.rows), "row") + (", on their leading axes" if surveyed.is_projected else "")
    return f"To be quick, each ran on {clusterer} for {extent}. On the whole table their picks may differ.{left_out}"
