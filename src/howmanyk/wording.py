"""Small helpers for sentences that several folders write."""

from collections.abc import Sequence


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
    """Show control characters as escapes, so that a column's name cannot drive the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def percent(probability: float) -> str:
    """Never 0% or 100%: the model cannot be that sure."""
    return "under 1%" if probability < 0.01 else f"{min(probability, 0.99):.0%}"


def shortened(text: str, most: int = 40) -> str:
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
