"""`howmanyk.sweep`: a clustering for every k, on the data exactly as given, and every method's view of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from howmanyk.aliases import AnyClusterer, Data, Metric, Seed
from howmanyk.context import Context
from howmanyk.curves import Elbow, elbow
from howmanyk.errors import InputError
from howmanyk.io.checks import MAX_K, check_distances, checked_ks, checked_seed, checked_weights
from howmanyk.io.dataset import exact_matrix
from howmanyk.io.sources import Source
from howmanyk.kernels.clusterers import clusterer_for
from howmanyk.kernels.clustering import Clustering
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods import table as methods
from howmanyk.progress import Report, reporting
from howmanyk.threads import thread_count
from howmanyk.views.findings import Outcome


class Sweep:
    """One clustering for each k. `howmanyk.sweep` and `Sweep.from_labels` give one.

    Attributes
    ----------
    ks : list of int
        The numbers of clusters, ascending.
    inertia, explained_variance : dict of {int: float}
        For each k, the sum of squared errors (SSE), and 1 - SSE(k) / SSE(1).

    Examples
    --------
    >>> import howmanyk
    >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
    >>> sweep.ks
    [1, 2, 3]
    """

    def __init__(self, partitions: Partitions, scored: np.ndarray | None = None) -> None:
        self._partitions = partitions
        self._scored = np.ones(len(partitions.X), bool) if scored is None else scored
        self.ks = list(partitions.ks)

    @classmethod
    def from_labels(
        cls,
        X: Data | Source,
        labelings: Iterable[ArrayLike] | Mapping[int, ArrayLike],
        *,
        metric: Metric = "euclidean",
        sample_weight: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> Sweep:
        """Score labelings that were made elsewhere.

        Parameters
        ----------
        X : array, list of rows, data frame, path or Source
            Numbers only, with none missing.
        labelings : list of arrays of shape (rows,), or dict of {int: array}
            Each is filed under its number of clusters. A row labelled -1 in any of them is left out of all the scores.
        metric : str or callable, default "euclidean"
            For the scores that take any distance. With "precomputed", `X` is a matrix of distances.
        sample_weight : array of shape (rows,), optional
            A whole number acts as that many copies.
        n_jobs : int, optional
            The number of threads. By default, every core.

        Returns
        -------
        Sweep

        Examples
        --------
        >>> import howmanyk
        >>> labelings = [[0, 0, 1, 1, 1], [0, 1, 2, 2, 2]]
        >>> howmanyk.Sweep.from_labels([[0], [2], [10], [11], [12]], labelings).choose("silhouette")
        2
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
        """The sum of squared distances to the centres (SSE), for each k.

        Returns
        -------
        dict of {int: float}

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> round(sweep.inertia[2], 2)
        4.0
        """
        self._need_coordinates("inertia")
        return {k: self._partitions.by_k[k].inertia for k in self.ks}

    @property
    def explained_variance(self) -> dict[int, float]:
        """1 - SSE(k) / SSE(1), for each k.

        Returns
        -------
        dict of {int: float}

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> round(sweep.explained_variance[2], 2)
        0.97
        """
        whole = self._partitions.inertia[1]
        return {k: 1 - inertia / whole if whole else 0.0 for k, inertia in self.inertia.items()}

    def labels(self, k: int) -> np.ndarray:
        """Give each row's cluster.

        Parameters
        ----------
        k : int
            One of `ks`.

        Returns
        -------
        ndarray of shape (rows,)
            0 is the largest cluster, and -1 marks a row that `from_labels` left out.

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> sweep.labels(2)
        array([1, 1, 0, 0, 0])
        """
        labels = np.full(len(self._scored), -1)
        labels[self._scored] = self._clustering(k).labels
        return labels

    def centers(self, k: int) -> np.ndarray:
        """Give each cluster's mean.

        Parameters
        ----------
        k : int
            One of `ks`.

        Returns
        -------
        ndarray of shape (k, columns)

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> sweep.centers(2).round(2).tolist()
        [[11.0], [1.0]]
        """
        self._need_coordinates("centers")
        return self._clustering(k).centers.copy()

    def silhouettes(self, k: int) -> np.ndarray:
        """Give each row's silhouette.

        Parameters
        ----------
        k : int
            One of `ks`, from 2 up.

        Returns
        -------
        ndarray of shape (rows,)
            NaN for a row that was not scored. In a large table, only a sample is.

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> sweep.silhouettes(2).round(2)
        array([0.82, 0.78, 0.83, 0.9 , 0.86])
        """
        if len(self._clustering(k).masses) == 1:
            raise InputError("silhouettes need two clusters or more")
        rows, _, by_k, _ = self._partitions.silhouettes
        values = np.full(len(self._scored), np.nan)
        values[np.flatnonzero(self._scored)[rows]] = by_k[k]
        return values

    def run(self, method: str, **options: str | int) -> Outcome:
        """Give a method's pick, with its scores, standard errors, details and notes.

        Parameters
        ----------
        method : str
            A classic method, such as "silhouette" or "gap".
        **options
            Those of the method.

        Returns
        -------
        Outcome

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> outcome = sweep.run("silhouette")
        >>> outcome.k, outcome.found
        (2, True)
        """
        return Outcome.of(methods.run(method, self._partitions, **options))

    def score(self, method: str, **options: str | int) -> dict[int, float]:
        """Give a method's score for each k at which it is defined.

        Parameters
        ----------
        method : str
            A classic method, such as "silhouette" or "gap".
        **options
            Those of the method.

        Returns
        -------
        dict of {int: float}

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> sweep.score("silhouette")
        {2: 0.83..., 3: 0.51...}
        """
        return self.run(method, **options).scores

    def choose(self, method: str, **options: str | int) -> int:
        """Give the k that a method picks.

        Parameters
        ----------
        method : str
            A classic method, such as "silhouette" or "gap".
        **options
            Those of the method.

        Returns
        -------
        int

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> sweep.choose("silhouette")
        2
        """
        return self.run(method, **options).k

    def elbow(self) -> Elbow:
        """Examine the elbow of this sweep's SSE.

        Returns
        -------
        Elbow

        Examples
        --------
        >>> import howmanyk
        >>> sweep = howmanyk.sweep([[0], [2], [10], [11], [12]], k=range(1, 4))
        >>> sweep.elbow().picks["second-difference"]
        2
        """
        return elbow(self.ks, self.inertia)

    def _clustering(self, k: int) -> Clustering:
        if k not in self.ks:
            raise InputError(f"k={k!r} is not in this sweep, which has {', '.join(map(str, self.ks))}")
        return self._partitions.by_k[k]

    def _need_coordinates(self, what: str) -> None:
        if self._partitions.metric == "precomputed":
            raise InputError(f"a matrix of distances has no {what}; that needs the rows' coordinates")


