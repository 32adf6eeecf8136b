"""Families that are never fitted to. They show whether the model generalises."""

import numpy as np

from simulator.random_params import labelled
from simulator.shapes import polar


def linked_rings(rng):
    """A chain of rings in three columns."""
    groups = []
    for link in range(rng.integers(1, 6)):
        ring = polar(1, rng.uniform(0, 2 * np.pi, rng.integers(250, 600)))
        X = np.insert(ring, 1 + link % 2, 0, axis=1) + np.array([1.3 * link, 0, 0])
        groups.append(X + rng.normal(0, 0.05, X.shape))
    return labelled(groups)


def waveforms(rng):
    """Short time series: a few patterns, each with jitter in time and height, and noise that drifts."""
    t, groups = np.linspace(0, 1, rng.integers(20, 80)), []
    for _ in range(rng.integers(1, 8)):
        rows, knots = rng.integers(40, 200), rng.normal(size=10)
        pattern = np.interp(t + rng.normal(0, 0.012, (rows, 1)), np.linspace(0, 1, 10), knots)
        drift = rng.normal(0, 0.04, pattern.shape).cumsum(axis=1)
        groups.append(pattern * rng.normal(1, 0.1, (rows, 1)) + drift + rng.normal(0, 0.3, pattern.shape))
    return labelled(groups)


def helices(rng):
    """One to three strands wound about each other."""
    strands, groups = rng.integers(1, 4), []
    for strand in range(strands):
        turn = rng.uniform(0, 14, rng.integers(400, 1000))
        X = np.column_stack([polar(1, turn + 2 * np.pi * strand / strands), 0.5 * turn])
        groups.append(X + rng.normal(0, 0.07, X.shape))
    return labelled(groups)
