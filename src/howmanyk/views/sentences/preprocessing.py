"""Notes on what was done to the columns."""

from collections.abc import Callable
from pathlib import Path

from howmanyk.wording import counted, listed


def _derived(derived: dict[str, list[str]]) -> str:
    columns = [f"{name} (from {listed(sources, 3)})" for name, sources in derived.items()]
    return f"Set aside as derived from other columns: {listed(columns, 8)}."


def _quoted(columns: list[str]) -> str:
    return listed(list(map(repr, columns)))


def _axes(count: int) -> str:
    return "1 axis" if count == 1 else f"{count} axes"


def _model(name: str) -> str:
    """A folder's place is no business of a report's readers."""
    return Path(name).name if Path(name).is_absolute() else name


SENTENCES: dict[str, Callable[..., str]] = {
    "set_aside": lambda role, columns: f"Set aside as {role.value}: {listed(columns, 12)}.",
    "derived": _derived,
    "placeholders": lambda values, columns, option: (
        f"Took {listed([f'{value:.10g}' for value in values])} in {listed(columns)} as a placeholder for a missing "
        f"value; {option} can make it a plain number."
    ),
    "mostly_zeros": lambda columns: (
        f"Mostly zeros, which count as a cluster only if the rest stand clear: {listed(columns)}."
    ),
    "copies": lambda rows, distinct: (
        f"Many rows are duplicates: only {distinct:,} of {rows:,} are distinct in the columns used."
    ),
    "encoded_categories": lambda columns: f"Used as categories, by the levels that go together: {listed(columns)}.",
    "ordered_words": lambda columns: f"Used as answers on a scale, in their order: {listed(columns)}.",
    "cyclic_words": lambda columns: f"Used as days, months or directions that wrap round: {listed(columns)}.",
    "independent_categories": lambda columns: (
        f"No level of {listed(columns)} goes with another column more than by chance, so they form no clusters."
    ),
    "wraps": lambda column, period: f"Took {column} to wrap round, every {period:.3g}.",
    "place": lambda columns: f"Took {listed(columns)} as a place on the globe.",
    "time": lambda column, wraps: (
        f"Took {column} as {'a time of day, which wraps round at midnight' if wraps else 'a point in time'}."
    ),
    "counts": lambda option: (
        f"Took the columns as counts: brought each row to the same total, then took logarithms. {option} does neither."
    ),
    "pulled_in_tails": lambda columns: f"Pulled in the far values of heavy-tailed columns: {listed(columns)}.",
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
    "by_words": lambda columns, suggests_a_model: (
        f"Compared the texts in {_quoted(columns)} by their words (TF-IDF)."
        + (" The extra [text] adds a sentence model, which does better." if suggests_a_model else "")
    ),
    "by_embedder": lambda columns, name, option: (
        f"Compared the texts in {_quoted(columns)} by the given embedder."
        if name is None
        else f"Compared the texts in {_quoted(columns)} by the sentence model {_model(name)} and their words, "
        f"on this machine. {option} is quicker."
    ),
    "no_sentence_model": lambda columns, cause, option: (
        f"Compared the texts in {_quoted(columns)} by their words (TF-IDF), as {option} does, since we {cause}"
    ),
    "independent_words": lambda: "No words go together more than by chance, so the texts form no topics.",
    "blank_texts": lambda rows: f"Gave -1 to {counted(rows, 'row')} with no text, or no word that the others use.",
    "unused_text": lambda column, option: f"To find the topics in {column!r}, name it in {option}.",
    "embedding": lambda column, size, by_cosine: (
        f"Took {column} as an embedding of {size} numbers{', compared by cosine' if by_cosine else ''}."
    ),
    "distances": lambda count, option: (
        f"Took the table as distances, and placed its rows on {_axes(count)}. {option} takes it as plain columns."
    ),
    "other_metric": lambda name, count: f"Placed the rows on {_axes(count)}, by their {name or 'given'} distances.",
    "discrete": lambda: (
        "The data are discrete. Values were spread over their steps, so that no level counts as a cluster."
    ),
}
