"""Fit one network to training examples, with JAX."""

from collections import defaultdict

import jax
import jax.numpy as jnp
import numpy as np
import optax

from howmanyk.selection.candidates import FAMILIES, TOPS
from howmanyk.selection.network import LAYERS, RULED_OUT, forward

WIDTH, MESSAGE_WIDTH, NEIGHBOUR_WIDTH = 48, 24, 12
_BATCH_SIZE = 64  # examples of the first stage; wider ones come in smaller batches
_CANDIDATES_PER_BATCH = _BATCH_SIZE * TOPS[0]
_NOISE = 0.12  # on the features, in standard deviations, so that the model cannot rely on fine detail
_SHARPNESS = 30  # a family whose ARI is 0.1 lower is wanted a twentieth as much
_FAMILY_WEIGHT = 0.5  # the right k matters more than the right family
_SCALING_EXAMPLES = 3000  # enough for each feature's mean and spread
_LEAST_SPREAD = 0.05  # a nearly constant feature must not be blown up
_HIDING_SPREAD = 6e4  # dividing by this leaves nothing of a feature, and it still fits float16
_MOST_NOISE_SPREAD = 9  # so that a hidden feature's noise is hidden too


def _initial_weights(inputs, rng):
    shapes = {"input": (inputs, WIDTH), "last": (WIDTH, WIDTH), "output": (WIDTH, 3)}
    for layer in range(LAYERS):
        shapes |= {
            f"message{layer}": (WIDTH, MESSAGE_WIDTH),
            f"neighbour_message{layer}": (WIDTH, NEIGHBOUR_WIDTH),
            f"own{layer}": (WIDTH + 2 * NEIGHBOUR_WIDTH, WIDTH),
            f"aggregate{layer}": (5 * MESSAGE_WIDTH, WIDTH),
            f"update{layer}": (WIDTH, WIDTH),
        }
    weights = {}
    for name, shape in shapes.items():
        if name.startswith(("update", "aggregate", "output")):  # these start small, so that each layer changes little
            weights[name] = rng.normal(0, 0.3 / shape[0] ** 0.5, shape)
        else:
            weights[name] = rng.normal(0, 1 / shape[0] ** 0.5, shape)
            weights[f"{name}_bias"] = np.zeros(shape[1])
    return {name: jnp.asarray(values, jnp.float32) for name, values in weights.items()}


def _loss(weights, values, valid, answer, recovery):
    """The answer's log loss, plus that of the best family at each k that comes near the truth."""
    odds, fits = forward(weights, values, valid, jnp)
    wanted = jax.nn.softmax(jnp.where(valid, _SHARPNESS * recovery, RULED_OUT), axis=0)
    best = jnp.where(valid, recovery, 0).max(axis=0)
    matters = jnp.where(answer > 0, best**4, 0)  # with one cluster, there is no partition to choose
    choice = -(wanted * jax.nn.log_softmax(fits, axis=0)).sum(axis=0) @ matters / (matters.sum() + 0.5)
    return -jax.nn.log_softmax(odds)[answer] + _FAMILY_WEIGHT * choice


def _batches(examples, rng):
    """Examples of like size together. Those of very few rows are padded with invalid candidates."""
    by_top = defaultdict(list)
    for index in rng.permutation(len(examples)):
        by_top[min(top for top in TOPS if top >= examples[index].valid.shape[1])].append(index)
    batches = []
    for top, indices in by_top.items():
        size = max(1, _CANDIDATES_PER_BATCH // top)
        batches += [(top, indices[start : start + size]) for start in range(0, len(indices) - size + 1, size)]
    return [batches[index] for index in rng.permutation(len(batches))]


def _stacked(examples, top):
    def padded(array):
        if array.shape[1] == top:
            return array
        return np.pad(array, [(0, 0), (0, top - array.shape[1]), (0, 0)][: array.ndim])

    values = np.array([padded(one.values) for one in examples])
    valid = np.array([padded(one.valid) for one in examples])
    recovery = np.array([padded(one.recovery) for one in examples])
    answers = np.array([top if one.answer == one.valid.shape[1] else one.answer for one in examples])
    return values, valid, answers, recovery.astype(np.float32)


def fit(examples, epochs, seed, hidden=()):
    """One member's weights. The features at the `hidden` positions are withheld from it."""
    rng = np.random.default_rng(seed)
    some = np.concatenate([one.values[one.valid] for one in examples[:_SCALING_EXAMPLES]]).astype(np.float32)
    spread = np.maximum(some.std(axis=0), _LEAST_SPREAD)
    spread[list(hidden)] = _HIDING_SPREAD
    scales = {"center": some.mean(axis=0), "spread": spread}
    weights = _initial_weights(len(spread), rng)
    steps = epochs * len(_batches(examples, rng))
    rate = optax.warmup_cosine_decay_schedule(
        init_value=0, peak_value=4e-3, warmup_steps=min(200, steps // 2), decay_steps=steps, end_value=2e-5
    )
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(rate, weight_decay=0.1))
    # Noise is drawn once, and each batch takes a slice of it from a random start.
    starts, longest = 14 * _CANDIDATES_PER_BATCH, (len(FAMILIES) + 1) * _CANDIDATES_PER_BATCH
    noise = rng.standard_normal((starts + longest, len(spread)), np.float32)
    noise = noise * _NOISE * np.minimum(spread, _MOST_NOISE_SPREAD)

    @jax.jit
    def train_step(weights, state, noise, start, values, *rest):
        values = values + jax.lax.dynamic_slice_in_dim(noise, start, values[..., 0].size).reshape(values.shape)
        losses = jax.vmap(_loss, (None, 0, 0, 0, 0))
        gradient = jax.grad(lambda w: losses(w | scales, values, *rest).sum() / _BATCH_SIZE)(weights)
        change, state = optimiser.update(gradient, state, weights)
        return optax.apply_updates(weights, change), state

    state, noise = optimiser.init(weights), jnp.asarray(noise)
    for _ in range(epochs):
        for top, indices in _batches(examples, rng):
            batch = _stacked([examples[index] for index in indices], top)
            weights, state = train_step(weights, state, noise, rng.integers(starts), *batch)
    return {name: np.asarray(values) for name, values in (weights | scales).items()}
