"""`howmanyk.estimate`: from a raw table to k and labelled rows."""

from collections.abc import Iterable
from typing import Any

from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.diagnostics.sample import DisplaySample
from howmanyk.errors import InputError
from howmanyk.io.blocks import Blocks
from howmanyk.io.checks import checked_ks, checked_seed, checked_weights
from howmanyk.io.reservoir import sample_of
from howmanyk.io.sources import read
from howmanyk.io.table import Table
from howmanyk.kernels.clusterers import clusterer_for
from howmanyk.kernels.clustering import means_from
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.table import METHODS, method_name
from howmanyk.preprocessing.prepare import Prepared, prepare
from howmanyk.preprocessing.sparse import COMPONENTS, Basis, is_sparse
from howmanyk.progress import Report, reporting
from howmanyk.result import Result
from howmanyk.selection import classic
from howmanyk.selection.census import Census, by_size, take_census
from howmanyk.selection.decide import Verdict, decide
from howmanyk.selection.rare import with_rare_clusters
from howmanyk.threads import thread_count
from howmanyk.wording import counted


def estimate(
    data: Any,
    *,
    k: int | Iterable[int] | None = None,
    method: str = "auto",
    scale: str = "auto",
    columns: Any = None,
    exclude: Any = None,
    sample_weight: Any = None,
    metric: Any = "euclidean",
    clusterer: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    progress: bool | Report = False,
) -> Result:
    """Say how many clusters the data have, and label every row.

    Parameters
    ----------
    data
        An array, a list of rows, a data frame, a sparse matrix, a Dask collection, or a path, folder or pattern.
    k
        The numbers of clusters to choose from, such as `range(3, 7)`. By default the search widens by itself.
    method
        "auto" for the verdict, the name of a classic method, or "all" for the verdict with every method's pick.
    scale
        "auto", "none", "standard" or "robust".
    columns, exclude
        Names, or positions from 0, of the only columns to use and of columns to leave out.
    sample_weight
        One number for each row. A whole number acts as that many copies.
    metric
        "euclidean" or "cosine". A method that works on distances takes any of scikit-learn's too.
    clusterer
        An estimator with `n_clusters` or `n_components`, or a function `(X, k) -> labels`, to make the labels.
    random_state, n_jobs
        The seed, and the number of threads (every core by default). Threads do not change the result.
    progress
        True to show the stages of a long run on standard error, or a function to call with each.
    """
    ks = None if k is None else checked_ks(k)
    seed, threads = checked_seed(random_state), thread_count(n_jobs)
    method, cosine = method_name(method, "auto", "all"), metric == "cosine"
    _check_metric(metric, method)
    with reporting(progress) as report:
        blocks, basis, table = _opened(data, sample_weight, cosine, seed, threads, report)
        if basis and (columns is not None or exclude is not None or scale not in ("auto", "none")):
            raise InputError("a sparse matrix takes no `columns`, `exclude` or `scale`; slice or scale it beforehand")
        weights = checked_weights(sample_weight, len(table))
        prepared = prepare(
            table, weights, columns, exclude, "none" if basis else scale, seed, threads, cosine and not basis
        )
        if ks and ks[0] > prepared.distinct_rows:
            raise InputError(f"{counted(prepared.distinct_rows, 'distinct row')} cannot form {ks[0]} clusters")
        scored_by = "euclidean" if cosine else metric
        verdict, survey = _judged(prepared, method, ks, clusterer, scored_by, seed, threads, report)

        def count_rows(verdict: Verdict) -> Census:
            return take_census(
                blocks,
                table,
                prepared,
                verdict.labeller,
                seed,
                threads,
                lambda done: report(f"labelling the rows: {done}"),
            )

        census = count_rows(verdict)
        if census.rows > len(prepared.sample) and verdict.posterior and clusterer is None:
            wider = with_rare_clusters(verdict, census.outskirts.winners, ks, seed, threads)
            verdict, census = (verdict, census) if wider is verdict else (wider, count_rows(wider))
    labeller, labels = by_size(census, prepared.recipe, verdict.labeller, blocks)
    order = labeller.numbers[:-1].argsort()
    sizes, sample = census.counts[1:][order].tolist(), prepared.exact_sample
    specimen = DisplaySample.draw(table, prepared, labeller(table) if blocks else labels, census.rows, seed)
    distinct = min(prepared.distinct_rows, len(sample))
    options = {"k": k if isinstance(k, range) else ks, "method": method, "scale": scale, "columns": columns}
    options |= {"exclude": exclude, "sample_weight": sample_weight, "metric": metric, "clusterer": clusterer}
    return Result(
        k=verdict.k,
        method=method,
        probabilities=verdict.probabilities,
        labels=labels,
        rows=census.rows,
        sizes=sizes,
        centers=means_from(census.sums)[order],
        inertia=census.inertia(verdict.labeller),
        columns=[f"x{at}" for at in range(len(basis.axes))] if basis else prepared.recipe.columns.names,
        reasons=verdict.reasons,
        levels=verdict.levels,
        notes=[*verdict.notes, *prepared.notes, *_notes_on_rows(table, census, basis)],
        outcomes=survey.outcomes,
        refusals=survey.refusals,
        diagnostics=Diagnostics(
            specimen, verdict, sample, distinct, sizes, census.rows, survey.outcomes, seed, threads
        ),
        source=table.title or "Your table",
        call=_call(table, **options, random_state=seed),
        _labeller=labeller,
        _basis=basis,
    )


