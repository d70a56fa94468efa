"""Times as people say them, on Wednesday 24 March 2027. Europe's clocks change on the 28th."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.reminders import zones
from limnoria_copilot.reminders.series import following
from limnoria_copilot.reminders.times import read

BERLIN = "Europe/Berlin"


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(BERLIN)).timestamp()


NOW = at("2027-03-24 14:30")


def shown(moment):
    text = f"{zones.local(moment, BERLIN):%Y-%m-%d %H:%M:%S}"
    return text.removeprefix("2027-").removesuffix(":00")


def table(rows):
    return [(each, value) for value, phrases in rows.items() for each in phrases.split("|")]


UNDERSTOOD = {
    "03-24 14:30:15": "in 15 seconds|15s|15 secs",
    "03-24 14:50": "20 minutes|in 20 minutes|20m|+20min|In 20 mins.|20 minutes from now",
    "03-24 15:00": "half an hour|in half an hour|3pm|3 p.m.|this afternoon|15:00",
    "03-24 15:30": "in an hour|1h|in about an hour|after 1 hr|in one hour",
    "03-24 16:00": "1h30m|1.5 hours|90 min|an hour and a half|1 hour and 30 minutes|at 16",
    "03-24 16:30": "in two hours|a couple of hours",
    "03-24 17:00": "17:00|5pm|at 5 PM|today at 5pm|wednesday 17:00|march 24 17:00|17.00",
    "03-24 20:00": "tonight|tonight at 8|at 8 in the evening",
    "03-25 00:00": "midnight|at midnight|tonight at 12|12am",
    "03-25 01:00": "tonight at 1|1am|01:00",
    "03-25 09:00": "tomorrow|tomorrow at 9|tomorrow morning|9:00|9am|9:00 CET|tmrw 9|9am tomorrow|"
    "8:00 UTC|10:00 UTC+2|10:00 +02:00|9:00 Europe/Berlin|8am London time|9:00 my time",
    "03-25 12:00": "noon|tomorrow at noon|12pm",
    "03-25 17:00": "tomorrow at 5pm|tomorrow afternoon at 5|Thursday, 5pm|tomorrow at 5pm (CET)",
    "03-24 22:00": "5pm EST|5pm in New York|2pm pacific time|5pm America/New_York",
    "03-26 09:00": "friday 9:00|friday at 9|Friday|on fri at 9am|fri 9|this friday|the 26th|"
    "day after tomorrow|in 2 days at 9:00|friday 26 march|friday at 9 o'clock",
    "03-26 14:30": "in 2 days|2d|48 hours",
    "03-29 09:00": "monday|next monday|next monday at 9am",
    "03-31 09:00": "wednesday 9:00|next wednesday",
    "03-31 14:30": "in a week|next week|1w|7 days",
    "03-31 15:30": "168 hours",
    "04-01 09:00": "2027-04-01T09:00|2027-04-01 09:00:00|2027-04-01T07:00:00.000Z|2027-04-01|"
    "2027-04-01T10:00+03:00|april 1|1 April 9:00|April 1st, 2027 at 9am|the 1st of april|"
    "april 1 9:00 CET|on the 1st|2027-04-01T03:00:00-0400",
    "04-24 14:30": "in 1 month|next month",
    "03-28 03:30": "sunday 02:30",
    "2028-03-01 09:00": "march 1",
}
REFUSED = {
    "past": "yesterday|today 9:00|2027-03-24T13:00Z|2020-01-01|march 24 9:00|0 seconds|"
    "this morning",
    "unclear": "|soon|later|now|may|5|in 5|1730|03/04|3/4/2027 9:00|feb 30|a few minutes|"
    "2 hours ago|-5 minutes|morgen um 9|9:00 IST|9:00 Mars|friday or monday|9:00 and 17:00|"
    "in 2 hours at 9:00|9999999 years|last friday|the 45th|2027-13-01|when the build is done",
    "am or .* pm": "at 5|tomorrow at 5|5:30|friday 3:00",
    "9 pm today, or am tomorrow": "at 9",
    "Friday 26 March or Friday 2 April": "next friday|next friday at 9am",
    "is a Friday": "monday 26 march",
    "no time of day": "25:00|9:75|13pm",
    "a year ahead": "in 2 years|2030-01-01",
    "once an hour": "every minute|every 59 minutes|every 0 days",
    "only once": "every year|every 6 months",
}


@pytest.mark.parametrize(("when", "expected"), table(UNDERSTOOD))
def test_it_is_understood(when, expected):
    timing = read(when, "", BERLIN, NOW)
    assert (shown(timing.due), timing.series) == (expected, None)


@pytest.mark.parametrize(("when", "cause"), table(REFUSED))
def test_it_is_refused_with_its_cause(when, cause):
    with pytest.raises(Trouble, match=cause):
        read(when, "", BERLIN, NOW)


@pytest.mark.parametrize("when", ["back", "when she is back", "when alice2 next speaks", "Online"])
def test_it_waits_for_someone(when):
    assert read(when, "none", "", NOW).due is None
    with pytest.raises(Trouble, match="cannot repeat"):
        read(when, "daily", "", NOW)


@pytest.mark.parametrize(
    ("when", "repeat", "expected"),
    [
        ("every Friday at 9", "", "03-26 09:00, 04-02 09:00, 04-09 09:00"),
        ("friday 9:00", "weekly", "03-26 09:00, 04-02 09:00, 04-09 09:00"),
        ("friday at 9", "every friday at 9", "03-26 09:00, 04-02 09:00, 04-09 09:00"),
        ("fridays at 9", "", "03-26 09:00, 04-02 09:00, 04-09 09:00"),
        ("9:00", "friday", "03-26 09:00, 04-02 09:00, 04-09 09:00"),
        ("friday 9:00", "every other week", "03-26 09:00, 04-09 09:00, 04-23 09:00"),
        ("saturday 02:30", "daily", "03-27 02:30, 03-28 03:30, 03-29 02:30"),
        ("sunday 02:30", "day", "03-28 03:30, 03-29 02:30, 03-30 02:30"),
        ("every friday at midnight", "", "03-27 00:00, 04-03 00:00, 04-10 00:00"),
        ("at 9", "weekdays", "03-25 09:00, 03-26 09:00, 03-29 09:00"),
        ("every mon and thu 17:00", "", "03-25 17:00, 03-29 17:00, 04-01 17:00"),
        ("every morning", "", "03-25 09:00, 03-26 09:00, 03-27 09:00"),
        ("every 2 hours", "", "03-24 16:30, 03-24 18:30, 03-24 20:30"),
        ("sunday 01:00", "hourly", "03-28 01:00, 03-28 03:00, 03-28 04:00"),
        ("the 31st", "monthly", "03-31 09:00, 04-30 09:00, 05-31 09:00"),
        ("friday 9:00 New York", "weekly", "03-26 14:00, 04-02 15:00, 04-09 15:00"),
    ],
)
def test_a_series_keeps_its_wall_clock_time(when, repeat, expected):
    timing = read(when, repeat, BERLIN, NOW)
    second = following(timing.series, timing.due)
    assert ", ".join(map(shown, (timing.due, second, following(timing.series, second)))) == expected


def test_an_hour_that_comes_twice_counts_once():
    timing = read("02:30", "daily", BERLIN, at("2027-10-30 12:00"))
    assert shown(timing.due) == "10-31 02:30"
    assert shown(following(timing.series, timing.due)) == "11-01 02:30"


@pytest.mark.parametrize("repeat", ["hourly", "daily", "weekends"])
def test_a_series_skips_what_was_missed_and_ends(repeat):
    series = read("9:00", repeat, BERLIN, NOW).series
    assert shown(following(series, at("2027-05-01 08:30"))) == "05-01 09:00"
    assert following(series, NOW + 102 * 86400) is None


@pytest.mark.parametrize("repeat", ["yes", "often", "0 9 * * 5", "daily until friday"])
def test_an_unclear_period_is_refused(repeat):
    with pytest.raises(Trouble, match="repeat is like"):
        read("9:00", repeat, "", NOW)


def test_without_a_zone_it_is_utc():
    assert shown(read("17:00", "", "", NOW).due) == "03-24 18:00"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("new york", "America/New_York"),
        ("EUROPE/BERLIN", BERLIN),
        ("gmt-3", "UTC-03:00"),
        ("UTC+5:30", "UTC+05:30"),
        ("utc", "UTC"),
        ("Etc/GMT+2", ""),
        ("CST", ""),
        ("../../etc/passwd", ""),
    ],
)
def test_zones_by_name(words, name):
    assert zones.named(words) == name


WORDS = "every in at next the 0 9 31st 1.5 99999 9:00 pm friday feb day hours months CET and night"
PHRASES = st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join) | st.text(max_size=20)


@given(PHRASES, st.just("") | PHRASES)
def test_anything_is_refused_or_lies_ahead(when, repeat):
    try:
        due = read(when, repeat, BERLIN, NOW).due
    except Trouble:
        return
    assert due is None or due > NOW


@pytest.mark.parametrize("when", ["tonight at 2", "2am tonight", "at 2 at night"])
def test_after_midnight_tonight_has_begun(when):
    assert shown(read(when, "", BERLIN, at("2027-03-24 00:30")).due) == "03-24 02:00"


@pytest.mark.parametrize(
    "when", ["when I'm back on Monday", "tonight when I get back", "when I'm back in an hour"]
)
def test_a_return_with_a_time_is_not_taken_for_any_return(when):
    with pytest.raises(Trouble, match="unclear"):
        read(when, "", BERLIN, NOW)
