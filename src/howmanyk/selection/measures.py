"""How real each cluster of a partition looks: its valleys, its affinity to the others, and its shape."""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import kernel, step
from howmanyk.selection.gaussians import Gaussians, factorise, gather, invert, merging_loss, regularise
from howmanyk.selection.graph import Graph, Tree

MEASURES: list[str] = []  # the names of the last axis of `measure`'s result


def _column(name: str) -> int:
    """Add a measure and return its position, so that names and positions cannot disagree."""
    MEASURES.append(name)
    return len(MEASURES) - 1


class _TreeColumns(NamedTuple):
    height: int  # how far the cluster's rows stand above the densest way out of it
    share: int  # of its rows that do
    inner: int  # the prominence of the most prominent edge inside it
    clearance: int  # how much longer the way out is than that edge


ROWS = _column("rows")
SQUARES = _column("squares")
LOG_VOLUME = _column("log_volume")
RADIUS = _column("radius")
RADIUS_SPREAD = _column("radius_spread")
CONDUCTANCE = _column("conductance")
FINE = _TreeColumns(*(_column(f"fine_{field}") for field in _TreeColumns._fields))
BROAD = _TreeColumns(*(_column(f"broad_{field}") for field in _TreeColumns._fields))
# The rest are against the cluster's worst rival.
SEPARATION = _column("separation")
NARROW = _column("narrow_ratio")
WIDE = _column("wide_ratio")
VALLEY_Z = _column("valley_z")
LOSS = _column("merging_loss")
LOSS_SHARE = _column("merging_share")
CONTRAST = _column("contrast")
SKEWNESS = _column("skewness")
KURTOSIS = _column("kurtosis")

CLEAR_Z = 2.5  # a valley this many standard errors deep is no accident
WELL_APART = 4  # standard deviations, at which two normal groups share 2% of their rows
TIGHT = 0.005  # the conductance under which a gap surrounds a cluster
_NO_RIVAL = 1e6  # above any real value of the measures that keep their least
_LEAST_HEIGHT = 1e-3  # less is only the spanning tree's breaking of ties

# The histogram along the line between two centres reaches past both, to take in their peaks.
_BINS, _FIRST_CENTER, _SECOND_CENTER = 40, 12, 28
_BINS_APART = _SECOND_CENTER - _FIRST_CENTER
_NARROW_BINS, _WIDE_BINS = 2, 5  # a narrow window sees thin gaps, and a wide one shallow valleys
_HIGHEST_RATIO = 2.0  # past this there is plainly no valley, and more says nothing


class _Scratch(NamedTuple):
    fit: Gaussians
    means: np.ndarray  # [cluster, axis], on all axes
    variances: np.ndarray
    links: np.ndarray  # [cluster, cluster]
    tested: np.ndarray  # [cluster, cluster], 1 for rivals
    pairs: np.ndarray  # [pair, 2], the rivals to test
    starts: np.ndarray  # [cluster], where its rows begin in `members`
    members: np.ndarray
    direction: np.ndarray  # [axis]
    bins: np.ndarray
    saddles: np.ndarray  # [cluster], the log length of the shortest edge out of it

    @classmethod
    def empty(cls, Z: np.ndarray, top: int) -> "_Scratch":
        size, axes = Z.shape
        return cls(
            fit=Gaussians.empty(top, axes),
            means=np.empty((top, axes)),
            variances=np.empty((top, axes)),
            links=np.empty((top, top)),
            tested=np.empty((top, top)),
            pairs=np.empty((3 * top, 2), np.intp),
            starts=np.empty(top + 1, np.intp),
            members=np.empty(size, np.intp),
            direction=np.empty(axes, np.float32),
            bins=np.empty(_BINS),
            saddles=np.empty(top),
        )


