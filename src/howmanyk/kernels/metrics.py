"""Distances by any of scikit-learn's metrics."""

import numpy as np

from howmanyk.aliases import Metric
from howmanyk.errors import InputError
from howmanyk.optional import require

_KEYWORDS = {"seuclidean": "V", "mahalanobis": "VI"}
_ON_SETS = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalmichener", "sokalsneath", "yule")
_SPREAD_ROWS = 20_000


def spread_for(X: np.ndarray, metric: Metric) -> np.ndarray | None:
    """What two metrics take from the data as a whole. From each block of rows, it would differ."""
    if metric not in _KEYWORDS:
        return None
    rows = X[:: -(-len(X) // _SPREAD_ROWS)].astype(np.float64)
    if metric == "mahalanobis":
        return np.linalg.pinv(np.atleast_2d(np.cov(rows, rowvar=False)), hermitian=True)
    variances = rows.var(axis=0, ddof=1)
    return np.where(variances > 0, variances, 1)


def distances_by(metric: Metric, rows: np.ndarray, others: np.ndarray, spread: np.ndarray | None) -> np.ndarray:
    """[row, other]"""
    metrics = require("sklearn.metrics", "sklearn", f"the metric {metric!r}")
    options = {_KEYWORDS[metric]: spread} if isinstance(metric, str) and metric in _KEYWORDS else {}
    if metric in _ON_SETS:
        rows, others = rows != 0, others != 0
    try:
        apart = metrics.pairwise_distances(rows, others, metric=metric, **options).astype(np.float64)
    except ValueError as error:
        raise InputError(f"cannot use the metric {metric!r}: {error}") from error
    if len((undefined := np.nonzero(~np.isfinite(apart)))[0]):
        if (rows[undefined[0]] != others[undefined[1]]).any():
            worst = rows[(~np.isfinite(apart)).sum(axis=1).argmax()]
            raise InputError(f"the metric {metric!r} is not defined for a row such as {worst[:8].tolist()}")
        apart[undefined] = 0  # two empty sets
    return apart
