"""Partitions that follow the rows' connections, for groups of any shape.

Each hierarchy is a spanning tree with its edges in order of importance. Cutting the first k - 1 leaves k groups.
"""

import numpy as np

from howmanyk.kernels.jit import kernel
from howmanyk.selection.graph import Graph, Tree, root_of

_PIECE_NEIGHBOURS = 3  # a row joins a denser one among so few neighbours that no piece spans a gap
_FAINT = 1e-6  # the affinity of a tree's median edge: too little to outweigh those between neighbours


def by_prominence(tree: Tree, top: int) -> np.ndarray:
    return _cuts(tree.ends[np.argsort(tree.prominence, kind="stable")], top)


def by_weak_links(graph: Graph, top: int) -> np.ndarray:
    """Join small pieces in order of their affinity for their size (the normalised cut)."""
    size = len(graph.neighbours)
    rows, radii = np.arange(size), graph.fine.radii
    near = graph.neighbours[:, :_PIECE_NEIGHBOURS]
    denser = (radii[near] < radii[:, None]) | ((radii[near] == radii[:, None]) & (near < rows[:, None]))
    parents = np.where(denser.any(axis=1), near[rows, denser.argmax(axis=1)], rows)
    peaks = parents
    while (peaks[peaks] != peaks).any():
        peaks = peaks[peaks]
    heads, pieces = np.unique(peaks, return_inverse=True)
    count = len(heads)
    links = np.zeros((count, count), np.float32)
    merges = np.empty((count - 1, 2), np.intp)
    _link_pieces(graph, pieces, links)
    _merge(links, links.sum(axis=1), np.zeros(count, np.intp), np.zeros(count, np.float32), merges)
    within = np.column_stack([rows, parents])[parents != rows]
    return _cuts(np.vstack([within, heads[merges]]).astype(np.int32), top)


def _cuts(ends: np.ndarray, top: int) -> np.ndarray:
    """Labels as [k - 1, row], from edges in order of rising importance."""
    size = len(ends) + 1
    labels = np.zeros((top, size), np.int16)
    _label_each_k(ends, np.arange(size), np.empty(size, np.int16), labels)
    return labels


@kernel
def _label_each_k(ends: np.ndarray, parents: np.ndarray, numbers: np.ndarray, labels: np.ndarray) -> None:
    size = len(parents)
    for edge in range(size - 1):
        k = size - edge
        if k <= len(labels):
            count = 0
            for row in range(size):
                if parents[row] == row:
                    numbers[row] = count
                    count += 1
            for row in range(size):
                labels[k - 1, row] = numbers[root_of(parents, row)]
        parents[root_of(parents, np.intp(ends[edge, 1]))] = root_of(parents, np.intp(ends[edge, 0]))


@kernel
def _link_pieces(graph: Graph, pieces: np.ndarray, links: np.ndarray) -> None:
    for row in range(len(pieces)):
        for rank in range(graph.neighbours.shape[1]):
            a, b = pieces[row], pieces[graph.neighbours[row, rank]]
            links[a, b] += graph.affinities[row, rank]
            links[b, a] += graph.affinities[row, rank]
    # Faint links along the tree put groups that no neighbour connects in order too.
    for edge in range(len(pieces) - 1):
        a, b = pieces[graph.fine.ends[edge, 0]], pieces[graph.fine.ends[edge, 1]]
        faint = _FAINT * np.exp(graph.fine.log_lengths[len(pieces) // 2 - 1] - graph.fine.log_lengths[edge])
        links[a, b] += faint
        links[b, a] += faint


@kernel
def _merge(links: np.ndarray, volumes: np.ndarray, partners: np.ndarray, best: np.ndarray, merges: np.ndarray) -> None:
    """`best` holds each piece's highest normalised affinity, 0 when that must be found again, and -1 once merged."""
    count = len(links)
    for merge in range(count - 1):
        a = 0
        for piece in range(count):
            if best[piece] == 0:
                for other in range(count):
                    if links[piece, other] > 0 and other != piece and best[other] >= 0:
                        affinity = links[piece, other] * (1 / volumes[piece] + 1 / volumes[other])
                        if affinity > best[piece]:
                            best[piece], partners[piece] = affinity, other
            if best[piece] > best[a]:
                a = piece
        b = partners[a]
        merges[merge, 0], merges[merge, 1] = a, b
        volumes[a] += volumes[b]
        best[a], best[b] = 0, -1
        for other in range(count):
            if links[b, other] > 0:
                links[a, other] += links[b, other]
                links[other, a] = links[a, other]
            if best[other] > 0 and (partners[other] == a or partners[other] == b):
                best[other] = 0
