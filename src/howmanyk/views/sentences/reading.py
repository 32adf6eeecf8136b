"""Notes on reading and writing files."""

from collections.abc import Callable

from howmanyk.wording import counted, listed


def _strays(column: str, count: int, cells: list[tuple[str, int]]) -> str:
    named = listed([f"{cell!r} in row {row}" for cell, row in cells], total=count)
    return f"Took {counted(count, 'cell')} of {column} as missing: {named}."


SENTENCES: dict[str, Callable[..., str]] = {
    "no_header": lambda: "The file has no header, so its columns are numbered.",
    "skipped_titles": lambda rows: f"Skipped {counted(rows, 'row')} of titles or units above the data.",
    "skipped_empty": lambda rows: f"Skipped {counted(rows, 'empty row')}.",
    "skipped_footer": lambda rows: f"Skipped {counted(rows, 'row')} of totals or notes below the data.",
    "chose_sheet": lambda sheet, sheets, option: (
        f"Read {sheet!r}, the largest of {sheets} sheets. {option} picks another."
    ),
    "guessed_decimal": lambda cell, column, mark, option: (
        f"Read {cell} in {column} with {mark!r} as the decimal mark; {option} changes that."
    ),
    "strays": _strays,
    "some_strays": lambda column: f"Took some stray words in {column} as missing.",
    "not_on_dask": lambda: "The table is small, so it was clustered here and not on the cluster.",
    "label_column": lambda name: f"The table already has a column named cluster, so the new one is {name}.",
}
