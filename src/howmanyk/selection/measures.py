"""How real each cluster of a partition looks: its valleys, its ties to the others, and its shape."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import kernel, step
from howmanyk.selection.gaussians import Gaussians, factorise, gather, invert, merging_loss, regularise
from howmanyk.selection.graph import Graph, Tree

# One value of each for every cluster. Those from `separation` on are against its worst rival.
MEASURES = (
    *("rows", "squares", "log_volume", "radius", "radius_spread", "leak"),
    *("fine_height", "fine_share", "fine_inner", "fine_clearance"),
    *("broad_height", "broad_share", "broad_inner", "broad_clearance"),
    *("separation", "narrow_ratio", "wide_ratio", "valley_z", "merging_loss", "merging_share", "contrast"),
    *("lean", "tails"),
)
ROWS, SQUARES, LOG_VOLUME, RADIUS, RADIUS_SPREAD, CONDUCTANCE = range(6)
FINE, BROAD = 6, 10
SEPARATION, NARROW, WIDE, VALLEY_Z, LOSS, LOSS_SHARE, CONTRAST, LEAN, TAILS = range(14, 23)
_JOINED, _PARTED = 1, 2
_BINS = 40  # two centres lie 16 bins apart, at 12 and 28


class _Scratch(NamedTuple):
    fit: Gaussians
    means: np.ndarray  # [cluster, axis], on all axes
    variances: np.ndarray
    links: np.ndarray  # [cluster, cluster]
    tested: np.ndarray  # [cluster, cluster]: 0, _JOINED or _PARTED
    pairs: np.ndarray  # [pair, 2], the rivals to test
    starts: np.ndarray  # [cluster], where its rows begin in `members`
    members: np.ndarray
    direction: np.ndarray  # [axis]
    bins: np.ndarray

    @classmethod
    def empty(cls, Z: np.ndarray, top: int) -> "_Scratch":
        size, axes = Z.shape
        means, variances = np.empty((2, top, axes))
        links, tested = np.empty((2, top, top))
        pairs = np.empty((3 * top, 2), np.intp)
        starts, members, direction = np.empty(top + 1, np.intp), np.empty(size, np.intp), np.empty(axes, np.float32)
        return cls(
            Gaussians.empty(top, axes),
            means,
            variances,
            links,
            tested,
            pairs,
            starts,
            members,
            direction,
            np.empty(_BINS),
        )


def measure(Z: np.ndarray, graph: Graph, labelings: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """[partition, cluster, measure], with zeros past each partition's k."""
    values = np.zeros((len(ks), ks.max(), len(MEASURES)))
    _measure_each(Z, graph, labelings, ks, _Scratch.empty(Z, int(ks.max())), values)
    return values


def separate_groups(Z: np.ndarray, graph: Graph, labels: np.ndarray, k: int) -> int:
    """How many groups are left when clusters that touch, with no valley between them, are joined."""
    scratch = _Scratch.empty(Z, k)
    _measure_each(Z, graph, labels[None], np.array([k]), scratch, np.zeros((1, k, len(MEASURES))))
    groups = np.arange(k)
    for a, b in np.argwhere((scratch.tested == _JOINED) & (scratch.links > 0.004)):
        groups[groups == groups[b]] = groups[a]
    return len(set(groups[scratch.fit.counts[:k] > 0]))


@kernel
def _measure_each(
    Z: np.ndarray, graph: Graph, labelings: np.ndarray, ks: np.ndarray, scratch: _Scratch, values: np.ndarray
) -> None:
    for index in range(len(ks)):
        labels, k, out = labelings[index], ks[index], values[index]
        gather(Z, labels, k, scratch.fit)
        regularise(scratch.fit, k, graph.grain)
        _spreads(Z, graph, labels, k, scratch, out)
        _ties(graph, labels, k, scratch.links, out)
        for column in (FINE, BROAD):
            _heights(graph.fine if column == FINE else graph.broad, labels, k, scratch.tested[0], out, column)
        for pair in range(_pair_rivals(k, scratch, out)):
            a, b = scratch.pairs[pair, 0], scratch.pairs[pair, 1]
            loss = merging_loss(scratch.fit, a, b)
            _aim(a, b, scratch)
            scratch.tested[a, b] = scratch.tested[b, a] = _PARTED if _compare(Z, a, b, loss, scratch, out) else _JOINED


