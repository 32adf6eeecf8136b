"""What `howmanyk.estimate` returns."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from howmanyk.diagnostics.profiles import ClusterProfile
from howmanyk.errors import InputError
from howmanyk.io.blocks import Collection
from howmanyk.io.outputs import PAGES, check_output, replacing
from howmanyk.preprocessing.sparse import Basis
from howmanyk.selection.census import RowLabeller
from howmanyk.views.findings import Findings
from howmanyk.views.report.page import notebook_summary, page, profile_table
from howmanyk.views.terminal import profile_text, summary


class Profile(list[ClusterProfile]):
    """One entry for each cluster. It prints as a table."""

    def to_dict(self) -> list[dict[str, Any]]:
        return [asdict(one) | {"description": one.description} for one in self]

    def __repr__(self) -> str:
        return profile_text(self)

    def _repr_html_(self) -> str:
        return profile_table(self, list(range(len(self))), list(self[0].typical)[:12])


@dataclass(frozen=True, eq=False, repr=False)
class Result(Findings):
    """The answer for one table."""

    source: str  # the file's name, or what kind of data it was
    call: str  # the code that repeats the run
    _labeller: RowLabeller
    _basis: Basis | None  # for sparse data

    def predict(self, rows: Any) -> Any:
        """The cluster of each new row, by the same steps that gave `labels`."""
        if hasattr(rows, "to_delayed"):
            return Collection.of(rows).map(self._labeller)
        return self._labeller(self._basis.table(rows) if self._basis else rows)

    def profile(self, k: int | None = None) -> Profile:
        """Each cluster's size, its typical values in the table's own units, and what sets it apart."""
        return Profile(self.diagnostics.profiles(k))

    def plot(self, kind: str = "overview", ax: Any = None, **options: Any) -> Any:
        """Draw a picture, and return its axes; for the overview, its figure.

        The kinds are overview, clusters, probabilities, groups, elbow, hyperbola, aspects, silhouettes, scores,
        scatter, scatter3d, distributions and flow.
        """
        from howmanyk.views.plots.overview import PLOTS

        if kind not in PLOTS:
            raise InputError(f"unknown plot {kind!r}; the plots are {', '.join(PLOTS)}")
        return PLOTS[kind](self, ax, **options)

    def to_html(self, path: str | os.PathLike[str] | None = None, *, command: str | None = None) -> str:
        """The report as one self-contained page, also written to `path` if that is given."""
        if path is not None:
            check_output(Path(path), PAGES)
        text = page(self, self.source, command or self.call)
        if path is not None:
            with replacing(Path(path)) as draft:
                draft.write_text(text, "utf-8")
        return text

    def __repr__(self) -> str:
        basis = f"method={self.method!r}" if self.confidence is None else f"confidence={self.confidence:.2f}"
        return f"Result(k={self.k}, {basis}, rows={self.rows})"

    def __str__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        return notebook_summary(self)
