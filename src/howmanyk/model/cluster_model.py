"""All that labelling new rows needs, and nothing else."""

from operator import add

import numpy as np

from howmanyk.aliases import Labels
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.dataset import Dataset
from howmanyk.io.sources import Source
from howmanyk.io.table import Table
from howmanyk.model.assigner import Assigner
from howmanyk.preprocessing.preprocessor import Preprocessor
from howmanyk.stored import Stored


class ClusterModel(Stored, frozen=True):
    preprocessor: Preprocessor
    assigner: Assigner

    def __post_init__(self) -> None:
        self.assigner.check(self.preprocessor.n_coordinates)

    def open(self, source: Source, context: Context) -> Dataset:
        return Dataset.open_like(source, self.preprocessor.schema, context)

    def predict(self, dataset: Dataset, context: Context) -> Labels:
        if dataset.is_lazy:
            return dataset.lazy_labels(self.label)
        if dataset.in_memory:
            _check_readable(dataset.sample())
        return joined(dataset.fold(self._label_block, add, context), dataset)

    def label(self, table: Table) -> np.ndarray:
        return self.assigner.predict(self.preprocessor.transform(table))

    def _label_block(self, table: Table, rng: np.random.Generator) -> list[np.ndarray]:
        return [compact(self.label(table), self.assigner.k)]


def compact(labels: np.ndarray, k: int) -> np.ndarray:
    """A streamed table may have a billion rows, so its labels stay as small as they can."""
    return labels.astype(np.int8 if k <= np.iinfo(np.int8).max else np.int16)


def joined(labels: list[np.ndarray], dataset: Dataset) -> np.ndarray:
    return np.concatenate(labels, dtype=np.intp if dataset.in_memory else None)


def _check_readable(table: Table) -> None:
    """`predict` has no notes in which to say that it labelled the rows without one of their columns."""
    for name, strays in table.strays.items():
        if len(strays.rows) > np.count_nonzero(~np.isnan(table.select([name]))):
            raise InputError(
                f"column {name!r} of the new rows is not numeric, or is in another unit: "
                f"row {table.row_number(int(strays.rows[0]))} holds {strays.examples[0]!r}"
            )
