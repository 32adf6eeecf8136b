"""Notes on reading workbooks, Parquet and JSON."""

from collections.abc import Callable

from howmanyk.wording import counted

SENTENCES: dict[str, Callable[..., str]] = {
    "chose_sheet": lambda sheet, sheets, option: (
        f"Read {sheet!r}, the largest of {sheets} sheets. {option} picks another."
    ),
    "hidden_sheets": lambda sheets, option: f"Passed over {counted(sheets, 'hidden sheet')}. {option} can name one.",
    "saved_index": lambda columns, option: (
        f"Set aside the index that was saved with the table ({counted(columns, 'column')}). {option} can name it."
    ),
    "chose_json_list": lambda lists: (
        f"Read the {'only list' if lists == 1 else f'longest of {lists} lists'} of rows in the JSON object, "
        "and nothing around it."
    ),
    "json_orientation": lambda holds_rows: (
        f"Took the JSON object's outer keys for the names of {'rows' if holds_rows else 'columns'}."
    ),
}
