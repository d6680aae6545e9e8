"""The times in a Moodle worksheet: in the instructor's language and time zone, naming neither."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from babel.dates import get_month_names

from autograder.errors import UserError

# Not Thai, Persian or Arabic, in which Moodle may count years by another calendar.
LANGUAGES = (
    *("bg", "ca", "cs", "da", "de", "el", "es", "et", "eu", "fi", "fr", "gl", "hu", "id", "it"),
    *("lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sv", "tr", "uk"),
)
CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?")
HALF_DAY = re.compile(r"[\s.]*(?:([ap])[\s.]*m|uhr|h)?[\s.]*")
HALF_DAY_FIRST = re.compile("午|오전|오후")


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise UserError(
            f"There is no time zone {name!r}. Give it as your Moodle profile does, such as "
            "Europe/London or America/New_York."
        ) from None


def read_time(text: str) -> datetime | None:
    """The time on the instructor's clock, or None unless it can be read in just one way."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if not (clock := CLOCK.search(text)) or HALF_DAY_FIRST.search(text):
        return None
    if not (half := HALF_DAY.fullmatch(text, clock.end())):
        return None
    hour, minute, second = (int(part or 0) for part in clock.groups())
    if half[1] and hour <= 12:
        hour = hour % 12 + (12 if half[1] == "p" else 0)
    found = set()
    for year, month, day in _dates(text[: clock.start()]):
        with suppress(ValueError, OverflowError):
            found.add(datetime(year, month, day, hour, minute, second))
    return found.pop() if len(found) == 1 else None


def _dates(text: str) -> list[tuple[int, int, int]]:
    """Each year, month and day that the text could mean."""
    match [int(number) for number in re.findall(r"\d+", text)]:
        case [year, month, day] if year > 1900:
            return [(year, month, day)]
        case [first, second, year] if year > 1900:
            return [(year, first, second), (year, second, first)]
        case [first, second] if max(first, second) > 1900:
            words = re.findall(r"[^\W\d]+", text)
            months = _months(words, ("en",)) or _months(words, LANGUAGES)
            return [(max(first, second), month, min(first, second)) for month in months]
    return []


def _months(words: list[str], languages: tuple[str, ...]) -> set[int]:
    return {month for word in words for month in _month_names(languages).get(word, ())}


@cache
def _month_names(languages: tuple[str, ...]) -> dict[str, set[int]]:
    found = defaultdict(set)
    for language in languages:
        for context in ("format", "stand-alone"):
            for month, name in get_month_names("wide", context, language).items():
                found[re.findall(r"\w+", name.casefold())[-1]].add(month)
    return found
