"""The network's inputs, for every candidate partition. None depends on the data's units.

The bare numbers here only bring a feature to an even scale or keep it finite. The network was fitted with them, so
changing one means refitting it.
"""

from dataclasses import dataclass

import numpy as np

from howmanyk.preprocessing.fitting import Origin
from howmanyk.selection.candidates import FAMILIES, KMEANS, MIXTURE, Candidates, SampleGeometry, hard_log_likelihood
from howmanyk.selection.gaussians import FULL_AXES
from howmanyk.selection.measures import CONDUCTANCE, MEASURES, ROWS, SQUARES

Named = dict[str, np.ndarray]  # a feature stays with its name until `compute_features` stacks them


@dataclass(frozen=True)
class Features:
    names: list[str]  # "kind/name"
    values: np.ndarray  # [family, k - 1, name]
    valid: np.ndarray  # [family, k - 1], False where a cluster is empty or a lone row


def compute_features(geometry: SampleGeometry, candidates: Candidates, origin: Origin) -> Features:
    top = candidates.top
    present = np.tri(top, dtype=bool)  # [k - 1, cluster]
    valid = np.where(present, candidates.measures[..., ROWS], np.inf).min(axis=-1) >= 2
    clusters = candidates.measures[:, present]
    named = _over_clusters(_of_clusters(geometry, clusters), clusters[..., CONDUCTANCE], top)
    named |= _compactness(geometry, candidates) | _likelihood(geometry, candidates, valid) | _of_trees(geometry, top)
    named |= _of_setting(geometry, top)
    named |= {"setting/categories": np.array(origin.category_share), "setting/sparse": np.array(origin.is_sparse)}
    values = np.empty((len(named), len(FAMILIES), top), np.float32)
    for index, value in enumerate(named.values()):
        values[index] = value
    values = np.clip(np.nan_to_num(values), -30, 30)
    return Features(names=list(named), values=values.transpose(1, 2, 0), valid=valid)


def _parameters(geometry: SampleGeometry) -> float:
    """Of one Gaussian with its weight."""
    full = min(geometry.Z.shape[1], FULL_AXES)
    return 1 + full * (full + 3) / 2


def _of_clusters(geometry: SampleGeometry, measures: np.ndarray) -> Named:
    """Each cluster's measures on even scales, as [family, cluster of any k]."""
    m = dict(zip(MEASURES, np.moveaxis(measures, -1, 0), strict=True))
    rows, dimension = np.maximum(m["rows"], 1), geometry.graph.dimension
    full, penalty = min(geometry.Z.shape[1], FULL_AXES), _parameters(geometry) * np.log(len(geometry.Z)) / 2
    floor = geometry.graph.variance_floor
    named = {
        "size/rows": np.log(rows),
        "valley/separation": np.log(np.clip(m["separation"], 0.2, 60)),
        "valley/narrow_ratio": m["narrow_ratio"],
        "valley/wide_ratio": m["wide_ratio"],
        "valley/z": np.arcsinh(np.minimum(m["valley_z"], 40)),
        "likelihood/merging_loss": np.arcsinh(m["merging_loss"] / penalty),
        "likelihood/merging_share": np.arcsinh(5 * np.minimum(m["merging_share"], 10)),
        "shape/contrast": np.log1p(m["contrast"] * dimension),
        "shape/skewness": np.arcsinh(2 * m["skewness"]),
        "shape/kurtosis": np.log(m["kurtosis"] + 0.5),
        "shape/density_spread": np.log(m["radius_spread"] * dimension + 0.05),
        "shape/hollowness": np.arcsinh(
            (m["log_volume"] - np.log(rows / 16 + 1)) / full - m["radius"] + 0.5 * np.log(full)
        ),
        "shape/width": np.log((m["squares"] / rows + floor) / floor),
    }
    for tree in ("fine", "broad"):
        height = m[f"{tree}_height"] * dimension
        named[f"density/{tree}_height"] = np.log(height + 0.05)
        named[f"density/{tree}_share"] = m[f"{tree}_share"]
        named[f"density/{tree}_weight"] = np.log1p(height * np.sqrt(rows))
        named[f"density/{tree}_inner"] = np.log(m[f"{tree}_inner"] * dimension + 0.1)
        named[f"density/{tree}_clearance"] = np.arcsinh(3 * m[f"{tree}_clearance"])
    return named


def _over_clusters(named: Named, conductances: np.ndarray, top: int) -> Named:
    """For each partition: the least, mean and most of each measure, and its value for the most doubtful cluster."""
    values, ks = np.array(list(named.values())), np.arange(1, top + 1)
    starts = ks.cumsum() - ks
    distinctness = np.full((len(FAMILIES), top, top), np.inf)
    present = np.tri(top, dtype=bool)
    distinctness[:, present] = named["valley/z"] + named["density/broad_weight"] - 0.4 * np.log(conductances + 1e-4)
    summaries = {
        "least": np.minimum.reduceat(values, starts, axis=-1),
        "mean": np.add.reduceat(values, starts, axis=-1) / ks,
        "most": np.maximum.reduceat(values, starts, axis=-1),
        "doubtful": np.take_along_axis(values, (starts + distinctness.argmin(axis=-1))[None], axis=-1),
    }
    need_a_rival = np.array([not name.startswith(("size", "shape")) for name in named])
    for summary in summaries.values():
        summary[need_a_rival, :, 0] = 0  # at k = 1 there is none
    return {f"{name} {how}": summary[at] for how, summary in summaries.items() for at, name in enumerate(named)}


