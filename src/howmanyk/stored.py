"""The base of everything that goes into a saved model.

The names of these classes' fields, and their tags, are the file's format. See docs/contributing.md before changing one.
"""

import msgspec
import numpy as np


class Stored(msgspec.Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """Arrays must be finite float64, so that a loaded model computes exactly as the fitted one did."""


def check(condition: bool | np.bool_, problem: str) -> None:
    """The kernels trust their arguments, so a loaded model is checked before any of them sees it."""
    if not condition:
        raise ValueError(problem)


def check_shape(name: str, array: np.ndarray, *shape: int) -> None:
    check(array.shape == shape, f"`{name}` has the shape {array.shape}, where {shape} is needed")
