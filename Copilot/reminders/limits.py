"""How many reminders there may be, and for how long. A refusal is worded for the model."""

from collections.abc import Sequence

from ..core.errors import Trouble
from ..core.reminder import Reminder
from ..text.plain import one_line, size

LONGEST_TEXT = 300
FURTHEST_DAYS = 366
SHORTEST_PERIOD = 3600
SERIES_DAYS = 100
WAITING_DAYS = 30
PER_PERSON = 10
REPEATING_PER_PERSON = 3
PER_PAIR = 3
PER_RECIPIENT = 6
PER_CONVERSATION = 200
_PEOPLE_PER_HOST = 5
_SAME_SECONDS = 10


def text_of(text: str) -> str:
    if not (text := one_line(text)):
        raise Trouble("A reminder needs some text.")
    if size(text) > LONGEST_TEXT:
        raise Trouble(f"A reminder holds {LONGEST_TEXT} bytes, and that is {size(text)}.")
    return text


def check(
    new: Reminder, at_host: Sequence[Reminder], for_recipient: Sequence[Reminder], here: int
) -> None:
    """`at_host` are those that were set under any of the setter's keys, shared or not."""
    own = [each for each in at_host if each.setter.has_any(new.setter.keys)]
    received = [each for each in for_recipient if not (each.is_own or new.is_own)]
    for each in own:
        if _is_same(each, new):
            raise Trouble(f"That is set already, as reminder {each.id}.")
    if new.series and not new.is_own:
        raise Trouble("A reminder for someone else cannot repeat.")
    repeating = [each for each in own if each.series and new.series]
    paired = [each for each in received if each in own]
    for count, most, whose in (
        (len(own), PER_PERSON, "reminders set by the asker"),
        (len(repeating), REPEATING_PER_PERSON, "repeating reminders set by the asker"),
        (len(paired), PER_PAIR, "reminders from the asker for that person"),
        (len(received), PER_RECIPIENT, "reminders from others for that person"),
        (len(at_host), PER_PERSON * _PEOPLE_PER_HOST, "reminders set from the asker's host"),
        (here, PER_CONVERSATION, "reminders here"),
    ):
        if count >= most:
            raise Trouble(
                f"There are {count} {whose}, which is the most. The commands 'copilot reminders' "
                "and 'copilot cancel <id>' list and drop them."
            )


def _is_same(old: Reminder, new: Reminder) -> bool:
    def essence(each: Reminder) -> object:
        return each.conversation, each.text, each.is_memo, each.asks, each.series is None

    is_as_soon = new.is_memo or abs(old.due - new.due) < _SAME_SECONDS
    return essence(old) == essence(new) and old.recipient.has_any(new.recipient.keys) and is_as_soon
