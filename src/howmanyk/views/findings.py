"""The finished numbers that every view draws from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.methods.table import Outcome


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    k: int
    method: str
    probabilities: dict[int, float]  # empty for a named method
    labels: Any  # an array; or a lazy Dask array or series, if the data were one
    rows: int
    sizes: list[int]
    centers: np.ndarray  # [cluster, numeric column of the table], in the table's units
    inertia: float  # the sum of squared distances to the clusters' means, after scaling
    columns: list[str]
    reasons: list[str]
    levels: list[int]  # other values of k at which the same data nest
    notes: list[str]
    outcomes: dict[str, Outcome]  # of the classic methods that were run
    refusals: dict[str, str]  # why others do not apply
    diagnostics: Diagnostics

    @property
    def confidence(self) -> float | None:
        """The probability that `k` is right. A named method has none."""
        return self.probabilities.get(self.k)

    @property
    def picks(self) -> dict[str, int | None]:
        """Each classic method's k, or None where it does not apply."""
        return {name: outcome.k for name, outcome in self.outcomes.items()} | dict.fromkeys(self.refusals)

    @property
    def runner_up(self) -> int | None:
        """The next most likely k."""
        return max((k for k in self.probabilities if k != self.k), key=self.probabilities.__getitem__, default=None)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the labels, in types that `json` accepts."""
        return {
            "k": self.k,
            "method": self.method,
            "confidence": self.confidence,
            "probabilities": dict(self.probabilities),
            "runner_up": self.runner_up,
            "rows": self.rows,
            "columns": list(self.columns),
            "sizes": list(self.sizes),
            "unlabelled": self.rows - sum(self.sizes),
            "reasons": list(self.reasons),
            "levels": list(self.levels),
            "notes": list(self.notes),
            "picks": self.picks,
            "scores": {name: outcome.scores for name, outcome in self.outcomes.items()},
        }
