"""Choose k in the way that the caller asked for."""

from dataclasses import dataclass, replace

from howmanyk.aliases import Metric
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.kernels.clusterers import Clusterer, KMeans
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.table import METHODS
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.selection.classic import by_method, ks_to_survey, survey
from howmanyk.selection.partition import clusterer_partition
from howmanyk.selection.selection import Selection
from howmanyk.selection.verdict import best_verdict
from howmanyk.wording import counted


@dataclass(frozen=True, kw_only=True)
class Request:
    ks: list[int] | None
    method: str  # "auto", "all", or one of METHODS
    metric: Metric
    clusterer: Clusterer | None

    def __post_init__(self) -> None:
        if self.metric == "precomputed":
            raise InputError("estimate needs the rows themselves; for distances use sweep or Sweep.from_labels")
        if self.metric not in ("euclidean", "cosine") and self.method not in METHODS:
            raise InputError(
                f"the verdict takes the metric 'euclidean' or 'cosine'; for {self.metric!r}, name a method too"
            )

    @property
    def cosine(self) -> bool:
        return self.metric == "cosine"


def select(choices: list[Preprocessed], request: Request, context: Context) -> tuple[Preprocessed, Selection]:
    """Of two ways to prepare the table, the second is taken if only it shows clusters."""
    distinct = choices[0].sample.distinct_rows
    choices = [one for one in choices if not request.ks or request.ks[0] <= one.sample.distinct_rows]
    if request.ks and not choices:
        raise InputError(f"{counted(distinct, 'distinct row')} cannot form {request.ks[0]} clusters")
    data, verdict = choices[0], None
    if request.method not in METHODS:
        data, verdict = best_verdict(choices, request.ks, context)
    return data, _select(data, verdict, request, context)


def _select(data: Preprocessed, verdict: Selection | None, request: Request, context: Context) -> Selection:
    sample, ks = data.sample, request.ks

    def cluster_all_rows(ks: list[int], with_neighbours: bool = True) -> Partitions:
        used = slice(None) if data.weights.all() else data.weights > 0
        return Partitions.made_by(
            request.clusterer or KMeans(),
            data.matrix(used),
            weights=data.weights[used],
            ks=ks,
            metric="euclidean" if request.cosine else request.metric,  # the rows already have unit length
            context=context,
            with_neighbours=with_neighbours,
        )

    if verdict is None:
        partitions = cluster_all_rows(ks or ks_to_survey(1, int((data.weights > 0).sum())))
        return by_method(request.method, partitions, sample, context.report)
    selection, k = verdict, verdict.k
    if request.method == "all":
        partitions = cluster_all_rows(ks or ks_to_survey(k, len(sample.exact)))
        selection = replace(selection, survey=survey(partitions, report=context.report))
    if request.clusterer is None:
        return selection
    return replace(
        selection,
        notes=[*selection.notes, Note("labels_by_clusterer")],
        clusterer=request.clusterer,
        known={k: clusterer_partition(cluster_all_rows([k], with_neighbours=False), k, sample.exact)},
    )