def _opened(
    data: Any, sample_weight: Any, cosine: bool, seed: int, threads: int, report: Report
) -> tuple[Blocks | None, Basis | None, Table]:
    """The table to prepare. For streamed data it is a sample, and for sparse data their components."""
    report("reading the table")
    if is_sparse(data) and data.shape[0] > 1 and data.shape[-1] > COMPONENTS and data.ndim == 2:
        basis = Basis.fit(data, checked_weights(sample_weight, data.shape[0]), cosine, seed)
        return None, basis, basis.table(data)
    source = read(data)
    if isinstance(source, Table):
        return None, None, source
    if sample_weight is not None:
        raise InputError("sample_weight needs the rows in memory; it cannot be lined up with streamed or Dask data")
    return source, None, sample_of(source, seed, threads, lambda done: report(f"sampling the rows: {done}"))


def _judged(
    prepared: Prepared,
    method: str,
    ks: list[int] | None,
    clusterer: Any,
    metric: Any,
    seed: int,
    threads: int,
    report: Report,
) -> tuple[Verdict, classic.Survey]:
    maker = clusterer_for(clusterer)

    def cluster_all_rows(ks: list[int] | None, neighbours: bool = True) -> Partitions:
        used = prepared.weights > 0
        X = prepared.recipe.matrix(prepared.values if used.all() else prepared.values[used])
        return classic.partitions_for(X, prepared.weights[used], ks, neighbours, maker, metric, seed, threads, report)

    if method in METHODS:
        return classic.by_method(method, cluster_all_rows(ks), report)
    verdict, survey = decide(prepared, ks, seed, threads, report), classic.Survey({}, {})
    if method == "all":
        survey = classic.survey(cluster_all_rows(ks or classic.ks_to_survey(verdict.k, len(prepared.sample))), report)
    if clusterer is not None:
        verdict = classic.relabelled(verdict, cluster_all_rows([verdict.k], neighbours=False))
    return verdict, survey


def _call(table: Table, **options: Any) -> str:
    """The code that repeats a run. Objects of the caller's stand under their parameter's name."""
    defaults, words = estimate.__kwdefaults__ or {}, [repr(table.title) if table.title else "data"]
    for name, value in options.items():
        if isinstance(value, str | int | range | list) and name != "sample_weight":
            words += [f"{name}={value!r}"] * (value != defaults[name])
        elif value is not None:
            words.append(f"{name}={name}")
    return f"howmanyk.estimate({', '.join(words)})"


def _check_metric(metric: Any, method: str) -> None:
    if metric == "precomputed":
        raise InputError("estimate needs the rows themselves; for a matrix of distances use sweep or Sweep.from_labels")
    if metric not in ("euclidean", "cosine") and method not in METHODS:
        raise InputError(f"the verdict takes the metric 'euclidean' or 'cosine'; for {metric!r}, name a method too")


def _notes_on_rows(table: Table, census: Census, basis: Basis | None) -> list[str]:
    notes = []
    if basis:
        notes.append(
            f"Clustered the sparse rows on their {basis.axes.shape[1]} leading components, which profiles show."
        )
    if census.rows > len(table):
        notes.append(
            f"Streamed {census.rows:,} rows. The columns, the scale, the counts of gaps and any named method rest on "
            f"a sample of {len(table):,}; sizes, centres and labels are from all."
        )
    if census.outliers:
        places = [table.place(row) if census.rows == len(table) else f"row {row}" for row in census.first_outliers]
        named = ", ".join(places) + (" and others" if census.outliers > len(places) else "")
        notes.append(f"Gave -1 to {counted(census.outliers, 'outlier')}, far from every cluster: {named}.")
    return notes
