"""Offers the plugin's tools to a session, and runs them."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from ..core.action import Action, Kind
from ..core.audience import Audience, Voices
from ..core.blueprint import Result, ToolSpec
from ..core.errors import Trouble
from ..core.log import Log
from ..core.request import Request
from . import commands, history, irc, jobs, knowledge, reminders, web, websearch
from .plugins import MOST_USES, PluginTools
from .schemas import bad_arguments, brief_schema
from .tool import Context, Intent, Tool

_FAMILIES = (irc, knowledge, reminders, history, commands, web, websearch, jobs)
TOOLS = {tool.name: tool for family in _FAMILIES for tool in family.TOOLS}


def specs(request: Request, catalog: str) -> tuple[ToolSpec, ...]:
    """`catalog` lists the bot's commands that are on offer."""
    return tuple(
        ToolSpec(tool.name, tool.description.format(catalog=catalog), brief_schema(tool.arguments))
        for tool in TOOLS.values()
        if tool.offered(request) and (catalog or "{catalog}" not in tool.description)
        if tool.in_jobs or not request.job
    )


class Gate(Protocol):
    async def permit(self, action: Action) -> None:
        """Raises Trouble to refuse."""

    def read(self, audience: Audience, voices: Voices) -> None: ...


class Toolbox:
    """The tools, for one task."""

    def __init__(self, context: Context, plugins: PluginTools, gate: Gate, log: Log) -> None:
        self._context = context
        self._plugins = plugins
        self._gate = gate
        self._log = log
        self._uses: Counter[str] = Counter()

    async def call(self, name: str, arguments: Any) -> Result:
        try:
            given = _as_object(arguments)
            intent, most = await self._declare(name, given)
            if most and self._uses[name] >= most:
                raise Trouble(f"That can be done {most} times in a task, and has been.")
            self._uses[name] += 1
            if intent.consent:
                await intent.consent()
            await self._gate.permit(_spelled_out(intent.action, name, given))
            result: Result = await intent.run()
        except Exception as error:
            return Result(self._log.explain(error), ok=False)
        if result.audience is not None:
            self._gate.read(result.audience, result.voices)
        return result

    async def _declare(self, name: str, given: dict[str, Any]) -> tuple[Intent, int]:
        """What the call would do, and how often that tool may be used in a task."""
        if tool := TOOLS.get(name):
            return await tool.declare(self._context, _parse(tool, given)), tool.most
        return await self._plugins.declare(self._context.request, name, given), MOST_USES


def _spelled_out(action: Action, name: str, given: dict[str, Any]) -> Action:
    """One that seldom needs an approver has no summary of its own, but they must see it whole."""
    if action.summary or action.kind is Kind.FREE:
        return action
    arguments = json.dumps(given, ensure_ascii=False) if given else ""
    return replace(action, summary=f"{action.record or name} {arguments}".strip())


def _as_object(arguments: Any) -> dict[str, Any]:
    try:
        return dict(arguments or {})
    except (TypeError, ValueError):
        raise Trouble("Bad arguments. They must be an object.") from None


def _parse(tool: Tool, given: dict[str, Any]) -> BaseModel:
    try:
        return tool.arguments.model_validate(
            {key: value for key, value in given.items() if value is not None}
        )
    except ValidationError as error:
        raise bad_arguments(error) from None
