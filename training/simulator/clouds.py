"""Convex groups: round, stretched, skewed or heavy-tailed, and near or far from each other."""

import numpy as np

from simulator.random_params import labelled

KINDS = {"normal": 10, "heavy": 2, "ball": 1.5, "cube": 1.5, "skewed": 2, "peaked": 0.7, "bent": 1, "cut": 0.5}


def cloud(dice, kind, rows, columns):
    """One group about the origin, with a spread of about 1 in each column."""
    X = dice.normal(size=(rows, columns))
    if kind == "heavy":
        freedom = dice.scale(2.5, 10)
        return X / np.sqrt(dice.chisquare(freedom, (rows, dice.pick(1, 1, columns))) / freedom)
    if kind == "ball":
        return dice.directions(rows, columns) * dice.random((rows, 1)) ** (1 / columns) * np.sqrt(columns + 2)
    if kind == "cube":
        return dice.uniform(-1.73, 1.73, (rows, columns))
    if kind == "peaked":
        return X * np.sqrt(dice.exponential(size=(rows, 1)))
    if kind == "cut":
        return X * np.minimum(1, dice.uniform(0.3, 1, (rows, 1)) * 2.8 / np.abs(X).max(axis=1, keepdims=True))
    if kind == "skewed":
        X = dice.gamma(dice.scale(1, 6), size=X.shape) if dice.chance(0.5) else np.exp(X * dice.uniform(0.25, 0.7))
    elif kind == "bent":
        X[:, 1:] += dice.normal(0, 0.5, columns - 1) * X[:, :1] ** 2
    else:
        return X
    return (X - X.mean(axis=0)) / X.std(axis=0)


