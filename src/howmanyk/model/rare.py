"""Clusters too rare to show in the sample. They are found among the rows that lie far from every other cluster."""

from dataclasses import replace

import numpy as np

from howmanyk.context import Context
from howmanyk.kernels.points import middle_of
from howmanyk.model.assigner import UNBOUNDED, Assigner, lengths
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Origin
from howmanyk.selection.posterior import Posterior
from howmanyk.selection.selection import Selection

_FEWEST_ROWS = 40
_CLEARANCE = 1.2  # in rim radii; a piece of a tail reaches in to the rim that cut it off
_WIDEST = 0.9  # in rim radii; background noise is far wider than a cluster


def rare_groups(assigner: Assigner, far_rows: np.ndarray, context: Context) -> list[np.ndarray]:
    """The scaled rows of each. None, if the far rows are nothing but tails and noise."""
    distinct, rims = len(np.unique(far_rows, axis=0)), assigner.rim_radii
    if distinct < _FEWEST_ROWS:
        return []
    posterior = Posterior.of(far_rows, distinct, Origin(), context.quiet())
    labels = Assigner.fit(posterior.partition(far_rows, posterior.k, context)).predict(far_rows)
    scaled, groups = assigner.scaler.transform(far_rows), []
    for group in range(posterior.k):
        rows = _core(scaled[labels == group])
        if len(rows) < _FEWEST_ROWS:
            continue
        clearances = np.min([lengths(rows - at) / rim for at, rim in zip(assigner.medians, rims, strict=True)], axis=0)
        radius = np.median(lengths(rows - middle_of(rows)))
        if np.quantile(clearances, 0.2) > _CLEARANCE and radius < _WIDEST * np.median(rims[rims < UNBOUNDED / 2]):
            groups.append(rows)
    return groups


def counting_rare_clusters(selection: Selection, count: int) -> Selection:
    found = Note("rare_clusters", count=count)
    return replace(
        selection,
        k=selection.k + count,
        probabilities={k + count: probability for k, probability in selection.probabilities.items()},
        reasons=[found, *(Note("in_the_sample", reason=reason) for reason in selection.reasons[:2])],
        levels=[],
        notes=[*(note for note in selection.notes if note.kind == "sampled"), found],
    )


def _core(rows: np.ndarray) -> np.ndarray:
    """Without the tail rows of other clusters that came along."""
    if not len(rows):
        return rows
    distances = lengths(rows - middle_of(rows))
    return rows[distances <= 3 * np.median(distances)]
