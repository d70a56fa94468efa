"""Running the bot's own commands."""

from pydantic import BaseModel

from ..agent import prompt
from ..agent.turn import Turn
from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.status import Decision
from .tool import Tool

MOST_COMMANDS = 10


class Command(BaseModel):
    command: str


async def run(turn: Turn, arguments: Command) -> str:
    request, shared = turn.request, turn.shared
    commands = shared.services.commands
    if request.plan:
        raise Trouble("While planning you may only read, and a bot command may change something.")
    invocation = await shared.on_main(commands.prepare, request, arguments.command)
    turn.count("bot_command", MOST_COMMANDS)
    turn.audit(f"bot_command {arguments.command}", Decision(True, "(settings)"))
    output = await (in_thread if invocation.threaded else shared.on_main)(invocation.run)
    if output.private and request.conversation.channel:
        private = await shared.on_main(turn.view.destination, request, request.asker.nick)
        shared.bridge.tell(private.route, output.replies)
        return "The reply was private, so it went to the asker alone."
    await shared.on_main(commands.check_output, request, output)
    return prompt.quoted("|", "\n".join(output.replies)) if output.replies else "It gave no reply."


TOOLS = (
    Tool(
        "bot_command",
        'Run one of these bot commands as the asker ("help <command>" explains one):\n{catalog}',
        Command,
        run,
    ),
)
