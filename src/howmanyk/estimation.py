"""`howmanyk.estimate`: from a raw table to k and labelled rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from numpy.typing import ArrayLike

from howmanyk.aliases import AnyClusterer, ColumnNames, Data, Metric, Seed
from howmanyk.context import Context
from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.io.checks import checked_ks, checked_seed
from howmanyk.io.column_filter import ColumnFilter
from howmanyk.io.dataset import Dataset
from howmanyk.io.sources import Source, read
from howmanyk.kernels.clusterers import ExternalClusterer
from howmanyk.methods.table import method_name
from howmanyk.model.drift import Baseline
from howmanyk.model.fitting import Fit, assign, best_cut
from howmanyk.model.storage import SavedModel
from howmanyk.models import Model
from howmanyk.preprocessing.column_types import TypeNames
from howmanyk.preprocessing.fitting import Options, Preprocessed, preprocess
from howmanyk.progress import Report, reporting
from howmanyk.result import Result
from howmanyk.selection.select import Request, select
from howmanyk.threads import thread_count


def estimate(
    data: Data | Source,
    *,
    k: int | Iterable[int] | None = None,
    method: str = "auto",
    scale: str = "auto",
    columns: ColumnNames | None = None,
    exclude: ColumnNames | None = None,
    types: TypeNames | None = None,
    sample_weight: ArrayLike | None = None,
    metric: Metric = "euclidean",
    clusterer: AnyClusterer | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | Report = False,
) -> Result:
    """Say how many clusters the data have, and label every row.

    Parameters
    ----------
    data : array, list of rows, data frame, sparse matrix, Dask collection, path or Source
        A path may be a file, a folder or a pattern.
    k : int or iterable of int, optional
        The numbers of clusters to choose from, such as ``range(3, 7)``. By default the search widens by itself.
    method : str, default "auto"
        "auto" for the verdict, the name of a classic method, or "all" for the verdict with every method's pick.
    scale : {"auto", "none", "standard", "robust", "counts"}, default "auto"
    columns, exclude : list of str or int, optional
        Names, or positions from 0, of the only columns to use and of columns to leave out. A column that is left
        out either way appears nowhere in the result.
    types : dict, optional
        What some columns are, where the guess is wrong: "number", "category", a list of levels in order, "date",
        "day-first", "month-first", "hour", "weekday", "month", "degrees" or "radians". Such a column is always used.
    sample_weight : array of shape (rows,), optional
        A whole number acts as that many copies.
    metric : str or callable, default "euclidean"
        Or "cosine". A method that works on distances takes any of scikit-learn's too.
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
    )
    options = Options(scale=scale, cosine=request.cosine, types=types, use_all_columns=columns is not None)
    with reporting(progress) as report:
        context = Context(checked_seed(random_state), thread_count(n_jobs), report)
        report("reading the table")
        dataset = Dataset.open(
            read(data, n_jobs=n_jobs), context, wanted=ColumnFilter(columns, exclude), sample_weight=sample_weight
        )
        prepared, selection = select(preprocess(dataset, options, context), request, context)
        fit = assign(dataset, prepared, selection, request.ks, context)
        cut = best_cut(dataset, prepared, selection, request.ks, context) if fit.selection.k == 1 else None

    shown = {
        "k": k if isinstance(k, range) else request.ks,
        "method": request.method,
        "scale": scale,
        "columns": columns,
        "metric": metric,
        "random_state": context.seed,
    }
    withheld = {"types": types, "exclude": exclude, "sample_weight": sample_weight, "clusterer": clusterer}
    call = _call(dataset.source.title, shown, withheld)
    result = _result(dataset, prepared, fit, request.method, call)
    return replace(result, best_cut=_result(dataset, prepared, cut, request.method, call)) if cut else result


def _result(dataset: Dataset, prepared: Preprocessed, fit: Fit, method: str, call: str) -> Result:
    sample = DisplaySample.draw(dataset, prepared, fit, fit.selection.context.seed)
    baseline = Baseline.of(prepared.preprocessor, sample.table, fit.rows, fit.sizes)
    return Result(
        method=method,
        fit=fit,
        diagnostics=Diagnostics(sample=sample, selection=fit.selection, sizes=fit.sizes, rows=fit.rows),
        data_notes=[*prepared.notes, *fit.notes],
        model=Model(SavedModel(model=fit.model, baseline=baseline)),
        title=dataset.source.title or "Your table",
        call=call,
    )


def _call(title: str, shown: Mapping[str, object], withheld: Mapping[str, object]) -> str:
    """The code that repeats a run. What is withheld, or has no short spelling, stands under its parameter's name."""
    defaults, words = estimate.__kwdefaults__ or {}, [repr(title) if title else "data"]
    for name, value in {**shown, **withheld}.items():
        if name in shown and isinstance(value, str | int | range | list):
            if value != defaults[name]:
                words.append(f"{name}={value!r}")
        elif value is not None:
            words.append(f"{name}={name}")
    return f"howmanyk.estimate({', '.join(words)})"
