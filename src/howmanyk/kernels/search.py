"""Find good centres for many k at once, by walking up and down the values of k.

Going up adds a centre to the best solution below. Going down merges two centres of the best solution above. Each k
keeps the best that it has seen, so a good find at one k spreads to the others.
"""

from typing import NamedTuple

import numpy as np

from howmanyk.kernels.descent import State, assign, descend
from howmanyk.kernels.distances import between, nearest, to_four
from howmanyk.kernels.jit import kernel, step
from howmanyk.kernels.points import Points, pack
from howmanyk.kernels.simd import LANES, load, maximum, total
from howmanyk.threads import run_each

_RESTARTS = 2  # fixed, so that the result does not depend on the threads
_PROPOSALS = 8  # centres tried for each one added; a multiple of 4, for `to_four`
_WORK_PER_CALL = 2e9  # multiplications per pass; Ctrl-C is handled only between calls
_THREADED_CELLS = 2**13  # less work than this is not worth handing to threads
_MOST_PERTURBED_K = 7  # perturbing is cheap for small k, whose exact optimum people can look up
_FEWEST_BUDGETED_ROWS = 150  # caps the number of perturbations for tiny tables
_RELOCATE_CHANCE = 0.6  # that a perturbation moves one centre far, not all of them a little
_SHIFT = 0.4  # how far towards one of its rows a centre is then moved
_MERGE_NOISE = 0.5  # a merger's cost is raised by up to this share, so that rounds differ
_SPLIT_STEP = 1.3  # over the root of the columns, this share of the way to a row is about one standard deviation
_MOST_REGROUPED_K, _MOST_REGROUPED_SHARE = 32, 0.7  # of the top k; near it, there is little choice of what to join


class Effort(NamedTuple):
    rounds: int = 1  # times up and down the values of k
    tolerance: float = 1e-4  # the share of the SSE that a step must save to be followed by another
    perturbation_budget: int = 3600  # each small k gets this many perturbations, divided by the number of rows
    regroup_past: float = 600  # rows; with fewer, searching over centres is hardly cheaper than over rows


QUICK = Effort(tolerance=1e-3, perturbation_budget=0, regroup_past=np.inf)


class CentersByK(NamedTuple):
    """Centres for several k, stacked in one array. An `index` is a position in `ks`."""

    ks: np.ndarray
    starts: np.ndarray  # [index], its first row in `centers`
    centers: np.ndarray
    costs: np.ndarray  # [index], the SSE

    @classmethod
    def empty(cls, ks: list[int], width: int) -> "CentersByK":
        sizes = np.array(ks, np.int64)
        centers = np.zeros((sum(ks), width), np.float32)
        return cls(ks=sizes, starts=sizes.cumsum() - sizes, centers=centers, costs=np.full(len(ks), np.inf))

    def span(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index] + self.ks[index])

    def centers_at(self, index: int) -> np.ndarray:
        return self.centers[self.span(index)]


def search(points: Points, ks: list[int], *, rounds: int, rng: np.random.Generator, threads: int) -> CentersByK:
    """The best centres found for each of the ascending `ks`. More rounds find slightly better ones."""
    searched = sorted({1, *ks, ks[-1] + 1, ks[-1] + 2})  # the top k gains from a way down too
    seeds = rng.integers(2**63, size=_RESTARTS).tolist()
    walks = run_each(lambda seed: walk(points, searched, Effort(rounds=rounds), seed), seeds, threads)
    best = np.argmin([one.costs for one in walks], axis=0)
    found = CentersByK.empty(ks, points.rows.shape[1])
    for index, at in enumerate(np.searchsorted(searched, ks).tolist()):
        found.centers[found.span(index)] = walks[best[at]].centers_at(at)
    return found


def converge(points: Points, centers_by_k: CentersByK, tolerance: float, threads: int) -> None:
    """Run every k on until a step saves less than `tolerance` of its SSE."""
    every = list(range(len(centers_by_k.ks)))
    centers_by_k.costs[:] = np.inf
    count = 1 if points.rows.size < _THREADED_CELLS else min(4, len(every))

    def run(indices: list[int]) -> None:
        _run_moves(points, centers_by_k, sources=indices, targets=indices, tolerance=tolerance, seed=0)

    run_each(run, [every[start::count] for start in range(count)], threads)


