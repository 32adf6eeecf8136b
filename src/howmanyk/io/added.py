"""The columns that are added to the input's rows: the cluster, its name, and how well the row fits."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howmanyk.aliases import ArrowArray
from howmanyk.io.writers import guarded

_THOUSANDTHS = np.arange(1001) / 1000


@dataclass(frozen=True)
class Added:
    labels: np.ndarray
    names: Mapping[int, str] = field(default_factory=dict)
    fits: tuple[np.ndarray, np.ndarray] | None = None  # each row's membership, and whether it is an outlier

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice) -> Added:
        return replace(self, labels=self.labels[rows], fits=self.fits and (self.fits[0][rows], self.fits[1][rows]))

    def headers(self, others: list[str]) -> list[str]:
        """They take a number if the table has such a column already."""
        stems, taken = ["cluster"], {name.casefold() for name in others}
        stems += ["cluster_name"] if self.names else []
        stems += ["membership", "outlier"] if self.fits else []
        return [
            next(name for n in count(1) if (name := f"{stem}_{n}".removesuffix("_1")) not in taken) for stem in stems
        ]

    def columns(self) -> list[ArrowArray]:
        return [pa.array(self.labels.astype(np.int32)), *(values.take(rows) for values, rows in self._coded())]

    def as_text(self, separator: str, decimal: str) -> ArrowArray:
        """For each row, its cells with a separator before each. A value that repeats is spelt once."""
        parts = [
            pa.array([separator + _cell(value, separator, decimal) for value in values.to_pylist()]).take(rows)
            for values, rows in [(pa.array(self._numbers), self._places), *self._coded()]
        ]
        return parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, "")

    @property
    def _numbers(self) -> range:
        return range(-1, int(self.labels.max(initial=0)) + 1)

    @property
    def _places(self) -> np.ndarray:
        return self.labels.astype(np.intp) + 1

    def _coded(self) -> list[tuple[ArrowArray, np.ndarray]]:
        """For each column after the first, its distinct values and each row's place among them."""
        coded = []
        if self.names:
            coded.append((pa.array(map(self.names.get, self._numbers), pa.string()), self._places))
        if self.fits:
            coded.append((pa.array(_THOUSANDTHS), np.rint(1000 * self.fits[0]).astype(np.intp)))
            coded.append((pa.array([0, 1], pa.int8()), self.fits[1].astype(np.intp)))
        return coded


def _cell(value: object, separator: str, decimal: str) -> str:
    text = (guarded(value) or "") if value is None or isinstance(value, str) else str(value).replace(".", decimal)
    needs_quotes = any(mark in text for mark in (separator, '"', "\n", "\r"))
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text
