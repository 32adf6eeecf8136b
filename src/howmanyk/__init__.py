"""How many clusters does my data have?"""

from importlib import import_module
from typing import TYPE_CHECKING

from howmanyk.errors import InputError

if TYPE_CHECKING:
    from howmanyk.curves import Elbow, elbow
    from howmanyk.estimation import estimate
    from howmanyk.estimator import AutoCluster
    from howmanyk.io.sources import read
    from howmanyk.models import Assignment, Model, load
    from howmanyk.result import Result
    from howmanyk.sweeps import Sweep, sweep

__version__ = "0.2.0"
__all__ = [
    "Assignment",
    "AutoCluster",
    "Elbow",
    "InputError",
    "Model",
    "Result",
    "Sweep",
    "elbow",
    "estimate",
    "load",
    "read",
    "sweep",
]

# Loaded on first use, so that importing the package imports neither numba nor scikit-learn.
_HOMES = {
    "Assignment": "models",
    "AutoCluster": "estimator",
    "Elbow": "curves",
    "Model": "models",
    "Result": "result",
    "Sweep": "sweeps",
    "elbow": "curves",
    "estimate": "estimation",
    "load": "models",
    "read": "io.sources",
    "sweep": "sweeps",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'howmanyk' has no attribute {name!r}")
    return getattr(import_module(f"howmanyk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
