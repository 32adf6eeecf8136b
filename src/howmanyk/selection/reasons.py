"""The evidence for the answer that is worth telling."""

import numpy as np

from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.kernels.clustering import Centered, group_means
from howmanyk.notes import Note
from howmanyk.preprocessing.encoders import Numbers
from howmanyk.preprocessing.fitting import Preprocessed
from howmanyk.selection.candidates import KMEANS, MIXTURE
from howmanyk.selection.measures import (
    CLEAR_Z,
    CONDUCTANCE,
    NARROW,
    SEPARATION,
    TIGHT,
    VALLEY_Z,
    WELL_APART,
    WIDE,
    measure,
)
from howmanyk.selection.posterior import ALIKE, Posterior

_CLEAR_DIP = 0.7  # of the peak density
_UNLIKE = 0.6  # ARI
_TELLING, _SILENT = 0.6, 0.1  # shares of a column's variance that lie between the clusters


def reasons_for(posterior: Posterior, k: int, exact: np.ndarray, distinct_rows: int) -> list[Note]:
    """Two or three. `exact` is the sample with no dither."""
    prediction = posterior.prediction
    best_mixture = 1 + int(prediction.feature("likelihood/mixture_behind")[MIXTURE].argmin())
    if k == 1:
        return _for_one_group(posterior, exact, best_mixture) if distinct_rows > 1 else [Note("all_alike")]
    if posterior.has_run_out:
        return [Note("many_small_groups")]
    clusters = _measures(posterior, k)
    reasons = [_on_borders(clusters)]
    if k == distinct_rows:
        reasons.append(Note("one_each", k=k))
    elif k < prediction.candidates.top and prediction.features.valid[:, k].any():
        finer = _measures(posterior, k + 1)
        if finer[:, VALLEY_Z].min() < CLEAR_Z <= clusters[:, VALLEY_Z].min():
            reasons.append(Note("next_split_has_no_gap", k=k + 1))
        elif finer[:, CONDUCTANCE].max() > 3 * clusters[:, CONDUCTANCE].max() + 0.002:
            reasons.append(Note("next_split_is_weaker", k=k + 1))
    if best_mixture == k:
        reasons.append(Note("mixture_agrees", k=k))
    if k <= prediction.candidates.top:
        agreements = adjusted_rand(prediction.candidates.labels[:, k - 1], posterior.labels(k), k)
        if 2 * (n_alike := int((agreements > ALIKE).sum())) > len(agreements):
            reasons.append(Note("families_agree", k=k, count=n_alike, total=len(agreements)))
    if k == posterior.k and posterior.probabilities[k - 1] < 0.5:
        reasons.append(Note("consensus", k=k))
    if len(reasons) < 2:
        reasons.append(Note("explained", share=_explained(posterior, k, exact)))
    return reasons[:3]


def has_clear_borders(posterior: Posterior, k: int) -> bool:
    """Whether gaps part the best k clusters."""
    prediction = posterior.prediction
    if posterior.has_run_out or k > prediction.candidates.top or not prediction.features.valid[:, k - 1].any():
        return False
    return bool(_measures(posterior, k)[:, CONDUCTANCE].max() < TIGHT)


def sole_column(posterior: Posterior, data: Preprocessed) -> list[Note]:
    """If the clusters differ in one of several measurements, and hardly in anything else."""
    first, rows = data.preprocessor.groups[0], posterior.prediction.geometry.rows
    if posterior.k == 1 or posterior.has_run_out or rows.shape[1] == 1 or not isinstance(first.encoder, Numbers):
        return []
    labels, scaled = posterior.labels(posterior.k), posterior.prediction.geometry.axes.scaler.transform(rows)
    means = group_means(scaled, np.ones(len(rows)), labels, posterior.k)
    sizes = np.bincount(labels, minlength=posterior.k)
    between = sizes @ np.square(means - sizes @ means / len(rows)) / len(rows)
    shares = between / np.maximum(scaled.var(axis=0, dtype=np.float64), 1e-300)
    best = int(shares.argmax())
    if best >= len(first.columns) or shares[best] < _TELLING or np.delete(shares, best).max() > _SILENT:
        return []
    values, counts = np.unique(data.dither.values[:, best], return_counts=True)
    if posterior.k == 2 and len(values) > 2 and np.abs(sizes - counts.max()).min() < 0.03 * counts.max():
        return [Note("sole_value", column=first.columns[best], value=float(values[counts.argmax()]))]
    return [Note("sole_column", column=first.columns[best])]


def _measures(posterior: Posterior, k: int) -> np.ndarray:
    """[cluster, measure], of the best partition into k."""
    geometry = posterior.prediction.geometry
    return measure(geometry.Z, geometry.graph, posterior.labels(k)[None].astype(np.int16), np.array([k]))[0]


def _explained(posterior: Posterior, k: int, exact: np.ndarray) -> float:
    rows = exact[posterior.prediction.geometry.kept]
    return Centered.of(rows, np.ones(len(rows))).explained_variance(posterior.labels(k), k)


def _on_borders(clusters: np.ndarray) -> Note:
    separation = float(clusters[:, SEPARATION].min())
    dip = float(np.minimum(clusters[:, NARROW], clusters[:, WIDE]).max())
    if separation >= WELL_APART:
        return Note("well_apart", separation=separation)
    if clusters[:, CONDUCTANCE].max() < TIGHT:
        return Note("parted_by_gaps")
    if dip < _CLEAR_DIP:
        return Note("parted_by_valleys", dip=dip)
    return Note("overlapping", separation=separation)


def _for_one_group(posterior: Posterior, exact: np.ndarray, best_mixture: int) -> list[Note]:
    reasons = [Note("no_valley") if _measures(posterior, 2)[:, VALLEY_Z].min() < CLEAR_Z else Note("chance_valley")]
    if best_mixture == 1:
        reasons.append(Note("one_component"))
    if np.median(posterior.prediction.candidates.agreement(KMEANS, 2)[1:]) < _UNLIKE:
        reasons.append(Note("families_disagree"))
    if len(reasons) < 2:
        reasons.append(Note("split_explains", share=_explained(posterior, 2, exact)))
    return reasons
