"""Time zones, as people name them."""

import re
from datetime import UTC, datetime, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

# People say "CET" all year, so each stands for a place's clock. CST and IST mean several.
_SHORT = {
    short: name
    for name, shorts in {
        "UTC": "utc gmt z zulu",
        "Europe/London": "bst uk",
        "Europe/Lisbon": "wet",
        "Europe/Brussels": "cet cest",
        "Europe/Athens": "eet eest",
        "Europe/Moscow": "msk",
        "America/New_York": "et est edt eastern",
        "America/Chicago": "ct cdt central",
        "America/Denver": "mt mst mdt mountain",
        "America/Los_Angeles": "pt pst pdt pacific",
        "America/Sao_Paulo": "brt",
        "Asia/Kolkata": "india",
        "Asia/Shanghai": "china beijing",
        "Asia/Singapore": "sgt",
        "Asia/Hong_Kong": "hkt",
        "Asia/Seoul": "kst",
        "Asia/Tokyo": "jst",
        "Australia/Perth": "awst",
        "Australia/Sydney": "aest aedt",
        "Pacific/Auckland": "nzst nzdt",
    }.items()
    for short in shorts.split()
}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?")


def named(words: str) -> str:
    """The zone's name, or nothing if the words are not one."""
    words = " ".join(words.lower().replace("_", " ").split()).removesuffix(" time")
    if offset := _OFFSET.fullmatch(words):
        return f"UTC{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}"
    return _SHORT.get(words) or _places().get(words, "")


def is_place(name: str) -> bool:
    return not name.startswith("UTC") and bool(name)


def zone(name: str) -> tzinfo:
    if is_place(name):
        return ZoneInfo(name)
    return datetime.fromisoformat(f"2000-01-01T00:00{name.removeprefix('UTC')}").tzinfo or UTC


def local(moment: float, name: str) -> datetime:
    return datetime.fromtimestamp(moment, zone(name))


@cache
def _places() -> dict[str, str]:
    # Not zoneinfo.available_timezones(), which opens hundreds of files.
    names = files("tzdata").joinpath("zones").read_text().split()
    # Of two names for a city, the shorter comes last and wins. Etc/GMT+2 is two hours behind.
    return {
        spelling.lower().replace("_", " "): name
        for name in sorted(names, key=len, reverse=True)
        if not name.startswith("Etc/")
        for spelling in (name, name.rpartition("/")[2])
    }
