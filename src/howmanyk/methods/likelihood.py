"""BIC and ICL of Gaussian mixtures, each fitted by EM from the sweep's partition. Lower is better.

A Gaussian's log density is linear in 1, x and the products of x's columns, so each EM step is two matrix products.
"""

from typing import NamedTuple

import numpy as np

from howmanyk.errors import InputError
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.scores import Scores
from howmanyk.notes import Note

MIXTURE_ROWS = 5000
COVARIANCES = ("spherical", "diagonal", "shared", "full")
_MOST_COLUMNS_FOR_MATRICES = 40
_SINGULAR = 1e-9  # of a column's whole variance; the likelihood of a narrower component means nothing
_TOLERANCE = 1e-4  # in log likelihood per row


class _Fit(NamedTuple):
    bic: float
    icl: float


def bic(partitions: Partitions, covariance: str = "best") -> Scores:
    return _best(partitions, covariance, "bic")


def icl(partitions: Partitions, covariance: str = "best") -> Scores:
    return _best(partitions, covariance, "icl")


def _best(partitions: Partitions, covariance: str, criterion: str) -> Scores:
    if covariance not in ("best", *COVARIANCES):
        raise InputError(f"covariance must be best, {', '.join(COVARIANCES)}; got {covariance!r}")
    rows, notes = partitions.unweighted(MIXTURE_ROWS)
    kinds: tuple[str, ...] = COVARIANCES if covariance == "best" else (covariance,)
    if partitions.X.shape[1] > _MOST_COLUMNS_FOR_MATRICES:
        kinds = tuple(kind for kind in kinds if kind in COVARIANCES[:2])
        notes.append(Note("simple_covariances", columns=_MOST_COLUMNS_FOR_MATRICES))
    by_k: dict[int, list[tuple[float, str]]] = {}
    for kind in kinds:
        if ("mixtures", kind) not in partitions.memo:
            partitions.memo["mixtures", kind] = _fit_all(partitions, rows, kind)
        for k, fit in partitions.memo["mixtures", kind].items():
            by_k.setdefault(k, []).append((getattr(fit, criterion), kind))
    best = {k: min(by_k[k]) for k in sorted(by_k)}
    details = {"covariance": {k: kind for k, (_, kind) in best.items()}}
    return Scores({k: value for k, (value, _) in best.items()}, details=details, notes=notes)


def _fit_all(partitions: Partitions, rows: np.ndarray, kind: str) -> dict[int, _Fit]:
    X = partitions.X[rows].astype(np.float64)
    X = X[:, np.ptp(X, axis=0) > 0]
    if not X.size:
        return {}
    X -= X.mean(axis=0)
    units = np.abs(X).max(axis=0)
    units = np.full_like(units, units.max()) if kind == "spherical" else units
    columns = (X / units).T
    first, second = np.triu_indices(len(columns)) if kind in COVARIANCES[2:] else np.diag_indices(len(columns))
    terms = np.vstack([np.ones(len(rows)), columns, columns[first] * columns[second]])
    shift = 2 * len(rows) * np.log(units).sum()
    fits, best = {}, np.inf
    for k in partitions.ks:
        if fit := _fit(terms, len(columns), partitions.by_k[k].labels_at(rows), k, kind, best):
            fits[k], best = _Fit(fit.bic + shift, fit.icl + shift), min(best, fit.bic)
    return fits


def _fit(terms: np.ndarray, width: int, labels: np.ndarray, k: int, kind: str, best: float) -> _Fit | None:
    """None if a component collapses. EM stops sooner once the `best` BIC of a smaller k is far out of reach."""
    size, matrix = terms.shape[1], width * (width + 1) // 2
    parameters = k - 1 + k * width + {"spherical": k, "diagonal": k * width, "shared": matrix, "full": k * matrix}[kind]
    penalty = parameters * np.log(size)
    shares, before = (np.arange(k)[:, None] == labels).astype(np.float64), -np.inf
    for _ in range(200):
        coefficients = _coefficients(shares @ terms.T, width, kind)
        if coefficients is None:
            return None
        shares = coefficients @ terms
        peaks = shares.max(axis=0)
        shares -= peaks
        np.exp(np.maximum(shares, -80, out=shares), out=shares)
        sums = shares.sum(axis=0)
        shares /= sums
        log_likelihood = peaks.sum() + np.log(sums).sum()
        gain, before = log_likelihood - before, log_likelihood
        if gain < _TOLERANCE * size or penalty - 2 * (log_likelihood + 40 * gain + 25) > best:
            break
    return _Fit(penalty - 2 * log_likelihood, penalty - 2 * peaks.sum())


def _coefficients(sums: np.ndarray, width: int, kind: str) -> np.ndarray | None:
    """The M step: from each component's sums of the terms to its log density's coefficients."""
    masses = sums[:, 0]
    if masses.min() < {"shared": 1e-3, "full": width + 1}.get(kind, 2):
        return None
    weights, means, squares = masses / masses.sum(), *np.hsplit(sums[:, 1:] / masses[:, None], [width])
    if kind in COVARIANCES[:2]:
        variances = squares - means**2
        if kind == "spherical":
            variances[:] = variances.mean(axis=1, keepdims=True)
        if variances.min() < _SINGULAR:
            return None
        linear, quadratic = means / variances, -0.5 / variances
    else:
        first, second = np.triu_indices(width)
        covariances = np.zeros((len(means), width, width))
        covariances[:, second, first] = squares - means[:, first] * means[:, second]
        if kind == "shared":
            covariances = np.tensordot(weights, covariances, 1)[None]
        variances, axes = np.linalg.eigh(covariances)
        if variances.min() < _SINGULAR:
            return None
        precisions = np.broadcast_to(axes / variances[:, None] @ axes.transpose(0, 2, 1), (len(means), width, width))
        linear = np.einsum("kij,kj->ki", precisions, means)
        quadratic = precisions[:, first, second] * np.where(first == second, -0.5, -1)
    constant = np.log(weights) - 0.5 * ((linear * means).sum(axis=1) + np.log(2 * np.pi * variances).sum(axis=1))
    return np.column_stack([constant, linear, quadratic])
