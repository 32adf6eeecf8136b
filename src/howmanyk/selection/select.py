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
from howmanyk.preprocessing.metrics import BUILT_IN
from howmanyk.selection.classic import by_method, ks_to_survey, survey
from howmanyk.selection.segmenter import Segmenter
from howmanyk.selection.selection import Selection
from howmanyk.selection.verdict import best_verdict
from howmanyk.wording import counted


@dataclass(frozen=True, kw_only=True)
class Request:
    ks: list[int] | None
    method: str  # "auto", "all", or one of METHODS
    metric: Metric
    clusterer: Clusterer | None
    min_size: float | None = None  # a share of the rows, or from 1 up a number of them

    def __post_init__(self) -> None:
        if self.min_size is not None and (self.names_a_method or self.clusterer is not None):
            raise InputError("a named method or another clusterer makes its own sizes", keyword="min_size")

    @property
    def names_a_method(self) -> bool:
        return self.method in METHODS

    @property
    def scoring_metric(self) -> Metric:
        """A named method only scores by another metric. Every other one is built into the rows' coordinates."""
        return self.metric if self.names_a_method and self.metric not in BUILT_IN else "euclidean"


def select(choices: list[Preprocessed], request: Request, context: Context) -> tuple[Preprocessed, Selection]:
    """A named method picks within the range of k. The verdict ignores it, and leaves it to `choose_segments`."""
    distinct, ks = choices[0].sample.distinct_rows, request.ks
    choices = [one for one in choices if not ks or ks[0] <= one.sample.distinct_rows]
    if ks and not choices:
        raise InputError(f"{counted(distinct, 'distinct row')} cannot form {ks[0]} clusters")

    if request.names_a_method:
        data = choices[0]
        partitions = cluster_all_rows(data, request, ks or ks_to_survey(1, int((data.weights > 0).sum())), context)
        return data, by_method(request.method, partitions, data.sample, Segmenter.of(data, None, context), context)

    data, selection = best_verdict(choices, request.min_size, context)
    if request.method == "all":
        partitions = cluster_all_rows(data, request, ks or ks_to_survey(selection.k, len(data.sample.exact)), context)
        selection = replace(selection, survey=survey(partitions, report=context.report))
    if request.clusterer is not None:
        notes = [*selection.notes, Note("labels_by_clusterer")]
        selection = replace(selection, notes=notes, clusterer=request.clusterer)
    return data, selection


def cluster_all_rows(
    data: Preprocessed, request: Request, ks: list[int], context: Context, with_neighbours: bool = True
) -> Partitions:
    rows, weights = data.all_rows()
    return Partitions.made_by(
        request.clusterer or KMeans(),
        rows,
        weights=weights,
        ks=ks,
        metric=request.scoring_metric,
        context=context,
        with_neighbours=with_neighbours,
    )
