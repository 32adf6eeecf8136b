"""`howmanyk.estimate`: from a raw table to k and labelled rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from numpy.typing import ArrayLike

from howmanyk.aliases import AnyClusterer, AnyEmbedder, ColumnNames, Data, FilePath, Metric, Seed
from howmanyk.compiling import compile_first
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.checks import checked_ks, checked_min_size, checked_seed
from howmanyk.io.column_filter import ColumnFilter
from howmanyk.io.dataset import Dataset
from howmanyk.io.sources import Source, read
from howmanyk.kernels.clusterers import ExternalClusterer
from howmanyk.methods.table import method_name
from howmanyk.model.fitting import Fitter
from howmanyk.model.matching import Earlier
from howmanyk.model.storage import SavedModel
from howmanyk.models import Model, load
from howmanyk.preprocessing.choices import Options
from howmanyk.preprocessing.column_types import TypeNames
from howmanyk.preprocessing.fitting import preprocess
from howmanyk.progress import Report, reporting
from howmanyk.result import Result
from howmanyk.selection.select import Request, select
from howmanyk.threads import thread_count


def estimate(
    data: Data | Source,
    *,
    k: int | Iterable[int] | None = None,
    segments: bool = False,
    min_size: float | None = None,
    method: str = "auto",
    scale: str = "auto",
    columns: ColumnNames | None = None,
    exclude: ColumnNames | None = None,
    describe: ColumnNames | None = None,
    types: TypeNames | None = None,
    like: FilePath | Model | Result | None = None,
    sample_weight: ArrayLike | None = None,
    embedder: AnyEmbedder | None = None,
    vocabulary: Iterable[str] | Mapping[str, int] | None = None,
    metric: Metric = "auto",
    clusterer: AnyClusterer | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | Report = False,
) -> Result:
    """Say how many clusters the data have, and label every row.

    Parameters
    ----------
    data : array, list of rows or of texts, data frame, sparse matrix, Dask collection, path or Source
        A path may be a file, a folder or a pattern.
    k : int or iterable of int, optional
        The numbers of clusters to choose from, such as ``range(3, 7)``. By default the search widens by itself.
        With it, the groups are segments: compact, large enough to use, and with a label for every row that has data.
    segments : bool, default False
        Give two segments or more, whether or not the data have natural clusters.
    min_size : float or int, optional
        The least share of the rows, or number of them, in a segment. By default 3%, or a quarter of an even share if
        that is less; natural clusters may then be smaller.
    method : str, default "auto"
        "auto" for the verdict, the name of a classic method, or "all" for the verdict with every method's pick.
    scale : {"auto", "none", "standard", "robust", "counts"}, default "auto"
    columns, exclude : list of str or int, optional
        Names, or positions from 0, of the only columns to use and of columns to leave out. A column that is left
        out either way appears nowhere in the result.
    describe : list of str or int, optional
        Outcomes, such as churn, to show for each cluster. They are not clustered, unless `columns` names them.
    types : dict, optional
        What some columns are, where the guess is wrong: "number", "category", "text", a list of levels in order,
        "date", "day-first", "month-first", "hour", "weekday", "month", "degrees" or "radians". Such a column is used.
    like : path, Model or Result, optional
        An earlier model, whose numbers and names the new clusters keep.
    sample_weight : array of shape (rows,), optional
        A whole number acts as that many copies.
    embedder : str, path, callable or object with `encode`, optional
        What turns texts into vectors: "tfidf", or an ONNX model's name on the Hugging Face hub or its folder, or your
        own, which is given a list of texts. By default a small sentence model if the extra [text] is installed.
    vocabulary : list of str or dict of {str: int}, optional
        The word of each column of a matrix of word counts, to describe its clusters by.
    metric : str or callable, default "auto"
        "auto" is Euclidean, but cosine for texts and a column of embeddings. Or "precomputed" for a matrix of
        distances, or any of scikit-learn's metrics.
    clusterer : estimator or callable, optional
        An estimator with `n_clusters` or `n_components`, or a function ``(X, k) -> labels``, to make the labels.
    random_state : int, Generator or None, default 0
    n_jobs : int, optional
        The number of threads. By default, every core. It does not change the result.
    progress : bool or callable, default False
        True to show the stages of a long run on standard error, or a function to call with each.

    Returns
    -------
    Result

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.estimate("examples/customers.csv").k
    4
    >>> howmanyk.estimate("examples/customers.csv", k=range(2, 4), exclude=["age"]).columns
    ['income', 'visits', 'basket']
    """
    request = Request(
        ks=None if k is None else checked_ks(k),
        method=method_name(method, "auto", "all"),
        metric=metric,
        clusterer=None if clusterer is None else ExternalClusterer(clusterer),
        min_size=checked_min_size(min_size),
    )
    wanted = ColumnFilter(*map(_reusable, (columns, exclude, describe)))
    options = Options(
        scale=scale,
        metric=metric if request.scoring_metric == "euclidean" else "euclidean",
        types=types,
        embedder=embedder,
        use_all_columns=columns is not None,
    )
    saved = None if like is None else _saved_model(like)
    with reporting(progress) as report:
        context = Context(checked_seed(random_state), thread_count(n_jobs), report)
        report("reading the table")
        dataset = Dataset.open(read(data, n_jobs=n_jobs), context, wanted=wanted, sample_weight=sample_weight)
        dataset = dataset if vocabulary is None else dataset.with_vocabulary(vocabulary)
        earlier = Earlier.of(saved, dataset, embedder, context) if saved else None
        if not request.names_a_method:
            compile_first(context.threads)
        prepared, selection = select(preprocess(dataset, options, context), request, context)
        fitter = Fitter(
            dataset=dataset.with_values(prepared.values),
            data=prepared,
            selection=selection,
            request=request,
            earlier=earlier,
            context=context,
        )
        fit = fitter.first(segments)

    shown = {
        "k": k if isinstance(k, range) else request.ks,
        "segments": segments,
        "min_size": min_size,
        "method": request.method,
        "scale": scale,
        "columns": wanted.columns,
        "describe": wanted.describe,
        "metric": metric,
        "random_state": context.seed,
    }
    withheld = {
        "types": types,
        "exclude": exclude,
        "like": like,
        "embedder": embedder,
        "vocabulary": vocabulary,
        "sample_weight": sample_weight,
        "clusterer": clusterer,
    }
    return Result._of(fitter.to_keep(), fit, request.method, _call(dataset.source.title, shown, withheld))


def _reusable(names: ColumnNames | None) -> ColumnNames | None:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else names


def _saved_model(like: FilePath | Model | Result) -> SavedModel:
    if isinstance(like, Model | Result):
        return like.saved if isinstance(like, Model) else like.model.saved
    if not isinstance(like, str | os.PathLike):
        raise InputError(f"give a saved model's path, a Model or a Result; got {type(like).__name__}", "like")
    return load(like).saved


def _call(title: str, shown: Mapping[str, object], withheld: Mapping[str, object]) -> str:
    """The code that repeats a run. What is withheld, or has no short spelling, stands under its parameter's name."""
    defaults, words = estimate.__kwdefaults__ or {}, [repr(title) if title else "data"]
    for name, value in {**shown, **withheld}.items():
        if name in shown and isinstance(value, str | int | float | range | list):
            if value != defaults[name]:
                words.append(f"{name}={value!r}")
        elif value is not None:
            words.append(f"{name}={name}")
    return f"howmanyk.estimate({', '.join(words)})"
