"""What makes the partitions: our k-means, or the caller's own clusterer."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from howmanyk.aliases import AnyClusterer
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.kernels.clustering import Clustering
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.kmeans import kmeans
from howmanyk.kernels.points import Float32Scaler, pack
from howmanyk.kernels.polish import polish
from howmanyk.kernels.search import QUICK, CentersByK, walk
from howmanyk.plugins import can_be_pickled

_SIZE_PARAMETERS = ("n_clusters", "n_components")


class LostClustererError(InputError):
    """The caller's clusterer did not survive pickling."""


class Refit(NamedTuple):
    """One resample's clusterings. The first axis follows the ks asked for."""

    labels: np.ndarray
    inertia: np.ndarray
    predicted: np.ndarray  # labels of the other rows, if any were given


class Clusterer(Protocol):
    def threads(self, available: int) -> int:
        """How many refits may run at once."""

    def fit(self, X: np.ndarray, weights: np.ndarray, ks: list[int], context: Context) -> dict[int, Clustering]: ...

    def refit(self, X: np.ndarray, ks: list[int], seed: int, others: np.ndarray | None = None) -> Refit: ...


class KMeans:
    def threads(self, available: int) -> int:
        return available

    def fit(self, X: np.ndarray, weights: np.ndarray, ks: list[int], context: Context) -> dict[int, Clustering]:
        return kmeans(X, weights, ks, np.random.default_rng(context.seed), context.threads, context.report)

    def refit(self, X: np.ndarray, ks: list[int], seed: int, others: np.ndarray | None = None) -> Refit:
        scaler = Float32Scaler.fit(X)
        points = pack(X, None, scaler)
        found = walk(points, sorted({1, *ks}), QUICK._replace(perturbation_budget=900), seed)
        if ks[0] > 1:
            found = CentersByK(found.ks[1:], found.starts[1:] - 1, found.centers[1:], found.costs[1:])
        # No step can save the whole SSE, so each of these is a single pass.
        own = polish([points], found, tolerance=1, threads=1)
        rest = polish([pack(others, None, scaler)], found, tolerance=1, threads=1) if others is not None else []
        inertia = np.array([done.cost for done in own]) / scaler.factor / scaler.factor
        return Refit(np.array([done.labels for done in own]), inertia, np.array([done.labels for done in rest]))


class ExternalClusterer:
    """A scikit-learn-style estimator, or a function `(X, k) -> labels`."""

    def __init__(self, clusterer: AnyClusterer) -> None:
        self._clusterer = copy.deepcopy(clusterer) if hasattr(clusterer, "fit") else clusterer
        self._run = _as_function(self._clusterer)

    def __reduce__(self) -> tuple[type, tuple[AnyClusterer]]:
        """A result can be pickled even if its clusterer cannot."""
        return type(self), (self._clusterer if can_be_pickled(self._clusterer) else _unpicklable,)

    def threads(self, available: int) -> int:
        return 1  # the caller's code may not be safe on several

    def fit(self, X: np.ndarray, weights: np.ndarray, ks: list[int], context: Context) -> dict[int, Clustering]:
        if (weights != weights[0]).any():
            raise InputError("sample_weight cannot be passed to another clusterer; repeat the rows, or use k-means")
        by_k = {}
        for k in ks:
            if k == 1 or k < len(X):
                context.report(f"clustering at k = {k}")
                labels = self._labels(X, k, context.seed)
                if labels.max() + 1 == k:  # a clusterer may return fewer than it was asked for
                    by_k[k] = Clustering.of(X, weights, labels)
        return by_k

    def refit(self, X: np.ndarray, ks: list[int], seed: int, others: np.ndarray | None = None) -> Refit:
        labels = np.array([self._labels(X, k, seed) for k in ks])
        inertia = np.array([Clustering.of(X, np.ones(len(X)), row).inertia for row in labels])
        if others is None:
            return Refit(labels, inertia, np.empty(0))
        scaler = Float32Scaler.fit(X)  # clusters may have any shape, so a new row follows its nearest row
        return Refit(labels, inertia, labels[:, nearest(pack(others, None, scaler), scaler.transform(X))[0]])

    def _labels(self, X: np.ndarray, k: int, seed: int) -> np.ndarray:
        if k == 1:
            return np.zeros(len(X), np.intp)
        labels = np.asarray(self._run(X.copy(), k, seed))
        if labels.shape != (len(X),):
            raise InputError(f"at k={k} the clusterer returned labels of shape {labels.shape}, for {len(X)} rows")
        names, numbers = np.unique(labels, return_inverse=True)
        if len(names) > k:
            raise InputError(f"asked for {k} clusters, the clusterer returned {len(names)} different labels")
        return numbers


def _unpicklable(X: np.ndarray, k: int) -> np.ndarray:
    raise LostClustererError("the clusterer could not be copied with this result, so there is no other k to show")


def clusterer_for(clusterer: AnyClusterer | None) -> Clusterer:
    return KMeans() if clusterer is None else ExternalClusterer(clusterer)


def _as_function(clusterer: AnyClusterer) -> Callable[[np.ndarray, int, int], ArrayLike]:
    if isinstance(clusterer, type):
        raise InputError(f"clusterer must be an instance; write {clusterer.__name__}() with brackets")
    if not hasattr(clusterer, "fit"):
        if not callable(clusterer):
            raise InputError(f"clusterer must be an estimator or a function (X, k) -> labels; got {clusterer!r}")
        return lambda X, k, seed: clusterer(X, k)
    steps = getattr(clusterer, "steps", None)  # a Pipeline clusters in its last step
    last = steps[-1][1] if steps else clusterer
    size = next((name for name in _SIZE_PARAMETERS if hasattr(last, name)), None)
    if size is None:
        raise InputError(
            f"{type(last).__name__} has no n_clusters or n_components, so k cannot be set. "
            "Score its labels with Sweep.from_labels"
        )

    def run(X: np.ndarray, k: int, seed: int) -> ArrayLike:
        model: Any = copy.deepcopy(clusterer)  # estimators share no one interface
        target = model.steps[-1][1] if steps else model
        setattr(target, size, k)
        if getattr(target, "random_state", 0) is None:
            target.random_state = seed % 2**32  # or it would draw from NumPy's global state
        if hasattr(model, "fit_predict"):
            return model.fit_predict(X)
        model.fit(X)
        return model.labels_ if hasattr(model, "labels_") else model.predict(X)

    return run
