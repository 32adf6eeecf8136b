"""Groups that are not convex: rings, arcs, spirals, bands and slabs, in two or three columns."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import qmc

from simulator.clouds import cloud, layout
from simulator.random_params import RandomParams, labelled


class FigureSampler:
    """How one table's figures are sampled: at random or evenly, and with soft or hard edges."""

    def __init__(self, rng):
        self.rng = rng
        self.even = rng.chance(0.25)
        self.soft = rng.chance(0.55)
        self.clumpy = rng.chance(0.15)
        self.random_walk_chance = 1 if rng.integers(16) == 15 else 0.02  # now and then every figure is one

    def square(self, rows):
        """Points in the unit square."""
        if not self.even:
            square = self.rng.random((rows, 2))
            if self.clumpy:  # as when a person clicks the points in
                square[::2] = (
                    square[self.rng.integers(rows, size=len(square[::2]))]
                    + self.rng.normal(0, 1.2 / np.sqrt(rows), square[::2].shape)
                ) % 1
            return square
        if self.soft:
            return qmc.Halton(2, seed=int(self.rng.integers(2**31))).random(rows)
        return (np.arange(rows)[:, None] * [1 / rows, 0.6180339887] + self.rng.random(2)) % 1

    def along_path(self, path, rows, width):
        """Rows along a path, sometimes thinning towards one end."""
        rng = self.rng
        steps = np.linalg.norm(np.diff(path, axis=0), axis=1)
        pace = np.r_[0, (steps * np.linspace(1, rng.pick(1, 1, 1, 0.4, 0.2), len(steps))).cumsum()]
        along, across = self.square(rows).T
        at = np.interp(along * pace[-1], pace, np.arange(len(path)))
        index = np.minimum(at.astype(int), len(steps) - 1)
        heading = path[index + 1] - path[index]
        X = path[index] + heading * (at - index)[:, None]
        if self.soft and not self.even:
            return X + rng.normal(0, width, X.shape) * rng.pick([1, 1], [1, 1], [1, 1], [1, 1], [0, 1.3])
        return X + heading[:, ::-1] * [1, -1] / steps[index, None] * (across[:, None] - 0.5) * 3.4 * width

    def filled_shape(self, rows):
        """A filled shape of radius about 1."""
        rng, (u, v) = self.rng, self.square(rows).T
        kind = rng.pick(box=3, disc=3, triangle=1, lump=1.5, normal=3, fading=0.5)
        if kind == "normal":
            X = cloud(rng, "normal", rows, 2) / 2.3
        elif kind in ("box", "fading"):
            X = np.column_stack([u if kind == "box" else u ** rng.uniform(0.5, 0.8), v]) * 1.7 - 0.85
        elif kind == "triangle":
            X = np.column_stack([2 * np.sqrt(u) - 1.3, np.sqrt(u) * (2 * v - 1)])
        else:
            angles = 2 * np.pi * v
            lobes = 1 + (0.25 if kind == "lump" else 0) * np.sin(rng.integers(2, 5) * angles)
            X = polar(np.sqrt(u) * lobes, angles)
        return X * [1, rng.pick(1, 1, rng.scale(0.2, 1))]


def polar(radii, angles):
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def some_path(rng):
    """A curve of radius about 1."""
    t = np.linspace(0, 1, 120)
    kind = rng.pick(ring=2, arc=3, line=2, wave=1.5, corners=2, frame=0.7, wander=2, parabola=0.7, spiral=0.4)
    if kind in ("ring", "arc"):
        return polar(1, t * (2 * np.pi if kind == "ring" else rng.uniform(1.5, 5))) * [1, rng.pick(1, 1, 0.6)]
    if kind == "frame":
        return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) * [0.8, rng.uniform(0.4, 0.8)]
    if kind == "corners":
        corners = rng.integers(3, 6)
        if rng.chance(0.5):
            return np.array([[-0.7, 0.7], [-0.7, -0.7], [0.7, -0.7], [0.7, 0.7], [0, 0.7]])[:corners]
        return np.column_stack([np.linspace(-1, 1, corners), (np.arange(corners) % 2 - 0.5) * rng.uniform(0.4, 1.2)])
    if kind == "spiral":
        return polar(0.2 + 0.8 * t, t * rng.uniform(6, 14))
    if kind == "wander":
        turns = np.interp(t, np.linspace(0, 1, 6), rng.normal(0, 1.1, 6).cumsum())
        path = polar(1, turns).cumsum(axis=0) / 40
        return path - path.mean(axis=0)
    bend = {"line": 0 * t, "parabola": (2 * t - 1) ** 2 * 2, "wave": np.sin(t * rng.uniform(4, 14))}[kind]
    return np.column_stack([2 * t - 1, bend * rng.uniform(0.2, 0.7)])


