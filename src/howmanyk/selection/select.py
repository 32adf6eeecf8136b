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
from howmanyk.selection.verdict import by_verdict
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


def select(data: Preprocessed, request: Request, context: Context) -> Selection:
    sample, ks = data.sample, request.ks
    if ks and ks[0] > sample.distinct_rows:
        raise InputError(f"{counted(sample.distinct_rows, 'distinct row')} cannot form {ks[0]} clusters")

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

    if request.method in METHODS:
        partitions = cluster_all_rows(ks or ks_to_survey(1, int((data.weights > 0).sum())))
        return by_method(request.method, partitions, sample, context.report)
    selection = by_verdict(sample, ks, context)
    k = selection.k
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
