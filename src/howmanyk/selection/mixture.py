"""Mixtures of Student's t on a uniform background, for groups that are elongated, overlap or lie in noise.

With an even sum of degrees of freedom and axes, the t density is a whole power, so the EM steps need no `exp`.
"""

import math
from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import kernel, step
from howmanyk.kernels.points import Points, aligned
from howmanyk.kernels.simd import LANES, broadcast, less_bits, load, maximum, minimum, store, total, where_less
from howmanyk.selection.gaussians import Gaussians, gather, invert, merging_loss, regularise

_FREEDOM = 10  # near a Gaussian, but a few far rows do not inflate a cluster
# The background's share of the rows. At 0 it could never grow again, and unbounded it would absorb whole clusters.
_LEAST_BACKGROUND, _FIRST_BACKGROUND, _MOST_BACKGROUND = 1e-4, 0.02, 0.25
_TRIAL_STEPS = 2  # to choose between two starts
_FEWEST_STEPS, _MOST_STEPS, _STEP_BUDGET = 3, 16, 120  # a step's work grows with k, so the budget is divided by it
_TOLERANCE, _TOLERANCE_PER_ROW = 0.2, 2e-4  # EM stops when a step gains less log likelihood
_LEAST_COUNT = 1e-3  # keeps the log weight of an empty cluster finite
_LEAST_RATIO = 1e-3  # keeps its power clear of float32's subnormal numbers, which are slow
_NEGLIGIBLE = 2e-3  # a block adds nothing to a cluster for which no row has a higher responsibility


class Mixture(NamedTuple):
    fit: Gaussians
    background: np.ndarray  # the background's share of the rows, and its log density over a unit t's peak

    def copy(self) -> "Mixture":
        return Mixture(Gaussians(*(part.copy() for part in self.fit)), self.background.copy())


