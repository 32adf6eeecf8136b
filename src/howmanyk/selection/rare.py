"""Clusters too rare to show in the sample. They are found among the rows that lie far from every other cluster."""

from dataclasses import replace

import numpy as np

from howmanyk.kernels.points import middle_of
from howmanyk.selection.assigner import lengths
from howmanyk.selection.decide import Verdict, labeller_at, weigh_sample
from howmanyk.wording import counted

_FEWEST_ROWS = 40


def with_rare_clusters(
    verdict: Verdict, outskirts: np.ndarray, ks: list[int] | None, seed: int, threads: int
) -> Verdict:
    """The same verdict, if the outskirts hold nothing but tails and noise."""
    distinct = len(np.unique(outskirts, axis=0))
    if distinct < _FEWEST_ROWS:
        return verdict
    posterior, main = weigh_sample(outskirts, distinct, seed, threads, lambda stage: None), verdict.labeller
    groups = labeller_at(posterior, outskirts, posterior.k, seed, threads)[0].label(outskirts)
    scaled, found = main.scaler.transform(outskirts), []
    for group in range(posterior.k):
        rows = _core(scaled[groups == group])
        if len(rows) >= _FEWEST_ROWS:
            # A piece of a tail reaches in to the rim that cut it off, and background noise is far wider than a cluster.
            clearance = np.min(
                [lengths(rows - middle) / rim for middle, rim in zip(main.middles, main.rims, strict=True)], axis=0
            )
            radius = np.median(lengths(rows - middle_of(rows)))
            if np.quantile(clearance, 0.2) > 1.2 and radius < 0.9 * np.median(main.rims[np.isfinite(main.rims)]):
                found.append(rows)
    k = verdict.k + len(found)
    if not found or (ks is not None and k not in ks):
        return verdict
    note = f"Found {counted(len(found), 'rare cluster')} far from the others, too small to show in the sample."
    return replace(
        verdict,
        k=k,
        probabilities={one + len(found): share for one, share in verdict.probabilities.items()},
        labeller=main.with_islands(found),
        reasons=[note, *(f"In the sample: {reason[0].lower()}{reason[1:]}" for reason in verdict.reasons[:2])],
        levels=[],
        notes=[one for one in verdict.notes if "sample of" in one] + [note],
    )


def _core(rows: np.ndarray) -> np.ndarray:
    """Without the tail rows of other clusters that came along."""
    if not len(rows):
        return rows
    distances = lengths(rows - middle_of(rows))
    return rows[distances <= 3 * np.median(distances)]
