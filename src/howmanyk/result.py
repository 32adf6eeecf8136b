"""What `howmanyk.estimate` returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from howmanyk.aliases import Data, FilePath, Labels
from howmanyk.errors import InputError
from howmanyk.io.outputs import PAGES, check_output, replacing
from howmanyk.io.sources import Source
from howmanyk.models import Model
from howmanyk.views.findings import ClusterProfile, Findings, Json
from howmanyk.views.report.page import notebook_summary, page, profile_table
from howmanyk.views.terminal import profile_text, summary

if TYPE_CHECKING:
    from howmanyk.views.plots.canvas import Drawn, Panels


class Profile(list[ClusterProfile]):
    """A list with a `ClusterProfile` for each cluster. It prints as a table.

    Examples
    --------
    >>> import howmanyk
    >>> profile = howmanyk.estimate("examples/customers.csv").profile()
    >>> [cluster.typical["plan"] for cluster in profile][:2]
    ['basic', 'family']
    """

    def to_dict(self) -> list[Json]:
        """Give a dict for each cluster, in types that `json` accepts."""
        return [asdict(one) | {"description": one.description} for one in self]

    def __repr__(self) -> str:
        return profile_text(self)

    def _repr_html_(self) -> str:
        return profile_table(self, list(range(len(self))), list(self[0].typical)[:12])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Findings):
    """The answer for one table. `print` it for a summary.

    Attributes
    ----------
    k : int
        The number of clusters; 1 means "no clusters".
    confidence : float or None
        The probability that `k` is right. A named method has none.
    probabilities : dict of {int: float}
        For every k searched. Empty for a named method.
    interval : tuple of (int, int)
        The lowest and highest of the values of k that hold 80% of the probability.
    segments : Result
        This result if it has clusters, and otherwise the best one with k of 2 or more.
    runner_up : int or None
        The next likeliest k.
    levels : list of int
        Other values of k at which the same clusters nest.
    labels : ndarray of shape (rows,)
        Each row's cluster: 0 is the largest, and -1 is none. For Dask data, a lazy array or series.
    rows : int
    sizes : list of int
        The rows in each cluster.
    centers : ndarray of shape (k, len(center_names))
        Each cluster's mean, in the table's own units.
    center_names : list of str
        The columns of `centers`: every numeric one that `columns` and `exclude` let through.
    inertia : float
        The sum of squared distances from the labelled rows to their means, after scaling.
    columns : list of str
        The columns that were clustered.
    reasons, notes : list of str
        Why this k; and what was done to the data or is doubtful.
    method : str
    picks : dict of {str: int or None}
        The k of each classic method that was run, or None where it does not apply.
    outcomes : dict of {str: Outcome}
        The scores of those that apply.
    refusals : dict of {str: str}
        Why the others do not.
    model : Model
        All that labelling new rows needs.

    Examples
    --------
    >>> import howmanyk
    >>> result = howmanyk.estimate("examples/customers.csv")
    >>> result.k, result.columns
    (4, ['age', 'income', 'visits', 'basket'])
    """

    model: Model
    title: str  # the file's name, or what kind of data it was
    call: str  # the code that repeats the run
    best_cut: Result | None = None  # where k is 1

    @property
    def segments(self) -> Result:
        return self.best_cut or self

    def predict(self, rows: Data | Source) -> Labels:
        """Give the cluster of each new row, by the same steps that gave `labels`.

        Parameters
        ----------
        rows : anything that `estimate` takes
            Columns are found by name or, if they have none, by position.

        Returns
        -------
        ndarray of shape (rows,)
            For Dask data, a lazy array or series.

        Examples
        --------
        >>> import howmanyk
        >>> result = howmanyk.estimate("examples/customers.csv")
        >>> result.predict([{"age": 30, "income": 29_000, "visits": 50, "basket": 20}])
        array([0])
        """
        return self.model.predict(rows, n_jobs=self.fit.selection.context.threads)

    def save(self, path: FilePath) -> None:
        """Write the model, for `howmanyk.load` and `howmanyk assign`.

        Parameters
        ----------
        path : str or path
            Its name ends in ``.json``. The file appears whole or not at all.

        Examples
        --------
        >>> import howmanyk
        >>> howmanyk.estimate("examples/customers.csv").save("model.json")
        """
        self.model.save(path)

    def profile(self, k: int | None = None) -> Profile:
        """Give each cluster's size, its typical values in the table's own units, and what sets it apart.

        Parameters
        ----------
        k : int, optional
            Another number of clusters, made by the same clusterer on a sample of the rows.

        Returns
        -------
        Profile

        Examples
        --------
        >>> import howmanyk
        >>> len(howmanyk.estimate("examples/customers.csv").profile(k=3))
        3
        """
        return Profile(self.profiles(k))

    def plot(self, kind: str = "overview", ax: Panels = None, **options: object) -> Drawn:
        """Draw a picture.

        Parameters
        ----------
        kind : str, default "overview"
            Or clusters, probabilities, groups, elbow, hyperbola, aspects, silhouettes, scores, scatter, scatter3d,
            distributions or flow.
        ax : Axes or list of Axes, optional
            Where to draw. A plot with several panels takes a list, or divides one.
        **options
            Those of the kind, such as `k` and `columns`.

        Returns
        -------
        Axes, array of Axes, or Figure
            What it drew on; for the overview, the figure.

        Examples
        --------
        >>> import howmanyk
        >>> ax = howmanyk.estimate("examples/customers.csv").plot("scatter", columns=["age", "income"])
        """
        from howmanyk.views.plots.overview import PLOTS

        if kind not in PLOTS:
            raise InputError(f"unknown plot {kind!r}; the plots are {', '.join(PLOTS)}")
        return PLOTS[kind](self, ax, **options)

    def to_html(self, path: FilePath | None = None, *, command: str | None = None) -> str:
        """Make the report, as one page that works offline.

        Parameters
        ----------
        path : str or path, optional
            Where to write it too.
        command : str, optional
            What the report gives as the way to repeat the run. By default, the call to `estimate`.

        Returns
        -------
        str

        Examples
        --------
        >>> import howmanyk
        >>> page = howmanyk.estimate("examples/customers.csv").to_html("report.html")
        """
        target = None if path is None else Path(path).expanduser()
        if target:
            check_output(target, PAGES)
        text = page(self, self.title, command or self.call)
        if target:
            with replacing(target) as draft:
                draft.write_text(text, "utf-8")
        return text

    def __repr__(self) -> str:
        basis = f"method={self.method!r}" if self.confidence is None else f"confidence={self.confidence:.2f}"
        return f"Result(k={self.k}, {basis}, rows={self.rows})"

    def __str__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        return notebook_summary(self)
