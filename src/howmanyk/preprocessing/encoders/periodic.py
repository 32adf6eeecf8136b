"""Values that wrap round: hours, months and directions on a circle, and places on a sphere."""

import numpy as np

from howmanyk.io.schema import Schema
from howmanyk.preprocessing.encoders.base import Encoder
from howmanyk.stored import check


class Periodic(Encoder, frozen=True, tag="periodic"):
    period: float
    start: float = 0.0  # the column's values run from here to a period later
    radius: float = 1.0

    def encode(self, values: np.ndarray) -> np.ndarray:
        return self.radius * on_circle(values[:, 0], self.period)

    def n_coordinates(self, columns: list[str]) -> int:
        return 2

    def check(self, columns: list[str], schema: Schema) -> None:
        super().check(columns, schema)
        check(len(columns) == 1 and self.period > 0, "a periodic column needs a period")


class Places(Encoder, frozen=True, tag="places"):
    """Latitude and longitude in degrees. A straight line through the globe ranks distances as its surface does."""

    start: float = -180.0  # of the longitudes
    radius: float = 1.0

    def encode(self, values: np.ndarray) -> np.ndarray:
        latitude, longitude = on_circle(values[:, 0], 360), on_circle(values[:, 1], 360)
        points = self.radius * np.column_stack([latitude[:, :1] * longitude, latitude[:, 1]])
        points[np.isnan(values).any(axis=1)] = np.nan
        return points

    def n_coordinates(self, columns: list[str]) -> int:
        return 3

    def check(self, columns: list[str], schema: Schema) -> None:
        super().check(columns, schema)
        check(len(columns) == 2, "a place needs two columns")


def on_circle(values: np.ndarray, period: float) -> np.ndarray:
    angles = values.astype(np.float64) * (2 * np.pi / period)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def off_circle(points: np.ndarray, period: float, start: float) -> np.ndarray:
    """The value that lies in each point's direction."""
    return (np.arctan2(points[..., 1], points[..., 0]) * (period / 2 / np.pi) - start) % period + start
