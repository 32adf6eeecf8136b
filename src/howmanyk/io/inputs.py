"""Turn whatever the caller holds in memory into cells. Arrays of numbers take a short way that needs only NumPy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from howmanyk.aliases import Data, SparseMatrix
from howmanyk.errors import InputError
from howmanyk.io.sheet import Cells, Sheet, is_sparse


def cells_of(data: Data | Sheet, header: bool | None = None) -> Cells:
    if isinstance(data, Sheet):
        return data
    if is_sparse(data):
        return _from_sparse(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping) or any(hasattr(data, mark) for mark in ("iloc", "__arrow_c_stream__", "collect")):
        from howmanyk.io.frames import from_frame

        return from_frame(data)
    if hasattr(data, "__array__"):
        return _from_array(np.asanyarray(data), header)
    if not isinstance(data, Iterable):
        kind = type(data).__name__
        raise InputError(f"the data must be a path, a data frame, an array or a list of rows; got {kind}")
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in data]
    if rows and isinstance(rows[0], Mapping):
        from howmanyk.io.frames import from_records

        return from_records(rows)
    try:
        array = np.array(rows)
    except ValueError as error:
        lengths = [np.array(row, object).size for row in rows]
        odd = next((at for at, length in enumerate(lengths) if length != lengths[0]), 0)
        raise InputError(f"row {odd} has {lengths[odd]} values, and row 0 has {lengths[0]}") from error
    return _from_array(np.array(rows, object) if array.dtype.kind in "US" else array, header)


def _from_array(array: np.ndarray, header: bool | None) -> Cells:
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2:
        raise InputError(f"the data must have rows and columns; their shape is {array.shape}")
    if array.dtype.kind in "OUS" and array.size:
        from howmanyk.io.frames import from_rows

        return from_rows(array.tolist(), header)
    if array.dtype.kind not in "biuf" and array.size:
        raise InputError(f"the data must be real numbers; they are {array.dtype}")
    numbers = array.astype(np.float32 if array.dtype.kind == "f" and array.itemsize <= 4 else np.float64, copy=False)
    return np.asarray(np.ma.filled(numbers, np.nan) if hasattr(numbers, "mask") else numbers)


def _from_sparse(data: SparseMatrix) -> Cells:
    from scipy import sparse

    if data.ndim != 2:
        return _from_array(data.toarray(), None)
    if data.dtype.kind not in "biuf":
        raise InputError(f"the data must be real numbers; they are {data.dtype}")
    return sparse.csr_array(data, dtype=np.float32 if data.dtype == np.float32 else np.float64)
