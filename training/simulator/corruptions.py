"""What real tables suffer from: noise columns, rounding, mixed units, outliers and repeated rows."""

from itertools import combinations

import numpy as np

_OVERLAPPING = 4.3  # standard deviations between two groups; any more and they are plainly two
_FAR_FROM_OTHERS = 1.8  # times the pair's own separation


def within_spread(X, labels):
    return np.sqrt(np.median([X[labels == group].var(axis=0).mean() for group in range(labels.max() + 1)]))


def with_noise_columns(rng, X, labels):
    extra = rng.count(1, 12) if rng.chance(0.6) else rng.count(8, 90)
    noise = rng.normal(size=(len(X), extra)) if rng.chance(0.75) else rng.uniform(-1.7, 1.7, (len(X), extra))
    X = np.hstack([X, noise * within_spread(X, labels) * rng.pick(1, 1, rng.scale(0.2, 1.6))])
    return X @ rng.rotation(X.shape[1]) if rng.chance(0.4) else X


def with_outliers(rng, X, labels, most):
    """Uniform background noise, or a few rows far out."""
    low, high = X.min(axis=0), X.max(axis=0)
    span = high - low
    if rng.chance(0.75):
        count = int(len(X) * max(rng.scale(0.01, most), rng.uniform(-most, most))) + 1
        margin = rng.pick(0, 0.05, 0.1, 0.3)
        outliers = rng.uniform(low - margin * span, high + margin * span, (count, X.shape[1]))
        if rng.chance(0.15):
            outliers = rng.normal(X.mean(axis=0), 1.7 * X.std(axis=0), outliers.shape)
        elif rng.chance(0.12) and count > 40:  # a streak across the picture
            streak = outliers[: count // 3]
            streak[:] = np.linspace(outliers[-1], outliers[-2], len(streak)) + rng.normal(0, 0.004, streak.shape) * span
    else:
        count = rng.count(1, 2 + len(X) // 100)
        outliers = (low + high) / 2 + rng.directions(count, X.shape[1]) * span * rng.scale(0.7, 5, (count, 1))
        if rng.chance(0.3) and len(X) > 300:
            outliers = outliers[:4].repeat(3, axis=0) + rng.normal(0, 0.01, (3 * len(outliers[:4]), X.shape[1])) * span
    return np.vstack([X, outliers]), np.r_[labels, np.full(len(outliers), -1)]


def with_closest_pair_as_one(X, labels):
    """Two groups that overlap, and lie far from all the others, are often known by one name."""
    groups = [X[labels == group] for group in range(labels.max() + 1)]
    apart = np.full((len(groups), len(groups)), np.inf)
    for a, b in combinations(range(len(groups)), 2):
        line = groups[a].mean(axis=0) - groups[b].mean(axis=0)
        apart[a, b] = apart[b, a] = 2 * (line @ line) / ((groups[a] @ line).std() + (groups[b] @ line).std() + 1e-12)
    a, b = np.unravel_index(apart.argmin(), apart.shape)
    if apart[a, b] > _OVERLAPPING or np.sort(apart[[a, b]], axis=None)[2] < _FAR_FROM_OTHERS * apart[a, b]:
        return labels
    return np.unique(np.where(labels == b, a, labels), return_inverse=True)[1]


def corrupted(rng, X, labels, kind):
    """`kind` says which corruptions suit the table: 'cloud', 'figure' or 'as is'."""
    if kind != "figure" and 2 <= labels.max() <= 4 and rng.chance(0.33):
        labels = with_closest_pair_as_one(X, labels)
    if kind == "cloud":
        if rng.chance(0.2):
            X = with_noise_columns(rng, X, labels)
        if rng.chance(0.05):
            X = np.hstack([X, X @ rng.normal(size=(X.shape[1], 2)) / np.sqrt(X.shape[1])])
        if rng.chance(0.1):
            X = np.rint(X / (within_spread(X, labels) * rng.scale(0.1, 0.9))) * 0.1
    if kind == "figure" and rng.chance(0.07):  # drawn out into a sheet or a tube
        X = np.column_stack([X, rng.random(len(X)) * X.std(axis=0).mean() * rng.scale(0.5, 4)])
    if kind == "figure" and rng.chance(0.12 if labels.max() else 0.35):
        X = np.hstack([X, np.zeros((len(X), rng.count(1, 40)))])
        X += rng.normal(0, np.sqrt(X.var(axis=0).sum()) * rng.scale(0.003, 0.03 if labels.max() else 0.2), X.shape)
        X = X @ rng.rotation(X.shape[1])
    if kind != "as is" and rng.chance(0.3 if kind == "figure" else 0.17):
        X, labels = with_outliers(rng, X, labels, 0.25 if X.shape[1] <= 3 and labels.max() > 0 else 0.1)
    if kind != "as is" and rng.chance(0.15 if kind == "cloud" else 0.05):
        X = X * np.where(rng.random(X.shape[1]) < rng.pick(0.3, 1), rng.scale(0.01, 1000, X.shape[1]), 1)
    if kind == "cloud" and X.shape[1] > 2 and rng.chance(0.04):
        X = np.where(rng.random(X.shape) < rng.uniform(0.02, min(0.45, 0.04 * X.shape[1])), np.nan, X)
    if rng.chance(0.02):
        again = rng.integers(len(X), size=len(X) // 3)
        X, labels = np.vstack([X, X[again]]), np.r_[labels, labels[again]]
    return X, labels
