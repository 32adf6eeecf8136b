"""Scores that compare the distances within clusters with those between them, over all pairs of rows."""

import numpy as np

from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.scores import Scores


def dunn(partitions: Partitions) -> Scores:
    _, counts, notes = partitions.pairs
    return Scores({k: c.closest_between / c.widest_within for k, c in counts.items() if c.widest_within}, notes=notes)


def c_index(partitions: Partitions) -> Scores:
    pairs, counts, notes = partitions.pairs
    running, scores = np.cumsum(pairs.distances), {}
    for k, c in counts.items():
        least, most = running[int(c.within) - 1], running[-1] - running[-int(c.within) - 1]
        if most > least:
            scores[k] = max(c.within_sum - least, 0) / (most - least)
    return Scores(scores, notes=notes)


def point_biserial(partitions: Partitions) -> Scores:
    """The correlation between a pair's distance and its being split."""
    pairs, counts, notes = partitions.pairs
    if not counts:
        return Scores({}, notes=notes)
    total, mean, spread = len(pairs.distances), pairs.distances.mean(), pairs.distances.std()
    scores = {
        k: (mean - c.within_sum / c.within) / spread * np.sqrt(c.within / (total - c.within))
        for k, c in counts.items()
        if spread
    }
    return Scores(scores, notes=notes)


def gamma(partitions: Partitions) -> Scores:
    _, counts, notes = partitions.pairs
    couples = {k: (c.concordant, c.discordant) for k, c in counts.items() if c.concordant + c.discordant}
    return Scores({k: (plus - minus) / (plus + minus) for k, (plus, minus) in couples.items()}, notes=notes)
