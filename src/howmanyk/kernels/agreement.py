"""How alike two partitions of the same rows are."""

import numpy as np

from howmanyk.kernels.jit import kernel

_REGROUPINGS = 3


def contingency(first: np.ndarray, second: np.ndarray, k: int) -> np.ndarray:
    """Rows counted by their pair of labels, all below k. Leading axes are kept: [..., row] gives [..., k, k]."""
    cells = first.astype(np.intp) * k + second
    tables = cells.size // cells.shape[-1]
    cells = cells.reshape(tables, -1) + np.arange(tables)[:, None] * k * k
    return np.bincount(cells.ravel(), minlength=tables * k * k).reshape(
        *np.broadcast_shapes(first.shape, second.shape)[:-1], k, k
    )


def adjusted_rand(first: np.ndarray, second: np.ndarray, k: int) -> np.ndarray:
    """The adjusted Rand index (Hubert and Arabie): 1 for the same partition, 0 for chance."""
    tables, size = contingency(first, second, k), first.shape[-1]
    both = np.einsum("...ij,...ij->...", tables, tables) - size
    one, other = (np.square(tables.sum(axis=axis)).sum(axis=-1) - float(size) for axis in (-1, -2))
    return _adjusted(both, one, other, size)


def best_jaccard(first: np.ndarray, second: np.ndarray, k: int) -> np.ndarray:
    """[..., cluster of the first]: its Jaccard index with the most similar cluster of the second."""
    tables = contingency(first, second, k)
    unions = tables.sum(axis=-1, keepdims=True) + tables.sum(axis=-2, keepdims=True) - tables
    return (tables / np.maximum(unions, 1)).max(axis=-1)


def pairwise_adjusted_rand(labelings: np.ndarray) -> np.ndarray:
    """[labeling, labeling], from labels as [labeling, row]. Rows that agree throughout are counted once."""
    order = np.lexsort(labelings)
    starts = np.flatnonzero(np.append(True, np.diff(labelings[:, order], axis=1).any(axis=0)))
    size, top = labelings.shape[1], int(labelings.max()) + 1
    pairs = np.empty((len(labelings), len(labelings)))
    distinct = np.ascontiguousarray(labelings[:, order[starts]])
    _count_pairs(distinct, np.diff(starts, append=size), np.zeros((top, top), np.int64), pairs)
    return _adjusted(pairs - size, pairs.diagonal()[:, None] - size, pairs.diagonal() - size, size)


def regrouped(labels: np.ndarray, labelings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Move each row to the cluster whose other rows the labelings most often put it with. No cluster is emptied."""
    k, rows = int(labels.max()) + 1, np.arange(len(labels))
    for _ in range(_REGROUPINGS):
        together = np.zeros((len(labels), k), np.float32)
        for other, weight in zip(labelings, weights, strict=True):
            counts = np.bincount(other.astype(np.intp) * k + labels, minlength=(int(other.max()) + 1) * k)
            together += (weight * counts).astype(np.float32).reshape(-1, k)[other]
        together[rows, labels] -= weights.sum()
        others = np.bincount(labels, minlength=k) - (np.arange(k) == labels[:, None])
        moved = (together / np.maximum(others, 1)).argmax(axis=1)
        if (moved == labels).all() or not np.bincount(moved, minlength=k).all():
            break
        labels = moved
    return labels


def _adjusted(both: np.ndarray, one: np.ndarray, other: np.ndarray, size: int) -> np.ndarray:
    """From the ordered pairs of rows that both partitions keep together, and that each does."""
    chance = one * other / max(size * (size - 1), 1)
    return (both - chance + 1e-9) / ((one + other) / 2 - chance + 1e-9)


@kernel
def _count_pairs(labelings: np.ndarray, copies: np.ndarray, table: np.ndarray, pairs: np.ndarray) -> None:
    for a in range(len(labelings)):
        for b in range(a + 1):
            squares = 0
            for row in range(len(copies)):
                table[labelings[a, row], labelings[b, row]] += copies[row]
            for row in range(len(copies)):
                squares += table[labelings[a, row], labelings[b, row]] ** 2
                table[labelings[a, row], labelings[b, row]] = 0
            pairs[a, b] = pairs[b, a] = squares
