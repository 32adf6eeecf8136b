"""What a model needs and cannot hold as data: a sentence model, or a function of the caller's."""

import pickle
from collections.abc import Callable
from typing import Any


class Plugin:
    """A saved model keeps only its name, and a function has none."""

    def __init__(self, name: str | None, function: Callable[..., Any] | None = None) -> None:  # Any: each has its own
        self.name = name
        self.function = function

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A result can be pickled even if the caller's function cannot."""
        return type(self), (self.name, self.function if can_be_pickled(self.function) else None)

    def __deepcopy__(self, memo: object) -> "Plugin":
        return self


def can_be_pickled(value: object) -> bool:
    try:
        pickle.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return True
