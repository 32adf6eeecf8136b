"""Matrix products that leave the other cores free.

Once BLAS has used its own threads, they spin for a while, and halve the speed of the kernels that
come next. Limiting them would change the whole process. So a modest product is cut into pieces too small to wake them.
"""

import itertools
import math

import numpy as np

_PIECE = 2**18  # multiplications; up to here OpenBLAS stays on the calling thread
_WORTH_THREADS = 2**27


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`a @ b`, for two matrices."""
    sides = [*a.shape, b.shape[1]]
    if math.prod(sides) > _WORTH_THREADS:
        return a @ b
    if np.may_share_memory(a, b):  # NumPy would call the symmetric routine, which takes to threads sooner
        b = b.copy(order="K")
    if math.prod(sides) <= _PIECE:
        return a @ b
    while math.prod(sides) > _PIECE:
        sides[sides.index(max(sides))] = (max(sides) + 1) // 2
    rows, inner, columns = (
        [slice(start, start + side) for start in range(0, whole, side)]
        for side, whole in zip(sides, [*a.shape, b.shape[1]], strict=True)
    )
    found = np.empty((len(a), b.shape[1]), np.result_type(a, b))
    for row, column in itertools.product(rows, columns):
        piece = np.matmul(a[row, inner[0]], b[inner[0], column], out=found[row, column])
        for part in inner[1:]:
            piece += a[row, part] @ b[part, column]
    return found
