"""From a sample of rows to a probability for each k, and the partition behind the answer."""

from dataclasses import dataclass

import numpy as np

from howmanyk.preprocessing.prepare import Prepared
from howmanyk.progress import Report
from howmanyk.selection.assigner import Assigner
from howmanyk.selection.candidates import KMEANS, MIXTURE, TOPS, Candidates, SampleGeometry, propose, widths
from howmanyk.selection.features import Features, compute_features
from howmanyk.selection.network import load_networks, predict_k
from howmanyk.selection.partition import labeller_for, plain_cut
from howmanyk.selection.reasons import other_levels, reasons_for
from howmanyk.wording import counted

_WIDEN = 0.08  # the probability of "beyond the top" at which the search goes on
_PLAUSIBLE = 0.05
_DOUBT = 0.01  # real data can be unlike anything simulated, so this much is spread over every k
_DOUBT_IN_ROWS = 3  # and this many rows' share more, since a small table proves less


@dataclass(frozen=True)
class Posterior:
    """The model's view of a sample. It does not depend on the range of k that was asked for."""

    geometry: SampleGeometry
    candidates: Candidates
    evidence: Features
    shares: np.ndarray  # [k - 1]
    families: np.ndarray  # [k - 1], the family whose partition fits best

    @property
    def k(self) -> int:
        return int(self.shares.argmax()) + 1


@dataclass(frozen=True)
class Verdict:
    k: int
    probabilities: dict[int, float]
    labeller: Assigner
    reasons: list[str]
    levels: list[int]
    notes: list[str]
    posterior: Posterior | None = None


def weigh_sample(sample: np.ndarray, distinct_rows: int, seed: int, threads: int, report: Report) -> Posterior:
    rng = np.random.default_rng(seed)
    geometry = SampleGeometry.of(sample, rng, threads)
    for top in widths(geometry):
        report(f"posterior k = 1 to {top}")
        candidates = propose(geometry, top, rng, threads)
        evidence = compute_features(geometry, candidates)
        shares, fits = predict_k(load_networks(), evidence)
        if shares[-1] < _WIDEN:
            break
    ks = np.arange(1, top + 1)
    possible = evidence.valid.any(axis=0) & (ks <= distinct_rows)
    within, spread = shares[:-1] * possible, possible / ks**2
    doubt = min(0.4, _DOUBT + _DOUBT_IN_ROWS / geometry.points.size)
    within = (1 - doubt) * within / within.sum() + doubt * spread / spread.sum()
    if top == TOPS[-1] and (shares[-1] > 0.5 or within.argmax() >= 0.9 * top):
        within = ks**8.0 * possible / (ks**8.0 * possible).sum()  # the search has run out: nothing singles out one k
    return Posterior(geometry, candidates, evidence, within, fits.argmax(axis=0))


def decide(prepared: Prepared, ks: list[int] | None, seed: int, threads: int, report: Report) -> Verdict:
    if (prepared.sample == prepared.sample[0]).all():
        k = ks[0] if ks else 1
        return Verdict(k, {1: 1.0}, plain_cut(prepared.sample, k, seed, threads), ["The rows are all alike."], [], [])
    posterior = weigh_sample(prepared.sample, prepared.distinct_rows, seed, threads, report)
    candidates, free = posterior.candidates, posterior.k
    allowed = [k for k in ks or [free] if k <= prepared.distinct_rows]
    shares = dict.fromkeys(allowed, 0.0) | {k: float(share) for k, share in enumerate(posterior.shares, 1)}
    k = free if free in allowed else _best_within(posterior, {k: shares[k] for k in allowed})
    labeller, notes = labeller_at(posterior, prepared.exact_sample, k, seed, threads)
    if prepared.rival:
        scale, sample = prepared.rival
        if (other := weigh_sample(sample, prepared.distinct_rows, seed, threads, report).k) != free:
            notes.append(f"The choice of scale matters here: with `--scale {scale}` the likeliest k is {other}.")
    if len(prepared.sample) < prepared.distinct_rows:
        notes.append(f"The verdict rests on a sample of {len(prepared.sample):,} rows; every row is labelled.")
    reasons = reasons_for(candidates, posterior.evidence, posterior.families, free)
    levels = other_levels(candidates, posterior.families, posterior.shares, k) if k == free else []
    return Verdict(
        k,
        dict(sorted(shares.items())),
        labeller,
        reasons,
        levels,
        _on_levels(k, levels) + _notes(posterior, k) + notes,
        posterior,
    )


def labeller_at(
    posterior: Posterior, sample: np.ndarray, k: int, seed: int, threads: int
) -> tuple[Assigner, list[str]]:
    """The partition that the evidence supports, or a plain cut where it supports none."""
    exact = sample[posterior.geometry.kept]
    if k == 1 or (k <= len(posterior.shares) and posterior.shares[k - 1] > (0 if posterior.k > 1 else _PLAUSIBLE)):
        family = int(posterior.families[k - 1])
        labeller = labeller_for(posterior.geometry, posterior.candidates, family, k)
        if np.isin(np.arange(k), labeller.label(exact)).all():  # a cluster may have lived on the dither alone
            how = "a mixture of groups with their own shapes" if family == MIXTURE else "joining pieces of dense rows"
            note = f"Plain k-means would cut these clusters wrongly; the labels come from {how}."
            return labeller, [note] if posterior.candidates.agreement(family, k)[KMEANS] < 0.85 else []
    enough = len(np.unique(exact, axis=0)) >= k
    return plain_cut(exact if enough else sample, k, seed, threads), []


def _best_within(posterior: Posterior, shares: dict[int, float]) -> int:
    """The k to use when the likeliest is not allowed: a likely one, or else the most natural cut."""
    likeliest = max(shares, key=shares.__getitem__)
    searched = [k for k in shares if 1 < k <= posterior.candidates.top]
    if shares[likeliest] >= _PLAUSIBLE or not searched:
        return likeliest if searched else min(shares, key=lambda k: abs(k - posterior.k))
    if min(shares) > posterior.k > 1:
        return min(shares)
    if posterior.k > 1:
        separations = posterior.evidence.values[..., posterior.evidence.names.index("valley/separation least")]
        return max(searched, key=lambda k: separations[posterior.families[k - 1], k - 1] + np.log(k))
    ratios = posterior.evidence.values[KMEANS, :, posterior.evidence.names.index("compactness/drop_ratio")]
    return max(searched, key=lambda k: ratios[k - 1])


def _on_levels(k: int, levels: list[int]) -> list[str]:
    return [
        f"The {k} clusters form {level} larger groups." if level < k else f"The {k} clusters may divide into {level}."
        for level in levels
    ]


def _notes(posterior: Posterior, k: int) -> list[str]:
    (size, width), free = posterior.geometry.rows.shape, posterior.k
    notes = []
    if k != free and free == 1:
        notes.append(
            f"The data have no natural clusters, so these {k} segments are only a cut of one continuous group."
        )
    elif k != free:
        side = "beyond" if free > k else "below"
        notes.append(
            f"The data point to {counted(free, 'cluster')}, {side} the {k} chosen and outside the range asked for."
        )
    if free >= 0.9 * TOPS[-1]:
        notes.append(
            f"The search stops at k = {posterior.candidates.top}, and the data may have more clusters than that."
        )
    if size < max(30, width + 1):
        notes.append(
            f"The rows are few ({size}, for {counted(width, 'column')}), so only very clear clusters can show."
        )
    return notes
