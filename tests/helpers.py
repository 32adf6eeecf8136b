import numpy as np

import howmanyk
from howmanyk.context import Context
from howmanyk.io.dataset import Dataset


def blobs(k, rows=100, columns=2, seed=0):
    """k clear blobs of unit variance, in order, and their labels."""
    rng = np.random.default_rng(seed)
    centers = []
    while len(centers) < k:
        center = rng.uniform(0, 16 * k ** (1 / columns), columns)
        if all(np.linalg.norm(center - other) > 10 for other in centers):
            centers.append(center)
    labels = np.repeat(np.arange(k), rows)
    return np.array(centers)[labels] + rng.normal(size=(k * rows, columns)), labels


def table_of(data, **hints):
    """The table that `estimate` would see."""
    return Dataset.open(howmanyk.read(data, **hints), Context()).sample()


def noted(result, words):
    return any(words in note for note in result.notes)
