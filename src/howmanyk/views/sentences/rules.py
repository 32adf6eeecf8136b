"""Rules, in words and in SQL."""

import numpy as np

from howmanyk.diagnostics.thresholds import Condition, Level, Rule
from howmanyk.preprocessing.encoders.dates import as_time


def in_words(rule: Rule, up_to: str = "<=") -> str:
    return " and ".join(_in_words(one, up_to) for one in rule.conditions) or "every row"


def _in_words(condition: Condition, up_to: str) -> str:
    name = condition.column
    if condition.kind == "category":
        levels = condition.levels[0] if len(condition.levels) == 1 else f"({' or '.join(condition.levels)})"
        return f"{name} is {'not ' if condition.is_negated else ''}{levels}"
    low, high = (_shown(condition, end) for end in (condition.above, condition.up_to))
    text = f"{low} < {name} {up_to} {high}" if low and high else f"{name} > {low}" if low else f"{name} {up_to} {high}"
    return f"{text} (or missing)" if condition.or_missing else text


def _shown(condition: Condition, end: float) -> str:
    if np.isinf(end):
        return ""
    if condition.kind != "number":
        return as_time(end, wraps=condition.kind == "time")
    return f"{end:,.15g}" if abs(end) >= 10_000 else f"{end:.15g}"


def as_case(rules: list[Rule], names: dict[int, str] | None) -> str:
    """Standard SQL. With `names`, it gives text, and NULL in place of -1."""
    lines = ["CASE"]
    for rule in rules:
        outcome = str(rule.cluster) if names is None else _literal(names.get(rule.cluster, str(rule.cluster)))
        lines.append(f"  WHEN {' AND '.join(map(_in_sql, rule.conditions)) or '1 = 1'} THEN {outcome}")
    return "\n".join([*lines, f"  ELSE {-1 if names is None else 'NULL'}", "END"])


def _in_sql(condition: Condition) -> str:
    column = '"' + condition.column.replace('"', '""') + '"'
    for placeholder in condition.placeholders:
        column = f"NULLIF({column}, {_literal(placeholder)})"
    if condition.kind == "category":
        levels = ", ".join(map(_literal, condition.spellings))
        tests = [f"{column} {'NOT IN' if condition.is_negated else 'IN'} ({levels})"]
    else:
        ends = [(sign, end) for sign, end in ((">", condition.above), ("<=", condition.up_to)) if np.isfinite(end)]
        tests = [
            f"{column} {sign} {_literal(end if condition.kind == 'number' else _shown(condition, end))}"
            for sign, end in ends
        ]
    return f"({' AND '.join(tests)} OR {column} IS NULL)" if condition.or_missing else " AND ".join(tests)


def _literal(value: Level) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper() if isinstance(value, bool) else repr(value).removesuffix(".0")
