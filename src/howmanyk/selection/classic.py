"""Choose k by a named method, or ask every method."""

from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.table import METHODS, run
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Sample
from howmanyk.progress import Report, silent
from howmanyk.selection.partition import clusterer_partition
from howmanyk.selection.segmenter import Segmenter
from howmanyk.selection.selection import Selection, Survey

_DEFAULT_TOP = 20


def ks_to_survey(expected: int, rows: int) -> list[int]:
    """A range with room above the expected k, since several methods never pick its top."""
    return list(range(1, min(max(_DEFAULT_TOP, int(1.25 * expected) + 4), max(2, rows // 2)) + 1))


def by_method(name: str, partitions: Partitions, sample: Sample, segmenter: Segmenter, context: Context) -> Selection:
    context.report(f"scoring by {name}")
    pick, ks = run(name, partitions), partitions.ks
    notes = list(pick.notes)
    if 1 not in pick.scores and ks[0] == 1:
        notes.append(Note("cannot_answer_one", method=name))
    if pick.k == max(pick.scores) and len(ks) > 1:
        notes.append(Note("top_of_range"))
    return Selection(
        k=pick.k,
        chosen=clusterer_partition(partitions, pick.k, sample.exact),
        unrestricted_k=pick.k,
        reasons=[Note("method_pick", method=name, low=ks[0], high=ks[-1])],
        notes=notes,
        survey=Survey({name: pick}),
        sample=sample.exact,
        distinct_rows=min(sample.distinct_rows, len(sample.exact)),
        segmenter=segmenter,
        clusterer=partitions.clusterer,
        metric=partitions.metric,
        context=partitions.context,
    )


def survey(partitions: Partitions, names: list[str] | None = None, report: Report = silent) -> Survey:
    found = Survey()
    for name in METHODS if names is None else names:
        report(f"scoring by {name}")
        try:
            found.picks[name] = run(name, partitions)
        except InputError as refusal:
            found.refusals[name] = str(refusal)
    return found
