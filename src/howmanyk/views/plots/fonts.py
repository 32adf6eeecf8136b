"""Matplotlib's options for the user's own text."""

from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

TextOptions: TypeAlias = dict[str, Any]  # Matplotlib's keywords, each with a type of its own


def plain(text: str) -> TextOptions:
    """A $ is a dollar sign. If the usual font lacks a letter, the installed font that has most of them is used."""
    options: TextOptions = {"parse_math": False, "usetex": False}
    if text.isascii():
        return options
    usual = font_manager.findfont(font_manager.FontProperties())
    if (path := _best_font(frozenset(text) - {"\n"}, usual)) != usual:
        options["fontproperties"] = font_manager.FontProperties(fname=path)
    return options


def _best_font(letters: frozenset[str], usual: str) -> str:
    best, codes = usual, set(map(ord, letters))
    for path in () if codes <= _codes_in(usual) else _installed():
        if len(codes & _codes_in(path)) > len(codes & _codes_in(best)):
            best = path
        if codes <= _codes_in(best):
            break
    return best


@cache
def _installed() -> list[str]:
    return sorted(font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, "Regular" not in path, path))


@cache
def _codes_in(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # not a font that Matplotlib can draw
        if (font := FT2Font(path)).scalable:
            return frozenset(font.get_charmap())
    return frozenset()
