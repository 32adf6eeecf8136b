"""Methods that cluster again and again: on noise, on halves of the rows, or on bootstrap samples."""

from collections.abc import Callable
from itertools import pairwise
from numbers import Integral

import numpy as np

from howmanyk.errors import InputError
from howmanyk.kernels.agreement import best_jaccard, contingency
from howmanyk.kernels.clusterers import Clusterer
from howmanyk.kernels.partitions import Partitions
from howmanyk.methods.scores import Scores
from howmanyk.notes import Note
from howmanyk.threads import run_each

RESAMPLED_ROWS = 10_000
Trial = Callable[[Clusterer, np.random.Generator, int], np.ndarray]


def _repeat(partitions: Partitions, trial: Trial, resamples: int) -> np.ndarray:
    clusterer = partitions.clusterer
    if clusterer is None:
        raise InputError("this method clusters the data again, which labels made elsewhere cannot do; pass `clusterer`")
    if not isinstance(resamples, Integral) or resamples < 2:
        raise InputError(f"resamples must be a whole number from 2 up; got {resamples!r}")
    seeds = np.random.default_rng([partitions.context.seed, 1]).integers(2**31, size=resamples).tolist()
    threads = clusterer.threads(partitions.context.threads)
    return np.array(run_each(lambda seed: trial(clusterer, np.random.default_rng(seed), seed), seeds, threads))


def _ks_for(partitions: Partitions, rows: int) -> list[int]:
    ks = [k for k in partitions.ks if k < rows]
    if not ks:
        raise InputError(f"the rows are too few to resample for k = {partitions.ks[0]}")
    return ks


def gap(partitions: Partitions, reference: str = "principal", resamples: int = 30) -> Scores:
    """How far log W(k) lies below that of uniform noise, in a box along the columns or along the principal axes."""
    if reference not in ("principal", "columns"):
        raise InputError(f"reference must be 'principal' or 'columns'; got {reference!r}")
    rows, notes = partitions.unweighted(RESAMPLED_ROWS)
    X = partitions.X[rows] - partitions.X[rows].mean(axis=0, dtype=np.float64)
    unit = float(np.abs(X).max())
    W = partitions.inertia
    ks = [k for k in partitions.by_k if k < len(rows) and W[k] > 0]
    if not ks:
        return Scores({})
    X /= unit
    axes = np.linalg.eigh(X.T @ X)[1] if reference == "principal" else None
    sides = np.ptp(X if axes is None else X @ axes, axis=0)

    def trial(clusterer: Clusterer, rng: np.random.Generator, seed: int) -> np.ndarray:
        noise = rng.random(X.shape) * sides  # turning it back would change no distance
        return np.log(clusterer.refit(noise, ks, seed).inertia)

    logs = _repeat(partitions, trial, resamples) + 2 * np.log(unit) + np.log(partitions.weights.sum() / len(rows))
    expected = dict(zip(ks, logs.mean(axis=0).tolist(), strict=True))
    errors = dict(zip(ks, logs.std(axis=0) * np.sqrt(1 + 1 / resamples), strict=True))
    gaps = {k: expected[k] - np.log(W[k]) for k in ks if k in partitions.ks}
    return Scores(gaps, {k: errors[k] for k in gaps}, {"expected_log_inertia": expected}, notes)


def first_within_one_error(scores: Scores) -> int | None:
    ks, gaps = list(scores.values), scores.values
    return next((k for k, after in pairwise(ks) if gaps[k] >= gaps[after] - scores.errors[after]), None)


def prediction_strength(partitions: Partitions, resamples: int = 10) -> Scores:
    """In the worst cluster of one half of the rows, the share of pairs that the other half's clusters keep together."""
    rows, notes = partitions.unweighted(RESAMPLED_ROWS)
    ks = _ks_for(partitions, len(rows) // 2)

    def trial(clusterer: Clusterer, rng: np.random.Generator, seed: int) -> np.ndarray:
        halves = [partitions.X[half] for half in np.array_split(rng.permutation(rows), 2)]
        fits = [clusterer.refit(halves[side], ks, seed, halves[1 - side]) for side in (0, 1)]
        strengths = []
        for side in (0, 1):
            tables = contingency(fits[side].labels, fits[1 - side].predicted, ks[-1])
            sizes = tables.sum(axis=2)
            kept = (tables * (tables - 1)).sum(axis=2) / np.maximum(sizes * (sizes - 1), 1)
            worst = np.where(sizes > 1, kept, 1).min(axis=1)
            strengths.append(worst * (np.count_nonzero(sizes, axis=1) == ks))
        return np.mean(strengths, axis=0)

    return _averaged(ks, _repeat(partitions, trial, resamples), notes)


def stability(partitions: Partitions, resamples: int = 30) -> Scores:
    """Each cluster's mean Jaccard similarity to its best match in a bootstrap sample. The score is the worst one's."""
    rows, notes = partitions.unweighted(RESAMPLED_ROWS)
    ks = _ks_for(partitions, len(rows) // 3)
    labels = np.array([partitions.by_k[k].labels_at(rows) for k in ks])

    def trial(clusterer: Clusterer, rng: np.random.Generator, seed: int) -> np.ndarray:
        drawn = np.unique(rng.integers(len(rows), size=len(rows)))  # repeats would act as tiny clusters
        return best_jaccard(labels[:, drawn], clusterer.refit(partitions.X[rows[drawn]], ks, seed).labels, ks[-1])

    jaccards = _repeat(partitions, trial, resamples)
    means = {k: jaccards[:, at, :k].mean(axis=0) for at, k in enumerate(ks)}
    worst = np.column_stack([jaccards[:, at, means[k].argmin()] for at, k in enumerate(ks)])
    scores = _averaged(ks, worst, notes)
    scores.details["jaccard"] = {k: values.tolist() for k, values in means.items()}
    return scores


def _averaged(ks: list[int], trials: np.ndarray, notes: list[Note]) -> Scores:
    means, errors = trials.mean(axis=0), trials.std(axis=0, ddof=1) / np.sqrt(len(trials))
    return Scores(dict(zip(ks, means, strict=True)), dict(zip(ks, errors, strict=True)), notes=notes)
