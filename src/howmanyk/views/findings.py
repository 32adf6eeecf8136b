"""The finished numbers and sentences that every view draws from."""

from dataclasses import asdict, dataclass

import numpy as np

from howmanyk.aliases import Labels
from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.methods.table import Pick
from howmanyk.model.fitting import Fit
from howmanyk.model.matching import Change
from howmanyk.notes import Note
from howmanyk.selection.posterior import shortest_interval
from howmanyk.selection.segmenter import FEW_SEGMENTS
from howmanyk.views.profiles import ClusterProfile, Json, profiles_of
from howmanyk.views.sentences import sentence
from howmanyk.views.sentences.segments import of_a_change


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One classic method's pick, and the scores behind it.

    Attributes
    ----------
    method : str
    k : int
    found : bool
        False if no k meets the method's rule, and `k` only stands in.
    scores, errors : dict of {int: float}
        For each k at which it is defined, the score, and its standard error if the method has one.
    details : dict
        Whatever else the method computes.
    notes : list of str

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.sweep([[0], [1], [10], [11], [12]], k=range(1, 4)).run("silhouette").k
    2
    """

    method: str
    k: int
    found: bool
    scores: dict[int, float]
    errors: dict[int, float]
    details: Json
    notes: list[str]

    @classmethod
    def of(cls, pick: Pick) -> "Outcome":
        return cls(
            method=pick.method,
            k=pick.k,
            found=pick.found,
            scores=pick.scores,
            errors=pick.errors,
            details=pick.details,
            notes=list(map(sentence, pick.notes)),
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Findings:
    method: str
    fit: Fit
    diagnostics: Diagnostics
    data_notes: list[Note]  # on reading, preprocessing and writing
    earlier_names: dict[int, str]  # of the model that the numbers come from
    as_flags: bool = False  # whether notes name the command's flags

    @property
    def k(self) -> int:
        return self.fit.selection.k

    @property
    def probabilities(self) -> dict[int, float]:
        return self.fit.selection.probabilities

    @property
    def confidence(self) -> float | None:
        return self.probabilities.get(self.k)

    @property
    def interval(self) -> tuple[int, int]:
        if not self.probabilities:
            return self.k, self.k
        return shortest_interval(self.probabilities, self.fit.selection.unrestricted_k)

    @property
    def runner_up(self) -> int | None:
        return max((k for k in self.probabilities if k != self.k), key=self.probabilities.__getitem__, default=None)

    @property
    def levels(self) -> list[int]:
        return self.fit.selection.levels

    @property
    def labels(self) -> Labels:
        return self.fit.labels

    @property
    def clusters(self) -> list[int]:
        return self.fit.model.numbers

    @property
    def names(self) -> dict[int, str]:
        return dict(self.fit.model.names)

    @property
    def changes(self) -> list[Change]:
        return self.fit.changes

    @property
    def changes_in_words(self) -> list[str]:
        return [of_a_change(change, self.earlier_names | self.names) for change in self.changes]

    @property
    def rows(self) -> int:
        return self.fit.rows

    @property
    def sizes(self) -> list[int]:
        return self.fit.sizes

    @property
    def centers(self) -> np.ndarray:
        return self.fit.centers

    @property
    def center_names(self) -> list[str]:
        return self.fit.center_names

    @property
    def inertia(self) -> float:
        return self.fit.inertia

    @property
    def columns(self) -> list[str]:
        return self.fit.model.preprocessor.columns

    @property
    def reasons(self) -> list[str]:
        return self.sentences(self.fit.selection.reasons)

    @property
    def notes(self) -> list[str]:
        return self.sentences([*self.fit.selection.notes, *self.data_notes])

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {name: Outcome.of(pick) for name, pick in self.fit.selection.survey.picks.items()}

    @property
    def refusals(self) -> dict[str, str]:
        return self.fit.selection.survey.refusals

    @property
    def picks(self) -> dict[str, int | None]:
        return {name: outcome.k for name, outcome in self.outcomes.items()} | dict.fromkeys(self.refusals)

    def sentences(self, notes: list[Note]) -> list[str]:
        return [sentence(note, self.as_flags) for note in notes]

    def profiles(self, k: int | None = None) -> list[ClusterProfile]:
        return profiles_of(self.diagnostics, self.diagnostics.cut(k))

    def compared_ks(self) -> list[int]:
        """The range that was asked for; or else the few segments that people use, and the answer's neighbours."""
        selection = self.fit.selection
        if selection.asked and len(selection.asked) > 1:
            return selection.asked
        rivals = [k for k in (selection.unrestricted_k, *selection.levels) if k <= selection.distinct_rows]
        return sorted({*FEW_SEGMENTS, *rivals, self.k - 1, self.k, self.k + 1} - {0, 1} | {min(self.k, *rivals, 2)})

    def ks_to_show(self, shown: int, count: int) -> list[int]:
        """Those of them that lie nearest to the k that is shown."""
        ks = [k for k in self.compared_ks() if k == self.k or shown / 4 <= k <= 4 * shown]
        return sorted(sorted(ks, key=lambda k: (k not in (shown, self.k), abs(k - shown)))[:count])

    def basics(self) -> Json:
        return {
            "k": self.k,
            "method": self.method,
            "confidence": self.confidence,
            "probabilities": dict(self.probabilities),
            "interval": list(self.interval),
            "runner_up": self.runner_up,
            "rows": self.rows,
            "columns": list(self.columns),
            "clusters": self.clusters,
            "names": self.names,
            "sizes": list(self.sizes),
            "outliers": self.fit.outliers,
            "center_names": self.center_names,
            "centers": np.where(np.isfinite(self.centers), self.centers, None).tolist(),  # type: ignore[call-overload]
            "changes": [asdict(change) for change in self.changes],
            "unlabelled": self.rows - sum(self.sizes),
            "reasons": self.reasons,
            "levels": list(self.levels),
            "notes": self.notes,
            "picks": self.picks,
            "scores": {name: outcome.scores for name, outcome in self.outcomes.items()},
        }
