"""Choose segments to act on: natural clusters if they are usable, and otherwise the finest cut that repeats."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from howmanyk.errors import InputError
from howmanyk.kernels.clustering import Centered
from howmanyk.notes import Note
from howmanyk.sampling import evenly
from howmanyk.selection.candidates import MANY_COLUMNS
from howmanyk.selection.partition import Partition
from howmanyk.selection.reasons import reasons_for
from howmanyk.selection.segmenter import FEW_SEGMENTS
from howmanyk.selection.selection import Selection
from howmanyk.selection.stability import Stability, stability
from howmanyk.wording import counted

REPEATS = 0.8  # the stability from which a cut, or one segment, is dependable
_WEAKEST = 0.7  # and no segment of such a cut is less stable than this
_ALMOST = 0.05  # if no cut repeats, one this much less stable than the best is as good
_LIKELY, _SURE = 0.2, 0.5
_MOST_TRIED = 12  # values of k; a longer range is thinned out
_FEWEST_ROWS = 8  # for each segment, unless the caller asks for that many


def are_usable(verdict: Selection) -> bool:
    """Whether the verdict's clusters can serve as segments. An unsure 2 gives way to a finer cut that repeats."""
    if not _are_large_enough(verdict):
        return False
    if verdict.k > 2 or verdict.clusterer or verdict.probabilities[2] >= _SURE or verdict.beats_a_cut:
        return True
    finer = _cuts(verdict, [k for k in _allowed(verdict, None) if k > 2], may_fail=True)
    return not any(map(_repeats, finer.values()))


def _repeats(cut: Stability) -> bool:
    return bool(cut.overall >= REPEATS and np.nanmin(cut.by_cluster) >= _WEAKEST)


def _are_large_enough(verdict: Selection) -> bool:
    if verdict.clusterer is not None:
        return verdict.k > 1
    has_rare_clusters = verdict.k > verdict.chosen.k
    if has_rare_clusters and verdict.segmenter.min_size is not None:
        return False
    return verdict.chosen.k > 1 and verdict.is_usable(verdict.chosen)


def choose_segments(verdict: Selection, ks: list[int] | None) -> Selection | None:
    """Among `ks`, or else from 2 up. None if the rows are all alike, and `ks` leaves that open."""
    segments = replace(verdict, asked=ks, labels_every_row=True)
    if ks is None and verdict.distinct_rows == 1:
        return None
    if ks is None and are_usable(verdict):
        return segments
    if ks is not None:
        segments = replace(segments, probabilities=_with_room_for(verdict, ks))
        if verdict.k in ks and (verdict.k == 1 or _is_kept(verdict, ks)):
            return segments
    if ks is None and (partition := _faint_communities(verdict)):
        return _at(segments, partition, [Note("consensus", k=partition.k)])

    allowed = _allowed(verdict, ks)
    if allowed == [1]:
        return _at(segments, verdict.partition(1), [Note("one_group_asked")])
    if natural := [k for k in allowed if verdict.is_natural(k) and k != verdict.k]:
        k = max(natural, key=lambda k: (verdict.probabilities.get(k, 0), k))
        assert verdict.posterior
        return _at(
            segments, verdict.partition(k), reasons_for(verdict.posterior, k, verdict.sample, verdict.distinct_rows)
        )
    if cuts := _cuts(verdict, [k for k in allowed if k > 1], may_fail=ks is None):
        k = _finest_that_repeats(verdict, cuts)
        return _at(segments, verdict.partition(k), _reasons(verdict, k, cuts))
    return None


def _is_kept(verdict: Selection, ks: list[int]) -> bool:
    """Even one large cluster and a clear small one are what someone who asks for exactly that many would expect."""
    is_sure = verdict.probabilities.get(verdict.k, 0) >= _SURE
    is_firm = verdict.clusterer is not None or verdict.is_firm
    return (is_firm and _are_large_enough(verdict)) or (len(ks) == 1 and is_sure and verdict.segmenter.min_size is None)


def _with_room_for(verdict: Selection, ks: list[int]) -> dict[int, float]:
    if not verdict.probabilities:
        return {}
    return dict(sorted(({k: 0.0 for k in ks if k <= verdict.distinct_rows} | verdict.probabilities).items()))


