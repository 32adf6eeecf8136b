"""A result as plain text."""

from collections.abc import Sequence

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.thresholds import Rule
from howmanyk.methods.examination import Examination
from howmanyk.views.findings import Findings
from howmanyk.views.profiles import ClusterProfile, overall_of, profiles_of
from howmanyk.views.sentences.answers import UNSURE
from howmanyk.views.sentences.descriptions import outcome_in, value_in
from howmanyk.views.sentences.elbows import conclusion
from howmanyk.views.sentences.rules import in_words
from howmanyk.views.tree import Branch, tree_of
from howmanyk.wording import counted, cut_short, figure, listed, percent, printable, rate, shortened

_MOST_CLUSTERS, _MOST_COLUMNS, _MOST_COMPARED = 12, 40, 8
_MOST_TOPICS, _MOST_CHILDREN, _TEXT_WIDTH = 40, 3, 100


def headline(findings: Findings) -> str:
    answer = "No clusters: 1 group" if findings.k == 1 else f"{findings.k} clusters"
    if findings.confidence is None:
        return f"{answer}, by {findings.method}"
    selection = findings.fit.selection
    if not selection.is_verdict:
        if selection.unrestricted_k == 1:
            why = "the best cut of data with no clusters"
        elif selection.asked:
            why = "the best in the range asked for" if len(selection.asked) > 1 else "as asked for"
        else:
            why = "the most useful cut"
        return f"{counted(findings.k, 'segment')}, {why}"
    low, high = findings.interval
    if findings.confidence < UNSURE and low < high:
        return f"About {answer} ({low} to {high})"
    return f"{answer} ({percent(findings.confidence)} sure)"


def rival(findings: Findings) -> str:
    if not findings.runner_up or findings.confidence is None or not findings.fit.selection.is_verdict:
        return ""
    if findings.confidence < UNSURE:
        return f"No one k is sure: {findings.k} itself has {percent(findings.confidence)}"
    return f"Runner-up: {findings.runner_up} ({percent(findings.probabilities[findings.runner_up])})"


def _profile_lines(profiles: Sequence[ClusterProfile]) -> list[str]:
    table = [["  Cluster", "Rows", "Share", "Stability", "What sets it apart"]]
    for one in profiles:
        stability = "" if one.stability is None else f"{one.stability:.2f}"
        table.append([f"  {one.title}", f"{one.size:,}", f"{one.share:.0%}", stability, one.description])
    is_measured = any(one.stability is not None for one in profiles)
    [head, *rows] = _aligned([row if is_measured else row[:3] + row[4:] for row in table])
    lines, n_texts = [head], 2 if len(profiles) <= _MOST_CLUSTERS else 1
    for one, row in zip(profiles, rows, strict=True):
        lines += [row, *(f'      "{cut_short(" ".join(text.split()), _TEXT_WIDTH)}"' for text in one.texts[:n_texts])]
    return lines


def _tree_lines(branches: list[Branch], indent: str = "  ") -> list[str]:
    most = _MOST_TOPICS if any(one.cluster is not None or one.children for one in branches) else _MOST_CHILDREN
    lines, shown = [], branches[:most]
    for one in shown:
        is_last = one is branches[-1]
        one = one.children[0] if len(one.children) == 1 else one
        lines.append(f"{indent}{'`- ' if is_last else '|- '}{one.title} {one.description}")
        lines += _tree_lines(one.children, indent + ("   " if is_last else "|  "))
    return lines + ([f"{indent}`- and {len(branches) - most} more"] if len(branches) > most else [])


def _cut_lines(findings: Findings, cut: Cut) -> list[str]:
    diagnostics = findings.diagnostics
    most = _MOST_TOPICS if diagnostics.sample.terms else _MOST_CLUSTERS
    profiles = profiles_of(diagnostics, cut, with_stability=True)[:most]
    lines = _profile_lines(profiles)
    if rest := cut.sizes[most:]:
        lines.append(f"  and {len(rest)} more, of {min(rest):,} to {max(rest):,} rows")
    overall = overall_of(diagnostics, diagnostics.sample.described)
    if outcomes := [name for name in diagnostics.sample.described if name in overall.typical]:
        table = [["  Cluster", *map(shortened, outcomes)]]
        for one, title in [*((one, one.title) for one in profiles), (overall, "all rows")]:
            table.append([f"  {title}", *(outcome_in(one, overall, name) for name in outcomes)])
        lines += ["Outcomes:", *_aligned(table)]
    return lines


def _comparison_lines(findings: Findings, shown: int) -> list[str]:
    table = [["    k", "Probability", "Stability", "Smallest", "Explained"]]
    for row in findings.diagnostics.compare(findings.ks_to_show(shown, _MOST_COMPARED)):
        k, probability = f"  {'>' if row.k == shown else ' '} {row.k}", percent(row.probability or 0)
        table.append([k, probability, f"{row.stability:.2f}", rate(row.smallest), f"{row.explained:.0%}"])
    return ["Choosing k:", *_aligned(table)] if len(table) > 2 else []