def walk(points: Points, ks: list[int], effort: Effort, seed: int) -> CentersByK:
    """The best centres from one seed for each of the `ks`, which start at 1."""
    centers_by_k = CentersByK.empty(ks, points.rows.shape[1])
    up, down = list(range(len(ks))), list(range(len(ks) - 2, 0, -1))
    route = up + down
    for _ in range(effort.rounds - 1):
        route += up[2:] + down
    sources, targets = [0, *route[:-1]], list(route)
    for index in up[1:]:
        if ks[index] <= _MOST_PERTURBED_K:
            for _ in range(effort.perturbation_budget // max(points.size, _FEWEST_BUDGETED_ROWS)):
                sources.append(index)  # a move from a k to itself perturbs it
                targets.append(index)
    _run_moves(points, centers_by_k, sources=sources, targets=targets, tolerance=effort.tolerance, seed=seed)
    if points.size > max(effort.regroup_past, 4 * ks[-1]):  # the second bound ends the recursion
        _regroup(points, centers_by_k, seed)
    return centers_by_k


def _regroup(points: Points, centers_by_k: CentersByK, seed: int) -> None:
    """Below the true k, the task is which whole clusters to join. Searching over the top centres alone is cheap."""
    top = centers_by_k.centers[centers_by_k.starts[-1] :]
    labels, squares = nearest(points, top)
    weights = points.weights[: points.size]
    ks = centers_by_k.ks[centers_by_k.ks <= min(_MOST_REGROUPED_K, _MOST_REGROUPED_SHARE * len(top))].tolist()
    if len(ks) < 2:
        return
    joined = walk(pack(top, np.bincount(labels, weights, len(top))), ks, Effort(rounds=4), seed)
    costs = joined.costs + (squares * weights).sum(dtype=np.float64)
    for index in np.flatnonzero(costs < centers_by_k.costs[: len(ks)]).tolist():
        centers_by_k.centers[centers_by_k.span(index)] = joined.centers_at(index)
        centers_by_k.costs[index] = costs[index]


def _run_moves(
    points: Points, centers_by_k: CentersByK, *, sources: list[int], targets: list[int], tolerance: float, seed: int
) -> None:
    top = int(centers_by_k.ks[-1])
    state = State.empty(points, top)
    proposals = np.empty((_PROPOSALS, points.rows.shape[1]), np.float32)
    rng_state, moves = np.array([seed], np.uint64), np.array([sources, targets], np.int64)
    per_call = max(1, int(_WORK_PER_CALL / (points.rows.size * top)))
    for start in range(0, len(targets), per_call):
        batch = moves[:, start : start + per_call].copy()
        _take_moves(points, state, centers_by_k, batch, tolerance, proposals, rng_state)


@step
def _uniform(rng_state: np.ndarray) -> float:
    """A draw from [0, 1) by Knuth's 64-bit linear congruential generator, whose state is `rng_state[0]`."""
    rng_state[0] = rng_state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (rng_state[0] >> np.uint64(11)) / 2.0**53


@step
def _draw_row(points: Points, near: np.ndarray, target: float) -> int:
    """The row at which the running SSE passes `target`."""
    start = 0
    while start + LANES < points.size:
        share = total(load(near, start) * load(points.weights, start))
        if share > target:
            break
        target -= share
        start += LANES
    for row in range(start, points.size):
        target -= near[row] * points.weights[row]
        if target < 0:
            return row
    return points.size - 1


@step
def _add_center(
    points: Points, state: State, k: int, cost: float, proposals: np.ndarray, rng_state: np.ndarray
) -> None:
    """Add the most promising of a few centres, proposed at rows drawn in proportion to their squared distance."""
    rows, blocks, centers, near = points.rows, points.blocks, state.centers, state.near
    width = rows.shape[1]
    for proposal in range(_PROPOSALS):
        row = _draw_row(points, near, cost * _uniform(rng_state))
        own = int(state.labels[row])
        # In many columns a centre on a row wins that row alone. One near the old centre splits the cluster.
        fraction = 1.0 if proposal % 2 else min(1.0, _SPLIT_STEP / np.sqrt(width))
        for column in range(width):
            proposals[proposal, column] = fraction * rows[row, column] + (1 - fraction) * centers[own, column]
    best, best_gain = 0, -np.inf
    for first in range(0, _PROPOSALS, 4):
        gain_a = gain_b = gain_c = gain_d = 0.0
        for block in range(len(blocks)):
            a, b, c, d = to_four(blocks, block, proposals, first)
            now, weight = load(near, block * LANES), load(points.weights, block * LANES)
            gain_a += total(maximum(now - a, 0.0) * weight)
            gain_b += total(maximum(now - b, 0.0) * weight)
            gain_c += total(maximum(now - c, 0.0) * weight)
            gain_d += total(maximum(now - d, 0.0) * weight)
        for offset, gain in enumerate((gain_a, gain_b, gain_c, gain_d)):
            # Any new cluster saves about one row's share, but only a centre on a row shows that at once.
            fair_gain = gain - offset % 2 * cost / points.size
            if fair_gain > best_gain:
                best, best_gain = first + offset, fair_gain
    for column in range(width):
        centers[k, column] = proposals[best, column]


@step
def _merge_centers(state: State, k: int, rng_state: np.ndarray) -> None:
    """Merge the two centres whose merger costs least (Ward), give or take some noise."""
    centers, sums = state.centers, state.sums
    mass = centers.shape[1]  # the column of `sums` that holds the weight
    keep, drop, lowest = 0, 1, np.inf
    for a in range(k):
        for b in range(a + 1, k):
            increase = between(centers, a, centers, b) * sums[a, mass] * sums[b, mass] / (sums[a, mass] + sums[b, mass])
            if increase < lowest:
                increase *= 1 + _MERGE_NOISE * _uniform(rng_state)
                if increase < lowest:
                    keep, drop, lowest = a, b, increase
    joint = sums[keep, mass] + sums[drop, mass]
    for column in range(mass):
        if joint > 0:
            centers[keep, column] = (sums[keep, column] + sums[drop, column]) / joint
        centers[drop, column] = centers[k - 1, column]


@step
def _perturb(points: Points, state: State, k: int, rng_state: np.ndarray) -> None:
    """Either move one centre to a random row, or push all a little, to find the optima that differ by a few rows."""
    if _uniform(rng_state) < _RELOCATE_CHANCE:
        row = int(_uniform(rng_state) * points.size)
        cluster = int(_uniform(rng_state) * k)
        _copy_rows(points.rows, row, state.centers, cluster, np.intp(1))
        return
    assign(points, state, k)
    for _ in range(2 * k):
        row = int(_uniform(rng_state) * points.size)
        own = int(state.labels[row])
        for column in range(points.rows.shape[1]):
            state.centers[own, column] += _SHIFT * (points.rows[row, column] - state.centers[own, column])


@step
def _copy_rows(source: np.ndarray, start: int, target: np.ndarray, target_start: int, count: int) -> None:
    for row in range(count):
        for column in range(source.shape[1]):
            target[target_start + row, column] = source[start + row, column]


@kernel
def _take_moves(
    points: Points,
    state: State,
    centers_by_k: CentersByK,
    moves: np.ndarray,
    tolerance: float,
    proposals: np.ndarray,
    rng_state: np.ndarray,
) -> None:
    """For each move (source, target), start from the source's best centres and try to improve the target's."""
    held, cost = -1, 0.0  # the index whose best centres `state` holds already
    for move in range(moves.shape[1]):
        source, target = moves[0, move], moves[1, move]
        k, goal = centers_by_k.ks[source], centers_by_k.ks[target]
        if held != source:
            _copy_rows(centers_by_k.centers, centers_by_k.starts[source], state.centers, np.intp(0), k)
        stale = held != source
        if source == target and centers_by_k.costs[target] < np.inf:
            _perturb(points, state, k, rng_state)
        while k != goal:
            if stale:
                cost = assign(points, state, k)
            stale = True
            if k < goal:
                _add_center(points, state, k, cost, proposals, rng_state)
                k += 1
            else:
                _merge_centers(state, k, rng_state)
                k -= 1
        cost = descend(points, state, k, tolerance, centers_by_k.costs[target])
        held = -1
        if cost < centers_by_k.costs[target]:
            held = target
            centers_by_k.costs[target] = cost
            _copy_rows(state.centers, np.intp(0), centers_by_k.centers, centers_by_k.starts[target], k)
