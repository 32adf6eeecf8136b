"""The default way to choose k: the likeliest one that the caller allows, with its reasons."""

from dataclasses import replace

import numpy as np

from howmanyk.context import Context
from howmanyk.notes import Note, Option
from howmanyk.preprocessing.fitting import Sample
from howmanyk.selection.candidates import KMEANS
from howmanyk.selection.posterior import PLAUSIBLE, Posterior, is_near_the_limit
from howmanyk.selection.reasons import other_levels, reasons_for
from howmanyk.selection.selection import Selection

_FEW_ROWS = 30


def by_verdict(sample: Sample, ks: list[int] | None, context: Context) -> Selection:
    alike = Selection(
        k=ks[0] if ks else 1,
        probabilities={1: 1.0},
        reasons=[Note("all_alike")],
        sample=sample.exact,
        distinct_rows=min(sample.distinct_rows, len(sample.exact)),
        context=context.quiet(),
    )
    if (sample.dithered == sample.dithered[0]).all():
        return alike
    posterior = Posterior.of(sample.dithered, sample.distinct_rows, context)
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
        notes=[*notes, *_on_the_search(posterior, k), *_on_the_sample(sample, posterior, context)],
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


def _on_the_sample(sample: Sample, posterior: Posterior, context: Context) -> list[Note]:
    notes = []
    if other := sample.other_scale:
        k = Posterior.of(other.sample, sample.distinct_rows, context).k
        if k != posterior.k:
            notes.append(Note("scale_matters", option=Option("scale", other.scale), k=k))
    if len(sample.exact) < sample.distinct_rows:
        notes.append(Note("sampled", rows=len(sample.exact)))
    return notes