def summary(findings: Findings) -> str:
    diagnostics = findings.diagnostics
    lines, suggested = [headline(findings), *filter(None, [rival(findings)])], diagnostics.suggested
    if findings.k > 1:
        lines += [f"Of {counted(findings.rows, 'row')}:", *_cut_lines(findings, diagnostics.cut())]
    else:
        lines.append(f"Size: {findings.sizes[0]:,} of {counted(findings.rows, 'row')}")
    if findings.levels and findings.k <= _MOST_TOPICS and not diagnostics.is_slow_to_refit:
        level = findings.levels[0]  # three levels would fill the screen
        lines += [f"Levels, at k = {listed(sorted([findings.k, level]))}:", *_tree_lines(tree_of(diagnostics, [level]))]
    lines += _bullets("Since the earlier model:", findings.changes_in_words)
    lines += _bullets("Why:", findings.reasons)
    if suggested:
        option = "`--segments`" if findings.as_flags else "`.segments`, or the command's `--segments`,"
        estimated = "" if diagnostics.sample.is_whole else ", by a sample"
        lines.append(f"The most useful cut is into {suggested.k} segments{estimated}. {option} labels the rows by it:")
        lines += _cut_lines(findings, suggested)
    if findings.probabilities and not diagnostics.is_slow_to_refit:
        lines += _comparison_lines(findings, suggested.k if suggested else findings.k)
    lines.append(f"Columns: {listed(findings.columns, 12)}")
    lines += _bullets("Notes:", findings.notes)
    if findings.method == "all":
        rows = [["verdict", findings.k, ""]]
        rows += [[name, one.k, " ".join(one.notes)] for name, one in findings.outcomes.items()]
        rows += [[name, "-", why] for name, why in findings.refusals.items()]
        lines += ["", *_aligned([["Method", "k", ""], *rows])]
    return "\n".join(map(printable, lines))


def assignment_summary(
    rows: int, titles: list[str], sizes: list[int], original_shares: list[float], notes: list[str]
) -> str:
    table = [["  Cluster", "Rows", "Share", "Originally"]]
    counts = [*zip(titles, sizes, strict=True), ("none", rows - sum(sizes))]
    for (cluster, size), before in zip(counts, [*original_shares, abs(1 - sum(original_shares))], strict=True):
        if size or cluster != "none":
            table.append([f"  {cluster}", f"{size:,}", f"{size / rows:.0%}", f"{before:.0%}"])
    lines = [f"Assigned {counted(rows, 'row')} to {counted(len(sizes), 'cluster')}:", *_aligned(table)]
    return "\n".join(map(printable, [*lines, *_bullets("Notes:", notes)]))


def _bullets(title: str, sentences: list[str]) -> list[str]:
    return [title, *(f"  - {one}" for one in sentences)] if sentences else []


def profile_text(profiles: Sequence[ClusterProfile], overall: ClusterProfile, described: list[str]) -> str:
    """The descriptions, then each column's typical value or rate in each cluster, and the shares of some totals."""
    names, everyone = list(overall.typical), [*profiles, overall]
    table = [["Cluster", *(shortened(one.title, 20) for one in profiles), "all rows"]]
    for name in dict.fromkeys([*names[:_MOST_COLUMNS], *(name for name in described if name in names)]):
        table.append([shortened(name), *(value_in(one, overall, name) for one in everyone)])
        if name in described and name in overall.means:
            table.append(["  mean", *(figure(one.means.get(name, "")) for one in everyone)])
        if name in described and name in overall.totals:
            table.append(["  share of total", *(rate(one.totals.get(name, 0)) for one in everyone)])
    rest = [f"and {len(names) - _MOST_COLUMNS:,} more columns"] if len(names) > _MOST_COLUMNS else []
    return "\n".join(map(printable, [*_profile_lines(profiles), "", *_aligned(table), *rest]))


def rules_text(rules: Sequence[Rule], names: dict[int, str], accuracy: float, breaks: list[float] | None) -> str:
    table = [["  Cluster", "Right", "Covers", "Rule"]]
    for rule in rules:
        title = f"  {rule.cluster} {names.get(rule.cluster, '')}".rstrip()
        table.append([title, f"{rule.precision:.0%}", f"{rule.coverage:.0%}", in_words(rule)])
    lines = [f"Rules, right for {accuracy:.0%} of the rows:", *_aligned(table)]
    lines += [f"Break points: {', '.join(f'{value:.15g}' for value in breaks)}"] if breaks else []
    return "\n".join(map(printable, lines))


def elbow_summary(elbow: Examination) -> str:
    groups = [
        {f"{factor:g}": picks for factor, picks in elbow.by_units.items()},
        {f"{aspect:g}": picks for aspect, picks in elbow.by_aspect.items()},
        {f"{low}:{high}": picks for (low, high), picks in elbow.by_range.items()},
    ]
    rows: list[list[object]] = [["", "", "data times", "height over width", "range of k"]]
    rows.append(["Rule", "k", *map(" ".join, groups)])
    for rule in elbow.by_aspect[1]:
        moves = [
            " ".join(str(picks.get(rule, " ") or "-").ljust(len(title)) for title, picks in group.items())
            for group in groups
        ]
        rows.append([rule, elbow.picks.get(rule, " ") or "-", *moves])
    lines = [*_aligned(rows), ""]
    if fit := elbow.hyperbola:
        lines.append(f"Fitted a / x^b: a = {fit.a:.6g}, b = {fit.b:.3f}; its curvature peaks at x* = {fit.peak:.3g}.")
    if explained := elbow.explained_variance:
        shares = [f"{k}: {share:.0%}" for k, share in explained.items()]
        lines.append(f"Explained variance: {listed(shares, 12)}.")
    return "\n".join([*lines, conclusion(elbow)])


def _aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "   ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
