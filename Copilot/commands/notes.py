"""Commands for teaching a conversation, and for searching what it knows."""

import time

from ..agent.runner import Runner
from ..core.audience import Readers
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.knowledge import Note
from ..intake.caller import Caller
from ..knowledge.notes import note_by
from ..output.pager import Pager
from ..policy import teaching
from ..policy.audience import excluding
from ..store.state import Store
from .base import Group, command, require_steward


class Notes(Group):
    """For what it knows."""

    _pager: Pager
    _runner: Runner
    _store: Store

    @command("text")
    def remember(self, caller: Caller, text: str) -> str:
        """<text>

        Keeps a note that the agent answers from, until it is dropped with 'copilot forget'. In a
        channel you must be an op.
        """
        require_steward(caller)
        self._intake.admit(caller)
        if refusal := self._intake.withholds(caller, text):
            raise Trouble(refusal)
        note = note_by(caller.person, teaching.note_text(text), caller.audience)
        note = self._store.notes.add(caller.conversation, note)
        self._runner.stored()
        return _("Note %d: %s") % (note.number, note.text)

    @command("somethingWithoutSpaces")
    def forget(self, caller: Caller, id_: str) -> str:
        """<id>

        Drops the note with that number, as 'copilot notes' shows it. In a channel you must be an
        op.
        """
        require_steward(caller)
        for note in self._store.notes.of(caller.conversation):
            if str(note.number) == id_.strip("#.:"):
                self._store.notes.remove(caller.conversation, note.number)
                self._runner.stored()
                shown = self._shown(caller, caller.readers, note)
                return _("Note %d is dropped: %s") % (note.number, shown)
        raise Trouble(_("No note here has that number. To see them: copilot notes"))

    @command()
    def notes(self, caller: Caller) -> str | None:
        """takes no arguments

        Lists this conversation's notes, newest first, each with its number, author and date.
        """
        if not caller.is_present:
            raise Trouble(_("I answer there only those who can read it."))
        if not (notes := self._store.notes.of(caller.conversation)):
            return _("There are no notes here. To add one: copilot remember <text>")
        readers = caller.readers
        rows = (
            _("Note %d (%s, %s): %s")
            % (note.number, note.nick, _date(note.at), self._shown(caller, readers, note))
            for note in reversed(notes)
        )
        self._pager.show(caller.route, "\n".join(rows))
        return None

    @command("text")
    def search(self, caller: Caller, text: str) -> None:
        """<text>

        Shows the best passages from the docs, notes, earlier answers and history. It calls no
        model, and costs no tokens.
        """
        request = self._intake.lookup(caller, text)
        self._runner.post(lambda agent: agent.show_passages(request), caller.route)

    def _shown(self, caller: Caller, readers: Readers, note: Note) -> str:
        if caller.channel and excluding(note.audience, readers):
            return _("(set aside, as it was taught when fewer people could read this)")
        if self._store.optouts.covers(note.keys):
            return _("(set aside, as its author has opted out)")
        return note.text


def _date(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(at))
