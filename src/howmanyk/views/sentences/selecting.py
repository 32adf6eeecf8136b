"""The reasons for k, and notes on how it was chosen."""

from collections.abc import Callable

from howmanyk.methods.table import METHODS
from howmanyk.wording import counted, listed

_REASONS: dict[str, Callable[..., str]] = {
    "all_alike": lambda: "The rows are all alike.",
    "well_apart": lambda separation: f"Even the closest two clusters are {separation:.0f} standard deviations apart.",
    "parted_by_gaps": lambda: "Gaps part the clusters: over 99% of each one's ties to nearby rows stay inside it.",
    "parted_by_valleys": lambda dip: (
        f"Between neighbouring clusters the rows thin out, to {dip:.0%} of the peak density or less."
    ),
    "overlapping": lambda separation: (
        f"The closest two clusters overlap, {separation:.1f} standard deviations apart, yet can be told apart."
    ),
    "next_split_has_no_gap": lambda k: f"The best split into {k} draws a border with no clear gap along it.",
    "next_split_is_weaker": lambda k: f"The best split into {k} draws a border that is much less clear.",
    "mixture_agrees": lambda k: f"A mixture of bell-shaped groups fits best with {k}.",
    "families_agree": lambda k, count, total: (
        f"{count} of {total} different ways of grouping find nearly the same {k} clusters."
    ),
    "explained": lambda share: f"These clusters account for {share:.0%} of the variation.",
    "one_each": lambda k: f"The rows take only {k} distinct values, and each is a cluster.",
    "many_small_groups": lambda: "The rows lie in small, tight groups, more than the search can count.",
    "consensus": lambda k: f"No one k stands out. This split into {k} agrees best with all the plausible ones.",
    "sole_column": lambda column: f"{column} alone makes these clusters: they hardly differ in any other column.",
    "sole_value": lambda column, value: (
        f"The clusters are just the rows where {column} is {value:.10g}, and the rest. That value may be a placeholder."
    ),
    "no_valley": lambda: "Along the best split in two, the rows thin out no more than chance would allow.",
    "chance_valley": lambda: "The best split in two shows a dip, but a single group of this size and shape often does.",
    "one_component": lambda: "One bell-shaped group fits better than any mixture of several.",
    "families_disagree": lambda: "Different ways of grouping cut the rows in different places.",
    "split_explains": lambda share: f"That split accounts for {share:.0%} of the variation.",
    "rare_clusters": lambda count: (
        f"Found {counted(count, 'rare cluster')} far from the others, too small to show in the sample."
    ),
    "in_the_sample": lambda reason: f"In the sample: {reason[0].lower()}{reason[1:]}",
    "method_pick": lambda method, low, high: (
        f"By {method}, the pick from {low} to {high} is {METHODS[method].reading}."
    ),
}

_ON_THE_VERDICT: dict[str, Callable[..., str]] = {
    "coarser_level": lambda k, level: f"The {k} clusters form {level} larger groups.",
    "finer_level": lambda k, level: f"The {k} clusters may divide into {level}.",
    "search_ran_out": lambda top: f"The search stops at k = {top}, and the data may have more clusters than that.",
    "few_rows": lambda rows, columns: (
        f"The rows are few ({rows}, for {counted(columns, 'column')}), so only very clear clusters can show."
    ),
    "not_kmeans": lambda by_mixture: (
        "Plain k-means would cut these clusters wrongly; the labels come from "
        + ("a mixture of groups with their own shapes." if by_mixture else "joining pieces of dense rows.")
    ),
    "by_communities": lambda: "The labels come from communities of rows that are each other's neighbours.",
    "scale_matters": lambda option, k: f"The choice of scale matters here: with {option} the likeliest k is {k}.",
    "categories_matter": lambda columns, used, k, option: (
        f"The categories matter here: {'without' if used else 'with'} {listed(columns, 4)} the likeliest k is {k}. "
        f"Choose with {option}."
    ),
    "sampled": lambda rows: f"The verdict rests on a sample of {rows:,} rows; every row is labelled.",
    "labels_by_clusterer": lambda: "k is the verdict's own; the labels come from the given clusterer at that k.",
}

_ON_METHODS: dict[str, Callable[..., str]] = {
    "cannot_answer_one": lambda method: f"{method} cannot answer 1, so it finds clusters even in noise.",
    "top_of_range": lambda: "The pick is at the top of the range searched; a wider range may move it.",
    "rule_not_met": lambda method, low, high, k: (
        f"No k from {low} to {high} meets the rule ({METHODS[method].reading}), so {k} stands in."
    ),
    "scored_a_sample": lambda rows: f"Computed on a sample of {rows:,} rows.",
    "jumps_rescaled": lambda: "All jumps were divided by one factor, to fit in floating point.",
    "simple_covariances": lambda columns: f"Past {columns} columns, only spherical and diagonal covariances are tried.",
}

SENTENCES = _REASONS | _ON_THE_VERDICT | _ON_METHODS
