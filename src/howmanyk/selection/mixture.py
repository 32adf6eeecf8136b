"""Mixtures of Student's t on a uniform background, for groups that are stretched, overlap or lie in noise.

With an even sum of degrees of freedom and axes, the t density is a whole power, so the EM steps need no `exp`.
"""

import math
from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import kernel, step
from howmanyk.kernels.points import Points, aligned
from howmanyk.kernels.simd import LANES, broadcast, less_bits, load, maximum, minimum, store, total, where_less
from howmanyk.selection.gaussians import Gaussians, gather, invert, merging_loss, regularise

_FREEDOM = 10
_MOST_BACKGROUND = 0.25
_TRIAL_STEPS = 2


class Mixture(NamedTuple):
    fit: Gaussians
    background: np.ndarray  # the background's share of the rows, and its log density over a unit t's peak

    def copy(self) -> "Mixture":
        return Mixture(Gaussians(*(part.copy() for part in self.fit)), self.background.copy())


class _Scratch(NamedTuple):
    means: np.ndarray  # float32 copies of the mixture's parameters
    whiteners: np.ndarray
    levels: np.ndarray  # [cluster]; a cluster's density is (level * stretch) ** -power
    gaps: np.ndarray  # [axis, lane]
    stretches: np.ndarray  # [cluster, lane], 1 + squared Mahalanobis distance / degrees of freedom
    shares: np.ndarray  # [cluster, lane]
    moments: np.ndarray  # [cluster, moment, lane]
    labels: np.ndarray  # [row]

    @classmethod
    def empty(cls, k: int, full: int, rows: int) -> "_Scratch":
        parameters = aligned(k, full), aligned(k, full, full), aligned(k + 1)
        moments = aligned(k, (full + 1) * (full + 2) // 2 + 1, LANES)
        return cls(*parameters, aligned(full + 2, LANES), aligned(k, LANES), aligned(k, LANES), moments, aligned(rows))


class Fitted(NamedTuple):
    mixture: Mixture
    log_likelihood: float  # up to a constant
    labels: np.ndarray


def fit_mixtures(points: Points, starts: dict[int, np.ndarray], grain: float) -> dict[int, Fitted]:
    """From the top k down, refine the better of two starts: the given labels, and the mixture above less one."""
    size, full = points.size, points.rows.shape[1]
    Z = points.rows[:size]
    freedom = _FREEDOM + full % 2
    peak = math.lgamma((freedom + full) / 2) - math.lgamma(freedom / 2) - full / 2 * math.log(freedom * math.pi)
    floor = -np.log(np.ptp(Z, axis=0) + math.sqrt(grain)).sum() - peak
    scratch = _Scratch.empty(max(starts), full, len(points.rows))
    fitted: dict[int, Fitted] = {}
    for k in sorted(starts, reverse=True):
        best = Mixture(Gaussians.empty(k, full), np.array([0.02, floor]))
        _start(Z, starts[k], k, best.fit, grain)
        if k + 1 in fitted:
            merged = fitted[k + 1].mixture.copy()
            _merge_closest(merged.fit, k + 1)
            best = max(best, merged, key=lambda trial: _refine(points, trial, k, grain, _TRIAL_STEPS, scratch))
        log_likelihood = _refine(points, best, k, grain, max(3, min(16, 120 // k)), scratch)
        fitted[k] = Fitted(best, log_likelihood, scratch.labels[:size].astype(np.int16))
    return fitted


def most_likely(points: Points, mixture: Mixture, k: int) -> np.ndarray:
    """Each row's most likely cluster."""
    scratch = _Scratch.empty(k, points.rows.shape[1], len(points.rows))
    _refine(points, mixture.copy(), k, 0.0, 1, scratch)  # a stored mixture may have been loaded read-only
    return scratch.labels[: points.size].astype(np.intp)


@kernel
def _start(Z: np.ndarray, labels: np.ndarray, k: int, fit: Gaussians, grain: float) -> None:
    gather(Z, labels, k, fit)
    regularise(fit, k, grain)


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
def _refine(points: Points, mixture: Mixture, k: int, grain: float, steps: int, scratch: _Scratch) -> float:
    """Take up to `steps` expectation steps, with updates between them, and return the log likelihood."""
    before = now = -np.inf
    for turn in range(steps):
        now, background = _expect(points, mixture, k, scratch)
        if turn == steps - 1 or now - before < 0.2 + 2e-4 * points.size:
            break
        before = now
        mixture.background[0] = min(max(background / points.size, 1e-4), _MOST_BACKGROUND)
        _maximise(mixture.fit, k, scratch)
        regularise(mixture.fit, k, grain)
    return now


@step
def _expect(points: Points, mixture: Mixture, k: int, scratch: _Scratch) -> tuple[float, float]:
    """Label the rows and sum each cluster's moments. Return the log likelihood and the background's weight."""
    fit, blocks = mixture.fit, points.blocks
    means, whiteners, levels, gaps, stretches, shares, moments, labels = scratch
    full, width = blocks.shape[1], moments.shape[1]
    freedom = _FREEDOM + full % 2
    power = (freedom + full) // 2
    rows = 0.0
    for cluster in range(k):
        rows += fit.counts[cluster] + 1e-3
    for cluster in range(k):
        share = (1 - mixture.background[0]) * (fit.counts[cluster] + 1e-3) / rows
        levels[cluster] = np.exp((fit.log_volumes[cluster] - np.log(share)) / power)
        for i in range(full):
            means[cluster, i] = fit.means[cluster, i]
            for j in range(i + 1):
                whiteners[cluster, i, j] = fit.whiteners[cluster, i, j] / np.sqrt(freedom)
        for moment in range(width):
            store(moments, (cluster * width + moment) * LANES, broadcast(0.0))
    floor = np.exp(-(np.log(mixture.background[0]) + mixture.background[1]) / power)

    log_likelihood = background = 0.0
    for block in range(len(blocks)):
        label, lowest = broadcast(0.0), broadcast(np.inf)
        for cluster in range(k):
            stretch = broadcast(1.0)
            for i in range(full):
                store(gaps, i * LANES, load(blocks, (block * full + i) * LANES) - means[cluster, i])
                white = broadcast(0.0)
                for j in range(i + 1):
                    white += load(gaps, j * LANES) * whiteners[cluster, i, j]
                stretch += white * white
            store(stretches, cluster * LANES, stretch)
            label = where_less(stretch * levels[cluster], lowest, cluster, label)
            lowest = minimum(stretch * levels[cluster], lowest)
        store(labels, block * LANES, label)

        lowest = minimum(lowest, floor)
        whole = share = broadcast(0.0)
        for cluster in range(k + 1):
            level = load(stretches, cluster * LANES) * levels[cluster] if cluster < k else broadcast(floor)
            ratio = share = maximum(lowest / level, 1e-3)
            for _ in range(power - 1):
                share *= ratio
            whole += share
            if cluster < k:
                store(shares, cluster * LANES, share)
        per_row = load(points.weights, block * LANES) / whole
        background += total(share * per_row)
        store(gaps, full * LANES, whole)
        store(gaps, (full + 1) * LANES, lowest)
        wholes = lows = 1.0
        for lane in range(min(LANES, points.size - block * LANES)):
            wholes *= gaps[full, lane]
            lows *= gaps[full + 1, lane]
        log_likelihood += np.log(wholes) - power * np.log(max(lows, 1e-300))

        for cluster in range(k):
            share = load(shares, cluster * LANES) * per_row
            if not less_bits(2e-3, share):
                continue
            at = cluster * width * LANES
            pull = share * ((freedom + full) / freedom) / load(stretches, cluster * LANES)
            store(moments, at, load(moments, at) + share)
            store(moments, at + LANES, load(moments, at + LANES) + pull)
            at += 2 * LANES
            for i in range(full):
                gap = load(blocks, (block * full + i) * LANES) - means[cluster, i]
                store(gaps, i * LANES, gap)
                gap *= pull
                store(moments, at, load(moments, at) + gap)
                at += LANES
                for j in range(i + 1):
                    store(moments, at, load(moments, at) + gap * load(gaps, j * LANES))
                    at += LANES
    return log_likelihood, background


@step
def _maximise(fit: Gaussians, k: int, scratch: _Scratch) -> None:
    """New counts, means and scatter from the moments, which were taken about the old means."""
    moments = scratch.moments
    for cluster in range(k):
        at = cluster * moments.shape[1] * LANES
        fit.counts[cluster] = total(load(moments, at))
        pull = total(load(moments, at + LANES)) + 1e-9
        at += 2 * LANES
        shift = fit.means[-1]
        for i in range(len(shift)):
            shift[i] = total(load(moments, at)) / pull
            fit.means[cluster, i] += shift[i]
            at += LANES
            for j in range(i + 1):
                scatter = total(load(moments, at)) - pull * shift[i] * shift[j]
                fit.covariances[cluster, i, j] = scatter * fit.counts[cluster] / pull
                at += LANES
