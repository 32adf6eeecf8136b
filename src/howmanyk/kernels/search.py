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

_WALKERS = 2
_PROPOSALS = 8
_WORK_PER_CALL = 2e9  # multiplications per pass; Ctrl-C is heard only between calls


class Effort(NamedTuple):
    laps: int = 1
    tolerance: float = 1e-4  # the share of the SSE that a step must save to be followed by another
    jolted_rows: int = 3600  # each small k gets this many jolts, divided by the number of rows
    regroup_past: float = 600  # rows


QUICK = Effort(tolerance=1e-3, jolted_rows=0, regroup_past=np.inf)


class CentersByK(NamedTuple):
    """Centres for several k, stacked in one array. Each k is a rung."""

    ks: np.ndarray
    starts: np.ndarray  # [rung], its first row in `centers`
    centers: np.ndarray
    costs: np.ndarray  # [rung], the SSE

    @classmethod
    def empty(cls, ks: list[int], width: int) -> "CentersByK":
        sizes = np.array(ks, np.int64)
        return cls(sizes, sizes.cumsum() - sizes, np.zeros((sum(ks), width), np.float32), np.full(len(ks), np.inf))

    def span(self, rung: int) -> slice:
        return slice(self.starts[rung], self.starts[rung] + self.ks[rung])


def search(points: Points, ks: list[int], laps: int, rng: np.random.Generator, threads: int) -> CentersByK:
    """The best centres found for each of the ascending `ks`. More laps find slightly better ones."""
    rungs = sorted({1, *ks, ks[-1] + 1, ks[-1] + 2})  # the top k gains from a way down too
    seeds = rng.integers(2**63, size=_WALKERS).tolist()
    walks = run_each(lambda seed: walk(points, rungs, Effort(laps), seed), seeds, threads)
    winners = np.argmin([ladder.costs for ladder in walks], axis=0)
    found = CentersByK.empty(ks, points.rows.shape[1])
    for rung, at in enumerate(np.searchsorted(rungs, ks).tolist()):
        found.centers[found.span(rung)] = walks[winners[at]].centers[walks[0].span(at)]
    return found


def settle(points: Points, ladder: CentersByK, tolerance: float, threads: int) -> None:
    """Run every rung on until a step saves less than `tolerance` of its SSE."""
    every = list(range(len(ladder.ks)))
    ladder.costs[:] = np.inf
    shares = [every] if points.rows.size < 2**13 else [every[start::4] for start in range(min(4, len(every)))]
    run_each(lambda share: _follow(points, ladder, share, share, tolerance, 0), shares, threads)


