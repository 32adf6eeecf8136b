"""What happens to a table on its way to us: idle columns, rounding, units, noise and slips."""

from itertools import combinations

import numpy as np


def within_spread(X, labels):
    return np.sqrt(np.median([X[labels == group].var(axis=0).mean() for group in range(labels.max() + 1)]))


def with_idle_columns(dice, X, labels):
    extra = dice.count(1, 12) if dice.chance(0.6) else dice.count(8, 90)
    noise = dice.normal(size=(len(X), extra)) if dice.chance(0.75) else dice.uniform(-1.7, 1.7, (len(X), extra))
    X = np.hstack([X, noise * within_spread(X, labels) * dice.pick(1, 1, dice.scale(0.2, 1.6))])
    return X @ dice.rotation(X.shape[1]) if dice.chance(0.4) else X


def with_strays(dice, X, labels, most):
    """Uniform background noise, or a few rows far out."""
    low, high = X.min(axis=0), X.max(axis=0)
    if dice.chance(0.75):
        count, margin = (
            int(len(X) * max(dice.scale(0.01, most), dice.uniform(-most, most))) + 1,
            dice.pick(0, 0.05, 0.1, 0.3),
        )
        strays = dice.uniform(low - margin * (high - low), high + margin * (high - low), (count, X.shape[1]))
        if dice.chance(0.15):
            strays = dice.normal(X.mean(axis=0), 1.7 * X.std(axis=0), strays.shape)
        elif dice.chance(0.12) and count > 40:  # a streak across the picture
            streak = strays[: count // 3]
            streak[:] = np.linspace(strays[-1], strays[-2], len(streak)) + dice.normal(0, 0.004, streak.shape) * (
                high - low
            )
    else:
        count = dice.count(1, 2 + len(X) // 100)
        strays = (low + high) / 2 + dice.directions(count, X.shape[1]) * (high - low) * dice.scale(0.7, 5, (count, 1))
        if dice.chance(0.3) and len(X) > 300:
            strays = strays[:4].repeat(3, axis=0) + dice.normal(0, 0.01, (3 * len(strays[:4]), X.shape[1])) * (
                high - low
            )
    return np.vstack([X, strays]), np.r_[labels, np.full(len(strays), -1)]


def with_closest_pair_as_one(X, labels):
    """Two groups that overlap, and lie far from all the others, are often known by one name."""
    groups = [X[labels == group] for group in range(labels.max() + 1)]
    apart = np.full((len(groups), len(groups)), np.inf)
    for a, b in combinations(range(len(groups)), 2):
        line = groups[a].mean(axis=0) - groups[b].mean(axis=0)
        apart[a, b] = apart[b, a] = 2 * (line @ line) / ((groups[a] @ line).std() + (groups[b] @ line).std() + 1e-12)
    a, b = np.unravel_index(apart.argmin(), apart.shape)
    if apart[a, b] > 4.3 or np.sort(apart[[a, b]], axis=None)[2] < 1.8 * apart[a, b]:
        return labels
    return np.unique(np.where(labels == b, a, labels), return_inverse=True)[1]


def blemished(dice, X, labels, kind):
    """`kind` says how much the table can bear: 'cloud', 'figure' or 'as is'."""
    if kind != "figure" and 2 <= labels.max() <= 4 and dice.chance(0.33):
        labels = with_closest_pair_as_one(X, labels)
    if kind == "cloud":
        if dice.chance(0.2):
            X = with_idle_columns(dice, X, labels)
        if dice.chance(0.05):
            X = np.hstack([X, X @ dice.normal(size=(X.shape[1], 2)) / np.sqrt(X.shape[1])])
        if dice.chance(0.1):
            X = np.rint(X / (within_spread(X, labels) * dice.scale(0.1, 0.9))) * 0.1
    if kind == "figure" and dice.chance(0.07):  # drawn out into a sheet or a tube
        X = np.column_stack([X, dice.random(len(X)) * X.std(axis=0).mean() * dice.scale(0.5, 4)])
    if kind == "figure" and dice.chance(0.12 if labels.max() else 0.35):
        X = np.hstack([X, np.zeros((len(X), dice.count(1, 40)))])
        X += dice.normal(0, np.sqrt(X.var(axis=0).sum()) * dice.scale(0.003, 0.03 if labels.max() else 0.2), X.shape)
        X = X @ dice.rotation(X.shape[1])
    if kind != "as is" and dice.chance(0.3 if kind == "figure" else 0.17):
        X, labels = with_strays(dice, X, labels, 0.25 if X.shape[1] <= 3 and labels.max() > 0 else 0.1)
    if kind != "as is" and dice.chance(0.15 if kind == "cloud" else 0.05):
        X = X * np.where(dice.random(X.shape[1]) < dice.pick(0.3, 1), dice.scale(0.01, 1000, X.shape[1]), 1)
    if dice.chance(0.02):
        again = dice.integers(len(X), size=len(X) // 3)
        X, labels = np.vstack([X, X[again]]), np.r_[labels, labels[again]]
    return X, labels
