"""The small network that turns features into probabilities. `training/` fits it, through this same function."""

from functools import cache
from importlib import resources
from itertools import zip_longest
from types import ModuleType
from typing import NamedTuple

import numpy as np

from howmanyk.selection.features import Features

LAYERS = 3
RULED_OUT = -1e4  # the log odds of an invalid candidate; finite, so that gradients are too
NAMES_KEY = "feature_names"  # the one array in the model's file that is not weights
_MOST_DEVIATIONS = 6  # a feature far outside what was seen in training must not swamp the others
_LEAST_LOG_ODDS = -200  # so that no probability is exactly 0

Array = np.ndarray  # in training, JAX's stand-in for it
Weights = dict[str, Array]


class Networks(NamedTuple):
    """An ensemble, and the features that it was fitted to, in order."""

    members: list[Weights]
    feature_names: list[str]


def forward(weights: Weights, values: Array, valid: Array, xp: ModuleType = np) -> tuple[Array, Array]:
    """Log odds for each k and, last, for "beyond the top"; and how well each family's partition fits, [family, k].

    Each candidate has a vector. Every layer updates it with messages from its own family at k - 1 and k + 1, and with
    an aggregate of all families at, beside, above and below its k. `xp` is NumPy, or a library that can stand in.
    """
    top = values.shape[1]
    mask = valid[..., None].astype(np.float32)
    above = np.tri(top, k=-1, dtype=np.float32).T

    def dense(inputs: Array, name: str) -> Array:
        return xp.maximum(inputs @ weights[name] + weights[name + "_bias"], 0)

    def beside(vectors: Array) -> list[Array]:
        edge = xp.zeros_like(vectors[..., :1, :])
        return [xp.concatenate([edge, vectors[..., :-1, :]], -2), xp.concatenate([vectors[..., 1:, :], edge], -2)]

    standardised = (values - weights["center"]) / weights["spread"]
    state = dense(xp.clip(standardised, -_MOST_DEVIATIONS, _MOST_DEVIATIONS), "input")
    for layer in range(LAYERS):
        message = (dense(state, f"message{layer}") * mask).max(axis=0)
        from_above, from_below = xp.log1p(above @ message), xp.log1p(above.T @ message)
        aggregate = xp.concatenate([message, *beside(message), from_above, from_below], -1)
        own = xp.concatenate([state, *beside(dense(state, f"neighbour_message{layer}") * mask)], -1)
        mixed = own @ weights[f"own{layer}"] + aggregate @ weights[f"aggregate{layer}"] + weights[f"own{layer}_bias"]
        state = state + xp.maximum(mixed, 0) @ weights[f"update{layer}"]
    scores = dense(state, "last") @ weights["output"]
    odds, fits, beyond = (xp.where(valid, scores[..., column], RULED_OUT) for column in range(3))
    return xp.concatenate([odds.max(axis=0), beyond.max()[None]]), fits


@cache
def load_networks() -> Networks:
    with resources.files("howmanyk.selection").joinpath("model.npz").open("rb") as file, np.load(file) as stored:
        feature_names = stored[NAMES_KEY].tolist()
        stacked = {name: stored[name].astype(np.float32) for name in stored.files if name != NAMES_KEY}
    members = [{name: values[member] for name, values in stacked.items()} for member in range(len(stacked["center"]))]
    return Networks(members, feature_names)


def predict_k(networks: Networks, features: Features) -> tuple[np.ndarray, np.ndarray]:
    """`forward`'s two results as the members' mean, the first as probabilities."""
    _check_names(networks.feature_names, features.names)
    outputs = [forward(member, features.values, features.valid) for member in networks.members]
    odds = np.array([odds for odds, _ in outputs], np.float64)
    fits = np.array([fits for _, fits in outputs], np.float64)
    probabilities = np.exp(np.maximum(odds - odds.max(axis=1, keepdims=True), _LEAST_LOG_ODDS))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities.mean(axis=0), fits.mean(axis=0)


def _check_names(fitted: list[str], computed: list[str]) -> None:
    """The weights know features only by position, so another order would give wrong answers and no error."""
    for position, (expected, found) in enumerate(zip_longest(fitted, computed)):
        if expected != found:
            raise RuntimeError(
                f"the network was fitted to other features: at position {position} it expects {expected!r}, "
                f"but got {found!r}. Refit it with `python training/train.py`"
            )
