"""`howmanyk.load`: a fitted model that labels new rows."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from howmanyk.aliases import AnyEmbedder, Data, FilePath, Labels
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.sources import Source, read
from howmanyk.model import storage
from howmanyk.model.cluster_model import joined
from howmanyk.model.drift import NewRows, drift_notes
from howmanyk.notes import Note
from howmanyk.preprocessing.embedder import Embedder
from howmanyk.progress import Report, reporting
from howmanyk.threads import thread_count
from howmanyk.views.profiles import Json
from howmanyk.views.sentences import sentence
from howmanyk.views.terminal import assignment_summary


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assignment:
    """New rows in a model's clusters. `print` it for a summary.

    Attributes
    ----------
    labels : ndarray of shape (rows,)
        Each row's cluster, or -1. For Dask data, a lazy array or series.
    membership, outliers : ndarray of shape (rows,), or None
        As in `Result`, if `assign` was asked for them.
    rows : int
    clusters : list of int
        The labels that the lists below follow.
    names : dict of {int: str}
    sizes : list of int
        The new rows in each cluster.
    shares, original_shares : list of float
        Each cluster's share of the new rows, and of those that the model was fitted to.
    notes : list of str
        How the new rows differ from the first: an empty column, another unit, a new category, many outliers.

    Examples
    --------
    >>> import howmanyk
    >>> model = howmanyk.estimate("examples/customers.csv").model
    >>> model.assign([{"age": 30, "income": None, "visits": 50, "basket": 20}]).notes
    ['income is now empty, so the rows were labelled on the other columns.']
    """

    labels: Labels
    membership: Labels | None
    outliers: Labels | None
    rows: int
    clusters: list[int]
    names: dict[int, str]
    sizes: list[int]
    original_shares: list[float]
    data_notes: list[Note]
    as_flags: bool = False

    @property
    def shares(self) -> list[float]:
        return [size / self.rows for size in self.sizes]

    @property
    def notes(self) -> list[str]:
        return [sentence(note, self.as_flags) for note in self.data_notes]

    def to_dict(self) -> Json:
        """Give everything but the labels, in types that `json` accepts."""
        return {
            "k": len(self.sizes),
            "rows": self.rows,
            "clusters": list(self.clusters),
            "names": dict(self.names),
            "sizes": list(self.sizes),
            "shares": self.shares,
            "original_shares": list(self.original_shares),
            "unlabelled": self.rows - sum(self.sizes),
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return f"Assignment(rows={self.rows}, sizes={self.sizes})"

    def __str__(self) -> str:
        titles = [f"{number} {self.names.get(number, '')}".rstrip() for number in self.clusters]
        return assignment_summary(self.rows, titles, self.sizes, self.original_shares, self.notes)


class Model:
    """Fitted clusters that label new rows. `howmanyk.load` and `Result.model` give one.

    Attributes
    ----------
    k : int
    clusters : list of int
        The labels that it gives.
    names : dict of {int: str}
    columns : list of str
        The columns that new rows must have.
    sizes : list of int
        The rows that each cluster had when it was fitted.
    decimal : str
        "," if any of the columns was read with a decimal comma, or else ".".

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.estimate("examples/customers.csv").model
    Model(k=4, columns=4)
    """

    def __init__(self, saved: storage.SavedModel) -> None:
        self.saved = saved
        self.k = saved.model.assigner.k
        self.clusters = saved.model.numbers
        self.names = dict(saved.model.names)
        self.columns = saved.model.preprocessor.columns
        self.sizes = list(saved.baseline.sizes)
        formats = saved.model.preprocessor.schema.formats.values()
        self.decimal = "," if any(one.decimal == "," for one in formats) else "."

    def __repr__(self) -> str:
        return f"Model(k={self.k}, columns={len(self.columns)})"

    def predict(self, rows: Data | Source, *, n_jobs: int | None = None) -> Labels:
        """Give the cluster of each new row.

        Parameters
        ----------
        rows : anything that `estimate` takes
            Columns are found by name or, if they have none, by position.
        n_jobs : int, optional
            The number of threads. By default, every core.

        Returns
        -------
        ndarray of shape (rows,)
            -1 for a row that fits no cluster. For Dask data, a lazy array or series.

        Examples
        --------
        >>> import howmanyk
        >>> model = howmanyk.estimate("examples/customers.csv").model
        >>> model.predict([[30, 29_000, 50, 20], [30, 9_000_000, 50, 20]])
        array([ 0, -1])
        """
        model, context = self.saved.model, Context(threads=thread_count(n_jobs))
        return model.within(context).predict(model.open(read(rows, n_jobs=n_jobs), context), context)

    def assign(
        self,
        rows: Data | Source,
        *,
        membership: bool = False,
        n_jobs: int | None = None,
        progress: bool | Report = False,
    ) -> Assignment:
        """Label new rows as `predict` does, and say how they differ from the first ones.

        Parameters
        ----------
        rows : anything that `estimate` takes
        membership : bool, default False
            Also say how well each row fits, which takes a second pass.
        n_jobs : int, optional
            The number of threads. By default, every core.
        progress : bool or callable, default False
            True to show the stages of a long run on standard error, or a function to call with each.

        Returns
        -------
        Assignment

        Examples
        --------
        >>> import howmanyk
        >>> model = howmanyk.estimate("examples/customers.csv").model
        >>> model.assign("examples/customers.csv").sizes == model.sizes
        True
        """
        model, baseline = self.saved.model, self.saved.baseline
        with reporting(progress) as report:
            context = Context(threads=thread_count(n_jobs), report=report)
            dataset = model.open(read(rows, n_jobs=n_jobs), context)
            new = NewRows.of(dataset, model.within(context) if dataset.in_memory else model, context)
            fits = model.row_fits(dataset, context) if membership and new.rows else (None, None)
        if not new.rows:
            raise InputError("the table has no rows")
        return Assignment(
            labels=dataset.lazily(model.label) if dataset.is_lazy else joined(new.labels, dataset),
            membership=fits[0],
            outliers=fits[1],
            rows=new.rows,
            clusters=self.clusters,
            names=self.names,
            sizes=new.counts[1:].tolist(),
            original_shares=[size / baseline.rows for size in baseline.sizes],
            data_notes=[*dataset.notes, *drift_notes(model, baseline, new)],
        )

    def save(self, path: FilePath) -> None:
        """Write the model as JSON.

        Parameters
        ----------
        path : str or path
            Its name ends in ``.json``. The file appears whole or not at all.

        Examples
        --------
        >>> import howmanyk
        >>> howmanyk.estimate("examples/customers.csv").model.save("model.json")
        """
        storage.save(self.saved, Path(path).expanduser())


def load(path: FilePath, *, embedder: AnyEmbedder | None = None) -> Model:
    """Open a saved model. Loading runs no code from the file.

    Parameters
    ----------
    path : str or path
        A file from `Result.save` or ``--save``, of this release or an earlier one.
    embedder : str, path, callable or object with `encode`, optional
        For a model of texts: your own embedder again, or where the sentence model now is.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If the file is damaged, or is from a later release.

    Examples
    --------
    >>> import howmanyk
    >>> howmanyk.estimate("examples/customers.csv").save("model.json")
    >>> howmanyk.load("model.json").k
    4
    """
    saved = storage.load(Path(path).expanduser())
    if embedder is not None:
        preprocessor = saved.model.preprocessor.with_embedder(Embedder.of(embedder))
        saved = structs.replace(saved, model=structs.replace(saved.model, preprocessor=preprocessor))
    return Model(saved)
