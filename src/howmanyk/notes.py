"""Notes and reasons, as records. `views/sentences` puts them into words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """An option that a note mentions. The library shows it as a keyword, and the command as a flag."""

    keyword: str
    value: str | None = None


@dataclass(init=False)
class Note:
    """One thing to tell the user: its kind, and the facts that its sentence needs."""

    kind: str
    facts: dict[str, object]

    def __init__(self, kind: str, /, **facts: object) -> None:
        self.kind = kind
        self.facts = facts

    def with_facts(self, **facts: object) -> "Note":
        return type(self)(self.kind, **self.facts | facts)
