"""The evidence for the likeliest k that is worth telling, and the other levels at which its clusters nest."""

import numpy as np

from howmanyk.kernels.agreement import contingency
from howmanyk.notes import Note
from howmanyk.selection.candidates import KMEANS, MIXTURE
from howmanyk.selection.measures import CONDUCTANCE, NARROW, SEPARATION, SQUARES, VALLEY_Z, WIDE
from howmanyk.selection.posterior import ALIKE, Posterior

_CLEAR_Z = 2.5  # a valley this many standard errors deep is no accident
_WELL_APART = 4  # standard deviations, at which two normal groups share 2% of their rows
_TIGHT = 0.005  # conductance
_CLEAR_DIP = 0.7  # of the peak density
_UNLIKE = 0.6  # ARI
_NESTED = 0.96  # of the rows stay with the rest of their finer cluster
_LIKELY_LEVEL = 0.15


def reasons_for(posterior: Posterior) -> list[Note]:
    """Two or three."""
    k, candidates = posterior.k, posterior.candidates
    best_mixture = 1 + int(posterior.feature("likelihood/mixture_behind")[MIXTURE].argmin())
    if k == 1:
        return _for_one_group(posterior, best_mixture)
    clusters = _measures(posterior, k)
    reasons = [_on_borders(clusters)]
    if k < candidates.top:
        finer = _measures(posterior, k + 1)
        if finer[:, VALLEY_Z].min() < _CLEAR_Z:
            reasons.append(Note("next_split_has_no_gap", k=k + 1))
        elif finer[:, CONDUCTANCE].max() > 3 * clusters[:, CONDUCTANCE].max() + 0.002:
            reasons.append(Note("next_split_is_weaker", k=k + 1))
    if best_mixture == k:
        reasons.append(Note("mixture_agrees", k=k))
    agreements = candidates.agreement(posterior.families[k - 1], k)
    if 2 * (n_alike := int((agreements > ALIKE).sum())) > len(agreements):
        reasons.append(Note("families_agree", k=k, count=n_alike, total=len(agreements)))
    if len(reasons) < 2:
        reasons.append(Note("explained", share=_explained(posterior, k)))
    return reasons[:3]


def _measures(posterior: Posterior, k: int) -> np.ndarray:
    """[cluster, measure], of the best partition into k."""
    return posterior.candidates.measures[posterior.families[k - 1], k - 1, :k]


def _explained(posterior: Posterior, k: int) -> float:
    return float(1 - _measures(posterior, k)[:, SQUARES].sum() / _measures(posterior, 1)[:, SQUARES].sum())


def _on_borders(clusters: np.ndarray) -> Note:
    separation = float(clusters[:, SEPARATION].min())
    dip = float(np.minimum(clusters[:, NARROW], clusters[:, WIDE]).max())
    if separation >= _WELL_APART:
        return Note("well_apart", separation=separation)
    if clusters[:, CONDUCTANCE].max() < _TIGHT:
        return Note("parted_by_gaps")
    if dip < _CLEAR_DIP:
        return Note("parted_by_valleys", dip=dip)
    return Note("overlapping", separation=separation)


def _for_one_group(posterior: Posterior, best_mixture: int) -> list[Note]:
    reasons = [Note("no_valley") if _measures(posterior, 2)[:, VALLEY_Z].min() < _CLEAR_Z else Note("chance_valley")]
    if best_mixture == 1:
        reasons.append(Note("one_component"))
    if np.median(posterior.candidates.agreement(KMEANS, 2)[1:]) < _UNLIKE:
        reasons.append(Note("families_disagree"))
    if len(reasons) < 2:
        reasons.append(Note("split_explains", share=_explained(posterior, 2)))
    return reasons


def other_levels(posterior: Posterior) -> list[int]:
    """The coarser level at which the clusters fall into clear groups, and a likely finer level, where there are any."""
    k, top, probabilities = posterior.k, posterior.candidates.top, posterior.probabilities
    labels = posterior.candidates.labels[posterior.families, np.arange(top)]

    def nests(fine: int, coarse: int) -> bool:
        table = contingency(labels[fine - 1], labels[coarse - 1], fine)
        return bool(table.max(axis=1).sum() >= _NESTED * table.sum())

    def separation(level: int) -> float:
        return float(_measures(posterior, level)[:, SEPARATION].min())

    def stands_out(level: int) -> bool:
        """Its groups are clearly apart, and much further so than at the next k and at the answer."""
        return separation(level) > max(5, 1.35 * separation(level + 1), 1.5 * separation(k))

    coarser = [level for level in range(2, k) if stands_out(level) and nests(k, level)]
    likely = [level for level in range(k + 1, top + 1) if k > 1 and probabilities[level - 1] >= _LIKELY_LEVEL]
    finer = [level for level in likely if nests(level, k)]
    return sorted(coarser, key=separation)[-1:] + sorted(finer, key=lambda level: probabilities[level - 1])[-1:]
