"""Groups that are not convex: rings, arcs, spirals, bands and slabs, in two or three columns."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import qmc

from simulator.clouds import cloud, layout
from simulator.random_params import labelled


class Pen:
    """How one picture is drawn: at random or evenly, and with soft or hard edges."""

    def __init__(self, dice):
        self.dice, self.even, self.soft = dice, dice.chance(0.25), dice.chance(0.55)
        self.clumpy, self.wandering = dice.chance(0.15), dice.pick(*[0.02] * 15, 1)

    def square(self, rows):
        """Points in the unit square."""
        if not self.even:
            square = self.dice.random((rows, 2))
            if self.clumpy:  # as when a person clicks the points in
                square[::2] = (
                    square[self.dice.integers(rows, size=len(square[::2]))]
                    + self.dice.normal(0, 1.2 / np.sqrt(rows), square[::2].shape)
                ) % 1
            return square
        if self.soft:
            return qmc.Halton(2, seed=int(self.dice.integers(2**31))).random(rows)
        return (np.arange(rows)[:, None] * [1 / rows, 0.6180339887] + self.dice.random(2)) % 1

    def stroke(self, path, rows, width):
        """Rows along a path, sometimes thinning towards one end."""
        dice = self.dice
        steps = np.linalg.norm(np.diff(path, axis=0), axis=1)
        pace = np.r_[0, (steps * np.linspace(1, dice.pick(1, 1, 1, 0.4, 0.2), len(steps))).cumsum()]
        along, across = self.square(rows).T
        at = np.interp(along * pace[-1], pace, np.arange(len(path)))
        index = np.minimum(at.astype(int), len(steps) - 1)
        heading = path[index + 1] - path[index]
        X = path[index] + heading * (at - index)[:, None]
        if self.soft and not self.even:
            return X + dice.normal(0, width, X.shape) * dice.pick([1, 1], [1, 1], [1, 1], [1, 1], [0, 1.3])
        return X + heading[:, ::-1] * [1, -1] / steps[index, None] * (across[:, None] - 0.5) * 3.4 * width

    def slab(self, rows):
        """A filled shape of radius about 1."""
        dice, (u, v) = self.dice, self.square(rows).T
        kind = dice.pick(box=3, disc=3, triangle=1, lump=1.5, normal=3, fading=0.5)
        if kind == "normal":
            X = cloud(dice, "normal", rows, 2) / 2.3
        elif kind in ("box", "fading"):
            X = np.column_stack([u if kind == "box" else u ** dice.uniform(0.5, 0.8), v]) * 1.7 - 0.85
        elif kind == "triangle":
            X = np.column_stack([2 * np.sqrt(u) - 1.3, np.sqrt(u) * (2 * v - 1)])
        else:
            angles = 2 * np.pi * v
            lobes = 1 + (kind == "lump") * 0.25 * np.sin(dice.integers(2, 5) * angles)
            X = polar(np.sqrt(u) * lobes, angles)
        return X * [1, dice.pick(1, 1, dice.scale(0.2, 1))]


def polar(radii, angles):
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def some_path(dice):
    """A curve of radius about 1."""
    t = np.linspace(0, 1, 120)
    kind = dice.pick(ring=2, arc=3, line=2, wave=1.5, corners=2, frame=0.7, wander=2, parabola=0.7, spiral=0.4)
    if kind in ("ring", "arc"):
        return polar(1, t * (2 * np.pi if kind == "ring" else dice.uniform(1.5, 5))) * [1, dice.pick(1, 1, 0.6)]
    if kind == "frame":
        return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) * [0.8, dice.uniform(0.4, 0.8)]
    if kind == "corners":
        corners = dice.integers(3, 6)
        if dice.chance(0.5):
            return np.array([[-0.7, 0.7], [-0.7, -0.7], [0.7, -0.7], [0.7, 0.7], [0, 0.7]])[:corners]
        return np.column_stack([np.linspace(-1, 1, corners), (np.arange(corners) % 2 - 0.5) * dice.uniform(0.4, 1.2)])
    if kind == "spiral":
        return polar(0.2 + 0.8 * t, t * dice.uniform(6, 14))
    if kind == "wander":
        turns = np.interp(t, np.linspace(0, 1, 6), dice.normal(0, 1.1, 6).cumsum())
        path = polar(1, turns).cumsum(axis=0) / 40
        return path - path.mean(axis=0)
    bend = {"line": 0 * t, "parabola": (2 * t - 1) ** 2 * 2, "wave": np.sin(t * dice.uniform(4, 14))}[kind]
    return np.column_stack([2 * t - 1, bend * dice.uniform(0.2, 0.7)])


def some_width(dice, most):
    return dice.scale(0.001, 0.02) if dice.chance(0.2) else dice.scale(0.02, most)


def figure(pen, rows, curved):
    dice = pen.dice
    if dice.chance(pen.wandering):
        walk = dice.normal(size=(rows, 2)).cumsum(axis=0) + dice.normal(size=(rows, 2))
        return (walk - walk.mean(axis=0)) / walk.std() / 2
    X = pen.stroke(some_path(dice), rows, some_width(dice, 0.16)) if dice.chance(curved) else pen.slab(rows)
    return X @ (dice.rotation(2) if dice.chance(0.6) else np.eye(2)[:: dice.pick(1, -1)])


def spacing(X):
    """The distance within which nearly every row has a few neighbours. Thin lines have wider gaps by chance."""
    distances = KDTree(X).query(X, 9)[0]
    is_thin = np.median(distances[:, 8] / np.maximum(distances[:, 2], 1e-12)) > 3
    return np.quantile(distances[:, 3], 0.85) * (2.5 if is_thin else 1)


def scattered(dice):
    """Assorted figures, each moved in from afar or dropped at random until it nearly touches another."""
    pen, k = Pen(dice), dice.count(2, 12)
    curved, tight = dice.pick(0, 0.3, 0.6, 1), dice.scale(0.7 if pen.even else 1.2, 5)
    sizes = np.maximum(dice.sizes(k, max(dice.rows(k), k * dice.count(50, 500))), 30)
    sizes = np.sort(np.maximum(sizes * min(1, 4500 / sizes.sum()), 25).astype(int))[::-1]
    same_density, alike = dice.chance(0.55), dice.integers(2**31) if dice.chance(0.15) else None
    groups, gaps = [], []
    for size in sizes:
        X = figure(pen if alike is None else Pen(type(dice)(alike)), size, curved)
        X = X * (gaps[0] / spacing(X) * dice.scale(0.7, 1.4) if groups and same_density else dice.scale(0.25, 1.2))
        own = spacing(X)
        if groups:
            placed = np.vstack(groups)
            tree, middle, spread = KDTree(placed), placed.mean(axis=0), placed.std() * 0.5
            gap = tight * np.sqrt(own * np.median(gaps))
            for attempt in range(200):
                moved = X + middle + dice.directions(1, 2) * spread * dice.random() ** 0.3 * 1.07**attempt
                if np.isfinite(tree.query(moved[:: 1 + size // 200], distance_upper_bound=gap)[0]).sum() <= pen.soft:
                    X = moved
                    break
        groups.append(X)
        gaps.append(own)
    return bridged(dice, *labelled(groups)) if dice.chance(0.25) else labelled(groups)


def bridged(dice, X, labels):
    """Add thin lines of stray rows between groups."""
    lines = []
    for _ in range(dice.integers(1, 4)):
        a, b = (X[labels == group] for group in dice.choice(labels.max() + 1, 2, replace=False))
        distances, nearest = KDTree(a).query(b)
        start, end = b[distances.argmin()], a[nearest[distances.argmin()]]
        rows = int(np.clip(distances.min() / spacing(b) * dice.uniform(1.5, 5), 2, len(b) // 8 + 2))
        lines.append(start + dice.random((rows, 1)) * (end - start) + dice.normal(0, spacing(b) / 4, (rows, 2)))
    return np.vstack([X, *lines]), np.r_[labels, np.full(sum(map(len, lines)), -1)]


def interlocked(dice):
    """Spiral arms, moons, parallel waves, and rings or frames inside each other."""
    pen, t = Pen(dice), np.linspace(0, 1, 200)
    kind = dice.pick(rings=4, spirals=3, moons=3, waves=1.5)
    k = 2 if kind == "moons" and dice.chance(0.8) else dice.pick(2, 2, 2, 3, 3, 4, 5)
    if kind == "rings":
        radii = dice.uniform(1, dice.pick(1.01, 2.5), k).cumsum() + dice.uniform(-0.3, 2)
        outline = polar(1, t * dice.pick(6.283, 6.283, 6.283, dice.uniform(3, 6)))
        if dice.chance(0.2):
            outline /= np.abs(outline).max(axis=1, keepdims=True)
        paths = [outline * radius for radius in radii]
    elif kind == "spirals":
        turn, hole = 2 * np.pi * dice.uniform(0.6, 4 - 0.55 * k), dice.uniform(0.6, 2)
        paths = [polar(hole + k * t * turn / 6.283, t * turn + 6.283 * arm / k) for arm in range(k)]
    elif kind == "moons":
        depth, lift = dice.scale(0.8, 3), dice.uniform(0.1, 0.6)
        bowl = polar(2, np.pi * t) * [1, depth]
        paths = [bowl * [1, (-1) ** m] + [m * (2 if k == 2 else 2.6), m % 2 * 2 * depth * lift] for m in range(k)]
    else:
        length, wave = dice.uniform(4, 15), dice.pick(0, 0.4, 1) * np.sin(t * dice.uniform(3, 10))
        paths = [np.column_stack([length * t, wave + 1.2 * band]) for band in range(k)]
    lengths = np.array([np.linalg.norm(np.diff(path, axis=0), axis=1).sum() for path in paths])
    shares = lengths if dice.chance(0.5) else np.full(k, lengths.max()) * dice.scale(1, dice.pick(1.01, 6), k)
    sizes = (shares * min(dice.scale(3 if pen.even else 7, 70), 4500 / shares.sum())).astype(int) + 20
    width = dice.scale(0.06, 0.4) if kind == "moons" else some_width(dice, 0.21)
    groups = [pen.stroke(path, size, width) for path, size in zip(paths, sizes, strict=True)]
    if kind == "rings" and dice.chance(0.5):
        cores = dice.pick(1, 1, 1, 2, 3, 4)
        places = polar(0.5 * (cores > 1), 6.283 * np.arange(cores) / cores) * radii[0]
        radius = radii[0] * (dice.uniform(0.3, 1) if cores == 1 else dice.uniform(0.15, 0.3))
        groups[:1] = [pen.slab(max(25, int(sizes[0] * dice.scale(0.4, 2) / cores))) * radius + at for at in places]
    if kind == "spirals" and hole > 1.3 and dice.chance(0.3):
        groups.append(dice.normal(0, 0.12, (sizes[0], 2)))
    X, labels = labelled(groups)
    return X * [1, dice.pick(1, 1, dice.scale(0.6, 1))] @ dice.rotation(2), labels


def touching(dice):
    """Flat shapes that meet at a neck or a corner, or are parted by a thin slit."""
    pen, k = Pen(dice), dice.pick(2, 2, 3, 4, 6)
    size, kind = min(dice.count(100, 900), 4500 // k), dice.pick("discs", "diamonds", "tiles")
    groups = []
    for center in (
        layout(dice, k, 2, "grid" if k > 3 else "line") if kind == "discs" else np.indices((3, 2)).reshape(2, -1).T[:k]
    ):
        u, v = pen.square(size).T
        if kind == "discs":
            groups.append(polar(np.sqrt(u) * dice.uniform(0.44, 0.52), 6.283 * v) + center)
        elif kind == "diamonds":
            groups.append(np.column_stack([u + v - 1, u - v]) * dice.uniform(0.48, 0.53) + center)
        else:
            slit = dice.uniform(1.5, 3.5) / np.sqrt(size) + 0.02
            groups.append(np.column_stack([u, v ** dice.pick(1, 0.7)]) * (1 - slit) + center)
    return labelled(groups)


def cradled(dice):
    """One or two lumps in the hollow of a thick arc, touching it or nearly."""
    pen, width, lumps = Pen(dice), dice.uniform(0.04, 0.18), dice.pick(1, 1, 2)
    rows, sweep = dice.count(90, 800), dice.uniform(2, 5.5)
    arc = pen.stroke(polar(1, np.linspace(-sweep, sweep, 100) / 2), rows, width)
    room = 1 - 1.7 * width - dice.uniform(0.3 if pen.even else 1.2, 3) * np.sqrt(3.4 * width * sweep / rows)
    radius, groups = max(room, 0.3) * (dice.uniform(0.6, 1) if lumps == 1 else 0.43), [arc]
    for place in [[max(room, 0.3) - radius, 0]] if lumps == 1 else [[0, 1.3 * radius], [0, -1.3 * radius]]:
        u, v = pen.square(int(rows * dice.scale(0.4, 1.5))).T
        groups.append(polar(radius * u ** dice.pick(0.5, 0.7), 6.283 * v) + place)
    X, labels = labelled(groups)
    return X @ dice.rotation(2), labels


def lumps(dice):
    """Flat lumps of one density and of many sizes, some joined by a neck or just touching."""
    pen, k = Pen(dice), dice.count(2, 9)
    radii, centers, necks = dice.scale(1, dice.pick(1.3, 3), k), [np.zeros(2)], []
    density = min(dice.scale(25, 300), 4500 / np.square(radii).sum())
    while len(centers) < k:
        new, old, way = len(centers), dice.integers(len(centers)), dice.directions(1, 2)[0]
        gap = dice.uniform(-0.3, 1) / np.sqrt(density) if dice.chance(0.35) else dice.uniform(2, 9) / np.sqrt(density)
        center = centers[old] + way * (radii[old] + radii[new] + gap)
        if (np.linalg.norm(center - centers, axis=1) - radii[:new] - radii[new] >= min(gap, 0.3) - 1e-9).all():
            centers.append(center)
            steps = np.arange(0, max(gap, 0) * dice.chance(0.4), 1 / np.sqrt(density))
            necks.append(centers[old] + way * (radii[old] + steps[:, None]))
    groups = []
    for radius, center in zip(radii, centers, strict=True):
        u, v = pen.square(int(density * radius**2)).T
        groups.append(polar(radius * np.sqrt(u), 6.283 * v) + center)
    X, labels = labelled([*groups, np.vstack(necks)])
    return X * [1, dice.scale(0.6, 1)], np.where(labels == k, -1, labels)


def shells(dice):
    """Spheres inside each other, often about a core."""
    k, columns, width = dice.pick(2, 2, 3), dice.pick(3, 3, 3, 4, 5), dice.scale(0.01, 0.15)
    sizes = dice.integers(150, 1000, k)
    groups = [
        dice.directions(size, columns) * dice.normal(1 + 1.3 * at, width, (size, 1)) for at, size in enumerate(sizes)
    ]
    if dice.chance(0.7):
        groups[0] = cloud(dice, dice.pick("normal", "ball", "peaked"), sizes[0], columns) * dice.scale(0.05, 0.35)
    return labelled(groups)


def lone_figure(dice):
    rows = max(dice.rows(1), 60)
    if dice.chance(0.15):
        turn = dice.uniform(2, 5) + dice.uniform(0, dice.uniform(4, 14), rows := max(rows, 300))
        return polar(turn, turn) + dice.normal(0, 4 * some_width(dice, 0.2), (rows, 2)), np.zeros(rows, int)
    X = figure(Pen(dice), rows, 0.7)
    return X, np.zeros(rows, int)
