"""The display sample in k clusters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False, kw_only=True)
class Cut:
    k: int
    label: Callable[[np.ndarray], np.ndarray]  # from encoded rows to places in the lists below
    is_compact: bool  # cut into compact segments, with no regard for natural borders
    labels: np.ndarray  # of the display sample; -1 for none
    numbers: list[int]  # the labels that users see
    names: dict[int, str]  # by number
    sizes: list[int]  # in the whole table; estimated, unless this is the answer or the sample is whole
    colours: list[int]  # a cluster keeps the colour of the answer's cluster that it is most like
