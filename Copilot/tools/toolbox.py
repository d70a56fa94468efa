"""Offers the plugin's tools to a session, and runs them."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

from ..agent.turn import Turn
from ..core.blueprint import Result, ToolSpec
from ..core.request import Request
from . import commands, context, irc, web

TOOLS = {tool.name: tool for family in (irc, context, commands, web) for tool in family.TOOLS}


def specs(request: Request, catalog: str) -> tuple[ToolSpec, ...]:
    """`catalog` lists the bot's commands that are on offer."""
    return tuple(
        ToolSpec(tool.name, tool.description.format(catalog=catalog), _schema(tool.arguments))
        for tool in TOOLS.values()
        if tool.offered(request) and (catalog or "{catalog}" not in tool.description)
    )


async def call(turn: Turn, name: str, arguments: Any) -> Result:
    tool = TOOLS[name]
    if turn.over:
        return Result("The task is over.", ok=False)
    try:
        given = {key: value for key, value in dict(arguments or {}).items() if value is not None}
        parsed = tool.arguments.model_validate(given)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return Result(f"Bad arguments. {'; '.join(problems)}", ok=False)
    except (TypeError, ValueError):
        return Result("Bad arguments. They must be an object.", ok=False)
    try:
        result = await tool.run(turn, parsed)
    except Exception as error:
        return Result(turn.shared.services.explain(error), ok=False)
    return Result(result) if isinstance(result, str) else result


@cache
def _schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """Without titles, defaults and bounds, which would be paid for in every request."""
    schema = arguments.model_json_schema()
    properties = {
        name: {key: field[key] for key in ("type", "description") if key in field}
        for name, field in schema["properties"].items()
    }
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}
