"""Tables like those people measure: many related columns, answers on scales, counts and embeddings."""

import numpy as np

from simulator.clouds import KINDS, cloud, layout, mixture, separated, single, some_k, some_separation
from simulator.random_params import labelled


def k_or_one(rng, most):
    return 1 if rng.chance(0.25) else min(some_k(rng), rng.integers(max(2, most // 2), most + 1))


def classes(rng):
    """Classes that are lumpy and curved, each on its own few factors, seen through many bent columns."""
    k, hidden = k_or_one(rng, 12), rng.count(2, 20)
    sizes = np.maximum(rng.sizes(k, max(rng.rows(k), 100)), 15)
    decay, spread = rng.uniform(0.1, 0.9), rng.pick(1.3, 2, 3.5)
    common = rng.rotation(hidden)
    lumpiness = rng.uniform(1, 2 + 0.8 * np.sqrt(hidden))  # styles within a class
    if k == 1 or not rng.chance(0.55):
        lumpiness = 0
    groups, shapes = [], []
    for size in sizes:
        X = cloud(rng, rng.pick(**KINDS | {"bent": 5, "skewed": 5}), size, hidden)
        if lumpiness and rng.chance(0.8):
            lumps = rng.integers(2, 7)
            styles = rng.choice(lumps, size, p=rng.dirichlet(np.full(lumps, 1.5)))
            X = X * rng.scale(0.5, 1.3, (lumps, hidden))[styles] + rng.directions(lumps, hidden)[styles] * lumpiness
        turn = common if rng.chance(0.4) else rng.rotation(hidden)
        shapes.append(rng.scale(1, spread) * np.arange(1, hidden + 1)[:, None] ** -decay * turn)
        groups.append((X - X.mean(axis=0)) / X.std(axis=0) @ shapes[-1])
    if k > 1:
        centers = layout(rng, k, hidden, rng.pick(scatter=4, even=2, nested=2, line=1))
        centers = separated(
            rng,
            centers,
            np.array(shapes),
            min(some_separation(rng, sizes, hidden) + lumpiness / 3, rng.uniform(3, 8)),
        )
        groups = [X + center for X, center in zip(groups, centers, strict=True)]
    X, labels = labelled(groups)
    X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
    columns = max(hidden, rng.count(4, 80))
    X = X @ rng.normal(size=(hidden, columns))
    X += rng.normal(size=X.shape) * rng.scale(0.03, 0.5) * rng.scale(0.5, 2, columns)
    bend = rng.pick(none=2, grows=3, saturates=1.5)
    if bend == "grows":
        X = np.exp(X / X.std(axis=0) * rng.uniform(0.05, rng.pick(0.4, 0.9), columns)) * rng.scale(0.01, 100, columns)
    elif bend == "saturates" and columns >= 16:
        X = np.clip(np.rint(6 * X / X.std() + rng.normal(5, 4, columns)), 0, 16)
    return X, labels


def subgroups(rng):
    """Classes within which lesser factors, such as sex or batch, shift the rows by too little to make clusters."""
    k, columns = rng.pick(2, 2, 3, 3, 3, 4, 5, 6), rng.count(2, 14)
    sizes = np.maximum(rng.sizes(k, min(rng.rows(k), rng.count(150, 3000))), 35)
    labels = np.repeat(np.arange(k), sizes)
    X = rng.normal(size=(len(labels), columns)) * rng.scale(1, rng.pick(1.01, 1.4), k)[labels, None]
    for _ in range(rng.pick(1, 1, 2, 2, 3)):
        levels, step = rng.pick(2, 2, 2, 3), rng.uniform(1.8, 4)
        shifts = rng.directions(k * levels, columns).reshape(k, levels, columns)
        shifts[:, 1] = -shifts[:, 0]
        pattern = labels if rng.chance(0.4) else 0  # each class has its own shifts, or all share the first's
        X += step / 2 * shifts[pattern, rng.integers(levels, size=len(labels))]
    shapes = np.array([np.linalg.cholesky(np.atleast_2d(np.cov(X[labels == c].T))).T for c in range(k)])
    X += separated(rng, layout(rng, k, columns, rng.pick("scatter", "even")), shapes, rng.uniform(3.3, 6.5))[labels]
    return X * rng.scale(1, rng.pick(1.5, 3), columns) @ rng.rotation(columns), labels


def answers(rng):
    """Rating scales, yes-or-no items and counts, from people of one or several types."""
    k, kind = k_or_one(rng, 7) if rng.chance(0.7) else 1, rng.pick(ratings=4, binary=1.5, counts=2.5)
    columns = rng.count(1 if k == 1 else 8 if kind == "binary" else 3, 50)
    sizes = np.maximum(rng.sizes(k, rng.rows(k)), 20)
    labels = np.repeat(np.arange(k), sizes)
    factors = rng.integers(1, 4)
    loadings = rng.normal(size=(factors, columns)) * rng.pick(0, 0.3, 0.6, 1 if k == 1 else 0.3)
    hidden = rng.normal(size=(len(labels), columns)) + rng.normal(size=(len(labels), factors)) @ loadings
    if k > 1:
        shape = np.vstack([np.eye(columns), loadings])
        apart = rng.uniform(4.2, 8) * (1.25 if kind == "binary" else 1)
        hidden += separated(rng, layout(rng, k, columns, "even"), np.array([shape] * k), apart)[labels]
    hidden = (hidden - hidden.mean(axis=0)) / hidden.std(axis=0)
    if kind == "binary":
        return (hidden > rng.normal(rng.pick(0, 0, 0.8), 0.4, columns)).astype(float), labels
    if kind == "counts":
        rates = rng.scale(0.5 if k == 1 else 3, 60) * rng.scale(0.5, 2, columns)
        return rng.poisson(rates * np.exp(hidden * rng.uniform(0.4 if k > 1 else 0.2, 1))).astype(float), labels
    steps = rng.pick(3, 4, 5, 5, 5, 7, 7, 10)
    if k == 1 and rng.chance(0.25):
        return rng.integers(1, steps + 1, hidden.shape).astype(float), labels
    bias = rng.normal(0, rng.pick(0, 0.4), columns)
    return np.clip(np.rint((steps + 1) / 2 + (hidden + bias) * steps * rng.uniform(0.15, 0.28)), 1, steps), labels


def embeddings(rng):
    """Hundreds of columns with a slowly falling spectrum, often of unit length."""
    k, columns = k_or_one(rng, 60), rng.count(64, 400) if rng.chance(0.9) else 1000
    sizes = rng.sizes(k, min(rng.rows(k), max(1500, 30 * k)))
    labels = np.repeat(np.arange(k), sizes)
    spectrum = np.arange(1, columns + 1) ** -rng.pick(0, 0.15, 0.3, 0.5)
    X = rng.normal(size=(len(labels), columns)) * spectrum * rng.scale(1, rng.pick(1.01, 1.5), k)[labels, None]
    if k > 1:
        centers = rng.normal(size=(k, columns)) * spectrum ** rng.pick(0, 1)
        if rng.chance(0.3):
            centers += 1.2 * centers[rng.integers(max(1, k // 3), size=k)]
        lines = (centers[:, None] - centers)[np.triu_indices(k, 1)]
        apart = np.square(lines).sum(axis=1) / np.linalg.norm(lines * spectrum, axis=1)
        X += (centers * rng.scale(1, 3) * (4.5 + 2 * (columns / sizes.min()) ** 0.5) / apart.min())[labels]
    X += rng.normal(size=columns) * rng.pick(0, 1) * X.std()
    X = (
        X @ rng.normal(size=(columns, columns))
        if columns < 130 and rng.chance(0.3)
        else X + np.roll(X, 7, axis=1) * 0.2
    )
    X /= np.maximum(X.std(axis=0) / np.median(X.std(axis=0)) / 2.5, 1)
    return (X / np.linalg.norm(X, axis=1, keepdims=True) if rng.chance(0.6) else X), labels


def sparse(rng):
    """Rare events: word counts by topic, or with no topics at all."""
    k, columns = 1 if rng.chance(0.4) else rng.count(2, 20), rng.count(60, 600)
    sizes = np.maximum(rng.sizes(k, min(rng.rows(k), 1500)), 25)
    labels = np.repeat(np.arange(k), sizes)
    common = np.arange(1, columns + 1) ** -rng.pick(0, 0, 0.7)
    topics = rng.dirichlet(np.full(columns, rng.scale(0.02, 0.2)), k) * (k > 1) + common / common.sum() * rng.random()
    length = rng.scale(2 if k == 1 else 20, 100)
    X = rng.poisson(length * (topics / topics.sum(axis=1, keepdims=True))[labels]).astype(float)
    if rng.chance(0.4):
        return np.minimum(X, 1), labels
    return (X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1) if rng.chance(0.6) else X), labels


def spending(rng):
    """Positive amounts with long tails, and often many zeros."""
    X, labels = single(rng) if rng.chance(0.4) else mixture(rng, rng.count(2, 6), rng.count(2, 12), least=4)
    X = np.clip((X - X.mean(axis=0)) / X.std(axis=0), -5, 5)
    amounts = np.exp(X * rng.uniform(0.4, 1.4)) * rng.scale(10, 1000, X.shape[1])
    if rng.chance(0.5):
        floor = np.array([np.quantile(column, rng.uniform(0, 0.6) * rng.chance(0.6)) for column in amounts.T])
        amounts = np.maximum(amounts - floor, 0)
    return (np.rint(amounts) if rng.chance(0.4) else amounts), labels