@step
def _spreads(Z: np.ndarray, graph: Graph, labels: np.ndarray, k: int, scratch: _Scratch, out: np.ndarray) -> None:
    fit, means, variances, _, _, _, starts, members, _, _ = scratch
    axes, end = Z.shape[1], 0
    for cluster in range(k):
        end += int(fit.counts[cluster])
        starts[cluster] = starts[cluster + 1] = end
        for axis in range(axes):
            means[cluster, axis] = variances[cluster, axis] = 0
    for row in range(len(labels)):
        at = np.uintp(labels[row])
        starts[at] -= 1
        members[starts[at]] = row
        out[at, RADIUS] += graph.broad.radii[row]
        out[at, RADIUS_SPREAD] += graph.broad.radii[row] ** 2
        for axis in range(axes):
            value = np.float64(Z[row, axis])
            means[at, axis] += value
            variances[at, axis] += value * value
    for cluster in range(k):
        rows = max(fit.counts[cluster], 1)
        out[cluster, ROWS], out[cluster, LOG_VOLUME] = fit.counts[cluster], fit.log_volumes[cluster]
        out[cluster, RADIUS] /= rows
        out[cluster, RADIUS_SPREAD] = np.sqrt(max(out[cluster, RADIUS_SPREAD] / rows - out[cluster, RADIUS] ** 2, 0))
        for axis in range(axes):
            means[cluster, axis] /= rows
            variance = max(variances[cluster, axis] / rows - means[cluster, axis] ** 2, 0)
            out[cluster, SQUARES] += rows * variance
            variances[cluster, axis] = variance + graph.grain / (axes * rows)


@step
def _ties(graph: Graph, labels: np.ndarray, k: int, links: np.ndarray, out: np.ndarray) -> None:
    """The share of each cluster's ties that go to each other cluster, and that leave it at all."""
    for a in range(k):
        for b in range(k):
            links[a, b] = 0
    for row in range(len(labels)):
        a, within = labels[row], 0.0
        for rank in range(graph.neighbours.shape[1]):
            other, tie = np.uintp(graph.neighbours[row, rank]), graph.ties[row, rank]
            b = labels[other]
            if a == b:
                within += 2 * tie
                continue
            links[a, b] += tie
            links[b, a] += tie
        links[a, a] += within
    for a in range(k):
        leaving = 0.0
        for b in range(k):
            leaving += links[a, b] * (a != b)
        volume = leaving + links[a, a] + 1e-9
        out[a, CONDUCTANCE] = leaving / volume
        for b in range(k):
            links[a, b] /= volume


@step
def _heights(tree: Tree, labels: np.ndarray, k: int, saddles: np.ndarray, out: np.ndarray, column: int) -> None:
    """How far each cluster's rows stand above the densest way out of it, and the share of them that do.

    Also the most prominent edge left inside the cluster, and how much longer the way out is than that edge.
    """
    for cluster in range(k):
        saddles[cluster] = out[cluster, column + 3] = tree.levels[-1]
    for edge in range(len(tree.levels)):
        a, b = labels[tree.ends[edge, 0]], labels[tree.ends[edge, 1]]
        if a != b:
            saddles[a], saddles[b] = min(saddles[a], tree.levels[edge]), min(saddles[b], tree.levels[edge])
        elif tree.prominence[edge] >= out[a, column + 2]:
            out[a, column + 2], out[a, column + 3] = tree.prominence[edge], tree.levels[edge]
    for row in range(len(labels)):
        at = np.uintp(labels[row])
        height = saddles[at] - tree.radii[row]
        out[at, column] += max(height, 0)
        out[at, column + 1] += height > 1e-3
    for cluster in range(k):
        out[cluster, column] /= max(out[cluster, ROWS], 1)
        out[cluster, column + 1] /= max(out[cluster, ROWS], 1)
        out[cluster, column + 3] = saddles[cluster] - out[cluster, column + 3]


@step
def _pair_rivals(k: int, scratch: _Scratch, out: np.ndarray) -> int:
    """Pair each cluster with the two that overlap it most and the one most tied to it. Return the number of pairs."""
    means, variances, links, tested = scratch.means, scratch.variances, scratch.links, scratch.tested
    for a in range(k):
        out[a, SEPARATION] = out[a, VALLEY_Z] = out[a, LOSS] = out[a, LOSS_SHARE] = 1e6
        for b in range(k):
            tested[a, b] = 0
    pairs = 0
    for a in range(k):
        first = second = tied = a
        nearest, next_nearest, strongest = np.inf, np.inf, 0.0
        for b in range(k):
            apart = 0.0
            for axis in range(means.shape[1]):
                apart += (means[a, axis] - means[b, axis]) ** 2 / (variances[a, axis] + variances[b, axis])
            if b != a and apart < nearest:
                first, second, nearest, next_nearest = b, first, apart, nearest
            elif b != a and apart < next_nearest:
                second, next_nearest = b, apart
            if b != a and links[a, b] > strongest:
                tied, strongest = b, links[a, b]
        for b in (first, second, tied):
            if b != a and not tested[a, b] and out[a, ROWS] * out[b, ROWS] > 0:
                tested[a, b] = tested[b, a] = _JOINED
                scratch.pairs[pairs, 0], scratch.pairs[pairs, 1] = a, b
                pairs += 1
    return pairs


