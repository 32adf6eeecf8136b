"""The small network that weighs the evidence. `training/` fits it, through this same function."""

from functools import cache
from importlib import resources
from typing import Any

import numpy as np

LAYERS = 3
RULED_OUT = -1e4


def forward(weights: dict[str, Any], values: Any, valid: Any, xp: Any = np) -> tuple[Any, Any]:
    """Log odds for each k and, last, for "beyond the top"; and how well each family's partition fits, [family, k].

    Each candidate has a vector. In every layer it hears from its own family at k - 1 and k + 1, and from all families
    at, beside, above and below its k. `xp` is NumPy, or a library that can stand in for it.
    """
    top = values.shape[1]
    mask = valid[..., None].astype(np.float32)
    above = np.tri(top, k=-1, dtype=np.float32).T

    def dense(inputs: Any, name: str) -> Any:
        return xp.maximum(inputs @ weights[name] + weights[name + "_bias"], 0)

    def beside(vectors: Any) -> list[Any]:
        edge = xp.zeros_like(vectors[..., :1, :])
        return [xp.concatenate([edge, vectors[..., :-1, :]], -2), xp.concatenate([vectors[..., 1:, :], edge], -2)]

    state = dense(xp.clip((values - weights["center"]) / weights["spread"], -6, 6), "input")
    for layer in range(LAYERS):
        told = (dense(state, f"tell{layer}") * mask).max(axis=0)
        heard = xp.concatenate([told, *beside(told), xp.log1p(above @ told), xp.log1p(above.T @ told)], -1)
        own = xp.concatenate([state, *beside(dense(state, f"pass{layer}") * mask)], -1)
        mixed = xp.maximum(
            own @ weights[f"own{layer}"] + heard @ weights[f"hear{layer}"] + weights[f"own{layer}_bias"], 0
        )
        state = state + mixed @ weights[f"update{layer}"]
    scores = dense(state, "last") @ weights["output"]
    odds, fits = (xp.where(valid, scores[..., column], RULED_OUT) for column in (0, 1))
    beyond = xp.where(valid, scores[..., 2], RULED_OUT).max()
    return xp.concatenate([odds.max(axis=0), beyond[None]]), fits


@cache
def load_networks() -> list[dict[str, np.ndarray]]:
    with resources.files("howmanyk.selection").joinpath("model.npz").open("rb") as file, np.load(file) as stored:
        stacked = {name: stored[name].astype(np.float32) for name in stored.files}
    return [{name: values[member] for name, values in stacked.items()} for member in range(len(stacked["center"]))]


def predict_k(
    members: list[dict[str, np.ndarray]], values: np.ndarray, valid: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`forward`'s two results as the members' mean, the first as probabilities."""
    odds, fits = (
        np.array(part, np.float64) for part in zip(*(forward(one, values, valid) for one in members), strict=True)
    )
    shares = np.exp(np.maximum(odds - odds.max(axis=1, keepdims=True), -200))
    return (shares / shares.sum(axis=1, keepdims=True)).mean(axis=0), fits.mean(axis=0)
