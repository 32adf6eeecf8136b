"""Levels that stand in an order, or round a circle."""

import re
from typing import NamedTuple

import numpy as np

from howmanyk.io.spelling import tidy

# Each scale, from low to high. Words between bars stand at the same place.
_SCALES = [
    "never|not at all, almost never|hardly ever|very rarely, rarely|seldom, occasionally, sometimes|some of the time,"
    " about half the time, often|frequently|regularly, very often|very frequently|usually|most of the time,"
    " almost always, always|all the time|all of the time",
    "never, yearly|annually, quarterly, monthly, fortnightly|biweekly, weekly, daily, hourly",
    "none|not at all, very little|very few, little|a little|few|slightly|slight|mild, some|somewhat,"
    " moderate|moderately, quite a bit|quite, much|many|a lot|very|severe, very much|a great deal|"
    "extremely|very severe",
    "none, very low, low, below average, medium|mid|middle|moderate|average|normal, above average, high, very high",
    "terrible|very poor|very bad, poor|bad, below average, fair|average|ok|okay|neutral, above average, good,"
    " very good, excellent|great, outstanding",
    "much worse, worse, same|the same|about the same, better, much better",
    "xxs, xs|extra small, s|small, m|medium, l|large|big, xl|extra large, xxl",
]
_LOW_POLES = {"disagree", "dissatisfied", "unsatisfied", "unlikely", "unimportant", "unhappy", "oppose", "disapprove"}
_LOW_POLES |= {"dislike", "negative", "difficult", "inaccurate", "uncomfortable", "unhelpful", "untrue"}
_HIGH_POLES = {"agree", "satisfied", "likely", "important", "happy", "support", "approve", "like", "positive", "easy"}
_HIGH_POLES |= {"accurate", "comfortable", "helpful", "true", "interested", "confident"}
_STRENGTHS = {"slightly": 0.4, "a little": 0.4, "tend to": 0.5, "somewhat": 0.6, "moderately": 0.7, "fairly": 0.8}
_STRENGTHS |= {
    "mostly": 0.9,
    "": 1,
    "quite": 1.2,
    "very": 2,
    "strongly": 2,
    "extremely": 3,
    "completely": 3,
    "totally": 3,
}
_STRENGTHS |= {"not very": -0.5, "not": -1, "not at all": -2}
_MIDDLE = r"neutral|neither .*|undecided|no opinion"
_OFF_THE_SCALE = (
    r"(i )?(do ?n.?t|do not) know|not sure|unsure|unknown|not applicable|prefer not .*|refused|other|no answer"
)

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september", "october"]
_MONTHS += ["november", "december"]
_COMPASS = ["n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"]


class WordScale(NamedTuple):
    positions: np.ndarray  # [level]; NaN for one such as "don't know"
    period: int = 0  # 0 unless it wraps


def scale_of(levels: list[str]) -> WordScale | None:
    """None if the levels have no order that we know of. Two levels need none."""
    words = [re.sub(r"[\s_]+", " ", tidy(level)) for level in levels]
    on_scale = [word for word in words if not re.fullmatch(_OFF_THE_SCALE, word)]
    if len(on_scale) < 3:
        return None
    if cycle := _cycle(on_scale):
        positions, period = cycle
    elif (places := _places(on_scale)) is not None:
        positions, period = np.unique(places, return_inverse=True)[1].tolist(), 0
    else:
        return None
    where = dict(zip(on_scale, positions, strict=True))
    return WordScale(np.array([where.get(word, np.nan) for word in words]), period)


def _places(words: list[str]) -> list[float] | None:
    words = [word if re.search(r"\d", word) else word.replace("-", " ") for word in words]
    readings = [[_between_poles(word) for word in words], [_of_a_range(word) for word in words]]
    for scale in _SCALES:
        known = {word: at for at, alike in enumerate(scale.split(",")) for word in alike.strip().split("|")}
        readings.append([known.get(word, np.nan) for word in words])
    return next((places for places in readings if not np.isnan(places).any() and len(set(places)) > 2), None)


def _between_poles(word: str) -> float:
    """Such as "strongly disagree" or "agree a little"."""
    if re.fullmatch(_MIDDLE, word):
        return 0
    for sign, poles in ((-1, _LOW_POLES), (1, _HIGH_POLES)):
        if pole := poles.intersection(word.split()):
            return sign * _STRENGTHS.get(word.replace(pole.pop(), "").strip(), np.nan)
    return np.nan


def _of_a_range(word: str) -> float:
    """Such as "18-24", "under 5", "65+" or "4 - agree". A bare number may be a code."""
    number = r"[$€£]?(\d[\d,]*(?:\.\d+)?)(k?)"
    for pattern, shift in (
        (rf"(?:<=?|under|less than|below|up to) ?{number}.*", -0.5),
        (rf"(?:>=?|over|more than|above) ?{number}.*", 0.5),
        (rf"{number} ?(?:\+|-|\N{{EN DASH}}|to |or |and |[=:.)] ).*", 0),
    ):
        if match := re.fullmatch(pattern, word):
            return float(match[1].replace(",", "")) * (1000 if match[2] else 1) + shift
    return np.nan


def _cycle(words: list[str]) -> tuple[list[int], int] | None:
    for names in (_WEEKDAYS, _MONTHS):
        found = [[at for at, name in enumerate(names) if name.startswith(word.rstrip("."))] for word in words]
        if all(len(matches) == 1 and len(word) > 1 for matches, word in zip(found, words, strict=True)):
            return [matches[0] for matches in found], len(names)
    points = [re.sub(r"(?<=[nsew])(orth|outh|ast|est)|[ -]", "", word) for word in words]
    if set(points) <= set(_COMPASS) and len(set(points)) > 4:  # north, south, east and west alone are mostly regions
        return [_COMPASS.index(point) for point in points], len(_COMPASS)
    return None
