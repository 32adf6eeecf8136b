"""A column of long lists, such as embeddings. It is read as many columns, and spoken of as one."""

import re
from collections import defaultdict
from collections.abc import Iterable

SHORTEST = 16  # a shorter list is a few measurements, such as [x, y]
_PART = re.compile(r"(.*)\[\d+\]", re.DOTALL)


def vector_columns(names: Iterable[str]) -> dict[str, list[str]]:
    """The parts of each, by its own name."""
    parts = defaultdict[str, list[str]](list)
    for name in names:
        if name.endswith("]") and (match := _PART.fullmatch(name)):
            parts[match[1]].append(name)
    return {whole: own for whole, own in parts.items() if len(own) >= SHORTEST}


def as_wholes(names: list[str]) -> list[str]:
    """With the parts of each such column replaced by its name."""
    wholes = {part: whole for whole, parts in vector_columns(names).items() for part in parts}
    return list(dict.fromkeys(wholes.get(name, name) for name in names))