def _allowed(verdict: Selection, ks: list[int] | None) -> list[int]:
    segmenter = verdict.segmenter
    if ks is None:
        ks = [k for k in FEW_SEGMENTS if k == 2 or k * _FEWEST_ROWS <= segmenter.copies.sum()]
    if not (fitting := [k for k in ks if k * segmenter.least(k) <= 1]):
        raise InputError(f"{counted(ks[0], 'segment')} cannot each hold {segmenter.least(ks[0]):.1%}", "min_size")
    possible = [k for k in fitting if k <= verdict.distinct_rows] or fitting[:1]
    return evenly(np.array(possible), _MOST_TRIED).tolist()


def _faint_communities(verdict: Selection) -> Partition | None:
    """In many columns, classes that are too faint for the verdict still show in the neighbours."""
    posterior = verdict.posterior
    if not posterior or not posterior.communities or not posterior.consensus or verdict.sample.shape[1] < MANY_COLUMNS:
        return None
    if verdict.clusterer is not None or verdict.k > 1 or not (best := posterior.consensus.best()):
        return None
    partition = posterior.partition(verdict.sample, best.k, verdict.context)
    return partition if verdict.is_usable(partition, may_be_small=False) else None


def _cuts(verdict: Selection, ks: list[int], may_fail: bool) -> dict[int, Stability]:
    """The values of k that the rows can be cut into, with segments that are large enough if any are."""
    segmenter, cuts, too_small = verdict.segmenter, dict[int, Stability](), dict[int, Stability]()
    for k in ks:
        with suppress(*[InputError] if may_fail or cuts or too_small else []):
            labels = verdict.partition(k).label(segmenter.rows)
            found = stability(verdict, labels[segmenter.compared], k, verdict.partition(k).is_cut)
            is_small = verdict.clusterer is None and segmenter.shares(labels, k).min() < segmenter.least(k) - 1e-9
            (too_small if is_small else cuts)[k] = found
    return cuts or too_small


def _finest_that_repeats(verdict: Selection, cuts: dict[int, Stability]) -> int:
    repeating = [k for k, one in cuts.items() if _repeats(one)]
    if likely := [k for k in repeating if k > 2 and verdict.probabilities.get(k, 0) >= _LIKELY]:
        return max(likely)
    finer = {k: one.overall for k, one in cuts.items() if k > 2}
    if max(repeating, default=2) == 2 and max(finer.values(), default=0) >= REPEATS - 2 * _ALMOST:
        repeating = [k for k, overall in finer.items() if overall >= max(finer.values()) - _ALMOST / 2]
    steadiest = max(one.overall for one in cuts.values())
    return max(repeating or [k for k, one in cuts.items() if one.overall >= steadiest - _ALMOST])


def _reasons(verdict: Selection, k: int, cuts: dict[int, Stability]) -> list[Note]:
    segmenter, overall = verdict.segmenter, cuts[k].overall
    labels = verdict.partition(k).label(segmenter.rows)
    reasons = [
        Note("cut_explains", k=k, share=Centered.of(segmenter.rows, segmenter.weights).explained_variance(labels, k)),
        Note("cut_repeats" if overall >= REPEATS else "cut_varies", stability=overall),
    ]
    if len(cuts) > 1:
        reasons.append(
            Note("finest_that_repeats" if overall >= REPEATS else "steadiest", low=min(cuts), high=max(cuts))
        )
    return reasons


def _at(segments: Selection, partition: Partition, reasons: list[Note]) -> Selection:
    k, likeliest = partition.k, segments.k
    if likeliest == 1:
        note = Note("only_a_cut", k=k)
    elif segments.asked and likeliest not in segments.asked:
        note = Note("outside_range", k=k, likeliest=likeliest)
    elif _are_large_enough(segments):
        note = Note("no_firm_clusters", k=k, likeliest=likeliest)
    else:
        note = Note("too_small_to_use", likeliest=likeliest)
    return replace(segments, k=k, chosen=partition, is_verdict=False, levels=[], reasons=reasons, notes_on_k=[note])
