"""The answer's clusters between the coarser and the finer level at which they nest."""

from dataclasses import dataclass, replace

import numpy as np

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.diagnostics import Diagnostics
from howmanyk.kernels.agreement import contingency
from howmanyk.views.profiles import profiles_of
from howmanyk.wording import rate


@dataclass(frozen=True, kw_only=True)
class Branch:
    """A group of rows at one level.

    Attributes
    ----------
    k : int
        The number of groups at its level.
    cluster : int or None
        Its label, if it is one of the answer's clusters.
    name : str or None
    share : float
        Of all rows.
    description : str
    children : list of Branch
        The groups of the next finer level that lie mostly in it.

    Examples
    --------
    >>> import howmanyk
    >>> [branch.cluster for branch in howmanyk.estimate("examples/customers.csv").tree()]
    [0, 1, 2, 3]
    """

    k: int
    cluster: int | None
    name: str | None
    share: float
    description: str
    children: list["Branch"]

    @property
    def title(self) -> str:
        return " ".join(str(part) for part in (self.cluster, self.name, f"({rate(self.share)})") if part is not None)


def tree_of(diagnostics: Diagnostics, levels: list[int]) -> list[Branch]:
    selection = diagnostics.selection
    below: Cut | None = None
    branches: list[Branch] = []
    for k in sorted({selection.k, *levels}, reverse=True):
        cut = diagnostics.cut(k)
        parents = _parents(below, cut) if below else []
        own = [
            Branch(
                k=k,
                cluster=profile.cluster if k == selection.k else None,
                name=profile.name,
                share=profile.share,
                description=profile.description,
                children=[child for child, parent in zip(branches, parents, strict=True) if parent == at],
            )
            for at, profile in enumerate(profiles_of(diagnostics, cut))
        ]
        branches, below = [_tidied(branch, selection.k) for branch in own if branch.children or k >= selection.k], cut
    return branches


def _parents(fine: Cut, coarse: Cut) -> list[int]:
    both = (fine.labels >= 0) & (coarse.labels >= 0)
    return np.argmax(contingency(fine.labels[both], coarse.labels[both], fine.k), axis=1).tolist()


def _tidied(branch: Branch, answer: int) -> Branch:
    """A group is as large as its clusters, and a cluster's only part is no news."""
    if branch.k < answer:
        return replace(branch, share=sum(child.share for child in branch.children))
    return replace(branch, children=[]) if len(branch.children) == 1 else branch
