"""The small tables that a result gives: its profile, and its rules."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from howmanyk.diagnostics.thresholds import Rule
from howmanyk.views.profiles import ClusterProfile, Json, tidy_records
from howmanyk.views.sentences.rules import as_case, in_words
from howmanyk.views.terminal import profile_text, rules_text

if TYPE_CHECKING:
    import pandas


class Profile(list[ClusterProfile]):
    """A list with a `ClusterProfile` for each cluster. It prints as a table.

    Attributes
    ----------
    overall : ClusterProfile
        The same for all rows together, to compare with.

    Examples
    --------
    >>> import howmanyk
    >>> profile = howmanyk.estimate("examples/customers.csv").profile()
    >>> [cluster.typical["plan"] for cluster in profile][:2]
    ['basic', 'family']
    """

    def __init__(self, clusters: Iterable[ClusterProfile], overall: ClusterProfile, described: list[str]) -> None:
        super().__init__(clusters)
        self.overall = overall
        self._described = described

    def to_dict(self) -> list[Json]:
        """Give a dict for each cluster, in types that `json` accepts."""
        return [one.to_dict() for one in self]

    def to_records(self) -> list[Json]:
        """Give the rows of `to_frame` as dicts, for Polars or any other library."""
        return tidy_records(self, self.overall)

    def to_frame(self) -> pandas.DataFrame:
        """Give a tidy pandas frame, with a row for each cluster, column and statistic.

        Returns
        -------
        DataFrame
            Its columns are cluster, name, column, statistic, level, value and all_rows.

        Examples
        --------
        >>> import howmanyk
        >>> frame = howmanyk.estimate("examples/customers.csv").profile().to_frame()
        >>> frame[frame.statistic == "median"].pivot(index="column", columns="cluster", values="value").shape
        (4, 4)
        """
        import pandas

        return pandas.DataFrame(self.to_records())

    def __repr__(self) -> str:
        return profile_text(self, self.overall, self._described)

    def _repr_html_(self) -> str:
        from howmanyk.views.report.page import notebook_profile

        return notebook_profile(self, self.overall)


class Rules(list[Rule]):
    """A list of short rules that give nearly the same clusters. It prints as a table.

    Each has a `cluster`, its `conditions`, its `precision` (how often it is right) and its `coverage` of that cluster.

    Attributes
    ----------
    accuracy : float
        The share of the labelled rows that the rules put in their own cluster.
    breaks : list of float or None
        The thresholds in ascending order, if the rules use one numeric column alone.

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.estimate([[1], [2], [3], [21], [22], [23]], k=2).rules().breaks
    [10.0]
    """

    def __init__(self, rules: Iterable[Rule], names: dict[int, str]) -> None:
        super().__init__(rules)
        self._names = names

    @property
    def accuracy(self) -> float:
        return min(1.0, sum(rule.share * rule.precision for rule in self))

    @property
    def breaks(self) -> list[float] | None:
        conditions = [one for rule in self for one in rule.conditions]
        if len({one.column for one in conditions}) != 1 or conditions[0].kind != "number":
            return None
        return sorted({one.up_to for one in conditions if np.isfinite(one.up_to)})

    def to_sql(self, names: bool = False) -> str:
        """Give the rules as one CASE expression, in standard SQL.

        Parameters
        ----------
        names : bool, default False
            Give each cluster's name in place of its number.

        Returns
        -------
        str
            A row that meets no rule, for a missing value, gets -1; or NULL with `names`.

        Examples
        --------
        >>> import howmanyk
        >>> print(howmanyk.estimate({"age": [1, 2, 3, 21, 22, 23]}, k=2).rules().to_sql())
        CASE
          WHEN "age" <= 10 THEN 0
          WHEN "age" > 10 THEN 1
          ELSE -1
        END
        """
        return as_case(self, self._names if names else None)

    def to_dict(self) -> Json:
        """Give the rules in words and in SQL, in types that `json` accepts."""
        rules = [asdict(rule) | {"conditions": in_words(rule)} for rule in self]
        return {"accuracy": self.accuracy, "breaks": self.breaks, "rules": rules, "sql": self.to_sql()}

    def __repr__(self) -> str:
        return rules_text(self, self._names, self.accuracy, self.breaks)
