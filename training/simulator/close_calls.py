"""Close calls: single groups with corners or bends, and several groups that run into each other."""

import numpy as np

from simulator.clouds import cloud
from simulator.random_params import labelled
from simulator.shapes import polar


def corners(rng):
    """Shares of a whole, or amounts of which few are large at once."""
    rows, columns = rng.count(200, 5000), rng.count(3, 24)
    amounts = rng.gamma(rng.scale(0.6, 5) * rng.scale(1, rng.pick(1.01, 2), columns), size=(rows, columns))
    X = amounts / (amounts.sum(axis=1, keepdims=True) + rng.pick(0, 0, rng.scale(1, 20)))
    return (X @ rng.rotation(columns) if rng.chance(0.3) else X), np.zeros(rows, int)


def bend(rng):
    """An arc in noisy columns, often of few rows."""
    rows, columns = rng.count(60, 1500), rng.count(2, 40)
    X = rng.normal(0, rng.scale(0.03, 0.25), (rows, columns))
    X[:, :2] += polar(1, rng.uniform(0, rng.uniform(1.5, 5), rows))
    return (X @ rng.rotation(columns) if rng.chance(0.5) else X), np.zeros(rows, int)


def varieties(rng):
    """Kinds of one object that differ mainly in size and overlap, where most columns follow from a few."""
    k, hidden = rng.pick(1, 2, 2, 3, 3, 3, 4), rng.integers(2, 6)
    sizes = np.maximum(rng.sizes(k, rng.count(120, 900)), 45)
    steps = rng.uniform(2.5, 4.2, (k, 1)) * (np.eye(hidden)[0] + rng.normal(0, 0.3, (k, hidden)))
    kind = rng.pick("normal", "normal", "skewed")
    X, labels = labelled(
        [
            cloud(rng, kind, size, hidden) * rng.scale(0.8, 1.25, hidden) + at
            for size, at in zip(sizes, steps.cumsum(axis=0), strict=True)
        ]
    )
    X /= X.std(axis=0)
    derived = X @ (rng.normal(0, 0.3, (hidden, count := rng.integers(2, 10))) + np.eye(hidden)[:, :1])
    X = np.hstack([X[:, 1:], derived + rng.normal(size=derived.shape) * rng.scale(0.02, 0.4, count)])
    return np.exp(X * rng.uniform(0.02, 0.25, X.shape[1])) * rng.scale(0.1, 100, X.shape[1]), labels
