"""Convex groups: round, elongated, skewed or heavy-tailed, and near or far from each other."""

import numpy as np

from simulator.random_params import labelled

KINDS = {"normal": 10, "heavy": 2, "ball": 1.5, "cube": 1.5, "skewed": 2, "peaked": 0.7, "bent": 1, "cut": 0.5}


def cloud(rng, kind, rows, columns):
    """One group about the origin, with a spread of about 1 in each column."""
    X = rng.normal(size=(rows, columns))
    if kind == "heavy":
        freedom = rng.scale(2.5, 10)
        return X / np.sqrt(rng.chisquare(freedom, (rows, rng.pick(1, 1, columns))) / freedom)
    if kind == "ball":
        return rng.directions(rows, columns) * rng.random((rows, 1)) ** (1 / columns) * np.sqrt(columns + 2)
    if kind == "cube":
        return rng.uniform(-1.73, 1.73, (rows, columns))
    if kind == "peaked":
        return X * np.sqrt(rng.exponential(size=(rows, 1)))
    if kind == "cut":
        return X * np.minimum(1, rng.uniform(0.3, 1, (rows, 1)) * 2.8 / np.abs(X).max(axis=1, keepdims=True))
    if kind == "skewed":
        X = rng.gamma(rng.scale(1, 6), size=X.shape) if rng.chance(0.5) else np.exp(X * rng.uniform(0.25, 0.7))
    elif kind == "bent":
        X[:, 1:] += rng.normal(0, 0.5, columns - 1) * X[:, :1] ** 2
    else:
        return X
    return (X - X.mean(axis=0)) / X.std(axis=0)


