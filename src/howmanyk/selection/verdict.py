"""The default way to choose k: the answer with the least expected error, with its reasons."""

from dataclasses import replace
from functools import partial

from howmanyk.context import Context
from howmanyk.notes import Note, Option
from howmanyk.preprocessing.fitting import Preprocessed, Sample
from howmanyk.selection.candidates import MANY_COLUMNS, TOPS
from howmanyk.selection.levels import other_levels
from howmanyk.selection.partition import kmeans_partition
from howmanyk.selection.posterior import Posterior
from howmanyk.selection.prediction import Prediction
from howmanyk.selection.reasons import reasons_for, sole_column
from howmanyk.selection.segmenter import Segmenter
from howmanyk.selection.selection import Selection

_FEW_ROWS = 30
_CLEAR = 0.2  # the probability of "no clusters" under which the second choice of columns is taken


def best_verdict(
    choices: list[Preprocessed], min_size: float | None, context: Context
) -> tuple[Preprocessed, Selection]:
    """Of two ways to prepare the table, the second is taken if only it shows clusters."""
    data, notes = choices[0], []
    if _are_alike(data.sample):
        return data, _all_alike(data, min_size, context)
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
    return data, _by_verdict(data, posterior, min_size, notes, context)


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


def _all_alike(data: Preprocessed, min_size: float | None, context: Context) -> Selection:
    return Selection(
        k=1,
        chosen=kmeans_partition(data.sample.exact, 1, context),
        unrestricted_k=1,
        probabilities={1: 1.0},
        reasons=[Note("all_alike")],
        sample=data.sample.exact,
        distinct_rows=1,
        segmenter=Segmenter.of(data, min_size, context),
        context=context.quiet(),
    )


def _by_verdict(
    data: Preprocessed, posterior: Posterior, min_size: float | None, notes: list[Note], context: Context
) -> Selection:
    sample, k = data.sample, posterior.k
    return Selection(
        k=k,
        chosen=posterior.partition(sample.exact, k, context),
        unrestricted_k=k,
        probabilities=dict(enumerate(posterior.probabilities.tolist(), 1)),
        levels=other_levels(posterior),
        reasons=[*sole_column(posterior, data), *reasons_for(posterior, k, sample.exact, sample.distinct_rows)][:3],
        notes=[*_on_the_search(posterior), *notes],
        sample=sample.exact,
        distinct_rows=min(sample.distinct_rows, len(sample.exact)),
        segmenter=Segmenter.of(data, min_size, context, posterior.prediction.geometry.axes),
        posterior=posterior,
        context=context.quiet(),
    )


def _on_the_search(posterior: Posterior) -> list[Note]:
    size, width = posterior.prediction.geometry.rows.shape
    notes = [Note("search_ran_out", top=TOPS[-1])] if posterior.has_run_out else []
    if size < max(_FEW_ROWS, width + 1):
        notes.append(Note("few_rows", rows=size, columns=width))
    return notes
