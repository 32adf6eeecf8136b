"""The reasons for a cut into segments, and what became of an earlier model's."""

from collections.abc import Callable, Mapping

from howmanyk.model.matching import Change
from howmanyk.wording import counted, rate

SENTENCES: dict[str, Callable[..., str]] = {
    "cut_explains": lambda k, share: f"These {k} segments account for {share:.0%} of the variation.",
    "cut_repeats": lambda stability: f"Resamples of the rows give much the same segments (stability {stability:.2f}).",
    "cut_varies": lambda stability: (
        f"Resamples of the rows give other borders (stability {stability:.2f}), so take these as one choice of several."
    ),
    "finest_that_repeats": lambda low, high: (
        f"Of the cuts into {low} to {high}, it is the finest that repeats so well."
    ),
    "steadiest": lambda low, high: f"Of the cuts into {low} to {high}, no finer one is as steady.",
    "one_group_asked": lambda: "One group was asked for.",
    "only_a_cut": lambda k: (
        f"The data have no natural clusters, so these {k} segments are only a cut of one continuous group."
    ),
    "outside_range": lambda k, likeliest: (
        f"The data point to {counted(likeliest, 'cluster')}, {'beyond' if likeliest > k else 'below'} the {k} chosen "
        "and outside the range asked for."
    ),
    "no_firm_clusters": lambda k, likeliest: (
        f"The data hint at {likeliest} natural clusters, but not surely, so these {k} segments are a compact cut."
    ),
    "too_small_to_use": lambda likeliest: (
        f"The data point to {likeliest} clusters, but some are too small to use, so the rows were cut anew."
    ),
}


def of_a_change(change: Change, names: Mapping[int, str]) -> str:
    def titled(number: int | None) -> str:
        return f"{number} ({names[number]})" if number is not None and number in names else str(number)

    now, before = rate(change.share), rate(change.earlier_share)
    what = {
        "steady": f"is steady at {now}, from {before}",
        "grew": f"grew from {before} to {now}",
        "shrank": f"shrank from {before} to {now}",
        "split": f"split off from {titled(change.other)}, and holds {now}",
        "new": f"is new, and holds {now}",
        "merged": f"merged into {titled(change.other)}; it held {before}",
        "gone": f"is gone; it held {before}",
    }
    return f"{titled(change.cluster)} {what[change.kind]}."
