"""What the network makes of one draw of the sample."""

from dataclasses import dataclass

import numpy as np

from howmanyk.context import Context
from howmanyk.preprocessing.fitting import Sample
from howmanyk.selection.candidates import TOPS, Candidates, SampleGeometry, is_left_to_communities, propose, widths
from howmanyk.selection.features import Features, compute_features
from howmanyk.selection.network import load_networks, predict_k

_WIDEN = 0.08  # the probability of "beyond the top" at which the search goes on
_WIDEN_FAR = 0.5  # the same past the second stage, which is slow, and seldom pays unless the clusters are clear


@dataclass(frozen=True, kw_only=True)
class Prediction:
    geometry: SampleGeometry
    candidates: Candidates
    features: Features
    probabilities: np.ndarray  # [k - 1]
    beyond: float  # the part of them that is for k past the top, and was put just under it
    fits: np.ndarray  # [family, k - 1], the log odds that its partition is the best at that k
    has_run_out: bool  # there are more clusters than the search can count

    @classmethod
    def of(cls, sample: Sample, context: Context) -> "Prediction":
        return cls.on(SampleGeometry.of(sample.dithered, context.threads), sample, context)

    @classmethod
    def on(cls, geometry: SampleGeometry, sample: Sample, context: Context) -> "Prediction":
        rng = np.random.default_rng(context.seed)
        for top in widths(geometry):
            context.report(f"weighing k = 1 to {top}")
            candidates = propose(geometry, top, rng, context.threads)
            features = compute_features(geometry, candidates, sample.origin)
            predicted, fits = predict_k(load_networks(), features)
            needed = _WIDEN if top < TOPS[1] or geometry.graph.dimension < 4 else _WIDEN_FAR
            if predicted[-1] < needed or is_left_to_communities(geometry, candidates):
                break
        possible = features.valid.any(axis=0) & (np.arange(1, top + 1) <= sample.distinct_rows)
        probabilities = predicted[:-1] * possible
        probabilities[1:] += (predicted[-1] * possible * (np.arange(top) >= 0.7 * top) / (0.3 * top))[1:]
        return cls(
            geometry=geometry,
            candidates=candidates,
            features=features,
            probabilities=probabilities / probabilities.sum(),
            beyond=float(predicted[-1]),
            fits=fits,
            has_run_out=top == TOPS[-1] and bool(predicted[-1] > 0.5 or predicted[:-1].argmax() >= 0.9 * top),
        )

    @property
    def k(self) -> int:
        """By the network alone, which is quick. Whether there are any clusters is decided before how many."""
        return 1 if self.probabilities[0] >= 0.5 else int(self.probabilities[1:].argmax()) + 2

    @property
    def families(self) -> np.ndarray:
        """[k - 1], the family whose partition fits best."""
        return self.fits.argmax(axis=0)

    def feature(self, name: str) -> np.ndarray:
        """[family, k - 1]"""
        return self.features.values[..., self.features.names.index(name)]