def walk(points: Points, rungs: list[int], effort: Effort, seed: int) -> CentersByK:
    """One walker's best centres for each of the rungs, which start at 1."""
    ladder = CentersByK.empty(rungs, points.rows.shape[1])
    up, down = list(range(len(rungs))), list(range(len(rungs) - 2, 0, -1))
    route = up + down + (up[2:] + down) * (effort.laps - 1)
    # A move from a rung to itself jolts it. That is cheap for small k, whose exact optimum people can look up.
    jolts = [rung for rung in up[1:] if rungs[rung] <= 7 for _ in range(effort.jolted_rows // max(points.size, 150))]
    _follow(points, ladder, [0, *route[:-1], *jolts], route + jolts, effort.tolerance, seed)
    if points.size > max(effort.regroup_past, 4 * rungs[-1]):
        _regroup(points, ladder, seed)
    return ladder


def _regroup(points: Points, ladder: CentersByK, seed: int) -> None:
    """Below the true k, the task is which whole clusters to join. Searching over the top centres alone is cheap."""
    top = ladder.centers[ladder.starts[-1] :]
    labels, squares = nearest(points, top)
    weights = points.weights[: points.size]
    rungs = ladder.ks[ladder.ks <= min(32, 0.7 * len(top))].tolist()
    if len(rungs) < 2:
        return
    joined = walk(pack(top, np.bincount(labels, weights, len(top))), rungs, Effort(laps=4), seed)
    costs = joined.costs + (squares * weights).sum(dtype=np.float64)
    for rung in np.flatnonzero(costs < ladder.costs[: len(rungs)]).tolist():
        ladder.centers[ladder.span(rung)] = joined.centers[joined.span(rung)]
        ladder.costs[rung] = costs[rung]


def _follow(
    points: Points, ladder: CentersByK, sources: list[int], route: list[int], tolerance: float, seed: int
) -> None:
    top = int(ladder.ks[-1])
    state = State.empty(points, top)
    proposals = np.empty((_PROPOSALS, points.rows.shape[1]), np.float32)
    luck, moves = np.array([seed], np.uint64), np.array([sources, route], np.int64)
    stride = max(1, int(_WORK_PER_CALL / (points.rows.size * top)))
    for start in range(0, len(route), stride):
        _take_moves(points, state, ladder, moves[:, start : start + stride].copy(), tolerance, proposals, luck)


@step
def _uniform(luck: np.ndarray) -> float:
    """A draw from [0, 1) by Knuth's 64-bit linear congruential generator, whose state is `luck[0]`."""
    luck[0] = luck[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (luck[0] >> np.uint64(11)) / 2.0**53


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
def _grow(points: Points, state: State, k: int, cost: float, proposals: np.ndarray, luck: np.ndarray) -> None:
    """Add the most promising of a few centres, proposed at rows drawn in proportion to their squared distance."""
    rows, blocks, weights, _ = points
    centers, _, labels, near, _ = state
    width = rows.shape[1]
    for proposal in range(_PROPOSALS):
        row = _draw_row(points, near, cost * _uniform(luck))
        own = int(labels[row])
        # In many columns a centre on a row wins that row alone. One near the old centre splits the cluster.
        reach = 1.0 if proposal % 2 else min(1.0, 1.3 / np.sqrt(width))
        for column in range(width):
            proposals[proposal, column] = reach * rows[row, column] + (1 - reach) * centers[own, column]
    best, best_gain = 0, -np.inf
    for first in range(0, _PROPOSALS, 4):
        gain_a = gain_b = gain_c = gain_d = 0.0
        for block in range(len(blocks)):
            a, b, c, d = to_four(blocks, block, proposals, first)
            now, weight = load(near, block * LANES), load(weights, block * LANES)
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
def _shrink(state: State, k: int, luck: np.ndarray) -> None:
    """Merge the two centres whose merger costs least (Ward), with some noise so that laps differ."""
    centers, sums, _, _, _ = state
    mass = centers.shape[1]
    keep, drop, lowest = 0, 1, np.inf
    for a in range(k):
        for b in range(a + 1, k):
            price = between(centers, a, centers, b) * sums[a, mass] * sums[b, mass] / (sums[a, mass] + sums[b, mass])
            if price < lowest:
                price *= 1 + 0.5 * _uniform(luck)
                if price < lowest:
                    keep, drop, lowest = a, b, price
    joint = sums[keep, mass] + sums[drop, mass]
    for column in range(mass):
        if joint > 0:
            centers[keep, column] = (sums[keep, column] + sums[drop, column]) / joint
        centers[drop, column] = centers[k - 1, column]


@step
def _jolt(points: Points, state: State, k: int, luck: np.ndarray) -> None:
    """Either move one centre to a random row, or push all a little, to reach the optima that differ by a few rows."""
    if _uniform(luck) < 0.6:
        _copy_rows(points.rows, int(_uniform(luck) * points.size), state.centers, int(_uniform(luck) * k), np.intp(1))
        return
    assign(points, state, k)
    for _ in range(2 * k):
        row = int(_uniform(luck) * points.size)
        own = int(state.labels[row])
        for column in range(points.rows.shape[1]):
            state.centers[own, column] += 0.4 * (points.rows[row, column] - state.centers[own, column])


@step
def _copy_rows(source: np.ndarray, start: int, target: np.ndarray, target_start: int, count: int) -> None:
    for row in range(count):
        for column in range(source.shape[1]):
            target[target_start + row, column] = source[start + row, column]


@kernel
def _take_moves(
    points: Points,
    state: State,
    ladder: CentersByK,
    moves: np.ndarray,
    tolerance: float,
    proposals: np.ndarray,
    luck: np.ndarray,
) -> None:
    """For each move (from rung, to rung), start from the first's best centres and try to improve the second's."""
    held, cost = -1, 0.0
    for move in range(moves.shape[1]):
        source, rung = moves[0, move], moves[1, move]
        k, goal = ladder.ks[source], ladder.ks[rung]
        if held != source:
            _copy_rows(ladder.centers, ladder.starts[source], state.centers, np.intp(0), k)
        stale = held != source
        if source == rung and ladder.costs[rung] < np.inf:
            _jolt(points, state, k, luck)
        while k != goal:
            if stale:
                cost = assign(points, state, k)
            stale = True
            if k < goal:
                _grow(points, state, k, cost, proposals, luck)
                k += 1
            else:
                _shrink(state, k, luck)
                k -= 1
        cost = descend(points, state, k, tolerance, ladder.costs[rung])
        held = -1
        if cost < ladder.costs[rung]:
            held = rung
            ladder.costs[rung] = cost
            _copy_rows(state.centers, np.intp(0), ladder.centers, ladder.starts[rung], k)
