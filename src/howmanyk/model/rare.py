"""Clusters too rare to show in the sample. They are found among the rows that lie far from every other cluster."""

from dataclasses import replace

import numpy as np

from howmanyk.context import Context
from howmanyk.kernels.points import middle_of
from howmanyk.model.assigner import Assigner, lengths
from howmanyk.notes import Note
from howmanyk.preprocessing.fitting import Sample
from howmanyk.selection.posterior import Posterior
from howmanyk.selection.selection import Selection

_FEWEST_ROWS = 40
_WIDEST = 1.0  # in rim radii; background noise is far wider than a cluster
_CLEARANCE = 1.5  # times as far out, along the line between them, as the nearest cluster reaches
_LEAST_GAP = 0.6  # of its own length; a heavy tail is long, and starts where its cluster ends
_STRAGGLERS = 0.1  # of its size may lie just nearer in; a piece of a tail has more there than itself


def rare_groups(assigner: Assigner, sample: np.ndarray, far_rows: np.ndarray, context: Context) -> list[np.ndarray]:
    """The scaled rows of each. None, if the far rows are nothing but tails and noise."""
    distinct, rims = len(np.unique(far_rows, axis=0)), assigner.rim_radii
    if distinct < _FEWEST_ROWS:
        return []
    posterior = Posterior.of(Sample(exact=far_rows, dithered=far_rows, distinct_rows=distinct), context.quiet())
    labels = Assigner.fit(posterior.partition(far_rows, posterior.k, context)).predict(far_rows)
    scaled, known = assigner.scaler.transform(far_rows), assigner.assign(sample)
    groups = []
    for rows in (_core(scaled[labels == group]) for group in range(posterior.k)):
        if len(rows) >= _FEWEST_ROWS and np.median(lengths(rows - middle_of(rows))) < _WIDEST * np.median(rims):
            nearest = int(lengths(assigner.medians - middle_of(rows)).argmin())
            origin = assigner.medians[nearest]
            if _stands_clear(rows - origin, known.scaled[known.clusters == nearest] - origin, scaled - origin):
                groups.append(rows)
    return groups


def _stands_clear(rows: np.ndarray, cluster: np.ndarray, far_rows: np.ndarray) -> bool:
    """Along the line from the nearest cluster's median, which is the origin. In many columns only that shows a gap."""
    middle = middle_of(rows)
    direction = middle / max(float(np.linalg.norm(middle)), 1e-300)
    low, high = np.quantile(rows @ direction, [0.1, 0.9])  # further out, a few stray rows would decide
    inner, outer = low - (high - low) / 4, high + (high - low) / 4
    reach = np.quantile(np.append(cluster @ direction, 0), 0.99)
    if inner <= _CLEARANCE * reach or inner - reach < _LEAST_GAP * (outer - inner):
        return False
    along = far_rows @ direction
    is_in_line = lengths(far_rows - np.outer(along, direction)) <= 2 * np.median(lengths(rows - middle))
    between = is_in_line & (along < inner) & (along > min(inner - (outer - inner) / 2, 0.75 * inner))
    return bool(between.sum() <= _STRAGGLERS * len(rows))


def counting_rare_clusters(selection: Selection, count: int) -> Selection:
    found, k = Note("rare_clusters", count=count), selection.k + count
    shifted = {one + count: probability for one, probability in selection.probabilities.items() if probability}
    return replace(
        selection,
        k=k,
        unrestricted_k=k,
        probabilities=dict.fromkeys(range(1, count + 1), 0.0) | shifted,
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
