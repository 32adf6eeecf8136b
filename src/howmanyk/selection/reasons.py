"""Put the evidence for the answer into plain words."""

import numpy as np

from howmanyk.kernels.agreement import contingency
from howmanyk.selection.candidates import KMEANS, MIXTURE, Candidates
from howmanyk.selection.features import Features
from howmanyk.selection.measures import CONDUCTANCE, NARROW, SEPARATION, SQUARES, VALLEY_Z, WIDE

_CLEAR_Z = 2.5


def reasons_for(candidates: Candidates, evidence: Features, families: np.ndarray, k: int) -> list[str]:
    """Two or three sentences. `families` holds the best family for each k."""
    best_mixture = 1 + int(evidence.values[MIXTURE, :, evidence.names.index("likelihood/mixture_behind")].argmin())
    if k == 1:
        return _for_one_group(candidates, families, best_mixture)
    clusters = candidates.measures[families[k - 1], k - 1, :k]
    reasons = [_on_borders(clusters)]
    if k < candidates.top:
        finer = candidates.measures[families[k], k, : k + 1]
        if (
            finer[:, VALLEY_Z].min() < _CLEAR_Z
            or finer[:, CONDUCTANCE].max() > 3 * clusters[:, CONDUCTANCE].max() + 0.002
        ):
            reasons.append(
                f"The best split into {k + 1} draws a border that is much less clear."
                if finer[:, VALLEY_Z].min() >= _CLEAR_Z
                else f"The best split into {k + 1} draws a border with no clear gap along it."
            )
    if best_mixture == k:
        reasons.append(f"A mixture of bell-shaped groups fits best with {k}.")
    alike = int((candidates.agreement(families[k - 1], k) > 0.85).sum())
    if alike >= 3:
        reasons.append(f"{alike} of 5 different ways of grouping find nearly the same {k} clusters.")
    if len(reasons) < 2:
        reasons.append(f"These clusters account for {_explained(candidates, families[k - 1], k):.0%} of the variation.")
    return reasons[:3]


def _explained(candidates: Candidates, family: int, k: int) -> float:
    squares = candidates.measures[family, :, :, SQUARES]
    return float(1 - squares[k - 1].sum() / squares[0].sum())


def _on_borders(clusters: np.ndarray) -> str:
    separation, leak = clusters[:, SEPARATION].min(), clusters[:, CONDUCTANCE].max()
    dip = np.minimum(clusters[:, NARROW], clusters[:, WIDE]).max()
    if separation >= 4:
        return f"Even the closest two clusters are {separation:.0f} standard deviations apart."
    if leak < 0.005:
        return "Gaps part the clusters: over 99% of each one's ties to nearby rows stay inside it."
    if dip < 0.7:
        return f"Between neighbouring clusters the rows thin out, to {dip:.0%} of the peak density or less."
    return f"The closest two clusters overlap, {separation:.1f} standard deviations apart, yet can be told apart."


def _for_one_group(candidates: Candidates, families: np.ndarray, best_mixture: int) -> list[str]:
    halves = candidates.measures[families[1], 1, :2]
    if halves[:, VALLEY_Z].min() < _CLEAR_Z:
        reasons = ["Along the best split in two, the rows thin out no more than chance would allow."]
    else:
        reasons = ["The best split in two shows a dip, but a single group of this size and shape often does."]
    if best_mixture == 1:
        reasons.append("One bell-shaped group fits better than any mixture of several.")
    if np.median(candidates.agreement(KMEANS, 2)[1:]) < 0.6:
        reasons.append("Different ways of grouping cut the rows in different places.")
    if len(reasons) < 2:
        reasons.append(f"That split accounts for {_explained(candidates, families[1], 2):.0%} of the variation.")
    return reasons


def other_levels(candidates: Candidates, families: np.ndarray, shares: np.ndarray, k: int) -> list[int]:
    """The coarser level at which the clusters fall into clear groups, and a likely finer level, where there are any."""
    labels = candidates.labels[families, np.arange(candidates.top)]

    def nests(fine: int, coarse: int) -> bool:
        table = contingency(labels[fine - 1], labels[coarse - 1], fine)
        return bool(table.max(axis=1).sum() >= 0.96 * table.sum())

    def apart(level: int) -> float:
        return float(candidates.measures[:, level - 1, :level, SEPARATION].min(axis=1)[families[level - 1]])

    coarser = [c for c in range(2, k) if apart(c) > max(5, 1.35 * apart(c + 1), 1.5 * apart(k)) and nests(k, c)]
    finer = [f for f in range(k + 1, candidates.top + 1) if k > 1 and shares[f - 1] >= 0.15 and nests(f, k)]
    return sorted(coarser, key=apart)[-1:] + sorted(finer, key=lambda f: shares[f - 1])[-1:]