def layout(rng, k, columns, style):
    """Centres, at no particular scale."""
    if style == "line":
        steps = rng.uniform(1, rng.pick(1.01, 1.5, 3), k).cumsum()
        return steps[:, None] * rng.directions(1, columns) + rng.normal(0, rng.pick(0, 0.1, 0.3), (k, columns))
    if style == "grid":
        used = min(columns, rng.pick(2, 2, 3))
        side = int(np.ceil(k ** (1 / used) - 1e-9))
        cells = np.indices([side] * used).reshape(used, -1).T[:k] + rng.normal(0, rng.pick(0, 0.04, 0.1), (k, used))
        return cells @ (np.eye(used, columns) if rng.chance(0.5) else rng.rotation(used, columns))
    if style == "circle" and columns > 1:
        angles = 2 * np.pi * np.arange(k) / k
        return np.column_stack([np.cos(angles), np.sin(angles)]) @ rng.rotation(2, columns)
    if style == "simplex" and k <= columns:
        return np.eye(k, columns)
    if style == "nested" and k > 2:
        parents = rng.integers(2, max(3, k // 2 + 1))
        homes = np.concatenate([np.arange(parents), rng.integers(parents, size=k - parents)])
        centers = np.zeros((k, columns))
        for home in range(parents):
            family = layout(rng, (homes == home).sum(), columns, "even")
            centers[homes == home] = (family - family.mean(axis=0)) / closest(family) * rng.uniform(1, 1.4)
        outer = layout(rng, parents, columns, "even")
        reach = 2 * np.linalg.norm(centers, axis=1).max() + rng.scale(1, 6)
        return centers + outer[homes] / closest(outer) * reach
    # Each centre is the farthest from the others of a few tries: the more tries, the more evenly they pack.
    tries = rng.pick(5, 12, 40) if style != "scatter" else 1 + (k > 3 * columns)
    draw = rng.random if rng.chance(0.7) else rng.standard_normal
    centers = draw((1, columns))
    while len(centers) < k:
        options = draw((tries, columns))
        centers = np.vstack([centers, options[np.square(options[:, None] - centers).sum(axis=2).min(axis=1).argmax()]])
    return centers


def closest(centers):
    distances = np.linalg.norm(centers[:, None] - centers, axis=2)
    return distances[distances > 0].min() if len(centers) > 1 else 1.0


def separated(rng, centers, shapes, separation):
    """Scale the centres so that the closest pair is `separation` standard deviations apart along their line."""
    lines = centers[:, None] - centers
    lengths = np.linalg.norm(lines, axis=2) + np.eye(len(centers))
    widths = np.linalg.norm(lines @ shapes.transpose(0, 2, 1), axis=2) / lengths + np.eye(len(centers))
    apart = (2 * lengths / (widths + widths.T))[np.triu_indices(len(centers), 1)]
    return centers * separation / apart.min()


def some_k(rng):
    spans = {"few": (2, 5), "some": (4, 26), "many": (24, 100), "very many": (100, 200)}
    return rng.count(*spans[rng.pick(**{"few": 42, "some": 52, "many": 5.5, "very many": 0.3})])


def some_separation(rng, sizes, columns):
    """From overlapping to far apart, but never so close that these rows could not show it."""
    least = 2.3 + 9 / np.sqrt(sizes.min()) + 1.5 * np.sqrt(columns / sizes.min())
    return max(least * rng.uniform(1, 1.15), rng.scale(2.7, 9) if rng.chance(0.85) else rng.scale(8, 40))


def mixture(rng, k=None, columns=None, least=0.0):
    k = k or some_k(rng)
    columns = columns or (rng.pick(2, 2, 2, 2, 3) if rng.chance(0.5) else rng.count(1, 64))
    k = min(k, 8) if columns == 1 else k
    sizes = rng.sizes(k, rng.rows(k))
    kinds = [rng.pick(**KINDS) for _ in range(k)] if rng.chance(0.2) else [rng.pick(**KINDS)] * k
    elongation, spread = rng.pick(1, 1, 1.6, 2.5, 4, 8), rng.pick(1, 1, 1.5, 2.5, 4, 8)
    turned, some_round = rng.chance(0.8), rng.chance(0.3)
    shapes = np.empty((k, columns, columns))
    for shape in shapes:
        axes = rng.scale(1, 1.0001 if some_round and rng.chance(0.6) else elongation + 1e-4, columns)
        turn = rng.rotation(columns) if turned else np.eye(columns)
        shape[:] = rng.scale(1, spread + 1e-4) * axes[:, None] / np.sqrt(np.mean(axes**2)) * turn
    flat = 1.0 if {"ball", "cube"} & set(kinds) else 0.0  # flat groups that overlap are one group
    separation = max(least, some_separation(rng, sizes, columns), flat * rng.uniform(3.7, 4.4))
    line, circle = 0.7 if k < 12 else 0, 0.3 if k < 16 else 0
    style = rng.pick(scatter=4, even=6, nested=2, grid=1, line=line, circle=circle, simplex=0.7)
    centers = separated(rng, layout(rng, k, columns, style), shapes, separation)
    parts = zip(kinds, sizes, shapes, centers, strict=True)
    X, labels = labelled([cloud(rng, kind, size, columns) @ shape + center for kind, size, shape, center in parts])
    if rng.chance(0.15):
        X = X * rng.scale(1, rng.pick(3, 6, 12), columns) @ rng.rotation(columns)  # all are elongated the same way
    return X, labels


def tiny(rng):
    """A handful of rows, where only very wide gaps mean anything."""
    k, columns = rng.pick(1, 1, 1, 2, 2, 3, 4, 6), rng.pick(1, 2, 2, 3, rng.count(3, 50))
    sizes = rng.integers(4, 30, 1) if k == 1 else rng.integers(2, 9, k)
    centers = layout(rng, k, columns, "even")
    centers *= rng.scale(5, 30) * np.sqrt(max(columns, 2)) / closest(centers)
    kind = rng.pick("normal", "normal", "cube")
    return labelled([cloud(rng, kind, size, columns) + center for size, center in zip(sizes, centers, strict=True)])


def packed(rng):
    """Many groups in a plane or a box, each touching its neighbours."""
    k, columns = rng.count(6, 70), rng.pick(2, 2, 2, 3)
    sizes = np.full(k, min(5000 // k, rng.count(35, 350)))
    elongation, kind = rng.pick(1.01, 1.5, 3), rng.pick(normal=3, peaked=1.5, heavy=0.7)
    shapes = np.array([rng.scale(1, elongation, (columns, 1)) * rng.rotation(columns) for _ in range(k)])
    separation = max(rng.uniform(2.6, 5), 2.1 + 10 / np.sqrt(sizes[0]))
    centers = separated(rng, layout(rng, k, columns, "even"), shapes, separation)
    return labelled([cloud(rng, kind, sizes[c], columns) @ shapes[c] + centers[c] for c in range(k)])


def core_and_diffuse(rng):
    """Tight groups beside, or at the edge of, a wide one. No valley need lie between them."""
    k, columns = rng.pick(2, 2, 2, 3, 3, 4), rng.pick(2, 2, 3, rng.count(2, 30))
    sizes = np.maximum(rng.sizes(k, rng.rows(k)), 30)
    groups = [cloud(rng, rng.pick("normal", "normal", "ball", "cube", "skewed"), sizes[0], columns)]
    ways = rng.directions(k - 1, columns)
    while closest(ways) < 0.9:
        ways = rng.directions(k - 1, columns)
    for size, way in zip(sizes[1:], ways, strict=True):
        width = rng.scale(0.07, 0.55 if k == 2 else 0.25)
        groups.append(width * cloud(rng, "normal", size, columns) + way * (rng.uniform(1, 3) + 1.5 * width))
    return labelled(groups)


def crossing(rng):
    """Long groups that cross or meet at an angle, or lie side by side."""
    k, columns = rng.pick(2, 2, 3, 4), rng.pick(2, 2, 2, 3, 5)
    sizes, parallel = np.maximum(rng.sizes(k, rng.rows(k)), 50), rng.chance(0.5)
    kind, thin, groups = rng.pick("normal", "normal", "cube"), rng.scale(0.04, 0.3), []
    for index, size in enumerate(sizes):
        X = cloud(rng, kind, size, columns) * np.r_[1, np.full(columns - 1, thin)]
        if parallel:
            X[:, :2] += [rng.normal(0, 0.5), index * thin * 6 + rng.uniform(-1, 1) * thin]
        else:
            X[:, 0] += rng.pick(0, 1, 2) * rng.random()
            angle = np.pi * (index + rng.uniform(-0.2, 0.2)) / k
            X[:, :2] = X[:, :2] @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        groups.append(X)
    X, labels = labelled(groups)
    return X @ rng.rotation(columns), labels


def single(rng):
    """One group, of any of the kinds above and a few more."""
    rows, columns = rng.rows(1), rng.pick(2, 2, 3) if rng.chance(0.35) else rng.count(1, 60)
    kind = rng.pick(**KINDS | {"normal": 5, "cube": 4, "heavy": 3, "lognormal": 2.5, "beta": 1, "exponential": 1})
    if kind == "heavy" and rng.chance(0.35):  # so heavy that it has no variance
        return rng.standard_t(rng.scale(1, 2.5), (rows, columns)), np.zeros(rows, int)
    if kind == "lognormal":
        shared = rng.normal(size=(rows, 1)) * rng.pick(0, 0, 0.5, 1)
        return np.exp((rng.normal(size=(rows, columns)) + shared) * rng.uniform(0.3, 1.3)), np.zeros(rows, int)
    if kind == "beta":
        X = rng.beta(rng.scale(1, 5, columns), rng.scale(1, 5, columns), (rows, columns))
    elif kind == "exponential":
        X = rng.gamma(rng.pick(1, rng.scale(0.5, 3)), size=(rows, columns))
    else:
        X = cloud(rng, kind, rows, columns)
    if rng.chance(0.4):
        X = X * rng.scale(1, rng.pick(2, 5, 20), columns) @ rng.rotation(columns)
    elif rng.chance(0.2):
        X = X @ rng.normal(size=(columns, columns))
    return X, np.zeros(rows, int)
