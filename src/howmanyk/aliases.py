"""Names for the types that users pass, and for those of libraries that are slow to import."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import IO, TYPE_CHECKING, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import dask.array
    import dask.dataframe
    import pandas
    import pyarrow
    import scipy.sparse


class Estimator(Protocol):
    def fit(self, X: np.ndarray, /) -> object: ...


class Encodes(Protocol):
    def encode(self, texts: list[str], /) -> ArrayLike: ...


ArrowArray: TypeAlias = "pyarrow.Array | pyarrow.ChunkedArray"
ArrowTable: TypeAlias = "pyarrow.Table"
SparseMatrix: TypeAlias = "scipy.sparse.csr_array"
DaskCollection: TypeAlias = "dask.array.Array | dask.dataframe.DataFrame | dask.dataframe.Series"
Labels: TypeAlias = "np.ndarray | dask.array.Array | dask.dataframe.Series"

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = (
    "FilePath | IO[bytes] | IO[str] | ArrayLike | Mapping[str, ArrayLike] | Iterable[object]"
    " | pandas.DataFrame | ArrowTable | SparseMatrix | DaskCollection"
)
ColumnNames: TypeAlias = str | int | Iterable[str | int]
Metric: TypeAlias = str | Callable[[np.ndarray, np.ndarray], float]
AnyClusterer: TypeAlias = Estimator | Callable[[np.ndarray, int], ArrayLike]
AnyEmbedder: TypeAlias = FilePath | Encodes | Callable[[list[str]], ArrayLike]
Seed: TypeAlias = "int | np.random.Generator | np.random.RandomState | None"
