"""Notes on reading delimited text, and on the rows around a table."""

from collections.abc import Callable

from howmanyk.wording import counted

SENTENCES: dict[str, Callable[..., str]] = {
    "no_header": lambda: "The file has no header, so its columns are numbered.",
    "skipped_titles": lambda rows: f"Skipped {counted(rows, 'row')} of titles or units above the data.",
    "skipped_empty": lambda rows: f"Skipped {counted(rows, 'empty row')}.",
    "skipped_footer": lambda rows: f"Skipped {counted(rows, 'row')} of notes below the data.",
    "skipped_totals": lambda rows: f"Skipped {counted(rows, 'row')} of totals: sums or means of the rows above.",
    "read_encoding": lambda encoding, option: (
        f"Read the text as {encoding}, not UTF-8. If letters look wrong, name the encoding with {option}."
    ),
}