def layout(dice, k, columns, style):
    """Centres, at no particular scale."""
    if style == "line":
        steps = dice.uniform(1, dice.pick(1.01, 1.5, 3), k).cumsum()
        return steps[:, None] * dice.directions(1, columns) + dice.normal(0, dice.pick(0, 0.1, 0.3), (k, columns))
    if style == "grid":
        used = min(columns, dice.pick(2, 2, 3))
        side = int(np.ceil(k ** (1 / used) - 1e-9))
        cells = np.indices([side] * used).reshape(used, -1).T[:k] + dice.normal(0, dice.pick(0, 0.04, 0.1), (k, used))
        return cells @ (np.eye(used, columns) if dice.chance(0.5) else dice.rotation(used, columns))
    if style == "circle" and columns > 1:
        angles = 2 * np.pi * np.arange(k) / k
        return np.column_stack([np.cos(angles), np.sin(angles)]) @ dice.rotation(2, columns)
    if style == "simplex" and k <= columns:
        return np.eye(k, columns)
    if style == "nested" and k > 2:
        parents = dice.integers(2, max(3, k // 2 + 1))
        homes = np.concatenate([np.arange(parents), dice.integers(parents, size=k - parents)])
        centers = np.zeros((k, columns))
        for home in range(parents):
            family = layout(dice, (homes == home).sum(), columns, "even")
            centers[homes == home] = (family - family.mean(axis=0)) / closest(family) * dice.uniform(1, 1.4)
        outer = layout(dice, parents, columns, "even")
        reach = 2 * np.linalg.norm(centers, axis=1).max() + dice.scale(1, 6)
        return centers + outer[homes] / closest(outer) * reach
    # Each centre is the farthest from the others of a few tries: the more tries, the more evenly they pack.
    tries = dice.pick(5, 12, 40) if style != "scatter" else 1 + (k > 3 * columns)
    draw = dice.random if dice.chance(0.7) else dice.standard_normal
    centers = draw((1, columns))
    while len(centers) < k:
        options = draw((tries, columns))
        centers = np.vstack([centers, options[np.square(options[:, None] - centers).sum(axis=2).min(axis=1).argmax()]])
    return centers


def closest(centers):
    gaps = np.linalg.norm(centers[:, None] - centers, axis=2)
    return gaps[gaps > 0].min() if len(centers) > 1 else 1.0


def separated(dice, centers, shapes, separation):
    """Scale the centres so that the closest pair is `separation` standard deviations apart along their line."""
    lines = centers[:, None] - centers
    lengths = np.linalg.norm(lines, axis=2) + np.eye(len(centers))
    widths = np.linalg.norm(lines @ shapes.transpose(0, 2, 1), axis=2) / lengths + np.eye(len(centers))
    apart = (2 * lengths / (widths + widths.T))[np.triu_indices(len(centers), 1)]
    return centers * separation / apart.min()


def some_k(dice):
    spans = {"few": (2, 5), "some": (4, 26), "many": (24, 100), "very many": (100, 200)}
    return dice.count(*spans[dice.pick(**{"few": 42, "some": 52, "many": 5.5, "very many": 0.3})])


def some_separation(dice, sizes, columns):
    """From overlapping to far apart, but never so close that these rows could not show it."""
    least = 2.3 + 9 / np.sqrt(sizes.min()) + 1.5 * np.sqrt(columns / sizes.min())
    return max(least * dice.uniform(1, 1.15), dice.scale(2.7, 9) if dice.chance(0.85) else dice.scale(8, 40))


def mixture(dice, k=None, columns=None, least=0.0):
    k = k or some_k(dice)
    columns = columns or (dice.pick(2, 2, 2, 2, 3) if dice.chance(0.5) else dice.count(1, 64))
    k = min(k, 8) if columns == 1 else k
    sizes = dice.sizes(k, dice.rows(k))
    kinds = [dice.pick(**KINDS) for _ in range(k)] if dice.chance(0.2) else [dice.pick(**KINDS)] * k
    stretch, spread = dice.pick(1, 1, 1.6, 2.5, 4, 8), dice.pick(1, 1, 1.5, 2.5, 4, 8)
    turned, some_round = dice.chance(0.8), dice.chance(0.3)
    shapes = np.empty((k, columns, columns))
    for shape in shapes:
        axes = dice.scale(1, 1.0001 if some_round and dice.chance(0.6) else stretch + 1e-4, columns)
        turn = dice.rotation(columns) if turned else np.eye(columns)
        shape[:] = dice.scale(1, spread + 1e-4) * axes[:, None] / np.sqrt(np.mean(axes**2)) * turn
    flat = 1.0 if {"ball", "cube"} & set(kinds) else 0.0  # flat groups that overlap are one group
    separation = max(least, some_separation(dice, sizes, columns), flat * dice.uniform(3.7, 4.4))
    style = dice.pick(scatter=4, even=6, nested=2, grid=1, line=0.7 * (k < 12), circle=0.3 * (k < 16), simplex=0.7)
    centers = separated(dice, layout(dice, k, columns, style), shapes, separation)
    parts = zip(kinds, sizes, shapes, centers, strict=True)
    X, labels = labelled([cloud(dice, kind, size, columns) @ shape + center for kind, size, shape, center in parts])
    if dice.chance(0.15):
        X = X * dice.scale(1, dice.pick(3, 6, 12), columns) @ dice.rotation(columns)  # all lean the same way
    return X, labels


def tiny(dice):
    """A handful of rows, where only very wide gaps mean anything."""
    k, columns = dice.pick(1, 1, 1, 2, 2, 3, 4, 6), dice.pick(1, 2, 2, 3, dice.count(3, 50))
    sizes = dice.integers(4, 30, 1) if k == 1 else dice.integers(2, 9, k)
    centers = layout(dice, k, columns, "even")
    centers *= dice.scale(5, 30) * np.sqrt(max(columns, 2)) / closest(centers)
    kind = dice.pick("normal", "normal", "cube")
    return labelled([cloud(dice, kind, size, columns) + center for size, center in zip(sizes, centers, strict=True)])


def packed(dice):
    """Many groups in a plane or a box, each touching its neighbours."""
    k, columns = dice.count(6, 70), dice.pick(2, 2, 2, 3)
    sizes = np.full(k, min(5000 // k, dice.count(35, 350)))
    stretch, kind = dice.pick(1.01, 1.5, 3), dice.pick(normal=3, peaked=1.5, heavy=0.7)
    shapes = np.array([dice.scale(1, stretch, (columns, 1)) * dice.rotation(columns) for _ in range(k)])
    separation = max(dice.uniform(2.6, 5), 2.1 + 10 / np.sqrt(sizes[0]))
    centers = separated(dice, layout(dice, k, columns, "even"), shapes, separation)
    return labelled([cloud(dice, kind, sizes[c], columns) @ shapes[c] + centers[c] for c in range(k)])


def core_and_diffuse(dice):
    """Tight groups beside, or at the edge of, a wide one. No valley need lie between them."""
    k, columns = dice.pick(2, 2, 2, 3, 3, 4), dice.pick(2, 2, 3, dice.count(2, 30))
    sizes = np.maximum(dice.sizes(k, dice.rows(k)), 30)
    groups = [cloud(dice, dice.pick("normal", "normal", "ball", "cube", "skewed"), sizes[0], columns)]
    ways = dice.directions(k - 1, columns)
    while closest(ways) < 0.9:
        ways = dice.directions(k - 1, columns)
    for size, way in zip(sizes[1:], ways, strict=True):
        width = dice.scale(0.07, 0.55 if k == 2 else 0.25)
        groups.append(width * cloud(dice, "normal", size, columns) + way * (dice.uniform(1, 3) + 1.5 * width))
    return labelled(groups)


def crossing(dice):
    """Long groups that cross or meet at an angle, or lie side by side."""
    k, columns = dice.pick(2, 2, 3, 4), dice.pick(2, 2, 2, 3, 5)
    sizes, parallel = np.maximum(dice.sizes(k, dice.rows(k)), 50), dice.chance(0.5)
    kind, thin, groups = dice.pick("normal", "normal", "cube"), dice.scale(0.04, 0.3), []
    for index, size in enumerate(sizes):
        X = cloud(dice, kind, size, columns) * np.r_[1, np.full(columns - 1, thin)]
        if parallel:
            X[:, :2] += [dice.normal(0, 0.5), index * thin * 6 + dice.uniform(-1, 1) * thin]
        else:
            X[:, 0] += dice.pick(0, 1, 2) * dice.random()
            angle = np.pi * (index + dice.uniform(-0.2, 0.2)) / k
            X[:, :2] = X[:, :2] @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        groups.append(X)
    X, labels = labelled(groups)
    return X @ dice.rotation(columns), labels


def single(dice):
    """One group, of any of the kinds above and a few more."""
    rows, columns = dice.rows(1), dice.pick(2, 2, 3) if dice.chance(0.35) else dice.count(1, 60)
    kind = dice.pick(**KINDS | {"normal": 5, "cube": 4, "heavy": 3, "lognormal": 2.5, "beta": 1, "exponential": 1})
    if kind == "lognormal":
        shared = dice.normal(size=(rows, 1)) * dice.pick(0, 0, 0.5, 1)
        return np.exp((dice.normal(size=(rows, columns)) + shared) * dice.uniform(0.3, 1.3)), np.zeros(rows, int)
    if kind == "beta":
        X = dice.beta(dice.scale(1, 5, columns), dice.scale(1, 5, columns), (rows, columns))
    elif kind == "exponential":
        X = dice.gamma(dice.pick(1, dice.scale(0.5, 3)), size=(rows, columns))
    else:
        X = cloud(dice, kind, rows, columns)
    if dice.chance(0.4):
        X = X * dice.scale(1, dice.pick(2, 5, 20), columns) @ dice.rotation(columns)
    elif dice.chance(0.2):
        X = X @ dice.normal(size=(columns, columns))
    return X, np.zeros(rows, int)
