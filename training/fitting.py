"""Fit one network to lessons, with JAX."""

from collections import defaultdict

import jax
import jax.numpy as jnp
import numpy as np
import optax

from howmanyk.selection.candidates import TOPS
from howmanyk.selection.network import LAYERS, RULED_OUT, forward

WIDTH, TOLD, PASSED = 48, 24, 12
_CANDIDATES_PER_BATCH = 64 * 14
_NOISE = 0.12  # on the evidence, in standard deviations, so that the model cannot lean on fine detail


def _fresh(inputs, rng):
    shapes = {"input": (inputs, WIDTH), "last": (WIDTH, WIDTH), "output": (WIDTH, 3)}
    for layer in range(LAYERS):
        shapes |= {
            f"tell{layer}": (WIDTH, TOLD),
            f"pass{layer}": (WIDTH, PASSED),
            f"own{layer}": (WIDTH + 2 * PASSED, WIDTH),
            f"hear{layer}": (5 * TOLD, WIDTH),
            f"update{layer}": (WIDTH, WIDTH),
        }
    quiet = ("update", "hear", "output")
    weights = {
        n: rng.normal(0, (0.3 if n.startswith(quiet) else 1) / shape[0] ** 0.5, shape) for n, shape in shapes.items()
    }
    weights |= {f"{name}_bias": np.zeros(shape[1]) for name, shape in shapes.items() if not name.startswith(quiet)}
    return {name: jnp.asarray(values, jnp.float32) for name, values in weights.items()}


def _loss(weights, values, valid, answer, recovery):
    """The answer's surprise, plus that of the best family at each k that comes near the truth."""
    odds, fits = forward(weights, values, valid, jnp)
    wanted = jax.nn.softmax(jnp.where(valid, 30 * recovery, RULED_OUT), axis=0)
    matters = jnp.where(valid, recovery, 0).max(axis=0) ** 4 * (answer > 0)
    choice = -(wanted * jax.nn.log_softmax(fits, axis=0)).sum(axis=0) @ matters / (matters.sum() + 0.5)
    return -jax.nn.log_softmax(odds)[answer] + 0.5 * choice


def _batches(lessons, rng):
    """Lessons of like size together. Those of very few rows are padded with invalid candidates."""
    by_top = defaultdict(list)
    for index in rng.permutation(len(lessons)):
        by_top[min(top for top in TOPS if top >= lessons[index].valid.shape[1])].append(index)
    batches = []
    for top, indices in by_top.items():
        size = max(1, _CANDIDATES_PER_BATCH // top)
        batches += [(top, indices[start : start + size]) for start in range(0, len(indices) - size + 1, size)]
    return [batches[index] for index in rng.permutation(len(batches))]


def _stacked(lessons, top):
    def padded(array):
        return (
            array if array.shape[1] == top else np.pad(array, [(0, 0), (0, top - array.shape[1]), (0, 0)][: array.ndim])
        )

    values, valid, recovery = (
        np.array([padded(getattr(one, part)) for one in lessons]) for part in ("values", "valid", "recovery")
    )
    answers = np.array([top if one.answer == one.valid.shape[1] else one.answer for one in lessons])
    return values, valid, answers, recovery.astype(np.float32)


def fit(lessons, epochs, seed, hidden=()):
    """One member's weights. The evidence at the `hidden` positions is withheld from it."""
    rng = np.random.default_rng(seed)
    some = np.concatenate([lesson.values[lesson.valid] for lesson in lessons[:3000]]).astype(np.float32)
    spread = np.maximum(some.std(axis=0), 0.05)
    spread[list(hidden)] = 6e4
    scales = {"center": some.mean(axis=0), "spread": spread}
    weights = _fresh(len(spread), rng)
    steps = epochs * len(_batches(lessons, rng))
    rate = optax.warmup_cosine_decay_schedule(0, 4e-3, min(200, steps // 2), steps, 2e-5)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(rate, weight_decay=0.1))
    noise = rng.standard_normal((20 * _CANDIDATES_PER_BATCH, len(spread)), np.float32) * _NOISE * np.minimum(spread, 9)

    @jax.jit
    def improve(weights, state, noise, start, values, *rest):
        values = values + jax.lax.dynamic_slice_in_dim(noise, start, values[..., 0].size).reshape(values.shape)
        losses = jax.vmap(_loss, (None, 0, 0, 0, 0))
        gradient = jax.grad(lambda w: losses(w | scales, values, *rest).sum() / 64)(weights)
        change, state = optimiser.update(gradient, state, weights)
        return optax.apply_updates(weights, change), state

    state, noise = optimiser.init(weights), jnp.asarray(noise)
    for _ in range(epochs):
        for top, indices in _batches(lessons, rng):
            batch = _stacked([lessons[index] for index in indices], top)
            weights, state = improve(weights, state, noise, rng.integers(14 * _CANDIDATES_PER_BATCH), *batch)
    return {name: np.asarray(values) for name, values in (weights | scales).items()}
