"""`howmanyk.AutoCluster`: `estimate` as a scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from howmanyk.aliases import AnyClusterer, AnyEmbedder, ColumnNames, Data, FilePath, Metric, Seed
from howmanyk.estimation import estimate
from howmanyk.models import Model
from howmanyk.optional import require
from howmanyk.preprocessing.column_types import TypeNames

require("sklearn", "sklearn", "AutoCluster")

from sklearn.base import BaseEstimator, ClusterMixin  # noqa: E402
from sklearn.utils import Tags  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402


class AutoCluster(ClusterMixin, BaseEstimator):
    """Clustering that finds its own number of clusters. `howmanyk.estimate` tells more of each parameter.

    Parameters
    ----------
    k : int or iterable of int, optional
        The numbers of clusters to choose from.
    segments : bool, default False
        Give two segments or more, whether or not the data have natural clusters.
    min_size : float or int, optional
        The least share of the rows, or number of them, in a segment.
    method : str, default "auto"
        "auto" for the verdict, the name of a classic method, or "all".
    scale : {"auto", "none", "standard", "robust", "counts"}, default "auto"
    columns, exclude : list of str or int, optional
        The only columns to use, and columns to leave out.
    describe : list of str or int, optional
        Outcomes to show for each cluster, and not to cluster.
    types : dict, optional
        What some columns are, where the guess is wrong.
    like : path or Model, optional
        An earlier model, whose numbers and names the new clusters keep.
    embedder : str, path, callable or object with `encode`, optional
        What turns texts into vectors.
    metric : str or callable, default "auto"
    clusterer : estimator or callable, optional
        What makes the labels.
    random_state : int, Generator or None, default 0
    n_jobs : int, optional
        The number of threads. By default, every core.

    Attributes
    ----------
    n_clusters_ : int
    labels_ : ndarray of shape (n_samples,)
        0 is the largest cluster, and -1 marks an outlier.
    cluster_centers_ : ndarray of shape (n_clusters_, len(result_.center_names))
        Each cluster's mean, in the input's units. Its columns are `result_.center_names`.
    result_ : howmanyk.Result
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if `X` had column names that are all strings.

    Examples
    --------
    >>> import howmanyk
    >>> import pandas as pd
    >>> customers = pd.read_csv("examples/customers.csv")
    >>> howmanyk.AutoCluster().fit(customers).n_clusters_
    4
    """

    def __init__(
        self,
        k: int | Iterable[int] | None = None,
        *,
        segments: bool = False,
        min_size: float | None = None,
        method: str = "auto",
        scale: str = "auto",
        columns: ColumnNames | None = None,
        exclude: ColumnNames | None = None,
        describe: ColumnNames | None = None,
        types: TypeNames | None = None,
        like: FilePath | Model | None = None,
        embedder: AnyEmbedder | None = None,
        metric: Metric = "auto",
        clusterer: AnyClusterer | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.segments = segments
        self.min_size = min_size
        self.method = method
        self.scale = scale
        self.columns = columns
        self.exclude = exclude
        self.describe = describe
        self.types = types
        self.like = like
        self.embedder = embedder
        self.metric = metric
        self.clusterer = clusterer
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the number of clusters, and label every row.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_samples, n_features)
            A data frame may hold text and dates too.
        y : ignored
        sample_weight : array of shape (n_samples,), optional
            A whole number acts as that many copies.

        Returns
        -------
        self

        Examples
        --------
        >>> import howmanyk
        >>> import pandas as pd
        >>> customers = pd.read_csv("examples/customers.csv")
        >>> howmanyk.AutoCluster(k=3).fit(customers).n_clusters_
        3
        """
        options = self.get_params(deep=False)
        self.result_ = estimate(self._validated(X, reset=True), sample_weight=sample_weight, **options)
        self.n_clusters_ = self.result_.k
        self.labels_ = self.result_.labels
        self.cluster_centers_ = self.result_.centers
        return self

    def predict(self, X: Data) -> np.ndarray:
        """Give the cluster of each new row, by the same steps that gave `labels_`.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_samples, n_features)
            With the columns that `fit` was given.

        Returns
        -------
        ndarray of shape (n_samples,)
            -1 for a row that fits no cluster.

        Examples
        --------
        >>> import howmanyk
        >>> import pandas as pd
        >>> customers = pd.read_csv("examples/customers.csv")
        >>> model = howmanyk.AutoCluster().fit(customers)
        >>> model.predict(customers[:5]).tolist() == model.labels_[:5].tolist()
        True
        """
        check_is_fitted(self)
        return self.result_.predict(self._validated(X, reset=False))

    def _validated(self, X: Data, reset: bool) -> Data:
        """A data frame goes through whole, since it may hold text and dates."""
        if _are_texts(X):
            return X
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse=["csr", "csc", "coo"],
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags


def _are_texts(X: Data) -> bool:
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    return is_flat and isinstance(X, Iterable) and any(isinstance(cell, str) for cell in islice(X, 100))
