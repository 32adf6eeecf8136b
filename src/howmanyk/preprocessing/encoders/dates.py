"""Dates and times of day."""

import numpy as np

from howmanyk.io.schema import Schema
from howmanyk.io.table import Table
from howmanyk.preprocessing.encoders.base import Encoder
from howmanyk.preprocessing.encoders.periodic import on_circle
from howmanyk.stored import check


class Dates(Encoder, frozen=True, tag="dates"):
    """A date is a point on a line, and a time with no date is one on the clock. Their values are in days."""

    day_first: bool
    wraps: bool
    center: float = 0.0
    spread: float = 1.0

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        from howmanyk.io.dates import days_of  # arrays of numbers never need Arrow

        return days_of(table, columns[0], self.day_first)[:, None]

    def encode(self, values: np.ndarray) -> np.ndarray:
        return (on_circle(values[:, 0], 1) if self.wraps else values - self.center) / self.spread

    def n_coordinates(self, columns: list[str]) -> int:
        return 2 if self.wraps else 1

    def check(self, columns: list[str], schema: Schema) -> None:
        check(len(columns) == 1 and self.spread > 0, "a date needs one column and a spread")


def as_time(days: float, wraps: bool) -> str:
    date, _, time = str(np.datetime64(round(days * 24 * 60), "m")).partition("T")
    return time if wraps else f"{date} {time}".removesuffix(" 00:00")
