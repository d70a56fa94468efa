"""What the bot says of a reminder. Its text comes last, so that it cannot pass for the rest."""

import calendar

from ..core.i18n import _
from ..core.reminder import Period, Reminder
from ..text.nicks import muffled
from . import series, zones
from .limits import WAITING_DAYS

_LATE_SECONDS = 120
_MOST_HIGHLIGHTS = 4


def moment(at: float, zone: str, now: float) -> str:
    then, today = zones.local(at, zone), zones.local(now, zone)
    year = f" {then.year}" if then.year != today.year else ""
    seconds = f":{then:%S}" if 0 < at - now < _LATE_SECONDS else ""
    # Many zones have no letters, but only a number such as -03.
    name = then.tzname() or ""
    name = name if name[:1].isalpha() else f"UTC{name}"
    return f"{then:%a} {then.day} {then:%b}{year} {then:%H:%M}{seconds} {name}"


def confirmation(reminder: Reminder, remarks: list[str], text: str) -> str:
    if reminder.is_memo:
        head = _("%s waits up to %d days for them to speak here.") % (_name(reminder), WAITING_DAYS)
    else:
        head = _("%s is set for %s.") % (_name(reminder), _schedule(reminder, reminder.at))
    will = _("It will ask the model:") if reminder.asks else _("It will say:")
    return " ".join([head, *remarks, will, text])


def listed(reminder: Reminder, text: str, now: float) -> str:
    when = _("when they next speak") if reminder.waiting else _schedule(reminder, now)
    kind = _(", asks the model") if reminder.asks else ""
    return _("%s from %s, %s%s: %s") % (_name(reminder), reminder.setter.nick, when, kind, text)


def delivery(reminder: Reminder, nick: str, text: str, now: float, *, prefix: str) -> str:
    """To the recipient, who now has that `nick`."""
    if reminder.is_own:
        head = _("Your reminder %d") % reminder.id
    else:
        head = _("Reminder %d for %s, from %s") % (reminder.id, nick, reminder.setter.nick)
    notes = []
    if reminder.is_memo or now - reminder.due > _LATE_SECONDS:
        since = _("left %s") if reminder.is_memo else _("due %s")
        notes.append(since % moment(reminder.due, reminder.zone, now))
    if reminder.series and series.following(reminder.series, now):
        notes.append(_("to end it: %scopilot cancel %d") % (prefix, reminder.id))
    elif reminder.series:
        notes.append(_("for the last time"))
    head += f" ({'; '.join(notes)})" if notes else ""
    return _("%s asks the model: %s") % (head, text) if reminder.asks else f"{head}: {text}"


def calmed(text: str, nicks: frozenset[str]) -> str:
    """As it is, unless it would highlight a crowd of `nicks`, which are in lower case."""
    quiet = muffled(text, lambda word: word.lower() in nicks)
    return quiet if len(quiet) - len(text) > _MOST_HIGHLIGHTS else text


def set_aside() -> str:
    return _("(set aside, as it was written when fewer people could read this)")


def _name(reminder: Reminder) -> str:
    if reminder.is_own:
        return _("Reminder %d") % reminder.id
    return _("Reminder %d for %s") % (reminder.id, reminder.recipient.nick)


def _schedule(reminder: Reminder, now: float) -> str:
    first = moment(reminder.due, reminder.zone, now)
    if reminder.due > now:
        first = _("%s (in %s)") % (first, _length(reminder.due - now))
    if not reminder.series:
        return first
    end = zones.local(series.end(reminder.series), reminder.zone)
    return _("%s, then every %s until %s") % (
        first,
        _period(reminder.series.period),
        f"{end.day} {end:%b}",
    )


def _period(period: Period) -> str:
    if period.weekdays == (0, 1, 2, 3, 4):
        return _("weekday")
    if period.weekdays:
        return "/".join(calendar.day_abbr[each] for each in period.weekdays)
    if period.months:
        return _("month") if period.months == 1 else _("%d months") % period.months
    usual = {3600: _("hour"), 86400: _("day"), 7 * 86400: _("week")}
    seconds = period.seconds or period.days * 86400
    return usual.get(seconds) or _length(seconds)


def _length(seconds: float) -> str:
    if seconds < 60:
        return _("%d s") % max(int(seconds), 1)
    if seconds >= 2 * 86400:
        return _("%d days") % round(seconds / 86400)
    hours, minutes = divmod(round(seconds / 60), 60)
    parts = ((_("%d h"), hours), (_("%d min"), minutes))
    return " ".join(form % count for form, count in parts if count)
