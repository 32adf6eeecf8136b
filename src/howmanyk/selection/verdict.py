"""The default way to choose k: the answer with the least expected error that the caller allows, with its reasons."""

from dataclasses import replace
from functools import partial

import numpy as np

from howmanyk.context import Context
from howmanyk.notes import Note, Option
from howmanyk.preprocessing.fitting import Preprocessed, Sample
from howmanyk.selection.candidates import KMEANS, MANY_COLUMNS, TOPS
from howmanyk.selection.levels import other_levels
from howmanyk.selection.posterior import PLAUSIBLE, Posterior
from howmanyk.selection.prediction import Prediction
from howmanyk.selection.reasons import reasons_for, sole_column
from howmanyk.selection.selection import Selection

_FEW_ROWS = 30
_CLEAR = 0.2  # the probability of "no clusters" under which the second choice of columns is taken
_SEGMENTS = range(2, 9)  # to cut data that show no clusters at all


def best_verdict(choices: list[Preprocessed], ks: list[int] | None, context: Context) -> tuple[Preprocessed, Selection]:
    """Of two ways to prepare the table, the second is taken if only it shows clusters."""
    data, notes = choices[0], []
    if _are_alike(data.sample):
        return data, _selection(data.sample, ks[0] if ks else 1, context)
    posterior = _posterior(data, context)
    if len(choices) > 1 and not _are_alike(choices[1].sample):
        other = choices[1]
        other_k = Prediction.of(other.sample, context).k
        if posterior.k == 1 and other_k > 1:
            rival = _posterior(other, context)
            other_k = rival.k
            if rival.probabilities[0] < _CLEAR:
                data, posterior, other, other_k = other, rival, data, 1
        if _differs(other_k, posterior):
            notes.append(_on_categories(data.categories, other.categories, other_k))
    if data.other_scale and (posterior.communities is None or data.sample.exact.shape[1] < MANY_COLUMNS):
        scale, preprocessor = data.other_scale
        other_k = Prediction.of(replace(data.sample, dithered=data.dither.draw(preprocessor, 0)), context).k
        if _differs(other_k, posterior):
            notes.append(Note("scale_matters", option=Option("scale", scale), k=other_k))
    if len(data.sample.exact) < data.sample.distinct_rows:
        notes.append(Note("sampled", rows=len(data.sample.exact)))
    return data, _by_verdict(data, posterior, ks, notes, context)


def _are_alike(sample: Sample) -> bool:
    return bool((sample.dithered == sample.dithered[0]).all())


def _posterior(data: Preprocessed, context: Context) -> Posterior:
    return Posterior.of(
        data.sample, context, partial(data.dither.draw, data.preprocessor) if data.dither.matters else None
    )


def _differs(other_k: int, posterior: Posterior) -> bool:
    """The other k is by the network alone, so only a k that the network did not give here either is news."""
    return other_k != posterior.k and (other_k == 1 or other_k != posterior.prediction.k)


def _on_categories(used: list[str], other: list[str], k: int) -> Note:
    columns = [name for name in (*used, *other) if (name in used) != (name in other)]
    return Note("categories_matter", columns=columns, used=len(used) > len(other), k=k, option=Option("columns"))


def _selection(sample: Sample, k: int, context: Context) -> Selection:
    return Selection(
        k=k,
        unrestricted_k=1,
        probabilities={1: 1.0},
        reasons=[Note("all_alike")],
        sample=sample.exact,
        distinct_rows=min(sample.distinct_rows, len(sample.exact)),
        context=context.quiet(),
    )


def _by_verdict(
    data: Preprocessed, posterior: Posterior, ks: list[int] | None, notes: list[Note], context: Context
) -> Selection:
    sample = data.sample
    allowed = [k for k in ks or [posterior.k] if k <= sample.distinct_rows]
    k = posterior.k if posterior.k in allowed else _best_within(posterior, allowed)
    levels = other_levels(posterior) if k == posterior.k else []
    on_levels = [Note("coarser_level" if level < k else "finer_level", k=k, level=level) for level in levels]
    probabilities = dict.fromkeys(allowed, 0.0) | dict(enumerate(posterior.probabilities.tolist(), 1))
    return replace(
        _selection(sample, k, context),
        unrestricted_k=posterior.k,
        probabilities=dict(sorted(probabilities.items())),
        levels=levels,
        reasons=[*sole_column(posterior, data), *reasons_for(posterior, sample.distinct_rows)][:3],
        notes=[*on_levels, *_on_the_search(posterior), *notes],
        posterior=posterior,
    )


def segments_k(selection: Selection, ks: list[int] | None) -> int | None:
    """The best k from 2 up, for data whose answer is 1. None if their rows are all alike."""
    posterior = selection.posterior
    allowed = [k for k in ks or [] if k > 1] or list(_SEGMENTS)
    if not (allowed := [k for k in allowed if k <= selection.distinct_rows]):
        return None
    if posterior and posterior.communities and posterior.consensus and not ks and (best := posterior.consensus.best()):
        return best.k
    return _best_within(posterior, allowed) if posterior else allowed[0]


def _best_within(posterior: Posterior, ks: list[int]) -> int:
    """The k to use when the answer is not allowed: a likely one, or else the most natural cut."""
    prediction = posterior.prediction
    likely = [k for k in ks if k <= len(posterior.probabilities) and posterior.probabilities[k - 1] >= PLAUSIBLE]
    if likely:
        best = posterior.consensus.best(likely) if posterior.consensus else None
        return best.k if best else max(likely, key=lambda k: posterior.probabilities[k - 1])
    if not (searched := [k for k in ks if 1 < k <= prediction.candidates.top]):
        return min(ks, key=lambda k: abs(k - posterior.k))
    if min(ks) > posterior.k > 1:
        return min(ks)
    if posterior.k > 1:
        separations = prediction.feature("valley/separation least")
        return max(searched, key=lambda k: separations[prediction.families[k - 1], k - 1] + np.log(k))
    ratios = prediction.feature("compactness/drop_ratio")[KMEANS]
    return max(searched, key=lambda k: ratios[k - 1])


def _on_the_search(posterior: Posterior) -> list[Note]:
    size, width = posterior.prediction.geometry.rows.shape
    notes = [Note("search_ran_out", top=TOPS[-1])] if posterior.has_run_out else []
    if size < max(_FEW_ROWS, width + 1):
        notes.append(Note("few_rows", rows=size, columns=width))
    return notes
