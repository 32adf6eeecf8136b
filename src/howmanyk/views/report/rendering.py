"""The templates. Whatever is put into one is escaped, unless it is marked as ours."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from howmanyk.wording import printable

_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
# Such words, with the spaces and numbers that belong to them. A percentage is ours.
_RUN = re.compile(
    rf"([{_RIGHT_TO_LEFT}](?:[{_RIGHT_TO_LEFT}]|[ \xa0\u200c\u200d_'\-]+(?=[{_RIGHT_TO_LEFT}])| \d+\b(?![%.,]))*)"
)
_AFTER_A_MARK = re.compile(r"(?<=[_/])(?=\w)|(?<=[a-z]{3})(?=[A-Z][a-z]{2})")


def _typed(text: str) -> Markup:
    """As the user typed it. Right-to-left words keep their place, and long names may break where their words meet."""
    parts = _RUN.split(printable(text))
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(part) if at % 2 else _breakable(part) for at, part in enumerate(parts)
    )


def _breakable(text: str) -> Markup:
    words = re.split(r"(\S{24,})", text)
    return Markup().join(
        Markup("<wbr>").join(_AFTER_A_MARK.split(word)) if at % 2 else word for at, word in enumerate(words)
    )


@cache
def _environment() -> Environment:
    loader = PackageLoader(__package__)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(typed=_typed, printable=printable)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values).strip()
