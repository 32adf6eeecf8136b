"""Rows in the form that the kernels read: centred, float32, and laid out for vector loads."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howmanyk.kernels.jit import kernel, read_only
from howmanyk.kernels.simd import LANES

_CACHE_LINE = 64
_FARTHEST = 2.0**55  # a new row may lie anywhere; its squared distances must still fit
_LOOSE_BOUND = 1e6  # a quick bound this far above the first rows may only reflect the columns' offsets


class Points(NamedTuple):
    """The same rows twice. The last block is padded with copies of the last row, of weight 0."""

    rows: np.ndarray  # [row, column]
    blocks: np.ndarray  # [block, column, row in the block]
    weights: np.ndarray  # [row]
    size: int  # rows, without the padding


@dataclass(frozen=True)
class Float32Scaler:
    """The shift and the factor that let float32 hold data of any offset and magnitude."""

    origin: np.ndarray
    factor: float

    @classmethod
    def fit(cls, X: np.ndarray) -> "Float32Scaler":
        """Centre on the median, which one outlier cannot drag away from the rest."""
        origin = middle_of(X).astype(np.float64)
        extent = max(float(X.max()) - origin.min(), origin.max() - float(X.min()))
        seen = float(np.abs(X[:64] - origin).max())
        if extent > _LOOSE_BOUND * seen:
            extent = float(np.maximum(X.max(axis=0) - origin, origin - X.min(axis=0)).max())
        # A power of two loses no digits. Up to 2**30, sums of squares fit and small differences do not vanish.
        return cls(origin, math.ldexp(1.0, min(1000, 30 - math.frexp(extent)[1])))  # the cap keeps it finite

    def transform(self, rows: np.ndarray) -> np.ndarray:
        scaled = np.empty(rows.shape, np.float32)
        _scale_into(read_only(rows), self.origin, self.factor, scaled)
        return scaled

    def inverse_transform(self, rows: np.ndarray) -> np.ndarray:
        return rows.astype(np.float64) / self.factor + self.origin


def middle_of(X: np.ndarray) -> np.ndarray:
    """Each column's median, from a hundred or so rows."""
    some = np.sort(X[:: max(1, len(X) // 100)], axis=0)
    return some[len(some) // 2]


def aligned(*shape: int) -> np.ndarray:
    """An empty float32 array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    memory = np.empty(size + _CACHE_LINE // 4, np.float32)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE // 4
    return memory[start : start + size].reshape(shape)


def pack(X: np.ndarray, weights: np.ndarray | None = None, scaler: Float32Scaler | None = None) -> Points:
    """Copy rows into `Points`. Without a scaler they are taken as they are."""
    size, width = X.shape
    count = -(-size // LANES)
    padded = count * LANES
    points = Points(
        rows=aligned(padded, width), blocks=aligned(count, width, LANES), weights=aligned(padded), size=size
    )
    if scaler is None:
        points.rows[:size] = X
    else:
        _scale_into(read_only(X), scaler.origin, scaler.factor, points.rows)
    points.rows[size:] = points.rows[size - 1]
    _lay_out(points.rows, points.blocks)
    points.weights[:size] = 1 if weights is None else weights
    points.weights[size:] = 0
    return points


@kernel
def _lay_out(rows: np.ndarray, blocks: np.ndarray) -> None:
    for block in range(len(blocks)):
        for column in range(rows.shape[1]):
            for lane in range(LANES):
                blocks[block, column, lane] = rows[np.uintp(block * LANES + lane), column]


@kernel
def _scale_into(X: np.ndarray, origin: np.ndarray, factor: float, rows: np.ndarray) -> None:
    for row in range(X.shape[0]):
        for column in range(X.shape[1]):
            rows[row, column] = min(max((X[row, column] - origin[column]) * factor, -_FARTHEST), _FARTHEST)
