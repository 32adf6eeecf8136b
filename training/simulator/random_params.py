"""Random choices that the whole simulator uses."""

import numpy as np


class RandomParams(np.random.Generator):
    """A generator with the draws that choose a table's parameters."""

    def __init__(self, seed):
        super().__init__(np.random.PCG64(seed))

    def chance(self, probability):
        return self.random() < probability

    def scale(self, low, high, size=None):
        """Uniform in the logarithm."""
        return np.exp(self.uniform(np.log(low), np.log(high), size))

    def count(self, low, high):
        return int(self.scale(low, high + 1))

    def pick(self, *options, **weighted):
        """One of the options, or one keyword's name in proportion to its value."""
        if options:
            return options[self.integers(len(options))]
        shares = np.array(list(weighted.values()), float)
        return list(weighted)[self.choice(len(shares), p=shares / shares.sum())]

    def rotation(self, rows, columns=None):
        """Orthonormal rows."""
        return np.linalg.qr(self.normal(size=(columns or rows, rows)))[0].T

    def directions(self, count, columns):
        vectors = self.normal(size=(count, columns))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def rows(self, k):
        """A table's length. Most are a few hundred rows, with enough for k clusters."""
        wanted = self.count(20, 150) if self.chance(0.13) else self.count(120, 5000)
        return min(5000, max(wanted, int(k * self.scale(8, 90)) if k > 2 else 0))

    def sizes(self, k, rows):
        style = self.pick(equal=5, varied=4, unequal=2, two_kinds=0.7)
        if style == "two_kinds":
            shares = np.where(self.random(k) < 0.5, 1, self.scale(4, 25))
        else:
            shares = self.scale(1, {"equal": 1.0001, "varied": 3.5, "unequal": 20}[style], k)
        return np.maximum(np.rint(rows * shares / shares.sum()).astype(int), max(7, min(15, rows // (3 * k))))


def labelled(groups):
    return np.vstack(groups), np.repeat(np.arange(len(groups)), [len(group) for group in groups])
