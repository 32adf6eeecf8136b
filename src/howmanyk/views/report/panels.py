"""What the report and a notebook show for one number of segments: the answer in words, the cards and the heat map."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from howmanyk.diagnostics.cut import Cut
from howmanyk.diagnostics.thresholds import Rule
from howmanyk.errors import InputError
from howmanyk.views.findings import Findings
from howmanyk.views.palette import colour, ink_on
from howmanyk.views.profiles import ClusterProfile, overall_of, profiles_of
from howmanyk.views.sentences import answers
from howmanyk.views.sentences.descriptions import outcome_in, telling_level, value_in
from howmanyk.views.sentences.rules import in_words
from howmanyk.wording import counted, cut_short, rate

MOST_CARDS = 250
_MOST_HEAT_ROWS, _MOST_HEAT_CELLS = 60, 1500
_MOST_TEXTS, _TEXT_LETTERS = 2, 220
_LEAST_COVERAGE = 0.15  # for a second rule to be worth its room
_HEAT_STEPS = (0.12, 0.27)  # of a rank or a rate, from that of all rows


@dataclass(frozen=True, kw_only=True)
class Segment:
    number: int
    name: str
    is_named: bool
    colour: str
    ink: str

    @classmethod
    def of(cls, profile: ClusterProfile, colour_number: int, noun: str) -> Segment:
        name, fill = profile.name or f"{noun.capitalize()} {profile.cluster}", colour(colour_number)
        return cls(number=profile.cluster, name=name, is_named=bool(profile.name), colour=fill, ink=ink_on(fill))


@dataclass(frozen=True, kw_only=True)
class Card(Segment):
    share: str
    size: str
    traits: list[str]
    texts: list[str]
    outcomes: list[tuple[str, str, str]]  # the column, its value here, and in all rows
    rules: list[tuple[str, str]]  # with how good each is
    stability: str


class HeatRow(NamedTuple):
    title: str
    cells: list[tuple[str, int]]  # the text, and from -2 to 2 how far it is from all rows'
    overall: str


class HeatMap(NamedTuple):
    segments: Sequence[Segment]
    rows: list[HeatRow]
    extent: str


@dataclass(frozen=True, kw_only=True)
class Panel:
    k: int
    count: str
    answer: str
    detail: str
    cards: list[Card]
    remainder: list[str]  # the rows that are on no card
    heat: HeatMap


def noun_for(findings: Findings) -> str:
    return "topic" if findings.diagnostics.sample.terms and findings.diagnostics.sample.is_opaque else "segment"


def recommended_cut(findings: Findings) -> Cut:
    diagnostics = findings.diagnostics
    return (diagnostics.suggested if findings.k == 1 else None) or diagnostics.cut()


def panel_of(findings: Findings, cut: Cut, most: int = MOST_CARDS) -> Panel:
    diagnostics, noun, rules = findings.diagnostics, noun_for(findings), list[Rule]()
    profiles = profiles_of(diagnostics, cut, with_stability=cut.k > 1)[:most]
    overall = overall_of(diagnostics, [*profiles[0].typical, *diagnostics.sample.described])
    with suppress(InputError):  # texts and distances have none
        rules = diagnostics.rules(cut, is_rough=cut is not recommended_cut(findings)) if cut.k > 1 else []
    is_exact = cut is diagnostics.cut() or diagnostics.sample.is_whole
    cards = [
        Card(
            **vars(Segment.of(profile, cut.colours[at], noun)),
            share=rate(profile.share),
            size=("" if is_exact else "about ") + counted(profile.size, "row"),
            traits=profile.description.split("; "),
            texts=[cut_short(" ".join(text.split()), _TEXT_LETTERS) for text in profile.texts[:_MOST_TEXTS]],
            outcomes=[
                (name, outcome_in(profile, overall, name), outcome_in(overall, overall, name))
                for name in diagnostics.sample.described
                if name in profile.typical
            ],
            rules=_main_rules(rules, profile.cluster),
            stability=answers.of_stability(profile.stability),
        )
        for at, profile in enumerate(profiles)
    ]
    answer, detail = answers.of_a_cut(findings, cut, recommended_cut(findings), noun)
    return Panel(
        k=cut.k,
        count=counted(cut.k, noun),
        answer=answer,
        detail=detail,
        cards=cards,
        remainder=answers.of_the_rest(cut.sizes[most:], findings.rows - sum(cut.sizes), noun),
        heat=heat_map(cards, profiles, overall, len(diagnostics.shown_columns)),
    )


def _main_rules(rules: list[Rule], cluster: int) -> list[tuple[str, str]]:
    own = [rule for rule in rules if rule.cluster == cluster]
    main = own[:1] + [rule for rule in own[1:] if rule.coverage >= _LEAST_COVERAGE]
    return [(in_words(rule, up_to="\N{LESS-THAN OR EQUAL TO}"), answers.of_a_rule(rule)) for rule in main]


def heat_map(
    segments: Sequence[Segment], profiles: Sequence[ClusterProfile], overall: ClusterProfile, n_columns: int
) -> HeatMap:
    """The columns that differ most between the segments come first."""
    rows, shares = [], np.array([one.share for one in profiles])
    for name in (name for name in overall.typical if any(name in one.typical for one in profiles)):
        if name in overall.rates:
            level = telling_level(overall, name) or _most_uneven_level(profiles, overall, name)
            rates = [one.rates.get(name, {}).get(level, np.nan) for one in profiles]
            texts = ["" if np.isnan(one) else rate(one) for one in rates]
            title = name if level == "1" and len(overall.rates[name]) == 2 else f"{name}: {level}"
            leads, whole = np.array(rates) - overall.rates[name][level], rate(overall.rates[name][level])
        else:
            title, texts = name, [value_in(one, overall, name) for one in profiles]
            leads, whole = (
                np.array([one.ranks.get(name, 0.5) for one in profiles]) - 0.5,
                value_in(overall, overall, name),
            )
        leads = np.nan_to_num(leads)
        levels = (np.sign(leads) * np.digitize(np.abs(leads), _HEAT_STEPS)).astype(int).tolist()
        rows.append((shares @ np.abs(leads), HeatRow(title, list(zip(texts, levels, strict=True)), whole)))
    rows.sort(key=lambda pair: -pair[0])
    shown = [row for _, row in rows[: min(_MOST_HEAT_ROWS, max(6, _MOST_HEAT_CELLS // len(profiles)))]]
    extent = f"These are the {len(shown)} most telling of {n_columns:,} columns." if len(shown) < n_columns else ""
    return HeatMap(segments, shown, extent)


def _most_uneven_level(profiles: Sequence[ClusterProfile], overall: ClusterProfile, name: str) -> str:
    def unevenness(level: str) -> float:
        return sum(
            one.share * abs(one.rates.get(name, {}).get(level, 0) - overall.rates[name][level]) for one in profiles
        )

    return max(overall.rates[name], key=unevenness)
