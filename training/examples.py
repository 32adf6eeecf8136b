"""Run simulated tables through the product's own steps, and keep the features with the right answer."""

import multiprocessing
import os
from typing import NamedTuple

import numpy as np
from simulator import TEXTS, simulate

from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.dataset import Dataset
from howmanyk.io.sources import read
from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.preprocessing.choices import Options
from howmanyk.preprocessing.fitting import preprocess
from howmanyk.selection.candidates import SampleGeometry, is_left_to_communities, propose, widths
from howmanyk.selection.features import Features, compute_features

_LEAST_RECOVERY = 0.4  # if no candidate gets this ARI, the corruptions have destroyed the clusters
_LEAST_TEXT_RECOVERY = 0.15  # texts are not corrupted, and their topics are real even where the candidates do badly
_NEEDLESS_WIDENING = 0.06  # the real search sometimes widens for nothing, so the network must see that too


class TrainingExample(NamedTuple):
    family: str
    values: np.ndarray
    valid: np.ndarray
    answer: int  # k - 1, or the top k for "beyond"
    recovery: np.ndarray  # [family, k - 1], each candidate's ARI against the truth

    def features(self, names):
        """The names are kept once for all examples, to save memory."""
        return Features(names=names, values=self.values.astype(np.float32), valid=self.valid)


def examples_from(seed, families):
    """One example for each stage of the search that this table needs, and the names of the features."""
    family, X, truth = simulate(seed, families)
    k, rng = truth.max() + 1, np.random.default_rng(seed)
    context = Context(seed)
    options = Options(metric="cosine" if family == "word weights" and rng.random() < 0.9 else "euclidean")
    try:
        choices = preprocess(Dataset.open(read(X, n_jobs=1), context), options, context)
    except InputError:  # such as a table whose few columns are all constant
        return [], None
    prepared = max(choices, key=lambda one: len(one.categories))
    if prepared.sample.distinct_rows < 2:
        return [], None
    geometry = SampleGeometry.of(prepared.sample.dithered, 1)
    truth = truth[prepared.sample_rows][geometry.kept]
    if len(np.unique(truth[truth >= 0])) < k:  # a whole group was so far out and so small that it counts as outliers
        return [], None
    examples, tops = [], widths(geometry)
    least = _LEAST_TEXT_RECOVERY if family in TEXTS else _LEAST_RECOVERY
    for top in tops:
        candidates = propose(geometry, top, rng, 1)
        features = compute_features(geometry, candidates, prepared.sample.origin)
        recovery = adjusted_rand(candidates.labels[..., truth >= 0], truth[truth >= 0], max(top, k))
        beyond = k >= top - 1 and top < tops[-1]
        if not beyond and (k > top or recovery[features.valid[:, k - 1], k - 1].max(initial=0) < least):
            return [], None
        examples.append(
            TrainingExample(
                family=family,
                values=features.values.astype(np.float16),
                valid=features.valid,
                answer=top if beyond else k - 1,
                recovery=recovery.astype(np.float16),
            )
        )
        if is_left_to_communities(geometry, candidates):
            break
        if not beyond and (top > tops[0] or rng.random() > _NEEDLESS_WIDENING):
            break
    return examples, features.names


def make_examples(seeds, families):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the workers already fill the cores
    with multiprocessing.get_context("spawn").Pool() as pool:
        outcomes = pool.starmap(examples_from, [(seed, families) for seed in seeds], chunksize=50)
    feature_names = next(names for _, names in outcomes if names)
    return [example for examples, _ in outcomes for example in examples], feature_names
