"""Makes a note of what someone teaches."""

import time

from ..core.audience import Audience
from ..core.knowledge import Note
from ..core.request import Person


def note_by(author: Person, text: str, audience: Audience) -> Note:
    return Note(text, time.time(), author.nick, author.keys, author.approver, audience)
