"""Looking around IRC, and speaking on it."""

from pydantic import BaseModel, Field

from ..core.action import Action, Kind
from ..core.answer import LONGEST_ANSWER
from ..core.blueprint import Result
from ..core.i18n import _
from ..core.request import Request
from ..knowledge.missed import in_history
from ..text.quoting import absence, quoted, transcript
from .tool import HARMLESS, Context, Intent, NoArguments, Tool

LONGEST_WAIT = 120
_MOST_READ = 200
_MOST_LOOKED_BACK = 5000


class Send(BaseModel):
    target: str = Field(pattern=r"^\S+$")
    message: str = Field(pattern=r"\S", max_length=LONGEST_ANSWER)


class Where(BaseModel):
    channel: str = ""


class Read(Where):
    limit: int = Field(default=30, ge=1)
    missed: bool = False


class Ask(BaseModel):
    question: str = Field(pattern=r"\S", max_length=LONGEST_ANSWER)
    timeout: float = Field(default=60, gt=0)


class Move(BaseModel):
    channel: str


async def send(context: Context, arguments: Send) -> Intent:
    request, target, text = context.request, arguments.target, arguments.message
    to = await context.view.destination(request, target)

    async def run() -> Result:
        sender = _("For `%s`:") % request.asker.nick.replace("`", "")
        context.send(to, f"{sender}\n\n{text}" if to.elsewhere else text)
        return Result("Sent. Do not repeat it in your reply.")

    if to.route.conversation == request.conversation:
        return Intent(HARMLESS, run)
    kind = Kind.FREE if not to.elsewhere else Kind.POST if to.route.target else Kind.IRC
    summary = _("tell %s: %s") % (target, text)
    action = Action(
        kind, summary, summary, record=f"tell {target}", readers=to.readers, addressee=target
    )
    return Intent(action, run)


async def read(context: Context, arguments: Read) -> Intent:
    request, channel, count = context.request, arguments.channel, min(arguments.limit, _MOST_READ)

    async def run() -> Result:
        if arguments.missed:
            missed, audience = await context.view.missed(request, channel, count)
            if stored := await context.references.lines(channel, _MOST_LOOKED_BACK):
                missed = in_history(stored, request, missed.since if missed.left else None, count)
            lines, text = missed.lines, absence(missed, _MOST_READ)
        else:
            lines, audience = await context.view.read(request, channel, count)
            if len(lines) < count:
                stored = await context.references.lines(channel, count)
                earlier = [line for line in stored if not lines or line.at < lines[0].at]
                lines = (*earlier, *lines)[-count:]
            text = transcript(lines) or "Nothing has been said."
        return Result(text, audience=audience, voices=frozenset(line.keys for line in lines))

    return Intent(HARMLESS, run)


async def who(context: Context, arguments: Where) -> Intent:
    async def run() -> Result:
        found, audience = await context.view.members(context.request, arguments.channel)
        names = " ".join(found.names) + (" and more" if found.count > len(found.names) else "")
        topic = f"\nTopic:\n{quoted('|', found.topic)}" if found.topic else ""
        text = f"{found.count} in {found.channel} (@ op, + voice): {names}{topic}"
        return Result(text, audience=audience)

    return Intent(HARMLESS, run)


async def channels(context: Context, arguments: NoArguments) -> Intent:
    async def run() -> Result:
        found, audience = await context.view.channels(context.request)
        text = ", ".join(f"{name} ({count} members)" for name, count in found)
        return Result(text or "None is visible.", audience=audience or None)

    return Intent(HARMLESS, run)


async def ask(context: Context, arguments: Ask) -> Intent:
    async def run() -> Result:
        answer = await context.ask(arguments.question, min(arguments.timeout, LONGEST_WAIT))
        if answer is None:
            return Result("Timed out: the asker did not answer.")
        return Result(f"The asker answered:\n{quoted('>', answer)}")

    return Intent(HARMLESS, run)


async def join(context: Context, arguments: Move) -> Intent:
    return await _move(context, arguments.channel, join=True)


async def part(context: Context, arguments: Move) -> Intent:
    return await _move(context, arguments.channel, join=False)


async def _move(context: Context, channel: str, *, join: bool) -> Intent:
    await context.view.may_move(context.request, channel)

    async def run() -> Result:
        await context.view.move(context.request, channel, join=join)
        return Result(
            "Joining. You stay off there until an op enables you." if join else "Leaving."
        )

    summary = (_("join %s") if join else _("leave %s")) % channel
    return Intent(Action(Kind.IRC, summary, record=summary), run)


def _has_lines(request: Request) -> bool:
    stored = any(each.has_history for each in request.knowledge)
    return stored or not request.conversation.channel or request.settings.backlog_lines > 0


TOOLS = (
    Tool(
        "irc_send",
        "Message a channel or nick; not to reply.",
        Send,
        send,
        most=5,
    ),
    Tool(
        "irc_read",
        "Recent lines; missed: since the asker left or spoke.",
        Read,
        read,
        _has_lines,
    ),
    Tool("irc_who", "Members and topic.", Where, who),
    Tool("irc_channels", "List channels.", NoArguments, channels),
    Tool("irc_ask", f"Ask the asker; waits up to {LONGEST_WAIT} s.", Ask, ask, most=3),
    Tool(
        "irc_join", "Join a channel.", Move, join, lambda request: bool(request.settings.joinable)
    ),
    Tool(
        "irc_part", "Leave a channel.", Move, part, lambda request: bool(request.settings.joinable)
    ),
)
