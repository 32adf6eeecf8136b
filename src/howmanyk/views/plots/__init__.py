"""Matplotlib pictures. Each takes `ax=` and returns the axes that it drew on."""

import os
from importlib.util import find_spec

# Jupyter names its own backend for every program that it starts. Matplotlib cannot be imported if that one is absent.
if os.environ.get("MPLBACKEND", "").endswith("inline") and not find_spec("matplotlib_inline"):
    _backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib  # noqa: F401
    finally:
        os.environ["MPLBACKEND"] = _backend
