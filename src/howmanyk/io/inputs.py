"""Turn whatever the caller has into a `Table`. Arrays of numbers take a short way that needs only NumPy."""

import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.sheet import Hints, Sheet, check_width
from howmanyk.io.table import Table
from howmanyk.preprocessing.sparse import COMPONENTS, is_sparse

_NO_HINTS = Hints()


def read(data: Any, hints: Hints = _NO_HINTS) -> Table:
    if isinstance(data, Table):
        return data
    source = cells_of(data, hints)
    title = Path(data).name if isinstance(data, str | os.PathLike) else ""
    if isinstance(source, Sheet):
        from howmanyk.io.convert import table_of

        return replace(table_of(source, hints.decimal), title=title)
    check_width(source.shape[1])
    names = [f"x{index}" for index in range(source.shape[1])]
    return Table(names, names, source, named=False, title=title)


def cells_of(data: Any, hints: Hints = _NO_HINTS) -> Sheet | np.ndarray:
    if isinstance(data, str | os.PathLike):
        from howmanyk.io.readers import read_file

        data = read_file(Path(data).expanduser(), hints)
    elif isinstance(data, io.IOBase):
        from howmanyk.io.readers import read_stream

        data = read_stream(data, hints)
    if isinstance(data, Sheet):
        return data
    if is_sparse(data):
        if data.shape[-1] > COMPONENTS:
            raise InputError(
                f"a sparse matrix of over {COMPONENTS} columns can only be given to estimate or AutoCluster"
            )
        data = data.toarray()  # no larger than its components would be
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping) or any(hasattr(data, mark) for mark in ("iloc", "__arrow_c_stream__", "collect")):
        from howmanyk.io.frames import from_frame

        return from_frame(data)
    if not isinstance(data, Iterable) and not hasattr(data, "__array__"):
        raise InputError(
            f"the data must be a path, a data frame, an array or a list of rows; got {type(data).__name__}"
        )
    rows = data if hasattr(data, "__array__") else list(data)
    if isinstance(rows, list) and rows and (isinstance(rows[0], Mapping) or hasattr(rows[0], "_asdict")):
        from howmanyk.io.frames import from_records

        return from_records([row._asdict() if hasattr(row, "_asdict") else row for row in rows])
    return _from_rows(rows, hints)


def _from_rows(rows: Any, hints: Hints) -> Sheet | np.ndarray:
    try:
        array = np.asanyarray(rows)
    except ValueError as error:
        lengths = [np.size(row) for row in rows]
        odd = next((at for at, length in enumerate(lengths) if length != lengths[0]), 0)
        raise InputError(f"row {odd} has {lengths[odd]} values, and row 0 has {lengths[0]}") from error
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2:
        raise InputError(f"the data must have rows and columns; their shape is {array.shape}")
    if array.dtype.kind in "OUS" and array.size:
        from howmanyk.io.frames import from_rows

        return from_rows(np.array(rows, object).reshape(array.shape).tolist(), hints.header)
    if array.dtype.kind not in "biuf" and array.size:
        raise InputError(f"the data must be real numbers; they are {array.dtype}")
    numbers = array.astype(np.float32 if array.dtype.kind == "f" and array.itemsize <= 4 else np.float64, copy=False)
    return np.asarray(np.ma.filled(numbers, np.nan) if hasattr(numbers, "mask") else numbers)
