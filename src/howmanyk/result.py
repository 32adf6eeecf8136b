"""What `howmanyk.estimate` returns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from howmanyk.aliases import Data, FilePath, Labels
from howmanyk.diagnostics.diagnostics import Comparison, Diagnostics
from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.diagnostics.surveyed import Surveyed
from howmanyk.errors import InputError
from howmanyk.io.checks import checked_ks
from howmanyk.io.outputs import PAGES, check_output, replacing
from howmanyk.io.sources import Source
from howmanyk.model.cluster_model import RowFits
from howmanyk.model.drift import Baseline
from howmanyk.model.fitting import Fit, Fitter
from howmanyk.model.storage import SavedModel
from howmanyk.models import Model
from howmanyk.selection.segments import are_usable
from howmanyk.tables import Profile, Rules
from howmanyk.transient import Transient
from howmanyk.views.findings import Findings
from howmanyk.views.profiles import Json, overall_of, profiles_of
from howmanyk.views.terminal import summary
from howmanyk.views.tree import Branch, tree_of

if TYPE_CHECKING:
    from howmanyk.views.plots.canvas import Drawn, Panels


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
        Two usable groups or more, with a label for every row that has data. It is this result if its clusters are that.
    runner_up : int or None
        The next likeliest k.
    levels : list of int
        Other values of k at which the same clusters nest.
    labels : ndarray of shape (rows,)
        Each row's cluster: 0 is the largest, and -1 is none. For Dask data, a lazy array or series.
    membership : ndarray of shape (rows,)
        Near 1 at the heart of a row's cluster, about a half on a border, and near 0 far from every cluster.
    outliers : ndarray of bool, of shape (rows,)
        Whether each row is far from every cluster.
    clusters : list of int
        The labels in use, which `sizes`, `centers` and profiles follow. Only `like` can leave gaps in them.
    names : dict of {int: str}
        From `renamed`, or from the earlier model.
    changes : list of Change
        With `like`, what became of each cluster: its `cluster`, `kind`, `share`, `earlier_share` and `other`.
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
    fitter: Transient[Fitter]  # for another k, and for what is worked out row by row on request

    @classmethod
    def _of(cls, fitter: Fitter, fit: Fit, method: str, call: str) -> Result:
        dataset, data = fitter.dataset, fitter.data
        sample = DisplaySample.draw(dataset, data, fit, fit.selection.context.seed)
        labelled_outliers = fit.outliers if fit.model.assigner.labels_outliers else 0
        baseline = Baseline.of(data.preprocessor, sample.table, fit.rows, fit.sizes, labelled_outliers)
        return cls(
            method=method,
            fit=fit,
            diagnostics=Diagnostics(
                sample=sample,
                selection=fit.selection,
                model=fit.model,
                sizes=fit.sizes,
                rows=fit.rows,
                tally=fit.tally,
                small_table=Surveyed.whole(data),
            ),
            data_notes=[*data.notes, *fit.notes],
            earlier_names=fitter.earlier.saved.model.names if fitter.earlier else {},
            model=Model(SavedModel(model=fit.model, baseline=baseline)),
            title=dataset.source.title or "Your table",
            call=call,
            fitter=Transient(fitter),
        )

    def _fitter(self, purpose: str) -> Fitter:
        if (fitter := self.fitter.value) is None:
            raise InputError(f"{purpose} needs the rows, which a pickled result does not keep; ask before pickling")
        fitter.dataset.check_unchanged()
        return fitter

    def _refitted(self, ks: list[int] | None, step: str) -> Result:
        fitter = self._fitter(step)
        if (fit := fitter.segments(ks)) is None:
            return self
        if fit.rows != self.rows:
            raise InputError(f"the input has changed: it had {self.rows:,} rows, and now has {fit.rows:,}")
        result = self._of(fitter, fit, self.method, f"{self.call}.{step}")
        are_the_same = fit.selection.chosen is self.fit.selection.chosen and fit.model.numbers == self.clusters
        return result.renamed(self.names) if are_the_same else result

    @cached_property
    def _other_segments(self) -> Result | None:
        selection = self.fit.selection
        if self.k > 1 and (selection.labels_every_row or (are_usable(selection) and not self.fit.outliers)):
            return None
        found = self._refitted(
            [k for k in selection.asked or [] if 1 < k <= selection.distinct_rows] or None, "segments"
        )
        return None if found is self else found

    @property
    def segments(self) -> Result:
        return self._other_segments or self

    @cached_property
    def _row_fits(self) -> RowFits:
        fitter = self._fitter("each row's fit")
        return self.fit.model.row_fits(fitter.dataset, fitter.context)

    @property
    def membership(self) -> Labels:
        return self._row_fits.membership

    @property
    def outliers(self) -> Labels:
        return self._row_fits.outliers

    def at(self, k: int) -> Result:
        """Give the result at another number of clusters, as ``estimate(data, k=k)`` would, with no new search.

        Parameters
        ----------
        k : int

        Returns
        -------
        Result

        Examples
        --------
        >>> import howmanyk
        >>> len(howmanyk.estimate("examples/customers.csv").at(3).sizes)
        3
        """
        [k] = checked_ks([k])
        return self._refitted([k], f"at({k})")

    def compare(self, k: Iterable[int] | None = None) -> list[Comparison]:
        """Give a record for each number of clusters, to choose from.

        Parameters
        ----------
        k : iterable of int, optional
            By default, the range that `estimate` was given; or else 2 to 8, the answer and its neighbours.

        Returns
        -------
        list of Comparison
            Each has `k`, `probability`, `stability`, `smallest` and `explained`. `pandas.DataFrame` takes the list.

        Examples
        --------
        >>> import howmanyk
        >>> [row.k for row in howmanyk.estimate("examples/customers.csv", k=range(3, 6)).compare()]
        [3, 4, 5]
        """
        return self.diagnostics.compare(self.compared_ks() if k is None else checked_ks(k))

    def tree(self) -> list[Branch]:
        """Give the clusters inside the coarser groups that they form, and with their finer parts, as `levels` has them.

        Returns
        -------
        list of Branch
            The coarsest level. Each has its `children`. With no other level, these are the clusters.

        Examples
        --------
        >>> import howmanyk
        >>> len(howmanyk.estimate("examples/customers.csv").tree())
        4
        """
        return tree_of(self.diagnostics, self.levels)

    def rules(self) -> Rules:
        """Give a few thresholds for each cluster, in the table's own units, with how often they are right.

        Returns
        -------
        Rules
            Print it, or call its `to_sql`.

        Examples
        --------
        >>> import howmanyk
        >>> howmanyk.estimate("examples/customers.csv").rules().accuracy > 0.95
        True
        """
        return Rules(self.diagnostics.rules(self.diagnostics.cut()), self.names)

    def renamed(self, names: Mapping[int, str] | Iterable[str]) -> Result:
        """Give a copy whose clusters have names. They show in every view, and are saved with the model.

        Parameters
        ----------
        names : dict of {int: str}, or list of str
            By label, or in the order of `clusters`. Those that it leaves out stay as they are.

        Returns
        -------
        Result

        Examples
        --------
        >>> import howmanyk
        >>> howmanyk.estimate("examples/customers.csv").renamed({0: "Regulars"}).names
        {0: 'Regulars'}
        """
        model = self.fit.model.renamed(names)
        return replace(
            self,
            fit=replace(self.fit, model=model),
            diagnostics=replace(self.diagnostics, model=model),
            model=Model(structs.replace(self.model.saved, model=model)),
        )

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
        diagnostics = self.diagnostics
        profiles = profiles_of(diagnostics, diagnostics.cut(k), with_stability=True, every_column=True)
        overall = overall_of(diagnostics, diagnostics.sample.table.numeric)
        return Profile(profiles, overall, diagnostics.sample.described)

    def to_dict(self) -> Json:
        """Give everything but the labels, in types that `json` accepts.

        Returns
        -------
        dict

        Examples
        --------
        >>> import howmanyk
        >>> howmanyk.estimate("examples/customers.csv").to_dict()["rows"]
        600
        """
        diagnostics, profile = self.diagnostics, self.profile()
        suggested = diagnostics.suggested and profiles_of(diagnostics, diagnostics.suggested, with_stability=True)
        return self.basics() | {
            "profiles": profile.to_dict(),
            "overall": profile.overall.to_dict(),
            "comparison": [] if diagnostics.is_slow_to_refit else list(map(asdict, self.compare())),
            "tree": list(map(asdict, self.tree())) if self.levels and not diagnostics.is_slow_to_refit else [],
            "suggested_segments": [one.to_dict() for one in suggested or []],
        }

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

    def to_html(self, path: FilePath | None = None, *, title: str | None = None, command: str | None = None) -> str:
        """Make the report, as one page that works offline.

        Parameters
        ----------
        path : str or path, optional
            Where to write it too.
        title : str, optional
            By default, the name of the data's file.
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
        from howmanyk.views.report.page import page

        target = None if path is None else Path(path).expanduser()
        if target:
            check_output(target, PAGES)
        text = page(self, self.title, title, command or self.call)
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
        from howmanyk.views.report.page import notebook_summary

        return notebook_summary(self)
