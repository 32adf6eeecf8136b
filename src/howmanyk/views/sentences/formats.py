"""Notes on reading workbooks, Parquet and JSON."""

from collections.abc import Callable

SENTENCES: dict[str, Callable[..., str]] = {
    "chose_sheet": lambda sheet, sheets, option: (
        f"Read {sheet!r}, the largest of {sheets} sheets. {option} picks another."
    ),
}
