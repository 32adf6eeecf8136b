"""Notes on the labelled rows, and on how new rows differ from the first ones."""

from collections.abc import Callable

from howmanyk.wording import counted, figure, listed, shortened


def _outliers(count: int, first: list[int], are_labelled: bool) -> str:
    rows = ", ".join(f"row {row}" for row in first) + (" and others" if count > len(first) else "")
    if are_labelled:
        return f"Gave the nearest segment to {counted(count, 'outlier')}, far from all of them: {rows}."
    return f"Gave -1 to {counted(count, 'outlier')}, far from every cluster: {rows}."


def _unreadable(column: str, count: int, cell: str, unit: str) -> str:
    expected = f"numbers in the model's unit, {unit}" if unit else "numbers"
    return f"Took {counted(count, 'cell')} of {column} as missing, such as {cell!r}: the column must hold {expected}."


def _new_levels(column: str, levels: list[str], rows: int) -> str:
    what = "a new category" if len(levels) == 1 else "new categories"
    return f"{column} has {what}, in {counted(rows, 'row')}: {listed([repr(shortened(one)) for one in levels])}."


SENTENCES: dict[str, Callable[..., str]] = {
    "streamed": lambda rows, sampled: (
        f"Streamed {rows:,} rows. The columns, the scale, the counts of missing values and any named method rest on a "
        f"sample of {sampled:,}; sizes, centres and labels are from all."
    ),
    "outliers": _outliers,
    "unreadable": _unreadable,
    "new_levels": _new_levels,
    "now_empty": lambda column: f"{column} is now empty, so the rows were labelled on the other columns.",
    "more_missing": lambda column, now, before: (
        f"{column} is now missing in {now:.0%} of the rows, up from {before:.0%}."
    ),
    "other_unit": lambda column, now, before: (
        f"{column} may be in another unit: its values are typically {figure(now)} in size, and were {figure(before)}."
    ),
    "shifted": lambda column, now, before: (
        f"{column} has shifted, or is in another unit: its mean is {figure(now)}, and was {figure(before)}."
    ),
    "many_outliers": lambda count, now, before: (
        f"Many rows fit no cluster: {count:,} ({now:.0%}, up from {before:.0%}). A new fit may suit them better."
    ),
}