class _Scratch(NamedTuple):
    means: np.ndarray  # float32 copies of the mixture's parameters
    whiteners: np.ndarray
    scales: np.ndarray  # [cluster]; a cluster's density is (scale * base) ** -power
    deltas: np.ndarray  # [axis, lane], from a mean; two more rows are for reading single lanes
    bases: np.ndarray  # [cluster, lane], 1 + squared Mahalanobis distance / degrees of freedom
    densities: np.ndarray  # [cluster, lane], over that of the likeliest component
    moments: np.ndarray  # [cluster, moment, lane]
    labels: np.ndarray  # [row]

    @classmethod
    def empty(cls, k: int, full: int, rows: int) -> "_Scratch":
        return cls(
            means=aligned(k, full),
            whiteners=aligned(k, full, full),
            scales=aligned(k + 1),
            deltas=aligned(full + 2, LANES),
            bases=aligned(k, LANES),
            densities=aligned(k, LANES),
            moments=aligned(k, (full + 1) * (full + 2) // 2 + 1, LANES),
            labels=aligned(rows),
        )


class Fitted(NamedTuple):
    mixture: Mixture
    log_likelihood: float  # up to a constant
    labels: np.ndarray


def fit_mixtures(points: Points, starts: dict[int, np.ndarray], variance_floor: float) -> dict[int, Fitted]:
    """From the top k down, refine the better of two starts: the given labels, and the mixture above less one."""
    size, full = points.size, points.rows.shape[1]
    Z = points.rows[:size]
    freedom = _FREEDOM + full % 2
    peak = math.lgamma((freedom + full) / 2) - math.lgamma(freedom / 2) - full / 2 * math.log(freedom * math.pi)
    log_background = -np.log(np.ptp(Z, axis=0) + math.sqrt(variance_floor)).sum() - peak
    scratch = _Scratch.empty(max(starts), full, len(points.rows))
    fitted: dict[int, Fitted] = {}
    for k in sorted(starts, reverse=True):
        best = Mixture(Gaussians.empty(k, full), np.array([_FIRST_BACKGROUND, log_background]))
        _start(Z, starts[k], k, best.fit, variance_floor)
        if k + 1 in fitted:
            merged = fitted[k + 1].mixture.copy()
            _merge_closest(merged.fit, k + 1)
            best = max(best, merged, key=lambda trial: _refine(points, trial, k, variance_floor, _TRIAL_STEPS, scratch))
        steps = max(_FEWEST_STEPS, min(_MOST_STEPS, _STEP_BUDGET // k))
        log_likelihood = _refine(points, best, k, variance_floor, steps, scratch)
        fitted[k] = Fitted(best, log_likelihood, scratch.labels[:size].astype(np.int16))
    return fitted


def most_likely(points: Points, mixture: Mixture, k: int) -> np.ndarray:
    """Each row's most likely cluster."""
    scratch = _Scratch.empty(k, points.rows.shape[1], len(points.rows))
    _refine(points, mixture.copy(), k, 0.0, 1, scratch)  # a stored mixture may have been loaded read-only
    return scratch.labels[: points.size].astype(np.intp)


@kernel
def _start(Z: np.ndarray, labels: np.ndarray, k: int, fit: Gaussians, variance_floor: float) -> None:
    gather(Z, labels, k, fit)
    regularise(fit, k, variance_floor)


def _merge_closest(fit: Gaussians, k: int) -> None:
    keep, drop = _closest_pair(fit, k)
    for part in fit:
        part[keep] = part[-1]
        part[drop] = part[k - 1]


@kernel
def _closest_pair(fit: Gaussians, k: int) -> tuple[int, int]:
    """The two clusters that lose least by merging. Their merger is left in the spare place."""
    keep, drop, lowest = k - 2, k - 1, np.inf
    for a in range(k):
        for b in range(a + 1, k):
            loss = merging_loss(fit, a, b)
            if loss < lowest:
                keep, drop, lowest = a, b, loss
    merging_loss(fit, keep, drop)
    invert(fit.whiteners[-1])
    return keep, drop


@kernel
def _refine(points: Points, mixture: Mixture, k: int, variance_floor: float, steps: int, scratch: _Scratch) -> float:
    """Take up to `steps` expectation steps, with updates between them, and return the log likelihood."""
    before = now = -np.inf
    for iteration in range(steps):
        now, background = _expect(points, mixture, k, scratch)
        if iteration == steps - 1 or now - before < _TOLERANCE + _TOLERANCE_PER_ROW * points.size:
            break
        before = now
        mixture.background[0] = min(max(background / points.size, _LEAST_BACKGROUND), _MOST_BACKGROUND)
        _maximise(mixture.fit, k, scratch)
        regularise(mixture.fit, k, variance_floor)
    return now


@step
def _expect(points: Points, mixture: Mixture, k: int, scratch: _Scratch) -> tuple[float, float]:
    """Label the rows and sum each cluster's moments. Return the log likelihood and the background's weight."""
    fit, blocks = mixture.fit, points.blocks
    means, whiteners, moments = scratch.means, scratch.whiteners, scratch.moments
    scales, deltas, bases, densities = scratch.scales, scratch.deltas, scratch.bases, scratch.densities
    full, width = blocks.shape[1], moments.shape[1]
    freedom = _FREEDOM + full % 2
    power = (freedom + full) // 2
    rows = 0.0
    for cluster in range(k):
        rows += fit.counts[cluster] + _LEAST_COUNT
    for cluster in range(k):
        proportion = (1 - mixture.background[0]) * (fit.counts[cluster] + _LEAST_COUNT) / rows
        scales[cluster] = np.exp((fit.log_volumes[cluster] - np.log(proportion)) / power)
        for i in range(full):
            means[cluster, i] = fit.means[cluster, i]
            for j in range(i + 1):
                whiteners[cluster, i, j] = fit.whiteners[cluster, i, j] / np.sqrt(freedom)
        for moment in range(width):
            store(moments, (cluster * width + moment) * LANES, broadcast(0.0))
    background_base = np.exp(-(np.log(mixture.background[0]) + mixture.background[1]) / power)

    log_likelihood = background = 0.0
    for block in range(len(blocks)):
        label, lowest = broadcast(0.0), broadcast(np.inf)
        for cluster in range(k):
            base = broadcast(1.0)
            for i in range(full):
                store(deltas, i * LANES, load(blocks, (block * full + i) * LANES) - means[cluster, i])
                white = broadcast(0.0)
                for j in range(i + 1):
                    white += load(deltas, j * LANES) * whiteners[cluster, i, j]
                base += white * white
            store(bases, cluster * LANES, base)
            label = where_less(base * scales[cluster], lowest, cluster, label)
            lowest = minimum(base * scales[cluster], lowest)
        store(scratch.labels, block * LANES, label)

        lowest = minimum(lowest, background_base)
        whole = density = broadcast(0.0)
        for cluster in range(k + 1):  # the background comes last
            scaled = load(bases, cluster * LANES) * scales[cluster] if cluster < k else broadcast(background_base)
            ratio = density = maximum(lowest / scaled, _LEAST_RATIO)
            for _ in range(power - 1):
                density *= ratio
            whole += density
            if cluster < k:
                store(densities, cluster * LANES, density)
        per_row = load(points.weights, block * LANES) / whole
        background += total(density * per_row)
        store(deltas, full * LANES, whole)
        store(deltas, (full + 1) * LANES, lowest)
        wholes = lows = 1.0  # products, so that a block needs only two logarithms
        for lane in range(min(LANES, points.size - block * LANES)):
            wholes *= deltas[full, lane]
            lows *= deltas[full + 1, lane]
        log_likelihood += np.log(wholes) - power * np.log(max(lows, 1e-300))

        for cluster in range(k):
            responsibility = load(densities, cluster * LANES) * per_row
            if not less_bits(_NEGLIGIBLE, responsibility):
                continue
            at = cluster * width * LANES
            # The t distribution gives far rows less weight.
            weight = responsibility * ((freedom + full) / freedom) / load(bases, cluster * LANES)
            store(moments, at, load(moments, at) + responsibility)
            store(moments, at + LANES, load(moments, at + LANES) + weight)
            at += 2 * LANES
            for i in range(full):
                delta = load(blocks, (block * full + i) * LANES) - means[cluster, i]
                store(deltas, i * LANES, delta)
                delta *= weight
                store(moments, at, load(moments, at) + delta)
                at += LANES
                for j in range(i + 1):
                    store(moments, at, load(moments, at) + delta * load(deltas, j * LANES))
                    at += LANES
    return log_likelihood, background


@step
def _maximise(fit: Gaussians, k: int, scratch: _Scratch) -> None:
    """New counts, means and scatter from the moments, which were taken about the old means."""
    moments = scratch.moments
    for cluster in range(k):
        at = cluster * moments.shape[1] * LANES
        fit.counts[cluster] = total(load(moments, at))
        weight = total(load(moments, at + LANES)) + 1e-9
        at += 2 * LANES
        shift = fit.means[-1]
        for i in range(len(shift)):
            shift[i] = total(load(moments, at)) / weight
            fit.means[cluster, i] += shift[i]
            at += LANES
            for j in range(i + 1):
                scatter = total(load(moments, at)) - weight * shift[i] * shift[j]
                fit.covariances[cluster, i, j] = scatter * fit.counts[cluster] / weight
                at += LANES
