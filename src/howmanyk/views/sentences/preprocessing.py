"""Notes on what was done to the columns."""

from collections.abc import Callable

from howmanyk.wording import counted, listed

SENTENCES: dict[str, Callable[..., str]] = {
    "set_aside": lambda role, columns: f"Set aside as {role.value}: {listed(columns, 12)}.",
    "encoded_categories": lambda columns: f"Encoded as categories: {listed(columns)}.",
    "incomplete_rows": lambda rows: f"Labelled {counted(rows, 'incomplete row')} on the values that are there.",
    "blank_rows": lambda rows: f"Gave -1 to {counted(rows, 'row')} with no value in any column used.",
    "left_unscaled": lambda: "Left the columns as they are: they are on one scale.",
    "took_logarithms": lambda columns: f"Took logarithms, to tame strong skew: {listed(columns)}.",
    "standardised": lambda units_differ: (
        f"Rescaled the columns to equal spread{', because their units differ' if units_differ else ''}."
    ),
    "scaled_robustly": lambda: "Rescaled each column by its median and interquartile range.",
    "unit_length": lambda: "Scaled each row to length 1, to compare them by cosine.",
    "sparse_components": lambda count: (
        f"Clustered the sparse rows on their {count} leading components, which profiles show."
    ),
    "discrete": lambda: (
        "The data are discrete. Values were spread over their steps, so that no level counts as a cluster."
    ),
}
