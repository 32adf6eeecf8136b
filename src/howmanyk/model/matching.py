"""Carry the numbers and names of an earlier model over to a new fit, and say what became of its clusters."""

import os
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from howmanyk.aliases import AnyEmbedder
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.dataset import Dataset
from howmanyk.model.storage import SavedModel
from howmanyk.preprocessing.embedder import Embedder

_LEAST_SHARED = 0.25  # of a new cluster's rows, or of an earlier one's, for the one to follow from the other
_MOSTLY_NEW = 0.5  # of a cluster's rows are outliers to the earlier model
_NOTABLE = 0.15  # of a cluster's share; and three standard errors


@dataclass(frozen=True, kw_only=True)
class Change:
    """What became of one cluster."""

    cluster: int
    kind: Literal["steady", "grew", "shrank", "split", "new", "merged", "gone"]
    share: float  # now; 0 if it has merged or gone
    earlier_share: float  # 0 if it is new or has split off
    other: int | None = None  # the cluster that it split from, or merged into


class Matching(NamedTuple):
    numbers: list[int]  # for each new cluster
    names: dict[int, str]
    changes: list[Change]


@dataclass(frozen=True)
class Earlier:
    saved: SavedModel
    positions: np.ndarray  # for each row of the new table's sample, its earlier cluster, or -1 if it fits none

    @classmethod
    def of(cls, saved: SavedModel, dataset: Dataset, embedder: AnyEmbedder | None, context: Context) -> "Earlier":
        model = saved.model
        preprocessor = model.preprocessor.within(context)
        if embedder is not None and not isinstance(embedder, str | os.PathLike):  # a saved model cannot hold it
            preprocessor = preprocessor.with_embedder(Embedder.of(embedder))
        try:
            found = model.assigner.assign(preprocessor.transform(dataset.sample_as(preprocessor.schema)))
        except InputError as error:
            raise InputError(f"the earlier model cannot label this table: {error.cause}", keyword="like") from error
        return cls(saved, np.where(found.is_far, -1, model.assigner.numbered(found.clusters)))

    def match(self, labels: np.ndarray, weights: np.ndarray, shares: list[float], rows: int) -> Matching:
        """`labels` are the new ones of the sample's rows. The pair with the most rows in common goes first."""
        model, baseline, k = self.saved.model, self.saved.baseline, len(shares)
        cells = ((self.positions + 1) * k + labels)[labels >= 0]
        table = np.bincount(cells, weights[labels >= 0], (len(model.numbers) + 1) * k).reshape(-1, k)
        is_new, shared = table[0] > _MOSTLY_NEW * table.sum(axis=0), table[1:]
        is_related = (shared >= _LEAST_SHARED * table.sum(axis=0)) & (shared > 0)
        is_related |= (shared > 0.5 * shared.sum(axis=1, keepdims=True)) & (shared > 0.1 * table.sum(axis=0))
        earlier_of: dict[int, int] = {}
        for old, new in zip(
            *np.unravel_index(np.argsort(-shared, axis=None, kind="stable"), shared.shape), strict=True
        ):
            if is_related[old, new] and not is_new[new] and new not in earlier_of and old not in earlier_of.values():
                earlier_of[int(new)] = int(old)

        fresh = iter(range(model.numbers[-1] + 1, model.numbers[-1] + 1 + k))
        numbers = [model.numbers[earlier_of[new]] if new in earlier_of else next(fresh) for new in range(k)]
        before, changes = np.array(baseline.sizes) / baseline.rows, []
        for new, (number, share) in enumerate(zip(numbers, shares, strict=True)):
            if new in earlier_of:
                changes.append(_of_a_kept_cluster(number, share, before[earlier_of[new]], min(rows, baseline.rows)))
            elif is_new[new] or shared[:, new].max() <= 0.5 * table[:, new].sum():
                changes.append(Change(cluster=number, kind="new", share=share, earlier_share=0.0))
            else:
                parent = model.numbers[shared[:, new].argmax()]
                changes.append(Change(cluster=number, kind="split", share=share, earlier_share=0.0, other=parent))
        for old in (old for old in range(len(before)) if old not in earlier_of.values()):
            change = Change(cluster=model.numbers[old], kind="gone", share=0.0, earlier_share=float(before[old]))
            if shared[old].sum() > _LEAST_SHARED * before[old] * table.sum():
                change = replace(change, kind="merged", other=numbers[shared[old].argmax()])
            changes.append(change)
        names = {number: name for number, name in model.names.items() if number in numbers}
        return Matching(numbers, names, sorted(changes, key=lambda change: change.cluster))


def _of_a_kept_cluster(number: int, share: float, before: float, rows: int) -> Change:
    is_notable = abs(share - before) > max(_NOTABLE * before, 3 * np.sqrt(before * (1 - before) / rows))
    kind: Literal["steady", "grew", "shrank"] = "steady" if not is_notable else "grew" if share > before else "shrank"
    return Change(cluster=number, kind=kind, share=share, earlier_share=float(before))
