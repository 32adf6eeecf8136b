"""A result as plain text."""

from collections.abc import Sequence

from howmanyk.methods.examination import Examination
from howmanyk.views.findings import ClusterProfile, Findings
from howmanyk.views.sentences.elbows import conclusion
from howmanyk.wording import counted, figure, listed, percent, printable, shortened

_MOST_CLUSTERS = 12
_UNSURE = 0.5


def headline(findings: Findings) -> str:
    answer = "No clusters: 1 group" if findings.k == 1 else f"{findings.k} clusters"
    if findings.confidence is None:
        return f"{answer}, by {findings.method}"
    if findings.k != (unrestricted := findings.fit.selection.unrestricted_k):
        why = "the best cut of data with no clusters" if unrestricted == 1 else "the best in the range asked for"
        return f"{counted(findings.k, 'segment')}, {why}"
    low, high = findings.interval
    if findings.confidence < _UNSURE and low < high:
        return f"About {answer} ({low} to {high})"
    return f"{answer} ({percent(findings.confidence)} sure)"


def rival(findings: Findings) -> str:
    if not findings.runner_up or findings.confidence is None:
        return ""
    if findings.k == findings.fit.selection.unrestricted_k and findings.confidence < _UNSURE:
        return f"No one k is sure: {findings.k} itself has {percent(findings.confidence)}"
    share = findings.probabilities[findings.runner_up]
    return f"{'Likelier' if share > findings.confidence else 'Runner-up'}: {findings.runner_up} ({percent(share)})"


def _bars(findings: Findings) -> list[str]:
    likeliest = sorted(findings.probabilities, key=lambda k: (k != findings.k, -findings.probabilities[k]))[:5]
    shown = {
        k: findings.probabilities[k]
        for k in sorted(likeliest)
        if k in likeliest[:2] or findings.probabilities[k] >= 0.02
    }
    return _aligned([[f"  k = {k}", "#" * round(30 * share), percent(share)] for k, share in shown.items()])


def profile_lines(profiles: list[ClusterProfile]) -> list[str]:
    return _aligned([[f"  {one.cluster}", f"{one.size:,}", f"{one.share:.0%}", one.description] for one in profiles])


def summary(findings: Findings) -> str:
    lines = [headline(findings), *filter(None, [rival(findings)]), *_bars(findings)]
    if findings.k > 1:
        lines.append(f"Sizes, of {counted(findings.rows, 'row')}:")
        lines += profile_lines(findings.profiles()[:_MOST_CLUSTERS])
        if rest := findings.sizes[_MOST_CLUSTERS:]:
            lines.append(f"  and {len(rest)} more, of {rest[-1]:,} to {rest[0]:,} rows")
    else:
        lines.append(f"Size: {findings.sizes[0]:,} of {counted(findings.rows, 'row')}")
    lines += _bullets("Why:", findings.reasons)
    lines.append(f"Columns: {listed(findings.columns, 12)}")
    lines += _bullets("Notes:", findings.notes)
    if findings.method == "all":
        rows = [["verdict", findings.k, ""]]
        rows += [[name, one.k, " ".join(one.notes)] for name, one in findings.outcomes.items()]
        rows += [[name, "-", why] for name, why in findings.refusals.items()]
        lines += ["", *_aligned([["Method", "k", ""], *rows])]
    return "\n".join(map(printable, lines))


def assignment_summary(rows: int, sizes: list[int], original_shares: list[float], notes: list[str]) -> str:
    table = [["  Cluster", "Rows", "Share", "Originally"]]
    counts = [*enumerate(sizes), ("none", rows - sum(sizes))]
    for (cluster, size), before in zip(counts, [*original_shares, abs(1 - sum(original_shares))], strict=True):
        if size or cluster != "none":
            table.append([f"  {cluster}", f"{size:,}", f"{size / rows:.0%}", f"{before:.0%}"])
    lines = [f"Assigned {counted(rows, 'row')} to {counted(len(sizes), 'cluster')}:", *_aligned(table)]
    return "\n".join(map(printable, [*lines, *_bullets("Notes:", notes)]))


def _bullets(title: str, sentences: list[str]) -> list[str]:
    return [title, *(f"  - {one}" for one in sentences)] if sentences else []


def profile_text(profiles: list[ClusterProfile]) -> str:
    """The descriptions, then each column's typical value in each cluster."""
    names = list(dict.fromkeys(name for one in profiles for name in one.typical))
    rows = [
        [shortened(name), *(shortened(figure(one.typical.get(name, "")), 20) for one in profiles)]
        for name in names[:40]
    ]
    table = _aligned([["Cluster", *(one.cluster for one in profiles)], *rows])
    return "\n".join(map(printable, [*profile_lines(profiles), "", *table]))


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