def some_width(rng, most):
    return rng.scale(0.001, 0.02) if rng.chance(0.2) else rng.scale(0.02, most)


def figure(sampler, rows, curved):
    rng = sampler.rng
    if rng.chance(sampler.random_walk_chance):
        walk = rng.normal(size=(rows, 2)).cumsum(axis=0) + rng.normal(size=(rows, 2))
        return (walk - walk.mean(axis=0)) / walk.std() / 2
    X = (
        sampler.along_path(some_path(rng), rows, some_width(rng, 0.16))
        if rng.chance(curved)
        else sampler.filled_shape(rows)
    )
    return X @ (rng.rotation(2) if rng.chance(0.6) else np.eye(2)[:: rng.pick(1, -1)])


def spacing(X):
    """The distance within which nearly every row has a few neighbours. Thin lines have wider spaces by chance."""
    distances = KDTree(X).query(X, 9)[0]
    is_thin = np.median(distances[:, 8] / np.maximum(distances[:, 2], 1e-12)) > 3
    return np.quantile(distances[:, 3], 0.85) * (2.5 if is_thin else 1)


def scattered(rng):
    """Assorted figures, each moved in from afar or dropped at random until it nearly touches another."""
    sampler, k = FigureSampler(rng), rng.count(2, 12)
    curved, tight = rng.pick(0, 0.3, 0.6, 1), rng.scale(0.7 if sampler.even else 1.2, 5)
    sizes = np.maximum(rng.sizes(k, max(rng.rows(k), k * rng.count(50, 500))), 30)
    sizes = np.sort(np.maximum(sizes * min(1, 4500 / sizes.sum()), 25).astype(int))[::-1]
    same_density, alike = rng.chance(0.55), rng.integers(2**31) if rng.chance(0.15) else None
    groups, spacings = [], []
    for size in sizes:
        X = figure(sampler if alike is None else FigureSampler(RandomParams(alike)), size, curved)
        X = X * (spacings[0] / spacing(X) * rng.scale(0.7, 1.4) if groups and same_density else rng.scale(0.25, 1.2))
        own = spacing(X)
        if groups:
            placed = np.vstack(groups)
            tree, middle, spread = KDTree(placed), placed.mean(axis=0), placed.std() * 0.5
            gap = tight * np.sqrt(own * np.median(spacings))
            for attempt in range(200):
                moved = X + middle + rng.directions(1, 2) * spread * rng.random() ** 0.3 * 1.07**attempt
                too_close = np.isfinite(tree.query(moved[:: 1 + size // 200], distance_upper_bound=gap)[0]).sum()
                if too_close <= (1 if sampler.soft else 0):
                    X = moved
                    break
        groups.append(X)
        spacings.append(own)
    return bridged(rng, *labelled(groups)) if rng.chance(0.25) else labelled(groups)


def bridged(rng, X, labels):
    """Add thin lines of outliers between groups."""
    lines = []
    for _ in range(rng.integers(1, 4)):
        a, b = (X[labels == group] for group in rng.choice(labels.max() + 1, 2, replace=False))
        distances, nearest = KDTree(a).query(b)
        start, end = b[distances.argmin()], a[nearest[distances.argmin()]]
        rows = int(np.clip(distances.min() / spacing(b) * rng.uniform(1.5, 5), 2, len(b) // 8 + 2))
        lines.append(start + rng.random((rows, 1)) * (end - start) + rng.normal(0, spacing(b) / 4, (rows, 2)))
    return np.vstack([X, *lines]), np.r_[labels, np.full(sum(map(len, lines)), -1)]


def interlocked(rng):
    """Spiral arms, moons, parallel waves, and rings or frames inside each other."""
    sampler, t = FigureSampler(rng), np.linspace(0, 1, 200)
    kind = rng.pick(rings=4, spirals=3, moons=3, waves=1.5)
    k = 2 if kind == "moons" and rng.chance(0.8) else rng.pick(2, 2, 2, 3, 3, 4, 5)
    if kind == "rings":
        radii = rng.uniform(1, rng.pick(1.01, 2.5), k).cumsum() + rng.uniform(-0.3, 2)
        outline = polar(1, t * rng.pick(6.283, 6.283, 6.283, rng.uniform(3, 6)))
        if rng.chance(0.2):
            outline /= np.abs(outline).max(axis=1, keepdims=True)
        paths = [outline * radius for radius in radii]
    elif kind == "spirals":
        turn, hole = 2 * np.pi * rng.uniform(0.6, 4 - 0.55 * k), rng.uniform(0.6, 2)
        paths = [polar(hole + k * t * turn / 6.283, t * turn + 6.283 * arm / k) for arm in range(k)]
    elif kind == "moons":
        depth, lift = rng.scale(0.8, 3), rng.uniform(0.1, 0.6)
        bowl = polar(2, np.pi * t) * [1, depth]
        paths = [bowl * [1, (-1) ** m] + [m * (2 if k == 2 else 2.6), m % 2 * 2 * depth * lift] for m in range(k)]
    else:
        length, wave = rng.uniform(4, 15), rng.pick(0, 0.4, 1) * np.sin(t * rng.uniform(3, 10))
        paths = [np.column_stack([length * t, wave + 1.2 * band]) for band in range(k)]
    lengths = np.array([np.linalg.norm(np.diff(path, axis=0), axis=1).sum() for path in paths])
    shares = lengths if rng.chance(0.5) else np.full(k, lengths.max()) * rng.scale(1, rng.pick(1.01, 6), k)
    sizes = (shares * min(rng.scale(3 if sampler.even else 7, 70), 4500 / shares.sum())).astype(int) + 20
    width = rng.scale(0.06, 0.4) if kind == "moons" else some_width(rng, 0.21)
    groups = [sampler.along_path(path, size, width) for path, size in zip(paths, sizes, strict=True)]
    if kind == "rings" and rng.chance(0.5):
        cores = rng.pick(1, 1, 1, 2, 3, 4)
        places = polar(0.5 if cores > 1 else 0, 6.283 * np.arange(cores) / cores) * radii[0]
        radius = radii[0] * (rng.uniform(0.3, 1) if cores == 1 else rng.uniform(0.15, 0.3))
        groups[:1] = [
            sampler.filled_shape(max(25, int(sizes[0] * rng.scale(0.4, 2) / cores))) * radius + at for at in places
        ]
    if kind == "spirals" and hole > 1.3 and rng.chance(0.3):
        groups.append(rng.normal(0, 0.12, (sizes[0], 2)))
    X, labels = labelled(groups)
    return X * [1, rng.pick(1, 1, rng.scale(0.6, 1))] @ rng.rotation(2), labels


def touching(rng):
    """Flat shapes that meet at a neck or a corner, or are parted by a thin slit."""
    sampler, k = FigureSampler(rng), rng.pick(2, 2, 3, 4, 6)
    size, kind = min(rng.count(100, 900), 4500 // k), rng.pick("discs", "diamonds", "tiles")
    groups = []
    for center in (
        layout(rng, k, 2, "grid" if k > 3 else "line") if kind == "discs" else np.indices((3, 2)).reshape(2, -1).T[:k]
    ):
        u, v = sampler.square(size).T
        if kind == "discs":
            groups.append(polar(np.sqrt(u) * rng.uniform(0.44, 0.52), 6.283 * v) + center)
        elif kind == "diamonds":
            groups.append(np.column_stack([u + v - 1, u - v]) * rng.uniform(0.48, 0.53) + center)
        else:
            slit = rng.uniform(1.5, 3.5) / np.sqrt(size) + 0.02
            groups.append(np.column_stack([u, v ** rng.pick(1, 0.7)]) * (1 - slit) + center)
    return labelled(groups)


def cradled(rng):
    """One or two lumps in the hollow of a thick arc, touching it or nearly."""
    sampler, width, lumps = FigureSampler(rng), rng.uniform(0.04, 0.18), rng.pick(1, 1, 2)
    rows, sweep = rng.count(90, 800), rng.uniform(2, 5.5)
    arc = sampler.along_path(polar(1, np.linspace(-sweep, sweep, 100) / 2), rows, width)
    room = 1 - 1.7 * width - rng.uniform(0.3 if sampler.even else 1.2, 3) * np.sqrt(3.4 * width * sweep / rows)
    radius, groups = max(room, 0.3) * (rng.uniform(0.6, 1) if lumps == 1 else 0.43), [arc]
    for place in [[max(room, 0.3) - radius, 0]] if lumps == 1 else [[0, 1.3 * radius], [0, -1.3 * radius]]:
        u, v = sampler.square(int(rows * rng.scale(0.4, 1.5))).T
        groups.append(polar(radius * u ** rng.pick(0.5, 0.7), 6.283 * v) + place)
    X, labels = labelled(groups)
    return X @ rng.rotation(2), labels


def lumps(rng):
    """Flat lumps of one density and of many sizes, some joined by a neck or just touching."""
    sampler, k = FigureSampler(rng), rng.count(2, 9)
    radii, centers, necks = rng.scale(1, rng.pick(1.3, 3), k), [np.zeros(2)], []
    density = min(rng.scale(25, 300), 4500 / np.square(radii).sum())
    while len(centers) < k:
        new, old, way = len(centers), rng.integers(len(centers)), rng.directions(1, 2)[0]
        gap = rng.uniform(-0.3, 1) / np.sqrt(density) if rng.chance(0.35) else rng.uniform(2, 9) / np.sqrt(density)
        center = centers[old] + way * (radii[old] + radii[new] + gap)
        if (np.linalg.norm(center - centers, axis=1) - radii[:new] - radii[new] >= min(gap, 0.3) - 1e-9).all():
            centers.append(center)
            steps = np.arange(0, max(gap, 0) if rng.chance(0.4) else 0, 1 / np.sqrt(density))
            necks.append(centers[old] + way * (radii[old] + steps[:, None]))
    groups = []
    for radius, center in zip(radii, centers, strict=True):
        u, v = sampler.square(int(density * radius**2)).T
        groups.append(polar(radius * np.sqrt(u), 6.283 * v) + center)
    X, labels = labelled([*groups, np.vstack(necks)])
    return X * [1, rng.scale(0.6, 1)], np.where(labels == k, -1, labels)


def shells(rng):
    """Spheres inside each other, often about a core."""
    k, columns, width = rng.pick(2, 2, 3), rng.pick(3, 3, 3, 4, 5), rng.scale(0.01, 0.15)
    sizes = rng.integers(150, 1000, k)
    groups = [
        rng.directions(size, columns) * rng.normal(1 + 1.3 * at, width, (size, 1)) for at, size in enumerate(sizes)
    ]
    if rng.chance(0.7):
        groups[0] = cloud(rng, rng.pick("normal", "ball", "peaked"), sizes[0], columns) * rng.scale(0.05, 0.35)
    return labelled(groups)


def lone_figure(rng):
    rows = max(rng.rows(1), 60)
    if rng.chance(0.15):
        turn = rng.uniform(2, 5) + rng.uniform(0, rng.uniform(4, 14), rows := max(rows, 300))
        return polar(turn, turn) + rng.normal(0, 4 * some_width(rng, 0.2), (rows, 2)), np.zeros(rows, int)
    X = figure(FigureSampler(rng), rows, 0.7)
    return X, np.zeros(rows, int)
