"""Turn the chosen candidate into a rule that labels any row."""

import numpy as np

from howmanyk.errors import InputError
from howmanyk.kernels.agreement import adjusted_rand
from howmanyk.kernels.kmeans import kmeans
from howmanyk.kernels.points import Float32Scaler
from howmanyk.selection.assigner import Assigner, MostLikely, NearestCenter, NearestRow, Rule
from howmanyk.selection.candidates import KMEANS, MIXTURE, Candidates, SampleGeometry

_SAME = 0.985  # at this ARI two rules agree, and the simpler one is used


def plain_cut(rows: np.ndarray, k: int, seed: int, threads: int) -> Assigner:
    """k-means on the rows as they were given."""
    by_k = kmeans(rows, np.ones(len(rows)), [k], np.random.default_rng(seed), threads)
    if k not in by_k:
        raise InputError(f"the data have too few distinct rows to form {k} clusters")
    scaler = Float32Scaler.fit(rows)
    return Assigner.fit(scaler, NearestCenter(scaler.transform(by_k[k].centers)), rows, k)


def labeller_for(geometry: SampleGeometry, candidates: Candidates, family: int, k: int) -> Assigner:
    """The simplest rule that reproduces a candidate. Simple rules are quicker, and smoother on new rows."""
    labels, scaler = candidates.labels[family, k - 1], geometry.projection.scaler
    scaled = scaler.transform(geometry.rows)
    centers = np.array([scaled[labels == cluster].mean(axis=0, dtype=np.float64) for cluster in range(k)])
    rules: list[Rule] = [NearestCenter(centers), MostLikely(geometry.projection, candidates.mixtures[k].mixture, k)]
    for rule in rules:
        assigned = rule.assign(scaled)
        if len(np.unique(assigned)) == k and adjusted_rand(assigned, labels, k) >= _SAME:
            break
    else:
        if family == KMEANS:
            means = np.array([geometry.Z[labels == cluster].mean(axis=0) for cluster in range(k)])
            rule = NearestRow(geometry.projection, means, np.arange(k), np.full(k, np.inf))
        elif family != MIXTURE:
            rule = _by_nearest_row(geometry, labels, k)
    return Assigner.fit(scaler, rule, geometry.rows, k)


def _by_nearest_row(geometry: SampleGeometry, labels: np.ndarray, k: int) -> NearestRow:
    """Rows far sparser than their cluster are noise, and anchor nothing."""
    radii = np.exp(geometry.graph.fine.radii)
    usual = np.array([np.quantile(radii[labels == cluster], 0.7) for cluster in range(k)])[labels]
    solid = radii <= 4 * usual
    return NearestRow(
        geometry.projection, geometry.Z[solid], labels[solid].astype(np.intp), np.square(6 * usual[solid])
    )
