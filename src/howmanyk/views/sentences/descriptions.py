"""What sets a cluster apart, and how it fares on an outcome, in a few words."""

from collections import defaultdict
from collections.abc import Sequence

from howmanyk.diagnostics.profiles import CLEAR, ClusterSummary, Trait
from howmanyk.wording import figure, listed, rate, shortened

_MOST_CONTRASTS, _MOST_WORDS = 2, 6
_LONGEST_NAME = 120
_YES = {"1", "yes", "y", "true"}


def descriptions(clusters: Sequence[ClusterSummary], outcomes: Sequence[str] = ()) -> list[str]:
    """Clusters that would read the same get their values in the column that parts them most."""
    parts, named = [_parts(cluster) for cluster in clusters], [set(outcomes) for _ in clusters]
    gists = [_gist(cluster) for cluster in clusters]
    for _ in range(_MOST_CONTRASTS):
        alike = defaultdict[frozenset[str], list[int]](list)
        for at, gist in enumerate(gists):
            alike[frozenset(gist)].append(at)
        for group in (group for group in alike.values() if len(group) > 1):
            column, words = _contrast([clusters[at] for at in group], named[group[0]])
            for at, one in zip(group, words, strict=False):
                if parts[at] and parts[at][-1].endswith(f" {column}") and one.startswith(f"{column} "):
                    parts[at][-1] += f" ({one.removeprefix(f'{column} ')})"
                else:
                    parts[at].append(one)
                gists[at].append(one)
                named[at].add(column)
    plain = "all the rows" if len(clusters) == 1 else "close to the average in every column"
    return ["; ".join(own) or plain for own in parts]


def by_example(cluster: ClusterSummary, examples: list[str]) -> str:
    """For clusters of texts, embeddings or distances, which no column need tell apart."""
    parts = _parts(cluster)
    if not cluster.words and examples:
        parts.append(f"around {listed([shortened(one) for one in examples])}")
    return "; ".join(parts) or "no word or column sets it apart"


def _cited(cluster: ClusterSummary) -> list[Trait]:
    most = {("mostly",): 2, ("around",): 2, ("high", "low", "mid"): 4}
    return [one for kinds, count in most.items() for one in [t for t in cluster.traits if t.kind in kinds][:count]]


def _gist(cluster: ClusterSummary) -> list[str]:
    """The same words in another order tell nothing apart."""
    return [*cluster.words[:_MOST_WORDS], *(f"{one.kind} {one.column} {one.level}" for one in _cited(cluster))]


def _parts(cluster: ClusterSummary) -> list[str]:
    cited = _cited(cluster)
    parts = [", ".join(cluster.words[:_MOST_WORDS])] if cluster.words else []
    parts += [_of_a_level(one.column, one.level, one.share) for one in cited if one.kind == "mostly"]
    parts += [f"{_named(one.column)} around {one.level}" for one in cited if one.kind == "around"]
    measured = [one for one in cited if one.kind in ("high", "low", "mid")]
    for kind in dict.fromkeys(one.kind for one in measured):
        degree = "" if measured[0].strength >= CLEAR else "somewhat "
        parts.append(f"{degree}{kind} {listed([_named(one.column) for one in measured if one.kind == kind])}")
    return parts


def _contrast(clusters: list[ClusterSummary], passed: set[str]) -> tuple[str, list[str]]:
    """The column in which these differ most, and words for each of them."""
    first, spans = clusters[0], dict[tuple[str, str | None], float]()
    for name in (name for name in first.ranks if name not in passed):
        if all(name in one.ranks for one in clusters):
            spans[name, None] = max(one.ranks[name] for one in clusters) - min(one.ranks[name] for one in clusters)
    for name in (name for name in first.rates if name not in passed):
        for level in first.rates[name]:
            shares = [one.rates.get(name, {}).get(level, 0) for one in clusters]
            spans[name, level] = (max(shares) - min(shares)) / 2
    if not any(spans.values()):
        return "", []
    name, most = max(spans, key=spans.__getitem__)
    if most is None:
        return name, [f"{_named(name)} around {figure(one.typical[name])}" for one in clusters]
    return name, [_of_a_level(name, most, one.rates.get(name, {}).get(most, 0)) for one in clusters]


def _named(text: str) -> str:
    return shortened(text, _LONGEST_NAME)


def _of_a_level(column: str, level: str, share: float) -> str:
    """A code means nothing without its column, so there the column comes first."""
    column, level = _named(column), _named(level)
    return f"{share:.0%} {level} ({column})" if level[:1].isalpha() else f"{share:.0%} {column} = {level}"


def telling_level(overall: ClusterSummary, column: str) -> str | None:
    """Of two levels, the one whose rate says it all: "yes", or else the rarer."""
    shares = overall.rates.get(column, {})
    if len(shares) != 2:
        return None
    return next((level for level in shares if level.lower() in _YES), min(shares, key=shares.__getitem__))


def value_in(cluster: ClusterSummary, overall: ClusterSummary, column: str) -> str:
    """A rate for a flag or a category, and otherwise the typical value."""
    if column not in cluster.rates:
        return figure(cluster.typical.get(column, ""))
    shares = cluster.rates[column]
    level = telling_level(overall, column) or max(shares, key=shares.__getitem__)
    return rate(shares.get(level, 0)) + ("" if level == "1" and len(shares) == 2 else f" {shortened(level, 24)}")


def outcome_in(cluster: ClusterSummary, overall: ClusterSummary, column: str) -> str:
    """For an amount, its mean and the cluster's share of its total."""
    if column not in cluster.means:
        return value_in(cluster, overall, column)
    has_share = column in cluster.totals and cluster is not overall
    return f"mean {figure(cluster.means[column])}" + (f", {rate(cluster.totals[column])} of total" if has_share else "")
