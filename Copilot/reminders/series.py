"""The times of a reminder that repeats."""

import itertools
from datetime import datetime

from ..core.reminder import Series
from .limits import SERIES_DAYS
from .zones import zone

_DAY = 86400


def following(series: Series, moment: float) -> float | None:
    """Its first time after `moment`, or None if it has ended by then."""
    # Imported late, so that loading the plugin does not wait for it.
    from dateutil.relativedelta import relativedelta

    start, period = _start(series), series.period
    if period.seconds:
        steps = max((moment - start.timestamp()) // period.seconds + 1, 0)
        due = start.timestamp() + steps * period.seconds
        return due if due <= end(series) else None
    # Each is counted from the start, so that a short month or a skipped hour shifts no other.
    step = relativedelta(days=period.days, months=period.months)
    times = (start + step * count for count in itertools.count())
    for each in itertools.takewhile(lambda each: each.timestamp() <= end(series), times):
        if each.timestamp() > moment and each.weekday() in (period.weekdays or range(7)):
            return float(each.timestamp())
    return None


def end(series: Series) -> float:
    return _start(series).timestamp() + SERIES_DAYS * _DAY


def _start(series: Series) -> datetime:
    return datetime.fromisoformat(series.start).replace(tzinfo=zone(series.zone))
