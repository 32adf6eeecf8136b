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


SUBJECTS = [
    ["refund", "invoice", "charged", "payment", "card", "billing", "receipt", "money"],
    ["parcel", "delivery", "courier", "tracking", "late", "package", "shipping", "address"],
    ["password", "login", "locked", "account", "reset", "username", "access", "verification"],
]


def tickets(rows, seed=0):
    """Short texts on three subjects, and their labels."""
    rng, labels = np.random.default_rng(seed), np.arange(rows) % 3
    common = ["please", "help", "my", "the", "today", "again", "thanks", "with", "hello", "still"]
    return [
        " ".join(rng.permutation([*rng.choice(SUBJECTS[one], 4), *rng.choice(common, 3)])) for one in labels
    ], labels