def _own_copy(X: Data | Source, metric: Metric, context: Context) -> np.ndarray:
    """Scores are computed later, by when the caller may have changed the array."""
    matrix = exact_matrix(X, context)
    if metric == "precomputed":
        check_distances(matrix)
    return matrix if isinstance(X, np.memmap) else matrix.copy()


def sweep(
    X: Data | Source,
    k: int | Iterable[int] = range(1, 21),
    *,
    sample_weight: ArrayLike | None = None,
    clusterer: AnyClusterer | None = None,
    metric: Metric = "euclidean",
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | Report = False,
) -> Sweep:
    """Run k-means, or `clusterer`, for every k, on the data exactly as given.

    Parameters
    ----------
    X : array, list of rows, data frame, path or Source
        Numbers only, with none missing. They are not scaled.
    k : int or iterable of int, default range(1, 21)
        Values above the number of distinct rows are left out.
    sample_weight : array of shape (rows,), optional
        A whole number acts as that many copies.
    clusterer : estimator or callable, optional
        An estimator with `n_clusters` or `n_components`, or a function ``(X, k) -> labels``.
    metric : str or callable, default "euclidean"
        For the scores that take any distance; it does not change the clustering. With "precomputed", `X` is a matrix
        of distances, and needs a `clusterer` that takes one.
    random_state : int, Generator or None, default 0
    n_jobs : int, optional
        The number of threads. By default, every core.
    progress : bool or callable, default False
        True to show the stages of a long run on standard error, or a function to call with each.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.sweep([[0], [2], [10], [11], [12]])
    Sweep(5 rows, 1 columns, k from 1 to 5)
    """
    ks, seed, threads = checked_ks(k), checked_seed(random_state), thread_count(n_jobs)
    if metric == "precomputed" and clusterer is None:
        raise InputError("k-means cannot run on a matrix of distances; pass a `clusterer` that can")
    maker = clusterer_for(clusterer)
    with reporting(progress) as report:
        context = Context(seed, threads, report)
        matrix = _own_copy(X, metric, context.quiet())
        weights = checked_weights(sample_weight, len(matrix))
        return Sweep(Partitions.made_by(maker, matrix, weights=weights, ks=ks, metric=metric, context=context))