@step
def _aim(a: int, b: int, scratch: _Scratch) -> None:
    """Set the direction that best tells two clusters apart (Fisher's), from their merged covariance."""
    fit, direction = scratch.fit, scratch.direction
    spare, full = len(fit.counts) - 1, fit.means.shape[1]
    for i in range(full):
        for j in range(i + 1):
            fit.covariances[spare, i, j] = fit.covariances[a, i, j] + fit.covariances[b, i, j]
    factorise(fit, spare)
    whitener = fit.whiteners[spare]
    invert(whitener)
    for axis in range(len(direction)):
        gap = scratch.means[b, axis] - scratch.means[a, axis]
        direction[axis] = (axis >= full) * gap / (scratch.variances[a, axis] + scratch.variances[b, axis])
    for i in range(full):
        white = 0.0
        for j in range(i + 1):
            white += whitener[i, j] * (fit.means[b, j] - fit.means[a, j])
        for j in range(i + 1):
            direction[j] += white * whitener[i, j]


@step
def _compare(Z: np.ndarray, a: int, b: int, loss: float, scratch: _Scratch, out: np.ndarray) -> bool:
    """Project two clusters on the line between them, measure the valley, and say whether it is a clear one."""
    bins, direction = scratch.bins, scratch.direction
    origin, length = 0.0, 1e-12
    for axis in range(len(direction)):
        origin += direction[axis] * scratch.means[a, axis]
        length += direction[axis] * (scratch.means[b, axis] - scratch.means[a, axis])
    for at in range(_BINS):
        bins[at] = 0
    widths = lean = tails = 0.0
    for side, cluster in enumerate((a, b)):
        second = third = fourth = 0.0
        for member in range(scratch.starts[cluster], scratch.starts[cluster + 1]):
            row, along = np.uintp(scratch.members[member]), np.float32(0.0)
            for axis in range(len(direction)):
                along += direction[axis] * Z[row, axis]
            place = (np.float64(along) - origin) / length
            if -0.75 <= place < 1.75:
                bins[min(int(16 * place + 12), _BINS - 1)] += 1
            inward = (place - side) * (1 - 2 * side)
            second, third, fourth = second + inward**2, third + inward**3, fourth + inward**4
        rows = out[cluster, ROWS]
        variance = second / rows + 1e-6
        widths += np.sqrt(variance) / 2
        lean += third / rows / (variance * np.sqrt(variance)) / 2  # the halves of one group lean away from the cut
        tails += fourth / rows / variance**2 / 2
    narrow, narrow_z = _valley(bins, np.intp(2))
    wide, wide_z = _valley(bins, np.intp(5))
    for cluster in (a, b):
        if 1 / widths < out[cluster, SEPARATION]:
            out[cluster, SEPARATION], out[cluster, LEAN], out[cluster, TAILS] = 1 / widths, lean, tails
            out[cluster, CONTRAST] = abs(out[a, RADIUS] - out[b, RADIUS])
        out[cluster, NARROW], out[cluster, WIDE] = max(out[cluster, NARROW], narrow), max(out[cluster, WIDE], wide)
        out[cluster, VALLEY_Z] = min(out[cluster, VALLEY_Z], max(narrow_z, wide_z))
        out[cluster, LOSS] = min(out[cluster, LOSS], loss)
        out[cluster, LOSS_SHARE] = min(out[cluster, LOSS_SHARE], loss / (out[a, ROWS] + out[b, ROWS]))
    return max(narrow_z, wide_z) > 3 and min(narrow, wide) < 0.5


@step
def _valley(bins: np.ndarray, width: int) -> tuple[float, float]:
    """The deepest dip between the centres, as its count over the lower peak's and as a Poisson z-score."""
    best_ratio, best_z = 2.0, -9.0
    for middle in range(13, 28 - width):
        left = right = dip = window = 0.0
        for end in range(_BINS):
            window += bins[end] - (bins[end - width] if end >= width else 0)
            start = end - width + 1
            if end < middle:
                left = max(left, window)
            elif start == middle:
                dip = window
            elif start >= middle + width:
                right = max(right, window)
        peak = min(left, right)
        z = (peak - dip) / np.sqrt(peak + dip + 1)
        if z > best_z:
            best_ratio, best_z = min((dip + 0.5) / (peak + 0.5), 2.0), z
    return best_ratio, best_z
