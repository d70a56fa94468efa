"""Running the bot's own commands."""

from pydantic import BaseModel

from ..core.action import Action, Kind
from ..core.audience import ANYONE
from ..core.blueprint import Result
from ..text.quoting import quoted
from .tool import Context, Intent, Tool


class Command(BaseModel):
    command: str


async def command(context: Context, arguments: Command) -> Intent:
    request = context.request
    name = await context.commands.resolve(request, arguments.command)

    async def run() -> Result:
        replies, private = await context.commands.run(request, arguments.command)
        if private and request.conversation.channel:
            asker = await context.view.destination(request, request.asker.nick)
            context.tell(asker.route, replies)
            return Result("The reply was private, so it went to the asker alone.")
        text = quoted("|", "\n".join(replies)) if replies else "It gave no reply."
        return Result(text, audience=ANYONE)

    summary = f"bot_command {arguments.command}"
    return Intent(Action(Kind.COMMAND, summary, record=f"bot_command {name}"), run)


TOOLS = (
    Tool(
        "bot_command",
        'Run one of these bot commands as the asker ("help <command>" explains one):\n{catalog}',
        Command,
        command,
        most=10,
    ),
)
