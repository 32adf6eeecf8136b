"""How many clusters does my data have?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from howmanyk.errors import InputError

if TYPE_CHECKING:
    from howmanyk.curves import Elbow, elbow
    from howmanyk.estimation import estimate
    from howmanyk.estimator import AutoCluster
    from howmanyk.io.sources import read
    from howmanyk.result import Result
    from howmanyk.sweeps import Sweep, sweep

__version__ = "0.1.0"
__all__ = ["AutoCluster", "Elbow", "InputError", "Result", "Sweep", "elbow", "estimate", "read", "sweep"]

# Loaded on first use, so that importing the package imports neither numba nor scikit-learn.
_HOMES = {
    "AutoCluster": "estimator",
    "Elbow": "curves",
    "Result": "result",
    "Sweep": "sweeps",
    "elbow": "curves",
    "estimate": "estimation",
    "read": "io.sources",
    "sweep": "sweeps",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'howmanyk' has no attribute {name!r}")
    return getattr(import_module(f"howmanyk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
