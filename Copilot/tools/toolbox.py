"""Offers the plugin's tools to a session, and runs them."""

from collections import Counter
from functools import cache
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from ..core.action import Action
from ..core.audience import Audience, Voices
from ..core.blueprint import Result, ToolSpec
from ..core.errors import Trouble
from ..core.log import Log
from ..core.request import Request
from . import commands, history, irc, knowledge, reminders, web
from .tool import Context, Tool

_FAMILIES = (irc, knowledge, reminders, history, commands, web)
TOOLS = {tool.name: tool for family in _FAMILIES for tool in family.TOOLS}


def specs(request: Request, catalog: str) -> tuple[ToolSpec, ...]:
    """`catalog` lists the bot's commands that are on offer."""
    return tuple(
        ToolSpec(tool.name, tool.description.format(catalog=catalog), _schema(tool.arguments))
        for tool in TOOLS.values()
        if tool.offered(request) and (catalog or "{catalog}" not in tool.description)
    )


class Gate(Protocol):
    async def permit(self, action: Action) -> None:
        """Raises Trouble to refuse."""

    def read(self, audience: Audience, voices: Voices) -> None: ...


class Toolbox:
    """The tools, for one task."""

    def __init__(self, context: Context, gate: Gate, log: Log) -> None:
        self._context = context
        self._gate = gate
        self._log = log
        self._uses: Counter[str] = Counter()

    async def call(self, name: str, arguments: Any) -> Result:
        tool = TOOLS[name]
        try:
            intent = await tool.declare(self._context, _parse(tool, arguments))
            if tool.most and self._uses[name] >= tool.most:
                raise Trouble(f"That can be done {tool.most} times in a task, and has been.")
            self._uses[name] += 1
            await self._gate.permit(intent.action)
            result: Result = await intent.run()
        except Exception as error:
            return Result(self._log.explain(error), ok=False)
        if result.audience is not None:
            self._gate.read(result.audience, result.voices)
        return result


def _parse(tool: Tool, arguments: Any) -> BaseModel:
    try:
        given = {key: value for key, value in dict(arguments or {}).items() if value is not None}
        return tool.arguments.model_validate(given)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise Trouble(f"Bad arguments. {'; '.join(problems)}") from None
    except (TypeError, ValueError):
        raise Trouble("Bad arguments. They must be an object.") from None


@cache
def _schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """Without titles, defaults and bounds, which would be paid for in every request."""
    schema = arguments.model_json_schema()
    properties = {
        name: {key: field[key] for key in ("type", "description") if key in field}
        for name, field in schema["properties"].items()
    }
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties, **required}
