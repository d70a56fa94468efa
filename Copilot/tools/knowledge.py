"""Searching what the conversation knows, and teaching it."""

import datetime
from collections.abc import Sequence

from pydantic import BaseModel, Field

from ..core.action import Action, Kind
from ..core.blueprint import Result
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.knowledge import Source
from ..policy import teaching
from .tool import HARMLESS, Context, Intent, Tool, require_yes


class Search(BaseModel):
    query: str = Field(pattern=r"\S")
    source: str = ""
    since: str = ""


class Remember(BaseModel):
    text: str


class Forget(BaseModel):
    id: int


async def search(context: Context, arguments: Search) -> Intent:
    source, since = _source(arguments.source), _time(arguments.since)

    async def run() -> Result:
        found = await context.references.search(arguments.query, source, since)
        return Result(found or "Nothing matches. Try other words, or say that you found nothing.")

    return Intent(HARMLESS, run)


async def remember(context: Context, arguments: Remember) -> Intent:
    _require_steward(context)
    request, text = context.request, teaching.note_text(arguments.text)

    async def run() -> Result:
        dictated = teaching.dictated(request.words, text) if request.words == request.text else ""
        if not dictated:
            await require_yes(context, _("keep this note?"), text)
        note = context.references.remember(teaching.note_text(dictated or text), own=bool(dictated))
        context.tell(request.route, [_("Note %d: %s") % (note.number, note.text)])
        return Result("Stored, and shown to the asker. Do not repeat it.")

    return Intent(Action(Kind.HISTORY, record="add a note"), run)


async def forget(context: Context, arguments: Forget) -> Intent:
    _require_steward(context)
    request = context.request
    note = context.references.note(arguments.id)

    async def run() -> Result:
        if not teaching.drops(request.words, note.number):
            await require_yes(context, _("drop note %d?") % note.number, note.text)
        context.references.forget(note.number)
        context.tell(request.route, [_("Note %d is dropped: %s") % (note.number, note.text)])
        return Result("Dropped, and shown to the asker. Do not repeat it.")

    return Intent(Action(Kind.HISTORY, record=f"drop note {note.number}"), run)


def _require_steward(context: Context) -> None:
    request = context.request
    if not (request.asker.typed and request.asker.keeps(request.conversation)):
        raise Trouble("Only an op may change a channel's notes, by asking in person.")


def _source(name: str) -> Source | None:
    names: Sequence[str] = list(Source)
    if name.lower() in ("", "all", "any"):
        return None
    if name.lower() not in names:
        raise Trouble(f"Bad arguments. source is one of: {', '.join(names)}")
    return Source(name.lower())


def _time(text: str) -> float:
    try:
        moment = datetime.datetime.fromisoformat(text or "1970-01-01")
        return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()
    except ValueError:
        raise Trouble("Bad arguments. since is a date, such as 2026-03-14.") from None


TOOLS = (
    Tool("search", f"Sources: {', '.join(Source)}. since: YYYY-MM-DD", Search, search),
    Tool("remember", "Keep a note for good, if asked.", Remember, remember, most=5),
    Tool("forget", "Drop a note, if asked.", Forget, forget, most=5),
)
