"""The default way to choose k: the likeliest one that the caller allows, with its reasons."""

from dataclasses import replace

import numpy as np

from howmanyk.context import Context
from howmanyk.notes import Note, Option
from howmanyk.preprocessing.fitting import Preprocessed, Sample
from howmanyk.selection.candidates import KMEANS
from howmanyk.selection.posterior import PLAUSIBLE, Posterior, is_near_the_limit
from howmanyk.selection.reasons import other_levels, reasons_for
from howmanyk.selection.selection import Selection

_FEW_ROWS = 30
_CLEAR = 0.2  # the probability of "no clusters" under which the second choice of columns is taken


def best_verdict(choices: list[Preprocessed], ks: list[int] | None, context: Context) -> tuple[Preprocessed, Selection]:
    data, posterior = choices[0], _posterior(choices[0].sample, context)
    notes = []
    if len(choices) > 1 and posterior and (rival := _posterior(choices[1].sample, context)):
        other = choices[1]
        if posterior.k == 1 and rival.probabilities[0] < _CLEAR:
            data, posterior, other, rival = other, rival, data, posterior
        if rival.k != posterior.k:
            categories = sorted(
                set(data.categories) ^ set(other.categories), key=[*data.categories, *other.categories].index
            )
            is_used = len(data.categories) > len(other.categories)
            notes.append(
                Note("categories_matter", columns=categories, used=is_used, k=rival.k, option=Option("columns"))
            )
    if data.other_scale and posterior:
        scale, preprocessor = data.other_scale
        rescaled = replace(data.sample, dithered=data.dither.draw(preprocessor, np.random.default_rng(context.seed)))
        if (rival := _posterior(rescaled, context)) and rival.k != posterior.k:
            notes.append(Note("scale_matters", option=Option("scale", scale), k=rival.k))
    selection = _by_verdict(data.sample, posterior, ks, context)
    if len(data.sample.exact) < data.sample.distinct_rows:
        notes.append(Note("sampled", rows=len(data.sample.exact)))
    return data, replace(selection, notes=[*selection.notes, *notes])


def _posterior(sample: Sample, context: Context) -> Posterior | None:
    if (sample.dithered == sample.dithered[0]).all():
        return None
    return Posterior.of(sample.dithered, sample.distinct_rows, sample.origin, context)


def _by_verdict(sample: Sample, posterior: Posterior | None, ks: list[int] | None, context: Context) -> Selection:
    alike = Selection(
        k=ks[0] if ks else 1,
        probabilities={1: 1.0},
        reasons=[Note("all_alike")],
        sample=sample.exact,
        distinct_rows=min(sample.distinct_rows, len(sample.exact)),
        context=context.quiet(),
    )
    if posterior is None:
        return alike
    allowed = [k for k in ks or [posterior.k] if k <= sample.distinct_rows]
    probabilities = dict.fromkeys(allowed, 0.0) | dict(enumerate(posterior.probabilities.tolist(), 1))
    k = posterior.k if posterior.k in allowed else _best_within(posterior, {k: probabilities[k] for k in allowed})
    levels = other_levels(posterior) if k == posterior.k else []
    notes = [Note("coarser_level" if level < k else "finer_level", k=k, level=level) for level in levels]
    return replace(
        alike,
        k=k,
        probabilities=dict(sorted(probabilities.items())),
        levels=levels,
        reasons=reasons_for(posterior),
        notes=[*notes, *_on_the_search(posterior, k)],
        posterior=posterior,
    )


def _best_within(posterior: Posterior, probabilities: dict[int, float]) -> int:
    """The k to use when the likeliest is not allowed: a likely one, or else the most natural cut."""
    searched = [k for k in probabilities if 1 < k <= posterior.candidates.top]
    if not searched:
        return min(probabilities, key=lambda k: abs(k - posterior.k))
    likeliest = max(probabilities, key=probabilities.__getitem__)
    if probabilities[likeliest] >= PLAUSIBLE:
        return likeliest
    if min(probabilities) > posterior.k > 1:
        return min(probabilities)
    if posterior.k > 1:
        separations = posterior.feature("valley/separation least")
        return max(searched, key=lambda k: separations[posterior.families[k - 1], k - 1] + np.log(k))
    ratios = posterior.feature("compactness/drop_ratio")[KMEANS]
    return max(searched, key=lambda k: ratios[k - 1])


def _on_the_search(posterior: Posterior, k: int) -> list[Note]:
    size, width = posterior.geometry.rows.shape
    notes = []
    if k != posterior.k:
        notes.append(Note("only_a_cut", k=k) if posterior.k == 1 else Note("outside_range", k=k, likeliest=posterior.k))
    if is_near_the_limit(posterior.k):
        notes.append(Note("search_ran_out", top=posterior.candidates.top))
    if size < max(_FEW_ROWS, width + 1):
        notes.append(Note("few_rows", rows=size, columns=width))
    return notes
