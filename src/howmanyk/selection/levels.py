"""Other values of k at which the answer's clusters nest."""

import numpy as np

from howmanyk.kernels.agreement import contingency
from howmanyk.selection.candidates import MANY_COLUMNS
from howmanyk.selection.measures import SEPARATION
from howmanyk.selection.posterior import Posterior

_NESTED = 0.96  # of the rows stay with the rest of their finer cluster
_NESTED_COMMUNITIES = 0.85  # their borders are less sharp
_LIKELY = 0.15
_MANY_CLUSTERS = 10


def other_levels(posterior: Posterior) -> list[int]:
    """The coarser level at which the clusters fall into clear groups, and a likely finer level, where there are any."""
    if posterior.k == 1 or posterior.has_run_out:
        return []
    return [*(_coarser(posterior) or _coarser_communities(posterior)), *_finer(posterior)]


def _share_nested(fine: np.ndarray, coarse: np.ndarray) -> float:
    return float(contingency(fine, coarse, int(max(fine.max(), coarse.max())) + 1).max(axis=1).sum() / len(fine))


def _coarser(posterior: Posterior) -> list[int]:
    prediction, k = posterior.prediction, min(posterior.k, posterior.prediction.candidates.top)

    def separation(level: int) -> float:
        return float(
            prediction.candidates.measures[prediction.families[level - 1], level - 1, :level, SEPARATION].min()
        )

    def stands_out(level: int) -> bool:
        """Its groups are clearly apart, and much further so than at the next k and at the answer."""
        is_apart = separation(level) > max(5, 1.35 * separation(level + 1), 1.5 * separation(k))
        return is_apart and _share_nested(posterior.labels(posterior.k), posterior.labels(level)) >= _NESTED

    return sorted(filter(stands_out, range(2, k)), key=separation)[-1:]


def _coarser_communities(posterior: Posterior) -> list[int]:
    """Many topics often fall into a few subjects, with no gap between them."""
    k, is_wide = posterior.k, posterior.prediction.geometry.rows.shape[1] >= MANY_COLUMNS
    if not posterior.consensus or not is_wide or k < _MANY_CLUSTERS:
        return []
    nested = {
        level: _share_nested(posterior.labels(k), one.labels)
        for level, one in posterior.consensus.proposals.items()
        if one.family is None and 3 <= level <= k / 2
    }
    return sorted(
        (level for level, share in nested.items() if share >= _NESTED_COMMUNITIES), key=lambda level: abs(level - k / 3)
    )[:1]


def _finer(posterior: Posterior) -> list[int]:
    k, probabilities, communities = posterior.k, posterior.probabilities, posterior.communities
    own, searched = posterior.labels(k), range(k + 1, posterior.prediction.candidates.top + 1)
    if communities and communities.finest_is_clear and posterior.prediction.geometry.rows.shape[1] >= MANY_COLUMNS:
        count = int(communities.finest.max()) + 1
        if count >= 2 * k and _share_nested(communities.finest, own) >= _NESTED_COMMUNITIES:
            return [count]
    likely = [level for level in searched if probabilities[level - 1] >= _LIKELY]
    nested = [level for level in likely if _share_nested(posterior.labels(level), own) >= _NESTED]
    return sorted(nested, key=lambda level: probabilities[level - 1])[-1:]
