"""What a method computes, and the rules that read it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from howmanyk.notes import Note


@dataclass(frozen=True)
class Scores:
    values: dict[int, float]
    errors: dict[int, float] = field(default_factory=dict)  # standard errors, for the methods that have them
    details: dict[str, Any] = field(default_factory=dict)  # each method has its own
    notes: list[Note] = field(default_factory=list)


Rule = Callable[[Scores], int | None]


def highest(scores: Scores) -> int:
    return max(scores.values, key=scores.values.__getitem__)


def lowest(scores: Scores) -> int:
    return min(scores.values, key=scores.values.__getitem__)


def last_at_least(threshold: float) -> Rule:
    return lambda scores: max((k for k, value in scores.values.items() if value >= threshold), default=None)


def first_at_most(threshold: float) -> Rule:
    return lambda scores: min((k for k, value in scores.values.items() if value <= threshold), default=None)
