"""How surely each row belongs to its cluster."""

import numpy as np

from howmanyk.model.assigner import Assigned, Assigner

_SHARPNESS = 6.0  # the log odds of a row at its own centre, against one rival
_CHUNK_CELLS = 2**20


def membership(assigner: Assigner, found: Assigned) -> np.ndarray:
    """Near 1 at the heart of a cluster, about a half on a border, and near 0 far from every cluster."""
    anchors, owners = _anchors(assigner)
    sureness = np.zeros(len(found.clusters))
    rows, step = np.flatnonzero(found.clusters >= 0), max(1, _CHUNK_CELLS // len(anchors))
    for start in range(0, len(rows), step):
        chunk = rows[start : start + step]
        sureness[chunk] = _against_rivals(found.scaled[chunk], found.clusters[chunk], anchors, owners)
    with np.errstate(over="ignore"):  # a radius may be 0
        farness = found.squares / np.maximum(np.square(assigner.outlier_radii)[found.clusters], 1e-300)
    farness = np.clip(farness, found.is_far, 1e30)
    return (sureness / (1 + 3 * farness**3)).astype(np.float32)


def _anchors(assigner: Assigner) -> tuple[np.ndarray, np.ndarray]:
    """Points that cover each cluster, and their clusters in ascending order."""
    found = assigner.assign(assigner.prototypes)
    lacking = np.setdiff1d(np.arange(assigner.k), found.clusters)
    anchors = np.vstack([found.scaled[found.clusters >= 0], assigner.medians[lacking]])
    owners = np.append(found.clusters[found.clusters >= 0], lacking)
    return anchors[owners.argsort(kind="stable")], np.sort(owners)


def _against_rivals(rows: np.ndarray, clusters: np.ndarray, anchors: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """By how far along the line from a rival's anchor to its own a row lies, which holds in any number of columns."""
    norms = np.square(anchors).sum(axis=1)
    squares = norms - 2 * rows @ anchors.T
    is_own = owners == clusters[:, None]
    own = np.where(is_own, squares, np.inf).argmin(axis=1)
    apart = np.maximum(norms[:, None] + norms - 2 * anchors @ anchors.T, 1e-12 * norms.max() + 1e-300)
    leads = np.where(is_own, np.inf, (squares - squares[np.arange(len(rows)), own, None]) / apart[own])
    by_rival = np.minimum.reduceat(leads, np.unique(owners, return_index=True)[1], axis=1)
    return 1 / (1 + np.exp(-_SHARPNESS * np.maximum(by_rival, -50)).sum(axis=1))
