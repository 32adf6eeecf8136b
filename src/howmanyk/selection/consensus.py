"""Weigh whole partitions against each other, so that the answer has the least expected error.

The likeliest k can be a poor answer when the probability is spread out. So each plausible partition gets a weight, and
the best is the one that agrees most with them all.
"""

from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.agreement import pairwise_adjusted_rand, regrouped
from howmanyk.selection.communities import Communities
from howmanyk.selection.prediction import Prediction

_NEGLIGIBLE = 0.004
_COMMUNITY_SHARE = 0.5
_SAME_K = 0.15  # in ARI: what it is worth to have k itself right too
_SHARPNESS = 12.0  # a partition whose expected ARI is 0.1 lower keeps under a third of its weight
_SIMPLER = 0.01  # in ARI: of two that are all but the same, the network's has the simpler rule
_K_SPREAD = 0.12  # of log k: communities pin k down only so far


@dataclass(frozen=True)
class Proposal:
    k: int
    labels: np.ndarray
    family: int | None  # None for communities
    agreement: float  # the expected ARI with the truth, by the weights of all proposals


@dataclass(frozen=True, kw_only=True)
class Consensus:
    """Given that there are clusters."""

    proposals: dict[int, Proposal]  # the best at each k
    probabilities: np.ndarray  # [k - 1]
    labelings: np.ndarray  # [partition, row], all that were weighed
    weights: np.ndarray  # [partition]

    @classmethod
    def of(cls, prediction: Prediction, by_k: np.ndarray, communities: Communities | None, say: float) -> "Consensus":
        """`by_k` are the network's probabilities. They add up to 1, and are 0 at k = 1.

        `say`, from 0 to 1, is how far the communities count.
        """
        fits = np.exp(prediction.fits - prediction.fits.max(axis=0))
        shares = by_k * fits / fits.sum(axis=0)
        families, indices = np.nonzero(shares >= min(_NEGLIGIBLE, shares.max()))
        extra, extra_weights = _of_communities(communities, say * _COMMUNITY_SHARE, prediction)
        labelings = np.array([*prediction.candidates.labels[families, indices], *extra], np.int16)
        ks = np.array([*(indices + 1), *(labels.max() + 1 for labels in extra)])
        prior = np.append((1 - sum(extra_weights)) * shares[families, indices], extra_weights)
        agreements = pairwise_adjusted_rand(labelings) @ prior / prior.sum()
        is_community = np.arange(len(ks)) >= len(families)
        proposals = {
            int(ks[at]): Proposal(
                int(ks[at]), labelings[at], None if is_community[at] else int(families[at]), agreements[at]
            )
            for at in np.argsort(agreements - _SIMPLER * is_community, kind="stable")
        }
        probabilities = np.pad(by_k, (0, max(0, ks.max() - len(by_k))))
        # Two sources that do not share their errors: what both find is likelier than their mean says.
        weights = prior * np.exp(_SHARPNESS * (agreements - agreements.max()))
        weights /= weights.sum()
        if extra:
            spread = _around(ks, len(probabilities), is_community)
            probabilities += say * (1 - _NEGLIGIBLE) * (weights @ spread - probabilities)
        return cls(proposals=proposals, probabilities=probabilities, labelings=labelings, weights=weights)

    def best(self, ks: list[int] | None = None) -> Proposal | None:
        allowed = [one for k, one in self.proposals.items() if ks is None or k in ks]
        return max(allowed, key=lambda one: one.agreement + _SAME_K * self.probabilities[one.k - 1], default=None)

    def settled(self, labels: np.ndarray) -> np.ndarray:
        """With each row where the partitions as a whole would put it, which depends far less on the seed."""
        counts = self.weights >= _NEGLIGIBLE
        return regrouped(labels, self.labelings[counts], self.weights[counts])


def _of_communities(
    communities: Communities | None, share: float, prediction: Prediction
) -> tuple[list[np.ndarray], list[float]]:
    """The partitions and their weights. What the network gives to k past its search goes to the fine ones."""
    if communities is None or not share:
        return [], []
    many = [labels for labels in communities.fine_labelings if labels.max() >= prediction.candidates.top]
    beyond = prediction.beyond if many and prediction.beyond >= _NEGLIGIBLE else 0.0
    parts = [(communities.labelings, share * (1 - beyond)), (many if beyond else [], beyond)]
    return [labels for part, _ in parts for labels in part], [total / len(part) for part, total in parts for _ in part]


def _around(ks: np.ndarray, top: int, is_vague: np.ndarray) -> np.ndarray:
    """[proposal, k - 1], adding up to 1 for each."""
    distances = np.log(np.arange(1, top + 1) / ks[:, None])
    spread = np.where(is_vague[:, None], np.exp(-0.5 * np.square(distances / _K_SPREAD)), distances == 0)
    spread[:, 0] = 0
    return spread / spread.sum(axis=1, keepdims=True)
