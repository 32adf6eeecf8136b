"""k-means for a range of k: search on a summary of the rows, then refine on all of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from howmanyk.kernels.clustering import Clustering
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.points import Float32Scaler, Points, pack
from howmanyk.kernels.polish import Polished, in_chunks, polish
from howmanyk.kernels.search import QUICK, CentersByK, converge, search, walk
from howmanyk.sampling import keeping_the_distant, systematic
from howmanyk.threads import run_each

_CONVERGED_ROWS = 4096  # up to here, k-means runs until no row moves
_TOLERANCE = 1e-5  # for more rows than that, while they are few enough to search whole
_NARROW = 3  # up to this many columns, small cells summarise the rows better than a sample does
_CHEAP_PASS_CELLS = 2**22
_SUMMARY_ROWS, _SUMMARY_CELLS = 4096, 2**16  # the search reads its rows many times, so they should stay in cache
_SUMMARY_ROWS_PER_CLUSTER = 100  # but it needs enough of them to place each centre
_WORTH_SUMMARISING = 1.5  # times the summary's rows; below this a summary saves too little
_SUBSET_SIZE = 6  # times the summary's rows; refining on such a subset first saves passes over all rows
_WORTH_A_SUBSET = 3 * _SUBSET_SIZE
_MOST_QUICK_ROUNDS = 3
_MOST_ROUNDS, _WORK_FOR_ROUNDS = 12, 280_000  # a round's work grows as rows times k squared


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
        return 5e-5 if self.X.size < _CHEAP_PASS_CELLS and self.X.shape[1] > _NARROW else 1e-4

    def nearest(self, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        labels, squares = zip(*run_each(lambda chunk: nearest(chunk, centers), self.chunks, self.threads), strict=True)
        return np.concatenate(labels), np.concatenate(squares)

    def subset(self, chosen: np.ndarray, weights: np.ndarray) -> "_Rows":
        X = self.X[chosen]
        return replace(self, X=X, weights=weights, chunks=in_chunks(X, weights, self.scaler, self.threads))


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
    summary_size = max(min(_SUMMARY_ROWS, _SUMMARY_CELLS // width), _SUMMARY_ROWS_PER_CLUSTER * ks[-1])
    report(f"k-means up to k = {ks[-1]}")
    if size <= _WORTH_SUMMARISING * summary_size:
        points = pack(X, weights, scaler)
        rows = _Rows(X, weights, scaler, chunks=[points], threads=threads)
        centers_by_k = search(points, ks, rounds=_rounds(size, ks[-1]), rng=rng, threads=threads)
        converge(points, centers_by_k, tolerance=0.0 if size <= _CONVERGED_ROWS else _TOLERANCE, threads=threads)
    else:
        rows = _Rows(X, weights, scaler, chunks=in_chunks(X, weights, scaler, threads), threads=threads)
        centers_by_k = _search_a_summary(rows, ks, summary_size, rng)
    report(f"k-means on all {size:,} rows")

    def in_own_units(done: Polished) -> Clustering:
        inertia = float(done.cost * unit) / scaler.factor / scaler.factor
        return Clustering.by_size(done.labels, done.masses * unit, scaler.inverse_transform(done.centers), inertia)

    polished = _repaired(rows, polish(rows.chunks, centers_by_k, rows.tolerance, threads))
    return {len(done.masses): in_own_units(done) for done in polished}


def quick_labels(points: Points, top: int, rng: np.random.Generator) -> np.ndarray:
    """Labels as [k - 1, row], for callers that need good partitions but not the last digit.

    Few rows have many local optima, so they get a real search, or the seed would decide among those.
    """
    ks, rounds = list(range(1, top + 1)), _rounds(points.size, top) // 2
    if rounds and top + 2 < points.size:
        centers_by_k = search(points, ks, rounds=min(rounds, _MOST_QUICK_ROUNDS), rng=rng, threads=1)
    else:
        centers_by_k = walk(points, ks, QUICK, int(rng.integers(2**63)))
    return np.array([nearest(points, centers_by_k.centers_at(index))[0] for index in range(top)], np.int16)


def _rounds(size: int, top: int) -> int:
    """Small jobs can afford more tries."""
    return max(1, min(_MOST_ROUNDS, _WORK_FOR_ROUNDS // (size * (top + 2) ** 2)))


def _search_a_summary(rows: _Rows, ks: list[int], size: int, rng: np.random.Generator) -> CentersByK:
    width = rows.X.shape[1]
    # Distances to a few rough centres show which rows lie far out. The summary must not miss those.
    rough_centers = rows.scaler.transform(rows.X[systematic(rows.weights, max(ks[-1], min(64, 512 // width)), rng)])
    cells, squares = rows.nearest(rough_centers)
    subset = rows
    if len(rows.X) > _WORTH_A_SUBSET * size:
        subset = rows.subset(*keeping_the_distant(rows.weights, cells, squares, _SUBSET_SIZE * size, rng))
    chosen, summary_weights = keeping_the_distant(
        rows.weights, cells, squares, size // (2 if width <= _NARROW else 1), rng
    )
    summary = rows.scaler.transform(rows.X[chosen])
    if width <= _NARROW:
        summary, summary_weights = _cell_means(subset, summary)
    rounds = _rounds(len(summary), ks[-1])
    centers_by_k = search(pack(summary, summary_weights), ks, rounds=rounds, rng=rng, threads=rows.threads)
    if subset is not rows:
        steps = polish(subset.chunks, centers_by_k, subset.tolerance, rows.threads)
        centers_by_k.centers[:] = np.concatenate([done.centers for done in steps])
    return centers_by_k


def _cell_means(rows: _Rows, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells, _ = rows.nearest(seeds)
    masses = np.bincount(cells, rows.weights)
    sums = np.column_stack([np.bincount(cells, column * rows.weights) for column in rows.scaler.transform(rows.X).T])
    return sums[masses > 0] / masses[masses > 0, None], masses[masses > 0]


def _repaired(rows: _Rows, polished: list[Polished]) -> list[Polished]:
    """Redo any k that has an empty cluster or a higher SSE than the k before it. Stop when the rows run out."""
    repaired: list[Polished] = []
    for done in polished:
        k = len(done.masses)
        if repaired and done.cost > repaired[-1].cost:
            done = repaired[-1]
        while np.count_nonzero(done.masses) < k:
            centers = done.centers[done.masses > 0]
            while len(centers) < k:
                costs = rows.nearest(centers)[1] * rows.weights
                if not costs.any():
                    return repaired
                centers = np.vstack([centers, rows.scaler.transform(rows.X[costs.argmax()])])
            centers_by_k = CentersByK.empty([k], centers.shape[1])
            centers_by_k.centers[:] = centers
            [done] = polish(rows.chunks, centers_by_k, rows.tolerance, rows.threads)
        repaired.append(done)
    return repaired
