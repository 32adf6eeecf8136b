"""Lloyd's steps over all rows, chunk by chunk, with every k sharing each pass."""

from dataclasses import dataclass

import numpy as np

from howmanyk.kernels.descent import OVERSHOOT, ROUNDING, State, assign
from howmanyk.kernels.jit import kernel
from howmanyk.kernels.points import Float32Scaler, Points, aligned, pack
from howmanyk.kernels.search import CentersByK
from howmanyk.kernels.simd import LANES
from howmanyk.threads import run_each

_CHUNK_CELLS = 2**16  # both layouts of a chunk stay in a core's own cache while every k reads them
_MOST_PASSES = 30


@dataclass
class Polished:
    """Clusters whose centres are the means of their rows, in the scaler's units."""

    centers: np.ndarray
    masses: np.ndarray
    cost: float
    labels: np.ndarray


def in_chunks(X: np.ndarray, weights: np.ndarray, scaler: Float32Scaler, threads: int) -> list[Points]:
    step = max(16, min(256, _CHUNK_CELLS // (LANES * X.shape[1]))) * LANES
    starts = range(0, len(X), step)
    return run_each(lambda start: pack(X[start : start + step], weights[start : start + step], scaler), starts, threads)


def polish(chunks: list[Points], centers_by_k: CentersByK, tolerance: float, threads: int) -> list[Polished]:
    """Step each k until a step saves less than `tolerance` of its SSE."""
    count, width = centers_by_k.centers.shape
    labels = np.full((len(centers_by_k.ks), sum(len(chunk.rows) for chunk in chunks)), -1, np.int16)
    offsets = np.cumsum([0] + [len(chunk.rows) for chunk in chunks]).tolist()
    # The split does not depend on the threads, so neither does the order in which sums are added.
    tasks = np.array_split(np.arange(len(chunks)), min(len(chunks), 8 if len(chunks) < 256 else 64))
    centers, sums = centers_by_k.centers.copy(), np.zeros((count, width + 2))
    costs, active = np.zeros(len(centers_by_k.ks)), np.ones(len(centers_by_k.ks), bool)

    def assign_chunks(task: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        changes, partial = np.zeros_like(sums), np.zeros_like(costs)
        scratch = aligned(3, len(chunks[0].rows))
        moving = centers_by_k._replace(centers=centers, costs=partial)
        for chunk in task:
            _assign_chunk(chunks[chunk], moving, active, changes, labels, offsets[chunk], scratch)
        return changes, partial

    for iteration in range(_MOST_PASSES):
        outcomes = run_each(assign_chunks, tasks, threads)
        sums += sum(changes for changes, _ in outcomes)
        reached = np.sum([partial for _, partial in outcomes], axis=0)
        masses = np.where(sums[:, -1] > 0, sums[:, -2], 0)
        means = np.divide(sums[:, :-2], masses[:, None], out=centers.astype(np.float64), where=masses[:, None] > 0)
        deltas = means - centers
        saved = np.add.reduceat(masses * np.einsum("ij,ij->i", deltas, deltas), centers_by_k.starts)
        costs[active] = np.maximum(reached - saved, 0)[active]
        active &= saved > (tolerance + ROUNDING) * reached
        if not active.any():
            break
        centers += (OVERSHOOT if iteration else 1.0) * deltas
    size = sum(chunk.size for chunk in chunks)
    spans = [centers_by_k.span(index) for index in range(len(costs))]
    return [
        Polished(centers=means[span], masses=masses[span], cost=costs[index], labels=labels[index, :size])
        for index, span in enumerate(spans)
    ]


@kernel
def _assign_chunk(
    points: Points,
    centers_by_k: CentersByK,
    active: np.ndarray,
    changes: np.ndarray,
    labels: np.ndarray,
    offset: int,
    scratch: np.ndarray,
) -> None:
    size = len(points.rows)
    current = scratch[0]
    for index in range(len(centers_by_k.ks)):
        if active[index]:
            start, k = centers_by_k.starts[index], centers_by_k.ks[index]
            kept = labels[index, offset : offset + size]
            for row in range(size):
                current[row] = kept[row]
            state = State(centers_by_k.centers[start:], changes[start:], current, scratch[1], scratch[2])
            centers_by_k.costs[index] += assign(points, state, k)
            for row in range(size):
                kept[row] = current[row]
