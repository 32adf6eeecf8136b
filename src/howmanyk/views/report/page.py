"""The report, and what a notebook shows."""

import base64
import hashlib
from collections.abc import Sequence
from importlib import resources

from markupsafe import Markup

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.diagnostics import Comparison
from howmanyk.methods.table import METHODS
from howmanyk.threads import meanwhile
from howmanyk.views.findings import Findings
from howmanyk.views.profiles import ClusterProfile, Json
from howmanyk.views.report.panels import Segment, heat_map, noun_for, panel_of, recommended_cut
from howmanyk.views.report.picture import picture_of
from howmanyk.views.report.rendering import render
from howmanyk.views.sentences.answers import of_the_survey
from howmanyk.views.terminal import headline
from howmanyk.views.tree import Branch, tree_of
from howmanyk.wording import counted, listed, percent, rate

_MOST_CHOICES, _MOST_SEGMENTS = 7, 100  # the second is over all the choices
_NOTEBOOK_CARDS, _MOST_NOTES = 24, 60


def page(findings: Findings, source: str, title: str | None, command: str) -> str:
    diagnostics, recommended = findings.diagnostics, recommended_cut(findings)
    with meanwhile(lambda: diagnostics.survey, diagnostics.selection.context.threads > 1) as survey:
        from howmanyk.views.report.charts import charts_of  # a notebook's cards do not wait for Matplotlib

        cuts = _cuts(findings, recommended)
        panels, scene = [panel_of(findings, cut) for cut in cuts], picture_of(diagnostics, cuts, recommended.k)
    picks: dict[int, list[tuple[str, str]]] = {}
    for name in (*(found := survey()).picks, *found.refusals):
        pick = found.picks.get(name)
        picks.setdefault(pick.k if pick and pick.found else 0, []).append((name, METHODS[name].reading))

    script = resources.files(__package__).joinpath("templates", "script.js").read_text("utf-8")
    extent = f"{counted(findings.rows, 'row')}, {counted(len(findings.columns), 'column')} used"
    has_tree = findings.levels and findings.k <= _MOST_SEGMENTS and not diagnostics.is_slow_to_refit
    return render(
        "page.html",
        title=title or source,
        extent=f"{source}: {extent}" if title else extent,
        noun=noun_for(findings),
        recommended=recommended.k,
        panels=panels,
        changes=findings.changes_in_words,
        scene=scene,
        choices=[] if diagnostics.is_slow_to_refit else [_choice(diagnostics.comparison(cut)) for cut in cuts],
        tree=list(map(_branch, tree_of(diagnostics, findings.levels))) if has_tree else [],
        headline=headline(findings),
        answer=findings.k,
        reasons=findings.reasons,
        charts=charts_of(findings, recommended.k),
        picks=sorted(picks.items(), key=lambda pair: (not pair[0], pair[0])),
        surveyed=of_the_survey(findings),
        columns=listed(findings.columns, 60),
        notes=findings.notes[:_MOST_NOTES],
        command=command,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _cuts(findings: Findings, recommended: Cut) -> list[Cut]:
    diagnostics, k = findings.diagnostics, recommended.k
    if diagnostics.is_slow_to_refit:
        return [recommended]
    ks = [one for one in findings.ks_to_show(k, min(_MOST_CHOICES, 1 + _MOST_SEGMENTS // k)) if one not in (1, k)]
    return sorted([recommended, *diagnostics.possible_cuts(ks)], key=lambda cut: cut.k)


def _choice(row: Comparison) -> Json:
    chance = "not known" if row.probability is None else percent(row.probability)
    return {"k": row.k, "cells": [chance, f"{row.stability:.2f}", rate(row.smallest), f"{row.explained:.0%}"]}


def _branch(branch: Branch) -> Json:
    return {"title": branch.title, "description": branch.description, "children": list(map(_branch, branch.children))}


def notebook_summary(findings: Findings) -> str:
    panel = panel_of(findings, recommended_cut(findings), _NOTEBOOK_CARDS)
    return render(
        "notebook.html",
        panel=panel,
        notes=[*findings.reasons, *findings.changes_in_words, *findings.notes[:_MOST_NOTES]],
    )


def notebook_profile(profiles: Sequence[ClusterProfile], overall: ClusterProfile) -> str:
    segments = [Segment.of(profile, at, "cluster") for at, profile in enumerate(profiles)]
    return render(
        "notebook.html",
        panel=None,
        descriptions=[(f"{one.title} ({counted(one.size, 'row')})", one.description) for one in profiles],
        heat=heat_map(segments, profiles, overall, len(overall.typical)),
    )
