"""Tables like those people measure: many related columns, answers on scales, counts and embeddings."""

import numpy as np

from simulator.clouds import KINDS, cloud, layout, mixture, separated, single, some_k, some_separation
from simulator.random_params import labelled


def k_or_one(dice, most):
    return 1 if dice.chance(0.25) else min(some_k(dice), dice.integers(max(2, most // 2), most + 1))


def classes(dice):
    """Classes that are lumpy and curved, each on its own few factors, seen through many bent columns."""
    k, hidden = k_or_one(dice, 12), dice.count(2, 20)
    sizes = np.maximum(dice.sizes(k, max(dice.rows(k), 100)), 15)
    decay, spread = dice.uniform(0.1, 0.9), dice.pick(1.3, 2, 3.5)
    common = dice.rotation(hidden)
    lumpiness = dice.uniform(1, 2 + 0.8 * np.sqrt(hidden)) * (k > 1 and dice.chance(0.55))  # styles within a class
    groups, shapes = [], []
    for size in sizes:
        X = cloud(dice, dice.pick(**KINDS | {"bent": 5, "skewed": 5}), size, hidden)
        if lumpiness and dice.chance(0.8):
            lumps = dice.integers(2, 7)
            styles = dice.choice(lumps, size, p=dice.dirichlet(np.full(lumps, 1.5)))
            X = X * dice.scale(0.5, 1.3, (lumps, hidden))[styles] + dice.directions(lumps, hidden)[styles] * lumpiness
        turn = common if dice.chance(0.4) else dice.rotation(hidden)
        shapes.append(dice.scale(1, spread) * np.arange(1, hidden + 1)[:, None] ** -decay * turn)
        groups.append((X - X.mean(axis=0)) / X.std(axis=0) @ shapes[-1])
    if k > 1:
        centers = layout(dice, k, hidden, dice.pick(scatter=4, even=2, nested=2, line=1))
        centers = separated(
            dice,
            centers,
            np.array(shapes),
            min(some_separation(dice, sizes, hidden) + lumpiness / 3, dice.uniform(3, 8)),
        )
        groups = [X + center for X, center in zip(groups, centers, strict=True)]
    X, labels = labelled(groups)
    X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
    columns = max(hidden, dice.count(4, 80))
    X = X @ dice.normal(size=(hidden, columns))
    X += dice.normal(size=X.shape) * dice.scale(0.03, 0.5) * dice.scale(0.5, 2, columns)
    bend = dice.pick(none=2, grows=3, saturates=1.5)
    if bend == "grows":
        X = np.exp(X / X.std(axis=0) * dice.uniform(0.05, dice.pick(0.4, 0.9), columns)) * dice.scale(
            0.01, 100, columns
        )
    elif bend == "saturates" and columns >= 16:
        X = np.clip(np.rint(6 * X / X.std() + dice.normal(5, 4, columns)), 0, 16)
    return X, labels


def subgroups(dice):
    """Classes within which lesser factors, such as sex or batch, shift the rows by too little to make clusters."""
    k, columns = dice.pick(2, 2, 3, 3, 3, 4, 5, 6), dice.count(2, 14)
    sizes = np.maximum(dice.sizes(k, min(dice.rows(k), dice.count(150, 3000))), 35)
    labels = np.repeat(np.arange(k), sizes)
    X = dice.normal(size=(len(labels), columns)) * dice.scale(1, dice.pick(1.01, 1.4), k)[labels, None]
    for _ in range(dice.pick(1, 1, 2, 2, 3)):
        levels, step = dice.pick(2, 2, 2, 3), dice.uniform(1.8, 4)
        shifts = dice.directions(k * levels, columns).reshape(k, levels, columns)
        shifts[:, 1] = -shifts[:, 0]
        X += step / 2 * shifts[labels * dice.chance(0.4), dice.integers(levels, size=len(labels))]
    shapes = np.array([np.linalg.cholesky(np.atleast_2d(np.cov(X[labels == c].T))).T for c in range(k)])
    X += separated(dice, layout(dice, k, columns, dice.pick("scatter", "even")), shapes, dice.uniform(3.3, 6.5))[labels]
    return X * dice.scale(1, dice.pick(1.5, 3), columns) @ dice.rotation(columns), labels


def answers(dice):
    """Rating scales, yes-or-no items and counts, from people of one or several types."""
    k, kind = k_or_one(dice, 7) if dice.chance(0.7) else 1, dice.pick(ratings=4, binary=1.5, counts=2.5)
    columns = dice.count(1 if k == 1 else 8 if kind == "binary" else 3, 50)
    sizes = np.maximum(dice.sizes(k, dice.rows(k)), 20)
    labels = np.repeat(np.arange(k), sizes)
    factors = dice.integers(1, 4)
    loadings = dice.normal(size=(factors, columns)) * dice.pick(0, 0.3, 0.6, 1 if k == 1 else 0.3)
    hidden = dice.normal(size=(len(labels), columns)) + dice.normal(size=(len(labels), factors)) @ loadings
    if k > 1:
        shape = np.vstack([np.eye(columns), loadings])
        apart = dice.uniform(4.2, 8) * (1.25 if kind == "binary" else 1)
        hidden += separated(dice, layout(dice, k, columns, "even"), np.array([shape] * k), apart)[labels]
    hidden = (hidden - hidden.mean(axis=0)) / hidden.std(axis=0)
    if kind == "binary":
        return (hidden > dice.normal(dice.pick(0, 0, 0.8), 0.4, columns)).astype(float), labels
    if kind == "counts":
        rates = dice.scale(0.5 if k == 1 else 3, 60) * dice.scale(0.5, 2, columns)
        return dice.poisson(rates * np.exp(hidden * dice.uniform(0.2 * (k > 1) + 0.2, 1))).astype(float), labels
    steps = dice.pick(3, 4, 5, 5, 5, 7, 7, 10)
    if k == 1 and dice.chance(0.25):
        return dice.integers(1, steps + 1, hidden.shape).astype(float), labels
    lean = dice.normal(0, dice.pick(0, 0.4), columns)
    return np.clip(np.rint((steps + 1) / 2 + (hidden + lean) * steps * dice.uniform(0.15, 0.28)), 1, steps), labels


def embeddings(dice):
    """Hundreds of columns with a slowly falling spectrum, often of unit length."""
    k, columns = k_or_one(dice, 60), dice.count(64, 400) if dice.chance(0.9) else 1000
    sizes = dice.sizes(k, min(dice.rows(k), max(1500, 30 * k)))
    labels = np.repeat(np.arange(k), sizes)
    spectrum = np.arange(1, columns + 1) ** -dice.pick(0, 0.15, 0.3, 0.5)
    X = dice.normal(size=(len(labels), columns)) * spectrum * dice.scale(1, dice.pick(1.01, 1.5), k)[labels, None]
    if k > 1:
        centers = dice.normal(size=(k, columns)) * spectrum ** dice.pick(0, 1)
        if dice.chance(0.3):
            centers += 1.2 * centers[dice.integers(max(1, k // 3), size=k)]
        lines = (centers[:, None] - centers)[np.triu_indices(k, 1)]
        apart = np.square(lines).sum(axis=1) / np.linalg.norm(lines * spectrum, axis=1)
        X += (centers * dice.scale(1, 3) * (4.5 + 2 * (columns / sizes.min()) ** 0.5) / apart.min())[labels]
    X += dice.normal(size=columns) * dice.pick(0, 1) * X.std()
    X = (
        X @ dice.normal(size=(columns, columns))
        if columns < 130 and dice.chance(0.3)
        else X + np.roll(X, 7, axis=1) * 0.2
    )
    X /= np.maximum(X.std(axis=0) / np.median(X.std(axis=0)) / 2.5, 1)
    return (X / np.linalg.norm(X, axis=1, keepdims=True) if dice.chance(0.6) else X), labels


def sparse(dice):
    """Rare events: word counts by topic, or with no topics at all."""
    k, columns = 1 if dice.chance(0.4) else dice.count(2, 20), dice.count(60, 600)
    sizes = np.maximum(dice.sizes(k, min(dice.rows(k), 1500)), 25)
    labels = np.repeat(np.arange(k), sizes)
    common = np.arange(1, columns + 1) ** -dice.pick(0, 0, 0.7)
    topics = (
        dice.dirichlet(np.full(columns, dice.scale(0.02, 0.2)), k) * (k > 1) + common / common.sum() * dice.random()
    )
    length = dice.scale(2 if k == 1 else 20, 100)
    X = dice.poisson(length * (topics / topics.sum(axis=1, keepdims=True))[labels]).astype(float)
    if dice.chance(0.4):
        return np.minimum(X, 1), labels
    return (X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1) if dice.chance(0.6) else X), labels


def spending(dice):
    """Positive amounts with long tails, and often many zeros."""
    X, labels = single(dice) if dice.chance(0.4) else mixture(dice, dice.count(2, 6), dice.count(2, 12), least=4)
    X = np.clip((X - X.mean(axis=0)) / X.std(axis=0), -5, 5)
    amounts = np.exp(X * dice.uniform(0.4, 1.4)) * dice.scale(10, 1000, X.shape[1])
    if dice.chance(0.5):
        floor = np.array([np.quantile(column, dice.uniform(0, 0.6) * dice.chance(0.6)) for column in amounts.T])
        amounts = np.maximum(amounts - floor, 0)
    return (np.rint(amounts) if dice.chance(0.4) else amounts), labels
