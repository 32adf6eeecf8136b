"""The rows that are kept with a result, to describe and draw it."""

from dataclasses import dataclass

import numpy as np

from howmanyk.io.dataset import Dataset
from howmanyk.io.table import Role, Table
from howmanyk.model.fitting import Fit
from howmanyk.preprocessing.encoders import Dates, Periodic
from howmanyk.preprocessing.fitting import Preprocessed

_ROWS = 4000
_LEAST_PER_CLUSTER = 25
_MOST_OUTLIERS = 150
_MOST_LEVELS = 60


@dataclass(frozen=True, kw_only=True)
class DisplaySample:
    table: Table  # in its own units; of the text, only the categories
    matrix: np.ndarray  # the columns used, as they were clustered
    labels: np.ndarray
    weights: np.ndarray  # how much of the whole table each row stands for
    columns: list[str]  # those used
    categories: list[str]  # with few enough levels to describe a cluster
    periods: dict[str, Periodic]  # of the numeric columns that wrap
    dates: dict[str, tuple[Dates, np.ndarray]]  # those used, with their values
    set_aside: dict[str, Role]
    is_whole: bool

    @classmethod
    def draw(cls, dataset: Dataset, data: Preprocessed, fit: Fit, seed: int) -> "DisplaySample":
        """In proportion to weight, but no cluster is missed, and outliers do not crowd the rest."""
        labels = fit.labels if dataset.in_memory else fit.model.label(dataset.sample())
        weights, rng = data.weights, np.random.default_rng(seed)
        chances = (weights > 0).astype(np.float64)
        if chances.sum() > _ROWS:
            masses = np.bincount(labels + 1, weights)
            quotas = np.maximum(_ROWS * masses / masses.sum(), _LEAST_PER_CLUSTER)
            quotas[0] = min(quotas[0], _MOST_OUTLIERS)
            chances = np.minimum(weights * (quotas / np.maximum(masses, 1e-300))[labels + 1], 1)
        rows = rng.permutation(np.flatnonzero(rng.random(len(chances)) < chances))
        whole = data.preprocessor.describable(dataset.sample(), data.values)
        table = whole.take(rows, whole.names)
        dates = {
            group.columns[0]: (group.encoder, data.values[rows, columns.start])
            for group, columns in data.preprocessor.value_slices()
            if isinstance(group.encoder, Dates)
        }
        roles = data.set_aside | dict.fromkeys(data.categories, Role.CATEGORY_CODE)
        categories = [name for name in table.names if name not in dates and _is_category(table, name, roles.get(name))]
        kept = {*table.numeric, *categories}
        return cls(
            table=table.take(np.arange(len(rows)), [name for name in table.names if name in kept]),
            matrix=data.matrix(rows),
            labels=labels[rows],
            weights=weights[rows] / chances[rows],
            columns=list(data.preprocessor.schema.positions) or table.names,
            categories=categories,
            periods=data.preprocessor.periods,
            dates=dates,
            set_aside=data.set_aside,
            is_whole=len(rows) == np.count_nonzero(weights) and fit.rows == len(whole),
        )


def _is_category(table: Table, name: str, role: Role | None) -> bool:
    if name not in table.others and role not in (Role.CATEGORY_CODE, Role.UNRELATED_CATEGORY, Role.DERIVED, Role.DATE):
        return False
    return 1 < len(table.categories(name)[1]) <= min(_MOST_LEVELS, len(table) // 2)