def measure(Z: np.ndarray, graph: Graph, labelings: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """[partition, cluster, measure], with zeros past each partition's k."""
    values = np.zeros((len(ks), ks.max(), len(MEASURES)))
    _measure_each(Z, graph, labelings, ks, _Scratch.empty(Z, int(ks.max())), values)
    return values


@kernel
def _measure_each(
    Z: np.ndarray, graph: Graph, labelings: np.ndarray, ks: np.ndarray, scratch: _Scratch, values: np.ndarray
) -> None:
    for index in range(len(ks)):
        labels, k, out = labelings[index], ks[index], values[index]
        gather(Z, labels, k, scratch.fit)
        regularise(scratch.fit, k, graph.variance_floor)
        _spreads(Z, graph, labels, k, scratch, out)
        _conductances(graph, labels, k, scratch.links, out)
        _heights(graph.fine, labels, k, scratch.saddles, out, FINE)
        _heights(graph.broad, labels, k, scratch.saddles, out, BROAD)
        for pair in range(_pair_rivals(k, scratch, out)):
            a, b = scratch.pairs[pair, 0], scratch.pairs[pair, 1]
            loss = merging_loss(scratch.fit, a, b)
            _fisher_direction(a, b, scratch)
            _compare(Z, a, b, loss, scratch, out)


KERNEL = _measure_each  # the slowest to compile; it tells whether this is a first run


@step
def _spreads(Z: np.ndarray, graph: Graph, labels: np.ndarray, k: int, scratch: _Scratch, out: np.ndarray) -> None:
    fit, means, variances, starts = scratch.fit, scratch.means, scratch.variances, scratch.starts
    axes, end = Z.shape[1], 0
    for cluster in range(k):
        end += int(fit.counts[cluster])
        starts[cluster] = starts[cluster + 1] = end
        for axis in range(axes):
            means[cluster, axis] = variances[cluster, axis] = 0
    for row in range(len(labels)):
        at = np.uintp(labels[row])
        starts[at] -= 1
        scratch.members[starts[at]] = row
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
            variances[cluster, axis] = variance + graph.variance_floor / (axes * rows)


@step
def _conductances(graph: Graph, labels: np.ndarray, k: int, links: np.ndarray, out: np.ndarray) -> None:
    """The share of each cluster's affinity that goes to each other cluster, and that leaves it at all."""
    for a in range(k):
        for b in range(k):
            links[a, b] = 0
    for row in range(len(labels)):
        a, within = labels[row], 0.0
        for rank in range(graph.neighbours.shape[1]):
            other, affinity = np.uintp(graph.neighbours[row, rank]), graph.affinities[row, rank]
            b = labels[other]
            if a == b:
                within += 2 * affinity
                continue
            links[a, b] += affinity
            links[b, a] += affinity
        links[a, a] += within
    for a in range(k):
        leaving = 0.0
        for b in range(k):
            leaving += links[a, b] if a != b else 0.0
        volume = leaving + links[a, a] + 1e-9
        out[a, CONDUCTANCE] = leaving / volume
        for b in range(k):
            links[a, b] /= volume


@step
def _heights(
    tree: Tree, labels: np.ndarray, k: int, saddles: np.ndarray, out: np.ndarray, columns: _TreeColumns
) -> None:
    """Fill in one tree's measures. Until the last loop, `clearance` holds the inner edge's log length."""
    for cluster in range(k):
        saddles[cluster] = out[cluster, columns.clearance] = tree.log_lengths[-1]
    for edge in range(len(tree.log_lengths)):
        a, b = labels[tree.ends[edge, 0]], labels[tree.ends[edge, 1]]
        log_length = tree.log_lengths[edge]
        if a != b:
            saddles[a], saddles[b] = min(saddles[a], log_length), min(saddles[b], log_length)
        elif tree.prominence[edge] >= out[a, columns.inner]:
            out[a, columns.inner], out[a, columns.clearance] = tree.prominence[edge], log_length
    for row in range(len(labels)):
        at = np.uintp(labels[row])
        height = saddles[at] - tree.radii[row]
        out[at, columns.height] += max(height, 0)
        out[at, columns.share] += height > _LEAST_HEIGHT
    for cluster in range(k):
        out[cluster, columns.height] /= max(out[cluster, ROWS], 1)
        out[cluster, columns.share] /= max(out[cluster, ROWS], 1)
        out[cluster, columns.clearance] = saddles[cluster] - out[cluster, columns.clearance]


@step
def _pair_rivals(k: int, scratch: _Scratch, out: np.ndarray) -> int:
    """Pair each cluster with the two that overlap it most and the one most linked to it. Return the number of pairs."""
    means, variances, links, tested = scratch.means, scratch.variances, scratch.links, scratch.tested
    for a in range(k):
        out[a, SEPARATION] = out[a, VALLEY_Z] = out[a, LOSS] = out[a, LOSS_SHARE] = _NO_RIVAL
        for b in range(k):
            tested[a, b] = 0
    pairs = 0
    for a in range(k):
        first = second = linked = a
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
                linked, strongest = b, links[a, b]
        for b in (first, second, linked):
            if b != a and not tested[a, b] and out[a, ROWS] * out[b, ROWS] > 0:
                tested[a, b] = tested[b, a] = 1
                scratch.pairs[pairs, 0], scratch.pairs[pairs, 1] = a, b
                pairs += 1
    return pairs


@step
def _fisher_direction(a: int, b: int, scratch: _Scratch) -> None:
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
        delta = scratch.means[b, axis] - scratch.means[a, axis]
        direction[axis] = delta / (scratch.variances[a, axis] + scratch.variances[b, axis]) if axis >= full else 0.0
    for i in range(full):
        white = 0.0
        for j in range(i + 1):
            white += whitener[i, j] * (fit.means[b, j] - fit.means[a, j])
        for j in range(i + 1):
            direction[j] += white * whitener[i, j]


@step
def _compare(Z: np.ndarray, a: int, b: int, loss: float, scratch: _Scratch, out: np.ndarray) -> None:
    """Project two clusters on the line between them, and measure the valley."""
    bins, direction = scratch.bins, scratch.direction
    origin, length = 0.0, 1e-12
    for axis in range(len(direction)):
        origin += direction[axis] * scratch.means[a, axis]
        length += direction[axis] * (scratch.means[b, axis] - scratch.means[a, axis])
    for at in range(_BINS):
        bins[at] = 0
    widths = skewness = kurtosis = 0.0
    for side, cluster in enumerate((a, b)):
        second = third = fourth = 0.0
        for member in range(scratch.starts[cluster], scratch.starts[cluster + 1]):
            row, along = np.uintp(scratch.members[member]), np.float32(0.0)
            for axis in range(len(direction)):
                along += direction[axis] * Z[row, axis]
            place = (np.float64(along) - origin) / length
            if -_FIRST_CENTER / _BINS_APART <= place < (_BINS - _FIRST_CENTER) / _BINS_APART:
                bins[min(int(_BINS_APART * place + _FIRST_CENTER), _BINS - 1)] += 1
            inward = (place - side) * (1 - 2 * side)
            second, third, fourth = second + inward**2, third + inward**3, fourth + inward**4
        rows = out[cluster, ROWS]
        variance = second / rows + 1e-6
        widths += np.sqrt(variance) / 2
        # The halves of one group are skewed away from the cut.
        skewness += third / rows / (variance * np.sqrt(variance)) / 2
        kurtosis += fourth / rows / variance**2 / 2
    narrow, narrow_z = _valley(bins, np.intp(_NARROW_BINS))
    wide, wide_z = _valley(bins, np.intp(_WIDE_BINS))
    for cluster in (a, b):
        if 1 / widths < out[cluster, SEPARATION]:
            out[cluster, SEPARATION], out[cluster, SKEWNESS], out[cluster, KURTOSIS] = 1 / widths, skewness, kurtosis
            out[cluster, CONTRAST] = abs(out[a, RADIUS] - out[b, RADIUS])
        out[cluster, NARROW], out[cluster, WIDE] = max(out[cluster, NARROW], narrow), max(out[cluster, WIDE], wide)
        out[cluster, VALLEY_Z] = min(out[cluster, VALLEY_Z], max(narrow_z, wide_z))
        out[cluster, LOSS] = min(out[cluster, LOSS], loss)
        out[cluster, LOSS_SHARE] = min(out[cluster, LOSS_SHARE], loss / (out[a, ROWS] + out[b, ROWS]))


@step
def _valley(bins: np.ndarray, width: int) -> tuple[float, float]:
    """The deepest dip between the centres, as its count over the lower peak's and as a Poisson z-score."""
    best_ratio, best_z = _HIGHEST_RATIO, -9.0  # lower z-scores all count alike
    for middle in range(_FIRST_CENTER + 1, _SECOND_CENTER - width):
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
            best_ratio, best_z = min((dip + 0.5) / (peak + 0.5), _HIGHEST_RATIO), z
    return best_ratio, best_z
