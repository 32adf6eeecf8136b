"""k-means for a range of k: search on a summary of the rows, then polish on all of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.clustering import Clustering
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.points import Float32Scaler, Points, pack
from howmanyk.kernels.polish import Polished, in_chunks, polish
from howmanyk.kernels.search import QUICK, CentersByK, search, settle, walk
from howmanyk.sampling import keeping_the_distant, systematic
from howmanyk.threads import run_each

_SETTLED_ROWS = 4096  # up to here, k-means runs until no row moves
_NARROW = 3  # up to this many columns, small cells summarise the rows better than a sample does


@dataclass(frozen=True)
class _Rows:
    X: np.ndarray
    weights: np.ndarray
    scaler: Float32Scaler
    chunks: list[Points]
    threads: int

    @property
    def tolerance(self) -> float:
        """The share of the SSE that a pass must save to be followed by another. Cheap passes may save less."""
        return 5e-5 if self.X.size < 2**22 and self.X.shape[1] > _NARROW else 1e-4

    def nearest(self, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        labels, squares = zip(*run_each(lambda chunk: nearest(chunk, centers), self.chunks, self.threads), strict=True)
        return np.concatenate(labels), np.concatenate(squares)

    def subset(self, chosen: np.ndarray, weights: np.ndarray) -> "_Rows":
        X = self.X[chosen]
        return _Rows(X, weights, self.scaler, in_chunks(X, weights, self.scaler, self.threads), self.threads)


def kmeans(
    X: np.ndarray,
    weights: np.ndarray,
    ks: list[int],
    rng: np.random.Generator,
    threads: int,
    report: Callable[[str], None] = lambda stage: None,
) -> dict[int, Clustering]:
    """A clustering for each of the ascending `ks`, up to the number of distinct rows."""
    ks = [k for k in ks if k <= np.count_nonzero(weights)]
    if not ks:
        return {}
    size, width = X.shape
    scaler, unit = Float32Scaler.fit(X), weights.mean()
    weights = weights / unit
    sample_size = max(min(4096, 2**16 // width), 100 * ks[-1])
    report(f"k-means up to k = {ks[-1]}")
    if size <= 1.5 * sample_size:
        points = pack(X, weights, scaler)
        rows = _Rows(X, weights, scaler, [points], threads)
        ladder = search(points, ks, _laps(size, ks[-1]), rng, threads)
        settle(points, ladder, 0.0 if size <= _SETTLED_ROWS else 1e-5, threads)
    else:
        rows = _Rows(X, weights, scaler, in_chunks(X, weights, scaler, threads), threads)
        ladder = _search_a_summary(rows, ks, sample_size, rng)
    report(f"k-means on all {size:,} rows")

    def in_own_units(done: Polished) -> Clustering:
        inertia = float(done.cost * unit) / scaler.factor / scaler.factor
        return Clustering.by_size(done.labels, done.masses * unit, scaler.inverse_transform(done.centers), inertia)

    polished = _mended(rows, polish(rows.chunks, ladder, rows.tolerance, threads))
    return {len(done.masses): in_own_units(done) for done in polished}


def quick_labels(points: Points, top: int, rng: np.random.Generator) -> np.ndarray:
    """Labels as [k - 1, row] from one quick walk, for callers that need good partitions but not the last digit."""
    ladder = walk(points, list(range(1, top + 1)), QUICK, int(rng.integers(2**63)))
    return np.array([nearest(points, ladder.centers[ladder.span(rung)])[0] for rung in range(top)], np.int16)


def _laps(size: int, top: int) -> int:
    """Small jobs can afford more tries."""
    return max(1, min(12, 280_000 // (size * (top + 2) ** 2)))


def _search_a_summary(rows: _Rows, ks: list[int], size: int, rng: np.random.Generator) -> CentersByK:
    width = rows.X.shape[1]
    pilots = rows.scaler.transform(rows.X[systematic(rows.weights, max(ks[-1], min(64, 512 // width)), rng)])
    cells, squares = rows.nearest(pilots)
    middle = rows
    if len(rows.X) > 18 * size:
        middle = rows.subset(*keeping_the_distant(rows.weights, cells, squares, 6 * size, rng))
    chosen, stands_for = keeping_the_distant(rows.weights, cells, squares, size // (2 if width <= _NARROW else 1), rng)
    summary = rows.scaler.transform(rows.X[chosen])
    if width <= _NARROW:
        summary, stands_for = _cell_means(middle, summary)
    ladder = search(pack(summary, stands_for), ks, _laps(len(summary), ks[-1]), rng, rows.threads)
    if middle is not rows:
        steps = polish(middle.chunks, ladder, middle.tolerance, rows.threads)
        ladder.centers[:] = np.concatenate([done.centers for done in steps])
    return ladder


def _cell_means(rows: _Rows, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells, _ = rows.nearest(seeds)
    masses = np.bincount(cells, rows.weights)
    sums = np.column_stack([np.bincount(cells, column * rows.weights) for column in rows.scaler.transform(rows.X).T])
    return sums[masses > 0] / masses[masses > 0, None], masses[masses > 0]


def _mended(rows: _Rows, polished: list[Polished]) -> list[Polished]:
    """Redo any k that has an empty cluster or a higher SSE than the k before it. Stop when the rows run out."""
    mended: list[Polished] = []
    for done in polished:
        k = len(done.masses)
        if mended and done.cost > mended[-1].cost:
            done = mended[-1]
        while np.count_nonzero(done.masses) < k:
            centers = done.centers[done.masses > 0]
            while len(centers) < k:
                costs = rows.nearest(centers)[1] * rows.weights
                if not costs.any():
                    return mended
                centers = np.vstack([centers, rows.scaler.transform(rows.X[costs.argmax()])])
            ladder = CentersByK.empty([k], centers.shape[1])
            ladder.centers[:] = centers
            [done] = polish(rows.chunks, ladder, rows.tolerance, rows.threads)
        mended.append(done)
    return mended
