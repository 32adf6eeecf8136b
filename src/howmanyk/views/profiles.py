"""Profiles of the clusters, as users get them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.diagnostics.profiles import ClusterSummary
from howmanyk.views.sentences.descriptions import by_example, descriptions

Json = dict[str, Any]  # as `json` accepts it
_WIDEST_EXAMPLE = 100  # columns


@dataclass(frozen=True, kw_only=True)
class ClusterProfile(ClusterSummary):
    """What one cluster is like.

    Attributes
    ----------
    cluster : int
        Its label.
    name : str or None
    size : int
    share : float
        Of all rows.
    description : str
        What sets it apart, in words.
    traits : list of Trait
        The same, the strongest first. Each has a `column`, a `kind` and a `strength` from 0 to 1.
    stability : float or None
        How well it comes back in resamples of the rows, as a Jaccard index: 1 if it always does. None for a cluster
        that is too rare to tell, or that the caller's clusterer made.
    typical : dict of {str: float or str}
        Each column's median, or its commonest level.
    means : dict of {str: float}
    rates : dict of {str: dict of {str: float}}
        For each flag and category, the share of each level among the rows that have one.
    totals : dict of {str: float}
        Its share of each column's sum, such as revenue.
    ranks : dict of {str: float}
        For each column, the mean share of all rows that lie below one of its own. A half is average.
    words : list of str
        For texts, the words and phrases that set it apart.
    texts : list of str
        And a few typical ones.
    examples : list of dict
        The cells of a few typical rows.
    members : list of int
        Those rows' positions in the table, from 0. Empty for streamed data.

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.estimate("examples/customers.csv").profile()[2].description
    'high age; mid basket and income; low visits'
    """

    name: str | None = None
    description: str = ""
    stability: float | None = None
    texts: list[str]
    examples: list[dict[str, float | str | None]]

    @property
    def title(self) -> str:
        return str(self.cluster) if self.name is None else f"{self.cluster} {self.name}"

    def to_dict(self) -> Json:
        """Give it in types that `json` accepts."""
        return vars(self) | {"traits": [asdict(trait) for trait in self.traits]}


def profiles_of(
    diagnostics: Diagnostics, cut: Cut, *, with_stability: bool = False, every_column: bool = False
) -> list[ClusterProfile]:
    sample, brief = diagnostics.sample, diagnostics.summaries(cut)
    is_wide = len(diagnostics.sample.table.numeric) > len(brief[0].typical)
    summaries = diagnostics.summaries(cut, every_column=True) if every_column and is_wide else brief
    is_measured = with_stability and not diagnostics.is_slow_to_refit
    stabilities = diagnostics.stability(cut).by_cluster if is_measured else np.full(cut.k, np.nan)
    names = (sample.whole_rows.value or sample.table).names
    shown = names if len(names) <= _WIDEST_EXAMPLE else [name for name in names if name in sample.described]
    profiles, words = [], descriptions(brief, sample.only_described)
    for summary, description, stability in zip(summaries, words, stabilities, strict=True):
        members = [] if sample.positions is None else sample.positions[summary.members].tolist()
        profile = ClusterProfile(
            **vars(replace(summary, members=members)),
            name=cut.names.get(summary.cluster),
            description=by_example(summary, _row_names(sample, summary.members)) if sample.is_opaque else description,
            texts=[text for text in map(sample.text, summary.members if sample.texts else []) if text],
            stability=None if np.isnan(stability) else float(stability),
            examples=[sample.cells(row, shown) for row in summary.members] if shown else [],
        )
        profiles.append(profile)
    return profiles


def _row_names(sample: DisplaySample, rows: list[int]) -> list[str]:
    names = [sample.cells(row, [sample.row_names]).get(sample.row_names) for row in rows] if sample.row_names else []
    if all(names) and names:
        return list(map(str, names))
    return [] if sample.positions is None or sample.texts else [f"row {row}" for row in sample.positions[rows]]


def overall_of(diagnostics: Diagnostics, columns: Collection[str] = ()) -> ClusterProfile:
    summary = vars(replace(diagnostics.overall(columns), members=[]))
    return ClusterProfile(**summary, name="all rows", description="all the rows", texts=[], examples=[])


def tidy_records(profiles: Sequence[ClusterProfile], overall: ClusterProfile) -> list[Json]:
    """One for each cluster, column and statistic."""
    of_all = {(column, statistic, level): value for column, statistic, level, value in _statistics(overall)}
    return [
        {
            "cluster": one.cluster,
            "name": one.name,
            "column": column,
            "statistic": statistic,
            "level": level,
            "value": value,
            "all_rows": of_all.get((column, statistic, level)),
        }
        for one in profiles
        for column, statistic, level, value in _statistics(one)
    ]


def _statistics(one: ClusterProfile) -> Iterator[tuple[str | None, str, str | None, float | None]]:
    yield from [
        (None, "size", None, one.size),
        (None, "share", None, one.share),
        (None, "stability", None, one.stability),
    ]
    for column, typical in one.typical.items():
        if not isinstance(typical, str):
            yield column, "median", None, typical
        if column in one.means:
            yield column, "mean", None, one.means[column]
        if column in one.totals:
            yield column, "share of total", None, one.totals[column]
        yield from ((column, "rate", level, share) for level, share in one.rates.get(column, {}).items())
