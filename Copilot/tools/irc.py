"""Looking around IRC, and speaking on it."""

from pydantic import BaseModel, Field

from ..agent import prompt
from ..agent.turn import Turn
from ..core.action import Action, Kind
from ..core.i18n import _
from .tool import NoArguments, Tool

MOST_MESSAGES = 5
MOST_QUESTIONS = 3
LONGEST_WAIT = 120
_MOST_READ = 200


class Send(BaseModel):
    target: str = Field(pattern=r"^\S+$", description="A channel or nick")
    message: str = Field(pattern=r"\S")


class Where(BaseModel):
    channel: str = ""


class Read(Where):
    limit: int = Field(default=30, ge=1)


class Ask(BaseModel):
    question: str = Field(pattern=r"\S")
    timeout: float = Field(default=60, gt=0, description=f"Seconds, up to {LONGEST_WAIT}")


class Move(BaseModel):
    channel: str


async def send(turn: Turn, arguments: Send) -> str:
    request, text = turn.request, arguments.message
    to = await turn.shared.on_main(turn.view.destination, request, arguments.target)
    turn.count("irc_send", MOST_MESSAGES)
    if to.elsewhere:
        if not to.route.target:
            summary = _("tell %s: %s") % (arguments.target, text)
            await turn.permit(Action(Kind.IRC, summary, summary))
        text = f"{_('For `%s`:') % request.asker.nick.replace('`', '')}\n\n{text}"
    turn.speaker.send(to.route, to.nicks, text, to_asker=not to.elsewhere)
    return "Sent. Do not repeat it in your reply."


async def read(turn: Turn, arguments: Read) -> str:
    count = min(arguments.limit, _MOST_READ)
    lines = await turn.shared.on_main(turn.view.read, turn.request, arguments.channel, count)
    return prompt.transcript(lines) or "Nothing has been said."


async def who(turn: Turn, arguments: Where) -> str:
    found = await turn.shared.on_main(turn.view.members, turn.request, arguments.channel)
    cut = " and more" if found.count > len(found.names) else ""
    topic = f"\nTopic:\n{prompt.quoted('|', found.topic)}" if found.topic else ""
    return f"{found.count} in {found.channel} (@ op, + voice): {' '.join(found.names)}{cut}{topic}"


async def channels(turn: Turn, arguments: NoArguments) -> str:
    found = await turn.shared.on_main(turn.view.channels, turn.request)
    return ", ".join(f"{name} ({count} members)" for name, count in found) or "None is visible."


async def ask(turn: Turn, arguments: Ask) -> str:
    turn.count("irc_ask", MOST_QUESTIONS)
    answer = await turn.ask(arguments.question, min(arguments.timeout, LONGEST_WAIT))
    if answer is None:
        return "Timed out: the asker did not answer."
    return f"The asker answered:\n{prompt.quoted('>', answer)}"


async def join(turn: Turn, arguments: Move) -> str:
    await _move(turn, arguments.channel, _("join %s"), join=True)
    return "Joining. You stay off there until an op enables you."


async def part(turn: Turn, arguments: Move) -> str:
    await _move(turn, arguments.channel, _("leave %s"), join=False)
    return "Leaving."


async def _move(turn: Turn, channel: str, verb: str, *, join: bool) -> None:
    await turn.shared.on_main(turn.view.may_move, turn.request, channel)
    await turn.permit(Action(Kind.IRC, verb % channel))
    await turn.shared.on_main(turn.view.move, turn.request, channel, join=join)


TOOLS = (
    Tool(
        "irc_send",
        "Message another channel or person, or the asker in private. Not for your reply.",
        Send,
        send,
    ),
    Tool(
        "irc_read",
        "Read a channel's recent lines.",
        Read,
        read,
        lambda request: not request.conversation.channel or request.settings.backlog_lines > 0,
    ),
    Tool("irc_who", "List a channel's members and topic.", Where, who),
    Tool("irc_channels", "List the channels that you can see.", NoArguments, channels),
    Tool("irc_ask", "Ask the asker a question and wait for the answer.", Ask, ask),
    Tool(
        "irc_join", "Join a channel.", Move, join, lambda request: bool(request.settings.joinable)
    ),
    Tool(
        "irc_part", "Leave a channel.", Move, part, lambda request: bool(request.settings.joinable)
    ),
)
