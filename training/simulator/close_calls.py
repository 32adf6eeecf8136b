"""Close calls: single groups with corners or bends, and several groups that run into each other."""

import numpy as np

from simulator.clouds import cloud
from simulator.random_params import labelled
from simulator.shapes import polar


def corners(dice):
    """Shares of a whole, or amounts of which few are large at once."""
    rows, columns = dice.count(200, 5000), dice.count(3, 24)
    amounts = dice.gamma(dice.scale(0.6, 5) * dice.scale(1, dice.pick(1.01, 2), columns), size=(rows, columns))
    X = amounts / (amounts.sum(axis=1, keepdims=True) + dice.pick(0, 0, dice.scale(1, 20)))
    return (X @ dice.rotation(columns) if dice.chance(0.3) else X), np.zeros(rows, int)


def bend(dice):
    """An arc in noisy columns, often of few rows."""
    rows, columns = dice.count(60, 1500), dice.count(2, 40)
    X = dice.normal(0, dice.scale(0.03, 0.25), (rows, columns))
    X[:, :2] += polar(1, dice.uniform(0, dice.uniform(1.5, 5), rows))
    return (X @ dice.rotation(columns) if dice.chance(0.5) else X), np.zeros(rows, int)


def varieties(dice):
    """Kinds of one object that differ mainly in size and overlap, where most columns follow from a few."""
    k, hidden = dice.pick(1, 2, 2, 3, 3, 3, 4), dice.integers(2, 6)
    sizes = np.maximum(dice.sizes(k, dice.count(120, 900)), 45)
    steps = dice.uniform(2.5, 4.2, (k, 1)) * (np.eye(hidden)[0] + dice.normal(0, 0.3, (k, hidden)))
    kind = dice.pick("normal", "normal", "skewed")
    X, labels = labelled(
        [
            cloud(dice, kind, size, hidden) * dice.scale(0.8, 1.25, hidden) + at
            for size, at in zip(sizes, steps.cumsum(axis=0), strict=True)
        ]
    )
    X /= X.std(axis=0)
    derived = X @ (dice.normal(0, 0.3, (hidden, count := dice.integers(2, 10))) + np.eye(hidden)[:, :1])
    X = np.hstack([X[:, 1:], derived + dice.normal(size=derived.shape) * dice.scale(0.02, 0.4, count)])
    return np.exp(X * dice.uniform(0.02, 0.25, X.shape[1])) * dice.scale(0.1, 100, X.shape[1]), labels
