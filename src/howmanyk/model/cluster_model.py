"""All that labelling new rows needs, and nothing else."""

from collections import Counter
from collections.abc import Iterable, Mapping
from operator import add
from typing import NamedTuple

import numpy as np
from msgspec import field, structs

from howmanyk.aliases import Labels
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.dataset import Dataset
from howmanyk.io.sources import Source
from howmanyk.io.table import Table
from howmanyk.model.assigner import Assigned, Assigner
from howmanyk.model.membership import membership
from howmanyk.preprocessing.preprocessor import Preprocessor
from howmanyk.stored import Stored, check
from howmanyk.wording import counted, listed

_HIGHEST_NUMBER = np.iinfo(np.int16).max


class RowFits(NamedTuple):
    membership: Labels
    outliers: Labels


class ClusterModel(Stored, frozen=True):
    preprocessor: Preprocessor
    assigner: Assigner
    kept_numbers: list[int] = field(default_factory=list)  # from an earlier model; ascending, perhaps with gaps
    names: dict[int, str] = field(default_factory=dict)  # by number

    def __post_init__(self) -> None:
        self.assigner.check(self.preprocessor.n_coordinates)
        numbers = self.numbers
        check(
            len(numbers) == self.assigner.k and numbers == sorted(set(numbers)), "the clusters' numbers do not ascend"
        )
        check(numbers[0] >= 0 and numbers[-1] <= _HIGHEST_NUMBER, "a cluster's number is out of range")
        check(self.names.keys() <= set(numbers), "a name belongs to no cluster")

    @property
    def numbers(self) -> list[int]:
        """The labels that users see."""
        return self.kept_numbers or list(range(self.assigner.k))

    def renamed(self, names: Mapping[int, str] | Iterable[str]) -> "ClusterModel":
        if not isinstance(names, Mapping):
            given = [names] if isinstance(names, str) else list(names)
            if len(given) > len(self.numbers):
                raise InputError(
                    f"got {len(given)} names for {counted(len(self.numbers), 'cluster')}",
                    "segments" if len(self.numbers) == 1 else "names",
                )
            names = dict(zip(self.numbers, given, strict=False))
        for number, name in names.items():
            if number not in self.numbers:
                raise InputError(f"there is no cluster {number!r}; they are {listed(self.numbers, 12)}", "names")
            if not isinstance(name, str) or any("\ud800" <= letter <= "\udfff" for letter in name):
                raise InputError(f"the name of cluster {number} must be text; got {name!r}", "names")
        merged = self.names | {int(number): name.strip() for number, name in names.items() if name.strip()}
        if twice := [name for name, count in Counter(merged.values()).items() if count > 1]:
            raise InputError(f"two clusters have the name {twice[0]!r}", "names")
        return structs.replace(self, names=dict(sorted(merged.items())))

    def numbered(self, clusters: np.ndarray) -> np.ndarray:
        """From the rule's own order to those labels."""
        numbers = np.append(np.array(self.numbers)[self.assigner.numbers], -1)
        return compact(numbers, self.numbers[-1])[clusters]

    def within(self, context: Context) -> "ClusterModel":
        preprocessor = self.preprocessor.within(context)
        return self if preprocessor is self.preprocessor else structs.replace(self, preprocessor=preprocessor)

    def open(self, source: Source, context: Context) -> Dataset:
        return Dataset.open_like(source, self.preprocessor.schema, context)

    def predict(self, dataset: Dataset, context: Context) -> Labels:
        if dataset.is_lazy:
            return dataset.lazily(self.label)
        if dataset.in_memory:
            _check_readable(dataset.sample())
        return joined(dataset.fold(self._label_block, add, context), dataset)

    def label(self, table: Table) -> np.ndarray:
        return self.numbered(self._assign(table).clusters).astype(np.intp)

    def row_fits(self, dataset: Dataset, context: Context) -> RowFits:
        if dataset.is_lazy:
            sureness = dataset.lazily(self._membership, "membership", np.float32)
            return RowFits(sureness, dataset.lazily(self._is_far, "outlier", bool))
        blocks = dataset.fold(self._fit_block, add, context.during("measuring each row's fit"))
        return RowFits(*map(np.concatenate, zip(*blocks, strict=True)))

    def fits(self, table: Table) -> RowFits:
        found = self._assign(table)
        return RowFits(membership(self.assigner, found), found.is_far)

    def _assign(self, table: Table) -> Assigned:
        return self.assigner.assign(self.preprocessor.transform(table))

    def _membership(self, table: Table) -> np.ndarray:
        return membership(self.assigner, self._assign(table))

    def _is_far(self, table: Table) -> np.ndarray:
        return self._assign(table).is_far

    def _label_block(self, table: Table, rng: np.random.Generator) -> list[np.ndarray]:
        return [self.numbered(self._assign(table).clusters)]

    def _fit_block(self, table: Table, rng: np.random.Generator) -> list[RowFits]:
        return [self.fits(table)]


def compact(labels: np.ndarray, highest: int) -> np.ndarray:
    """A streamed table may have a billion rows, so its labels stay as small as they can."""
    return labels.astype(np.int8 if highest < np.iinfo(np.int8).max else np.int16)


def joined(labels: list[np.ndarray], dataset: Dataset) -> np.ndarray:
    return np.concatenate(labels or [np.empty(0, np.int8)], dtype=np.intp if dataset.in_memory else None)


def _check_readable(table: Table) -> None:
    """`predict` has no notes in which to say that it labelled the rows without one of their columns."""
    for name, strays in table.strays.items():
        if len(strays.rows) > np.count_nonzero(~np.isnan(table.select([name]))):
            raise InputError(
                f"column {name!r} of the new rows is not numeric, or is in another unit: "
                f"row {table.row_number(int(strays.rows[0]))} holds {strays.examples[0]!r}"
            )
