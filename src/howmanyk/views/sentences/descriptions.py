"""What sets a cluster apart, in a few words."""

from howmanyk.diagnostics.profiles import ClusterSummary, Trait
from howmanyk.wording import listed, shortened


def description(cluster: ClusterSummary) -> str:
    parts = [_of_a_category(one) for one in cluster.traits if one.kind == "mostly"][:2]
    parts += [f"{shortened(one.column)} around {one.level}" for one in cluster.traits if one.kind == "around"][:2]
    measured = [one for one in cluster.traits if one.kind in ("high", "low")][:4]
    for kind in dict.fromkeys(one.kind for one in measured):
        parts.append(f"{kind} {listed([shortened(one.column) for one in measured if one.kind == kind])}")
    return "; ".join(parts) or ("all the rows" if cluster.share > 0.9 else "no single column sets it apart")


def _of_a_category(trait: Trait) -> str:
    """A code means nothing without its column, so there the column comes first."""
    column, level = shortened(trait.column), shortened(trait.level)
    return f"{trait.share:.0%} {level} ({column})" if level[:1].isalpha() else f"{trait.share:.0%} {column} = {level}"
