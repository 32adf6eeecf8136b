"""Find a table's embeddings and free text, and say whether they are what to cluster."""

import re

import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.table import Role, Table
from howmanyk.io.vectors import SHORTEST
from howmanyk.preprocessing.words import words_in

_SEEN_CELLS, _SEEN_LETTERS = 300, 400
_SENTENCE, _LONG_SENTENCE = 3, 5  # words, on average
_MANY_ANSWERS = 12  # a question has fewer, however long they are
_LIST = re.compile(rf"\s*\[+\s*(?:[-+.\deE]+[\s,]+){{{SHORTEST - 1}}}|\s*\[[-+.\deE\s,]+ \.\.\.")


def mean_words(table: Table, name: str) -> float:
    """Of a column's different values. Numbers and codes are no words."""
    texts = table.block(0, 20 * _SEEN_CELLS).texts([name])[1][:_SEEN_CELLS].to_pylist()
    words = [sum(word.isalpha() or not word.isascii() for word in words_in(text[:_SEEN_LETTERS])) for text in texts]
    is_spaced = [" " in text or not text.isascii() for text in texts]  # not a path, an address or an ID
    return float(np.mean(np.multiply(words, is_spaced))) if texts else 0.0


def is_free_text(table: Table, name: str, role: Role) -> bool:
    if role not in (Role.TEXT, Role.CATEGORY, Role.MOSTLY_EMPTY, Role.CONSTANT) or name not in table.others:
        return False
    words = mean_words(table, name)
    if role is Role.TEXT or len(table.names) == 1:
        return words >= _SENTENCE
    return words >= _LONG_SENTENCE and len(table.block(0, 20 * _SEEN_CELLS).texts([name])[1]) > _MANY_ANSWERS


def check_no_broken_vectors(table: Table) -> None:
    """Lists that could not be read as an embedding are still text here."""
    for name in (name for name in table.names if name in table.others):
        if any(map(_LIST.match, table.block(0, _SEEN_CELLS).texts([name])[1].to_pylist())):
            codes, cells = table.texts([name])
            lengths = np.array(
                [-1 if "..." in cell else len(re.findall(r"[^\s,\[\]]+", cell)) for cell in cells.to_pylist()]
            )
            if (lengths < 0).any():
                row = table.row_number(int(np.argmax(codes == np.argmin(lengths))))
                raise InputError(
                    f"column {name!r} was saved with '...' in place of most of its numbers, as in row {row}"
                )
            odd = int(np.argmax(lengths != np.median(lengths)))
            where = f"row {table.row_number(int(np.argmax(codes == odd)))} has {lengths[odd]} values"
            cause = f"{where}, and most have {np.median(lengths):.0f}" if odd or np.ptp(lengths) else "one holds a word"
            raise InputError(f"column {name!r} is not an embedding in every row: {cause}")
