"""Families that are never fitted to. They show whether the model generalises."""

import numpy as np

from simulator.random_params import labelled
from simulator.shapes import polar


def linked_rings(dice):
    """A chain of rings in three columns."""
    groups = []
    for link in range(dice.integers(1, 6)):
        ring = polar(1, dice.uniform(0, 2 * np.pi, dice.integers(250, 600)))
        X = np.insert(ring, 1 + link % 2, 0, axis=1) + np.array([1.3 * link, 0, 0])
        groups.append(X + dice.normal(0, 0.05, X.shape))
    return labelled(groups)


def waveforms(dice):
    """Short time series: a few patterns, each with jitter in time and height, and noise that drifts."""
    t, groups = np.linspace(0, 1, dice.integers(20, 80)), []
    for _ in range(dice.integers(1, 8)):
        rows, knots = dice.integers(40, 200), dice.normal(size=10)
        pattern = np.interp(t + dice.normal(0, 0.012, (rows, 1)), np.linspace(0, 1, 10), knots)
        drift = dice.normal(0, 0.04, pattern.shape).cumsum(axis=1)
        groups.append(pattern * dice.normal(1, 0.1, (rows, 1)) + drift + dice.normal(0, 0.3, pattern.shape))
    return labelled(groups)


def compositions(dice):
    """Shares that add up to 1."""
    parts, focus = dice.integers(5, 15), dice.scale(40, 150)
    recipes = dice.dirichlet(np.ones(parts), dice.integers(1, 7))
    return labelled([dice.dirichlet(0.5 + focus * recipe, dice.integers(40, 300)) for recipe in recipes])


def helices(dice):
    """One to three strands wound about each other."""
    strands, groups = dice.integers(1, 4), []
    for strand in range(strands):
        turn = dice.uniform(0, 14, dice.integers(400, 1000))
        X = np.column_stack([polar(1, turn + 2 * np.pi * strand / strands), 0.5 * turn])
        groups.append(X + dice.normal(0, 0.07, X.shape))
    return labelled(groups)
