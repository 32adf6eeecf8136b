"""The report's words and tables. Whatever came from the user passes through `_text`."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable
from importlib import resources
from string import Template

from howmanyk.methods.table import METHODS
from howmanyk.views.findings import Findings
from howmanyk.views.palette import colour
from howmanyk.views.profiles import ClusterProfile
from howmanyk.views.report.numbers import numbers_for, shown_ks
from howmanyk.views.sentences.elbows import conclusion
from howmanyk.views.terminal import headline, rival
from howmanyk.wording import counted, figure, listed, percent, printable, shortened

_MOST_COLUMNS = 8


def _text(value: object, most: int = 1500) -> str:
    return html.escape(printable(shortened(str(value), most)))


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{_text(line)}</li>" for line in list(lines)[:60])


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def page(findings: Findings, source: str, command: str) -> str:
    diagnostics, script, ks = findings.diagnostics, _asset("script.js"), shown_ks(findings)
    on_k = findings.sentences(findings.fit.selection.notes)
    columns = diagnostics.telling_columns(_MOST_COLUMNS)
    buttons = [f'<button type="button" data-k="{k}">{k}<small>{_chance(findings, k)}</small></button>' for k in ks]
    sampled = "" if diagnostics.sample.is_whole else "Pictures, typical values and sizes at other k come from a sample."
    return Template(_asset("page.html")).substitute(
        style=_asset("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        numbers=json.dumps(numbers_for(findings), separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        source=_text(source, 200),
        extent=f"{counted(findings.rows, 'row')}, {counted(len(findings.columns), 'column')} used",
        headline=_text(headline(findings)),
        meaning=_text(_meaning(findings)),
        reasons=_items([*findings.reasons, *on_k]),
        section="The rows" if findings.k == 1 else "The clusters",
        buttons="".join(buttons),
        profiles="".join(_cut(findings, k, columns) for k in ks),
        sampled=sampled,
        no_probabilities="" if findings.probabilities else "hidden",
        elbow=_text(conclusion(diagnostics.elbow)),
        methods=_methods(findings),
        surveyed=_surveyed(findings),
        columns=_text(listed([shortened(name) for name in findings.columns], 30)),
        notes=_items(note for note in findings.notes if note not in on_k),
        command=_text(command, 5000),
    )


def _chance(findings: Findings, k: int) -> str:
    return percent(findings.probabilities.get(k, 0)).replace("under ", "&lt;") if findings.probabilities else ""


def _surveyed(findings: Findings) -> str:
    if findings.method == "all":
        return ""
    clusterer = "the given clusterer" if findings.diagnostics.has_external_clusterer else "k-means"
    return f"Each on {clusterer}, for {counted(findings.diagnostics.surveyed_rows, 'row')}."


def _meaning(findings: Findings) -> str:
    if findings.confidence is None:
        return "This is the pick of one classic method, which gives no probability."
    advice = "The rows vary smoothly. They can still be cut into segments, but the borders would be a choice. "
    return (advice if findings.k == 1 else "") + (f"{rival(findings)}." if rival(findings) else "")


def _cut(findings: Findings, k: int, columns: list[str]) -> str:
    profiles, cut = findings.profiles(k), findings.diagnostics.cut(k)
    remark = (
        "" if k == findings.k else f'<p class="aside">This is k = {k}, for comparison. The answer is {findings.k}.</p>'
    )
    table = profile_table(profiles, cut.colours, columns)
    return f'<div data-level="{k}"{"" if k == findings.k else " hidden"}>{remark}{table}</div>'


def profile_table(profiles: list[ClusterProfile], colours: list[int], columns: list[str]) -> str:
    names = [_text(name, 40) for name in columns]
    rows = []
    for at, one in enumerate(profiles):
        kinds = {trait.column: trait.kind for trait in one.traits}
        cells = [
            f'<td class="{kinds.get(name, "")}" data-name="{shown}">{_text(figure(one.typical.get(name, "")))}</td>'
            for name, shown in zip(columns, names, strict=True)
        ]
        rows.append(
            f'<tr><th scope="row"><span style="color:{colour(colours[at])}">&#9632;</span> {one.cluster}</th>'
            f'<td class="size">{counted(one.size, "row")}, {one.share:.0%}</td>'
            f'<td class="words" style="text-align:left">{_text(one.description, 200)}</td>{"".join(cells)}</tr>'
        )
    head = "".join(
        f"<th>{name.replace('_', '_<wbr>')}</th>" for name in ["Cluster", "Size", "What sets it apart", *names]
    )
    return f'<table class="profiles"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table>'


def _methods(findings: Findings) -> str:
    survey, by_k = findings.diagnostics.survey, dict[int, list[str]]()
    for name, outcome in survey.picks.items():
        by_k.setdefault(outcome.k if outcome.found else 0, []).append(name)
    for name in survey.refusals:
        by_k.setdefault(0, []).append(name)
    rows = []
    for k, names in sorted(by_k.items(), key=lambda pair: pair[0] or 1e9):
        chips = "".join(f'<span title="{_text(METHODS[name].reading)}">{name}</span>' for name in names)
        rows.append(f'<div class="{"agrees" if k == findings.k else ""}"><b>{k or "none"}</b><p>{chips}</p></div>')
    return "".join(rows)


def notebook_summary(findings: Findings) -> str:
    """`tex2jax_ignore` and `mathjax_ignore` keep notebooks from reading a $ as mathematics."""
    profiles = findings.profiles()[:12]
    table = profile_table(profiles, list(range(findings.k)), findings.diagnostics.telling_columns(4))
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{_text(headline(findings))}</b> {_text(rival(findings))}</p>'
        f"<ul>{_items(findings.reasons)}</ul>{table}"
        f"<details><summary>What was done to the data</summary><ul>{_items(findings.notes)}</ul></details></div>"
    )
