"""Notes on reading and writing files."""

from collections.abc import Callable

from howmanyk.wording import counted, listed


def _strays(column: str, count: int, cells: list[tuple[str, int]]) -> str:
    named = listed([f"{cell!r} in row {row}" for cell, row in cells], total=count)
    return f"Took {counted(count, 'cell')} of {column} as missing: {named}."


SENTENCES: dict[str, Callable[..., str]] = {
    "guessed_decimal": lambda cell, column, mark, option: (
        f"Read {cell} in {column} with {mark!r} as the decimal mark; {option} changes that."
    ),
    "strays": _strays,
    "some_strays": lambda column: f"Took some stray words in {column} as missing.",
    "not_on_dask": lambda: "The table is small, so it was clustered here and not on the cluster.",
    "label_parts": lambda: "The workers wrote the labelled rows as a folder of parts, in the order of their names.",
    "label_column": lambda name: f"The table already has a column named cluster, so the new one is {name}.",
}
