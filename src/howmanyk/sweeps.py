"""`howmanyk.sweep`: a clustering for every k, on the data exactly as given, and every method's view of them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from howmanyk.context import Context
from howmanyk.curves import Elbow, elbow
from howmanyk.errors import InputError
from howmanyk.io.checks import MAX_K, check_distances, checked_ks, checked_seed, checked_weights
from howmanyk.io.dataset import exact_matrix
from howmanyk.kernels.clusterers import clusterer_for
from howmanyk.kernels.clustering import Clustering
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods import table as methods
from howmanyk.progress import Report, reporting
from howmanyk.threads import thread_count
from howmanyk.views.findings import Outcome


class Sweep:
    """One clustering for each k in `ks`."""

    def __init__(self, partitions: Partitions, scored: np.ndarray | None = None) -> None:
        self._partitions = partitions
        self._scored = np.ones(len(partitions.X), bool) if scored is None else scored
        self.ks = list(partitions.ks)

    @classmethod
    def from_labels(
        cls, X: Any, labelings: Any, *, metric: Any = "euclidean", sample_weight: Any = None, n_jobs: int | None = None
    ) -> "Sweep":
        """Score labelings that were made elsewhere: a list of them, or {k: labels}.

        Each is filed under its number of clusters. A row labelled -1 in any of them is left out of all the scores.
        """
        context = Context(threads=thread_count(n_jobs))
        matrix = _own_copy(X, metric, context)
        weights = checked_weights(sample_weight, len(matrix))
        given = [np.asarray(labels) for labels in (labelings.values() if isinstance(labelings, Mapping) else labelings)]
        if not given or any(labels.shape != (len(matrix),) for labels in given):
            raise InputError(
                f"labelings must be a list of arrays, each with one label for each of the {len(matrix)} rows"
            )
        scored = np.all([weights > 0, *(labels != -1 for labels in given)], axis=0)
        if not scored.any():
            raise InputError("every row is labelled -1 in some labeling, so none is left to score")
        matrix = matrix[np.ix_(scored, scored)] if metric == "precomputed" else matrix[scored]
        by_k: dict[int, Clustering] = {}
        for labels in given:
            names, numbers = np.unique(
                labels[scored].astype(str) if labels.dtype == object else labels[scored], return_inverse=True
            )
            if len(names) in by_k or len(names) > MAX_K:
                raise InputError(f"each labeling needs its own number of clusters, up to {MAX_K}; {len(names)} is not")
            by_k[len(names)] = Clustering.of(matrix, weights[scored], numbers)
        by_k = dict(sorted(by_k.items()))
        return cls(
            Partitions(
                X=matrix,
                weights=weights[scored],
                by_k=by_k,
                ks=list(by_k),
                clusterer=None,
                metric=metric,
                context=context,
            ),
            scored,
        )

    def __repr__(self) -> str:
        rows, columns = self._partitions.X.shape
        return f"Sweep({rows} rows, {columns} columns, k from {self.ks[0]} to {self.ks[-1]})"

    @property
    def inertia(self) -> dict[int, float]:
        """The sum of squared distances to the centres (SSE), for each k."""
        self._need_coordinates("inertia")
        return {k: self._partitions.by_k[k].inertia for k in self.ks}

    @property
    def explained_variance(self) -> dict[int, float]:
        """1 - SSE(k) / SSE(1), for each k."""
        whole = self._partitions.inertia[1]
        return {k: 1 - inertia / whole if whole else 0.0 for k, inertia in self.inertia.items()}

    def labels(self, k: int) -> np.ndarray:
        """Each row's cluster. Cluster 0 is the largest."""
        labels = np.full(len(self._scored), -1)
        labels[self._scored] = self._clustering(k).labels
        return labels

    def centers(self, k: int) -> np.ndarray:
        """Each cluster's mean."""
        self._need_coordinates("centers")
        return self._clustering(k).centers.copy()

    def silhouettes(self, k: int) -> np.ndarray:
        """Each row's silhouette, or NaN for a row that was not scored."""
        if len(self._clustering(k).masses) == 1:
            raise InputError("silhouettes need two clusters or more")
        rows, _, by_k, _ = self._partitions.silhouettes
        values = np.full(len(self._scored), np.nan)
        values[np.flatnonzero(self._scored)[rows]] = by_k[k]
        return values

    def run(self, method: str, **options: Any) -> Outcome:
        """A method's pick, with its scores, standard errors, details and notes."""
        return Outcome.of(methods.run(method, self._partitions, **options))

    def score(self, method: str, **options: Any) -> dict[int, float]:
        """A method's score for each k at which it is defined."""
        return self.run(method, **options).scores

    def choose(self, method: str, **options: Any) -> int:
        """The k that a method picks."""
        return self.run(method, **options).k

    def elbow(self) -> Elbow:
        """Examine the elbow of this sweep's SSE."""
        return elbow(self.ks, self.inertia)

    def _clustering(self, k: int) -> Clustering:
        if k not in self.ks:
            raise InputError(f"k={k!r} is not in this sweep, which has {', '.join(map(str, self.ks))}")
        return self._partitions.by_k[k]

    def _need_coordinates(self, what: str) -> None:
        if self._partitions.metric == "precomputed":
            raise InputError(f"a matrix of distances has no {what}; that needs the rows' coordinates")


def _own_copy(X: Any, metric: Any, context: Context) -> np.ndarray:
    """Scores are computed later, by when the caller may have changed the array."""
    matrix = exact_matrix(X, context)
    if metric == "precomputed":
        check_distances(matrix)
    return matrix if isinstance(X, np.memmap) else matrix.copy()


def sweep(
    X: Any,
    k: int | Iterable[int] = range(1, 21),
    *,
    sample_weight: Any = None,
    clusterer: Any = None,
    metric: Any = "euclidean",
    random_state: Any = 0,
    n_jobs: int | None = None,
    progress: bool | Report = False,
) -> Sweep:
    """Run k-means, or `clusterer`, for every k. Values of k above the number of distinct rows are left out.

    `metric` is for the scores that take any distance. It does not change the clustering.
    """
    ks, seed, threads = checked_ks(k), checked_seed(random_state), thread_count(n_jobs)
    if metric == "precomputed" and clusterer is None:
        raise InputError("k-means cannot run on a matrix of distances; pass a `clusterer` that can")
    maker, matrix = clusterer_for(clusterer), _own_copy(X, metric, Context(seed, threads))
    weights = checked_weights(sample_weight, len(matrix))
    with reporting(progress) as report:
        return Sweep(
            Partitions.made_by(
                maker, matrix, weights=weights, ks=ks, metric=metric, context=Context(seed, threads, report)
            )
        )