def _steps(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rise into each k, and the rise out of it."""
    rises = np.diff(values, axis=-1)
    return np.concatenate([np.zeros_like(rises[..., :1]), rises], axis=-1), np.concatenate(
        [rises, rises[..., -1:]], axis=-1
    )


def _compactness(geometry: SampleGeometry, candidates: Candidates) -> Named:
    (size, axes), ks = geometry.Z.shape, np.arange(1, candidates.top + 1)
    left = candidates.measures[..., SQUARES].sum(axis=-1) / size + 1e-7
    into, out = _steps(-np.log(left))
    harabasz = np.log(np.maximum(1 - left, 1e-4) / left * (size - ks + 1) / np.maximum(ks - 1, 1))
    harabasz[:, 0] = harabasz[KMEANS, 1:].min()
    drop_ratio = np.log((np.maximum(into, 0) + 0.002) / (np.maximum(out, 0) + 0.002))
    drop_ratio[:, 0] = 0
    return {
        "compactness/left": np.log(left),
        "compactness/behind_kmeans": np.log(np.maximum(np.log(left / left[KMEANS]), 0) + 0.005),
        "compactness/drop_into": np.arcsinh(into * ks * np.sqrt(axes)),
        "compactness/drop_out": np.arcsinh(out * ks * np.sqrt(axes)),
        "compactness/drop_ratio": drop_ratio,
        "compactness/harabasz": np.log(np.abs(harabasz[KMEANS].max() - harabasz) + 0.01),
    }


def _likelihood(geometry: SampleGeometry, candidates: Candidates, valid: np.ndarray) -> Named:
    (size, axes), ks = geometry.Z.shape, np.arange(1, candidates.top + 1)
    rows, squares = candidates.measures[..., ROWS], candidates.measures[..., SQUARES]
    variances = (squares + 2 * geometry.graph.variance_floor) / (rows + 1)
    entropy = (rows * np.log(np.maximum(rows, 1))).sum(axis=-1)
    soft = np.array([candidates.mixtures[k].log_likelihood for k in ks.tolist()])
    hard = hard_log_likelihood(candidates.measures)
    pooled = squares.sum(axis=-1) + geometry.graph.variance_floor
    models = {  # the log likelihood, and the parameters of one cluster
        "one_sphere": (entropy - size * axes / 2 * np.log(pooled), axes + 1.0),
        "spheres": (entropy - axes / 2 * (rows * np.log(variances)).sum(axis=-1), axes + 2.0),
        "gaussians": (hard, _parameters(geometry)),
        "mixture": (np.broadcast_to(soft, hard.shape), _parameters(geometry)),
    }
    named: Named = {}
    for name, (log_likelihood, parameters) in models.items():
        penalty = parameters * np.log(size) / 2
        bic = log_likelihood / penalty - ks
        into, out = _steps(log_likelihood)
        named |= {
            f"likelihood/{name}_behind": np.arcsinh(bic[valid].max() - bic),
            f"likelihood/{name}_gain": np.arcsinh(5 * (log_likelihood - log_likelihood[:, :1]) / size),
            f"likelihood/{name}_into": np.arcsinh(2 * into / penalty),
            f"likelihood/{name}_out": np.arcsinh(2 * out / penalty),
            f"likelihood/{name}_out_per_row": np.arcsinh(10 * out * ks / size),
        }
    named["likelihood/overlap"] = np.arcsinh(10 * (soft - soft[0] - hard[MIXTURE] + hard[MIXTURE, 0]) / size)
    named["likelihood/background"] = np.log([candidates.mixtures[k].mixture.background[0] + 1e-3 for k in ks.tolist()])
    return named


def _of_trees(geometry: SampleGeometry, top: int) -> Named:
    """The prominence of the last cut made for each k, and of the first one left."""
    named: Named = {}
    for name, scores in (("gaps", geometry.graph.fine.prominence), ("valleys", geometry.graph.broad.prominence)):
        ranked = np.append(np.sort(scores)[::-1], 0) * geometry.graph.dimension
        left = np.log(np.maximum(ranked[:top], 0) + 0.1)
        made = np.append(0, left[:-1])
        named |= {f"density/{name}_made": made, f"density/{name}_left": left, f"density/{name}_step": made - left}
        named |= {f"density/{name}_over_{bound}": np.log1p((ranked > bound).sum()) for bound in (1, 2, 4)}
    return named


def _of_setting(geometry: SampleGeometry, top: int) -> Named:
    (size, axes), graph, ks = geometry.Z.shape, geometry.graph, np.arange(1, top + 1)
    variances = geometry.axes.variances
    leading = geometry.Z[:, :3] / geometry.Z[:, :3].std(axis=0)
    evenness = (graph.broad.radii - graph.fine.radii) * graph.dimension
    named = {f"is {family}": (np.arange(len(FAMILIES)) == index)[:, None] for index, family in enumerate(FAMILIES)}
    named |= {
        "k": np.log(ks),
        "k is 1": ks == 1,
        "k is 2": ks == 2,
        "k near the top": np.maximum(0, 3 - (top - ks)),
        "rows": np.log(size),
        "columns": np.log(geometry.rows.shape[1]),
        "columns per row": np.sqrt(geometry.rows.shape[1] / size),
        "axes": np.log(axes),
        "dimension": np.log(graph.dimension),
        "first axis": np.log(variances[0] / variances[min(1, axes - 1)] + 0.1),
        "variance kept": variances.sum(),
        "skewness": np.log1p(np.abs((leading * leading * leading).mean(axis=0)).mean()),
        "kurtosis": np.log(np.square(leading * leading).mean()),
        "unevenness": np.log(evenness.std() + 0.05),
    }
    return {f"setting/{name}": value for name, value in named.items()}
