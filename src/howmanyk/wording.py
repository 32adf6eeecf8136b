"""Small helpers for sentences that several folders write."""

import re
from collections.abc import Sequence

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def listed(items: Sequence[object], most: int = 6, total: int = 0) -> str:
    """'a, b and c', or 'a, b and 7 more' when there are many. `total` counts the items that are not at hand too."""
    total = max(total, len(items))
    words = [str(item) for item in items[: most if total <= most else most - 1]]
    if total > len(words):
        words.append(f"{total - len(words):,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def printable(text: str) -> str:
    """Show control characters as escapes, so that a column's name cannot drive the terminal or turn a line round."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def percent(probability: float) -> str:
    """Never 0% or 100%: the model cannot be that sure."""
    return "under 1%" if probability < 0.01 else f"{min(probability, 0.99):.0%}"


def shortened(text: str, most: int = 60) -> str:
    """A name loses its middle, since long ones often differ only at the end."""
    return text if len(text) <= most else text[: (most - 3) // 2] + "..." + text[-((most - 2) // 2) :]


def cut_short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def figure(value: float | str) -> str:
    """Three digits, but every whole one. Four take no comma, since they may be a year."""
    if isinstance(value, str):
        return value
    if not 100 <= abs(value) < 1e12:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 9999.5 else f"{value:.0f}"


def rate(share: float) -> str:
    """With a decimal where a small share needs one."""
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"
