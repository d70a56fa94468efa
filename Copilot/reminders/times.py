"""Reads when a reminder is due. A refusal is Trouble, worded for the model."""

import re
from datetime import UTC, datetime, time, timedelta

from ..core.errors import Trouble
from ..core.reminder import Period, Series, Timing
from . import phrases, zones
from .limits import FURTHEST_DAYS, SERIES_DAYS, SHORTEST_PERIOD
from .series import following

_ON_RETURN = re.compile(
    r"(?!.*\b(?:\d|(?:if|tomorrow|\w*(?:day|night)|morning|afternoon|evening|week\w*|hour|minute)s?\b))"
    r".*\b(?:back|speaks?|talks?|returns?|online|active|joins?|seen?)\b.*"
)
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(z|[+-][\d:]+)?")
_ONCE = ("", "no", "none", "never", "once", "false", "null")
_USUAL_TIME = phrases.TimeOfDay(timedelta(hours=9))
_LONGEST_ZONE = 4
_UNCLEAR = (
    "That time is unclear. Give it in English, as in: in 20 minutes; friday 9:00; tomorrow 5pm; "
    "4 march 9:00 Europe/Berlin; back. Name a time zone by its city. If the asker gave no time, "
    "ask."
)


def read(when: str, repeat: str, own_zone: str, now: float) -> Timing:
    words, repeat = phrases.plain(when), phrases.plain(repeat)
    if _ON_RETURN.fullmatch(words):
        if repeat not in _ONCE:
            raise Trouble("A reminder that waits for someone to speak cannot repeat.")
        return Timing()
    words = _ISO.sub(lambda found: f"{found[1]} at {found[2]} {found[3] or ''}", words)
    zone_words, words = _take_zone(words)
    named = zones.named(zone_words)
    zone = named or own_zone
    period, words = _take_period(words, repeat)
    try:
        start, is_local = _start(words, period, zones.local(now, zone))
        due = start.timestamp()
    except (OverflowError, ValueError):
        raise Trouble(_UNCLEAR) from None
    if due <= now:
        raise Trouble(
            f"That time is past: it is {zones.local(now, zone):%a %Y-%m-%d %H:%M %Z} now."
        )
    if due > now + FURTHEST_DAYS * 86400:
        raise Trouble("A reminder can be set up to a year ahead.")
    if period is None:
        return Timing(due, None, named, zone_words, is_local)
    clock = phrases.take_time_of_day(words)[0] if period.weekdays else None
    if clock and clock[0].days:
        # Friday's midnight is on Saturday.
        period = period._replace(weekdays=tuple((day + 1) % 7 for day in period.weekdays))
    if period.seconds:
        start, zone = start.astimezone(UTC), ""
    series = Series(start.replace(tzinfo=None).isoformat(), zone, period)
    first = following(series, now)
    if first is None or following(series, first) is None:
        raise Trouble(f"A reminder repeats for {SERIES_DAYS} days, so that would come only once.")
    return Timing(first, series, named, zone_words, is_local)


def _take_zone(words: str) -> tuple[str, str]:
    """It comes last."""
    parts = words.replace("(", " ").replace(")", " ").split()
    for at in range(max(len(parts) - _LONGEST_ZONE, 1), len(parts)):
        if zones.named(name := " ".join(parts[at:])):
            return name.removesuffix(" time"), " ".join(parts[:at]).removesuffix(" in")
    return "", " ".join(parts).removesuffix(" my time").removesuffix(" local time")


def _take_period(words: str, repeat: str) -> tuple[Period | None, str]:
    period, words = phrases.take_period(words)
    if period is None and repeat not in _ONCE:
        said = re.sub(r"^(?:every |each )?", "every ", repeat)
        period, rest = phrases.take_period(said)
        # The time may have been given twice.
        if period is None or (rest and rest not in words):
            raise Trouble("repeat is like: daily; weekdays; mon and thu; weekly; 2 hours; monthly.")
    if period and not (period.days or period.months) and period.seconds < SHORTEST_PERIOD:
        raise Trouble("A reminder repeats at most once an hour.")
    return period, words


def _start(words: str, period: Period | None, now: datetime) -> tuple[datetime, bool]:
    """With whether that depends on the zone of `now`."""
    now = now.replace(microsecond=0) + timedelta(seconds=bool(now.microsecond))
    if period and period.seconds and words in ("", "now"):
        words = f"{period.seconds} seconds"
    if span := phrases.span(words, now.date()):
        # A day keeps the time of day when the clocks change, and an hour is always as long.
        length, is_calendar = span
        return now + length if is_calendar else _after(now, length), False
    clock, rest = phrases.take_time_of_day(words)
    days = phrases.days(rest, now.date())
    if not days or not (clock or rest or period):
        raise Trouble(_UNCLEAR)
    since_midnight, is_bare = clock or _USUAL_TIME
    # In the small hours, tonight is the night that began yesterday.
    if since_midnight.days and rest in ("", "today"):
        days.insert(0, days[0] - timedelta(days=1))
    times = [datetime.combine(day, time(), now.tzinfo) + since_midnight for day in days]
    if is_bare and not (rest or period) and times[0] <= now < times[0] + timedelta(hours=12):
        raise Trouble(f"That may be {times[0].hour} pm today, or am tomorrow. Ask which.")
    return next((each for each in times if each.timestamp() > now.timestamp()), times[0]), True


def _after(now: datetime, length: timedelta) -> datetime:
    return (now.astimezone(UTC) + length).astimezone(now.tzinfo)
