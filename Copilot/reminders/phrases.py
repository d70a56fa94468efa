"""The parts of a time as people say it: a span, a day, a time of day, a period.

dateparser makes a date of nearly anything: "friday at 9" is in September, and "tomorrow at 9"
loses its hour. So it is given only spans and dates, in shapes that it is known to read rightly.
"""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import dateparser
from dateutil.relativedelta import relativedelta

from ..core.errors import Trouble
from ..core.reminder import Period

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NTH = r"(?:the )?(\d\d?)(?:st|nd|rd|th)"
_DATE = re.compile(
    rf"(?:({_WEEKDAY}) )?(?:the )?"
    rf"((?:{_MONTH} {_NTH}?|{_NTH}? (?:of )?{_MONTH})(?: 20\d\d)?)"
)
_ISO_DATE = re.compile(rf"(?:({_WEEKDAY}) )?(\d{{4}}-\d\d-\d\d)")

_NUMBER = r"(?:\d{1,7}(?:\.\d+)? ?|(?:an?|one|two|three|four|five|six|seven|eight|nine|ten) )"
_SHORT_UNIT = r"(?:(?:sec(?:ond)?|min(?:ute)?|hour|hr)s?|[smh])"
_LONG_UNIT = r"(?:(?:day|week|month|year)s?|d)"
_TERM = rf"{_NUMBER}(?:{_SHORT_UNIT}|{_LONG_UNIT})(?![a-z])"
_SPAN = re.compile(rf"(?:in |after |\+)?({_TERM}(?: ?(?:and )?{_TERM})*)(?: from now| later)?")
_IDIOMS = {
    r"\b(?:an? )?(?:hour and a half|one and a half hours)": "90 minutes",
    r"\b(?:a )?half (?:an )?hour": "30 minutes",
    r"\b(?:a )?quarter of an hour": "15 minutes",
    r"\ba couple(?: of)?": "2",
    r"(?<=\d) ?w(?:ks?)?\b": " weeks",
    r"\bnext (week|month|year)\b": r"in 1 \1",
    r"^(?:on )?(?=(?:mon|tues|wednes|thurs|fri|satur|sun)days\b)": "every ",
    r"\btonight\b": "today night",
    r"\b(?:tmrw?|tomm?orr?ow)\b": "tomorrow",
    r"\b([ap])\.m\b\.?": r"\1m",
    r"\b(?:noon|midday)\b": "12:00 pm",
    r"\b(\d\d?) o'?clock\b": r"at \1",
    r"\b(?:on|at|about|around) (?=at |\D)": "",
}

_PARTS_OF_DAY = {"morning": 9, "afternoon": 15, "evening": 18, "night": 20, "midnight": 24}
_PART = re.compile(rf"\b(?:in the |this )?({'|'.join(_PARTS_OF_DAY)})s?\b")
_CLOCK = re.compile(
    r"(?:\bat |(?<![\w:./-])(?=\d\d?(?:[:.]\d\d| ?[ap]m)))"
    r"(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)? ?([ap]m)?(?![\w:./-])"
)
_PERIODS = {
    "hourly": "1 hour",
    "daily": "1 day",
    "weekly": "1 week",
    "biweekly": "2 weeks",
    "monthly": "1 month",
    "yearly": "1 year",
    "weekday": "mon tue wed thu fri",
    "workday": "mon tue wed thu fri",
    "weekend": "sat sun",
}
_PERIOD = re.compile(
    rf"\b(?:(?:every|each) )?(?:({'|'.join(_PERIODS)})s?)\b"
    rf"|\b(?:every|each) (?:(other )?(hour|day|week|month|year|minute|second)\b|((?:{_TERM} ?)+)"
    rf"|((?:(?:and )?{_WEEKDAY}\b ?)+)|(?={_PART.pattern}))"
)


class TimeOfDay(NamedTuple):
    since_midnight: timedelta
    # As in "at 9", which may be in the evening.
    is_bare: bool = False


def plain(words: str) -> str:
    words = " ".join(words.lower().replace(",", " ").split()).strip("\"'!?. ")
    for idiom, meaning in _IDIOMS.items():
        words = re.sub(idiom, meaning, words)
    return words


def span(words: str, today: date) -> tuple[timedelta, bool] | None:
    """Its length from `today`, and whether it is one of the calendar's rather than the clock's."""
    if not (found := _SPAN.fullmatch(words)):
        return None
    midnight = datetime.combine(today, time())
    if (then := _parse(f"in {found[1]}", midnight)) is None:
        return None
    return then - midnight, bool(re.search(rf"(?<![a-z]){_LONG_UNIT}(?![a-z])", found[1]))


