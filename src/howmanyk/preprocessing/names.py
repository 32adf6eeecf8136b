"""What a column's name suggests. Its values must always bear that out."""

import re

import numpy as np

from howmanyk.preprocessing.encoders.periodic import Periodic

_PREPOSITIONS = {"on", "to", "per", "of", "at", "in", "from", "by", "since", "with", "for", "until", "before", "after"}
_DIRECTIONS = {"direction", "dir", "bearing", "heading", "azimuth", "aspect", "angle", "hue", "course", "phase"}
_PERIODS = {"hour": 24, "hr": 24, "weekday": 7, "dow": 7, "month": 12}
_PHRASES = {"hourofday": 24, "timeofday": 24, "dayofweek": 7, "monthofyear": 12, "dayofyear": 366, "winddir": 360}
CALENDAR_PERIODS = (7, 12, 366)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def subject_of(name: str) -> list[str]:
    """The words before a preposition: `minutes_on_phone` holds minutes."""
    words = words_of(name)
    return words[: next((at for at, word in enumerate(words) if at and word in _PREPOSITIONS), len(words))]


def periodic(name: str, low: float, high: float) -> Periodic | None:
    """For hours, months, directions and the like, if the values fit in one turn and reach round most of it."""
    subject, joined = subject_of(name), "".join(words_of(name))
    periods: list[float] = [period for phrase, period in _PHRASES.items() if phrase in joined]
    if subject and subject[-1] in _PERIODS:
        periods.append(_PERIODS[subject[-1]])
    if _DIRECTIONS.intersection(subject):
        periods += [360, 2 * np.pi]
    for period in periods:
        start = -period / 2 if low < 0 else float(period in CALENDAR_PERIODS and low >= 1)
        if start - 1e-3 <= low and high <= start + period + 1e-3 and high - low > 0.6 * period:
            return Periodic(float(period), start)
    return None


def place_columns(ranges: dict[str, tuple[float, float]]) -> list[list[str]]:
    """Pairs of latitude and longitude, whose names are otherwise the same."""

    def named(spellings: set[str], low: float, high: float) -> dict[tuple[str, ...], str]:
        found = {}
        for name, (least, most) in ranges.items():
            if spellings.intersection(words := words_of(name)) and low <= least and most <= high:
                found[(*(word for word in words if word not in spellings), *re.findall(r"\d+", name))] = name
        return found

    latitudes, longitudes = named({"lat", "latitude"}, -90, 90), named({"lon", "lng", "long", "longitude"}, -180, 360)
    return [[name, longitudes[rest]] for rest, name in latitudes.items() if rest in longitudes]