def take_time_of_day(words: str) -> tuple[TimeOfDay | None, str]:
    """With the rest of the words."""
    words = re.sub(rf"\b({_WEEKDAY}|today|tomorrow) (\d\d?)$", r"\1 at \2", words)
    part, clock = _PART.search(words), _CLOCK.search(words)
    rest = " ".join(_CLOCK.sub("", _PART.sub("", words, count=1), count=1).split())
    if part and part[0].startswith("this") and not rest:
        rest = "today"
    if not clock:
        return TimeOfDay(timedelta(hours=_PARTS_OF_DAY[part[1]])) if part else None, rest
    hour, minute, second = (int(each or 0) for each in clock.groups()[:3])
    if hour > (12 if clock[4] else 23) or max(minute, second) > 59:
        raise Trouble(f"{clock[0].removeprefix('at ').strip()} is no time of day.")
    is_open = not (clock[4] or part or clock[1].startswith("0"))
    if is_open and hour < 7:
        raise _either(f"{hour}:{minute:02} am", f"{hour}:{minute:02} pm")
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] == "pm")
    elif part and part[1] != "morning" and hour <= 12:
        hour = hour % 12 + 12
    if part and part[1].endswith("night") and hour % 12 < 5:
        hour = hour % 12 + 24
    since_midnight = timedelta(hours=hour, minutes=minute, seconds=second)
    return TimeOfDay(since_midnight, is_open and hour < 12 and not clock[2]), rest


def days(words: str, today: date) -> list[date]:
    """Those that the words may mean, soonest first: the first that is not past is meant."""
    near = {"": (0, 1), "today": (0,), "tomorrow": (1,), "day after tomorrow": (2,)}
    if ahead := {**near, "yesterday": (-1,)}.get(words.removeprefix("the ")):
        return [today + timedelta(days=each) for each in ahead]
    if found := re.fullmatch(rf"(this |next |coming )?({_WEEKDAY})", words):
        coming = today + timedelta(days=(_weekday(found[2]) - today.weekday()) % 7)
        both = [coming, coming + timedelta(weeks=1)]
        if found[1] == "next " and coming.weekday() > today.weekday():
            raise _either(*(f"{each:%A} {each.day} {each:%B}" for each in both))
        return both[found[1] == "next " and coming == today :]
    if found := re.fullmatch(_NTH, words):
        months = (today + relativedelta(months=ahead, day=int(found[1])) for ahead in range(3))
        return [each for each in months if each.day == int(found[1])]
    if found := _DATE.fullmatch(words) or _ISO_DATE.fullmatch(words):
        # From the day before, or today's date would be next year's.
        base = datetime.combine(today - timedelta(days=1), time(12))
        then = _parse(found[2], base) if found.re is _DATE else datetime.fromisoformat(found[2])
        if then and found[1] and then.weekday() != _weekday(found[1]):
            raise Trouble(f"{then.day} {then:%B %Y} is a {then:%A}. Ask which is meant.")
        return [then.date()] if then else []
    length, is_calendar = span(words, today) or (timedelta(), False)
    return [today + length] if is_calendar and not length.seconds else []


def take_period(words: str) -> tuple[Period | None, str]:
    """With the rest of the words."""
    if not (found := _PERIOD.search(words)):
        return None, words
    rest = " ".join(f"{words[: found.start()]} {words[found.end() :]}".split())
    named, other, unit, length, weekdays = found.groups()[:5]
    if unit:
        length = f"{2 if other else 1} {unit}"
    said = (_PERIODS.get(named) or length or weekdays or "1 day").strip()
    if numbers := sorted({_weekday(each) for each in re.findall(rf"\b{_WEEKDAY}\b", said)}):
        return Period(days=1, weekdays=tuple(numbers)), rest
    if not (measured := span(said, date(2001, 1, 1))):
        return None, words
    if "month" in said:
        return Period(months=round(measured[0].days / 30)), rest
    if measured[1] and not measured[0].seconds:
        return Period(days=measured[0].days), rest
    return Period(seconds=round(measured[0].total_seconds())), rest


def _either(one: str, other: str) -> Trouble:
    return Trouble(f"That may be {one} or {other}. Ask which, unless the request shows it.")


def _weekday(word: str) -> int:
    return _WEEKDAYS.index(word[:3])


def _parse(words: str, base: datetime) -> datetime | None:
    # It keeps a cache for each base, which is why none is given the time of day.
    settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "future", "TIMEZONE": "UTC"}
    then: datetime | None = dateparser.parse(words, languages=["en"], settings=settings)
    return then
