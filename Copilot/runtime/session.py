"""One Copilot session."""

import asyncio
import base64
import contextlib
import re
import uuid
from functools import partial
from typing import Any

from copilot import CopilotSession, rpc
from copilot.session_events import SessionEvent
from copilot.tools import Tool, ToolBinaryResult, ToolInvocation, ToolResult

from ..core import events
from ..core.blueprint import Blueprint, Handler, Verdict
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..providers.failures import classify
from . import github
from .connection import Runtime
from .options import options
from .translate import translate

_PATIENCE_SECONDS = 2.0
_LOOK_SECONDS = 1.0
_LONGEST_RESULT = 24_000
_OWN_FAILURES = {
    Cause.SESSION_MISSING: "Session not found",
    Cause.SESSION_DAMAGED: "Session file is corrupted|Failed to read JSONL",
    Cause.DISK: "No space left|Read-only file system|quota exceeded \\(os",
}


class Session:
    """Events and tool calls go to `handler`. While there is none, no tool runs."""

    _sdk: CopilotSession

    def __init__(self, runtime: Runtime, blueprint: Blueprint, id_: str) -> None:
        self.runtime = runtime
        self.blueprint = blueprint
        self.id = id_
        self.handler: Handler | None = None
        # Why commands may not run here, or nothing if they may.
        self.shell_refusal = ""
        self.repaired = False
        self.missing_servers: list[str] = []
        self._waiting: asyncio.Task[None] | None = None
        self._idle = asyncio.Event()
        self._idle.set()

    @classmethod
    async def open(cls, runtime: Runtime, blueprint: Blueprint, id_: str = "") -> "Session":
        """Resumes `id_`, or makes a new session."""
        session = cls(runtime, blueprint, id_ or str(uuid.uuid4()))
        try:
            if id_:
                runtime.check_disk()
            await session._open(resume=bool(id_))
        except Exception as error:
            raise session._trouble(error) from error
        runtime.sessions[session.id] = session
        return session

    async def _open(self, *, resume: bool) -> None:
        blueprint, runtime = self.blueprint, self.runtime
        access, client = blueprint.access, runtime.client
        if not access.provider:
            await github.admit(runtime, access)
        sandbox = bool(blueprint.workspace) and blueprint.sandbox and await runtime.can_sandbox()
        if blueprint.workspace:
            self.shell_refusal = await runtime.shell_refusal(sandbox=blueprint.sandbox)
        chosen: dict[str, Any] = options(
            blueprint, sandbox=sandbox, scratch=runtime.scratch, programs=runtime.programs
        )
        chosen |= {
            "tools": [
                # Another plugin's name for a tool must not make the runtime refuse the session.
                Tool(
                    spec.name,
                    spec.description,
                    self._call,
                    spec.parameters,
                    defer="never",
                    overrides_built_in_tool=True,
                )
                for spec in blueprint.tools
            ],
            "hooks": {
                "on_user_prompt_transformed": _as_written,
                "on_pre_tool_use": self._before_tool,
                "on_post_tool_use": self._after_tool,
                "on_post_tool_use_failure": self._after_tool,
            },
            # Reached only if the hook gave no decision.
            "on_permission_request": lambda *_request: rpc.PermissionDecisionReject(
                feedback="Not allowed."
            ),
        }
        start = (
            partial(client.resume_session, self.id, allow_transcript_recovery=True, **chosen)
            if resume
            else partial(client.create_session, session_id=self.id, **chosen)
        )
        self._sdk, self.missing_servers = await runtime.servers.connect(
            blueprint.mcp_servers, start, self._on_event
        )
        self.repaired = resume and self._sdk.transcript_recovery is not None

    @property
    def outdated(self) -> bool:
        """Whether an MCP server that it lacks has come up. Resuming it brings that one's tools."""
        return self.runtime.servers.any_back(self.blueprint.mcp_servers, self.missing_servers)

    @property
    def alive(self) -> bool:
        return self.runtime.sessions.get(self.id) is self

    @property
    def is_busy(self) -> bool:
        return not self._idle.is_set()

    async def send(self, prompt: str) -> None:
        self._idle.clear()
        try:
            await self._sdk.send(prompt)
        except Exception as error:
            self._idle.set()
            raise self._trouble(error) from error

    async def settle(self) -> None:
        """Ends whatever is running. A session that does not come to rest is closed."""
        if self._waiting:
            self._waiting.cancel()
        if self._idle.is_set() or not self.alive:
            return
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._sdk.abort()
                if self.blueprint.workspace:
                    for task in (await self._sdk.rpc.tasks.list()).tasks:
                        await self._sdk.rpc.tasks.cancel(rpc.TasksCancelRequest(id=task.id))
                await self._idle.wait()
        except Exception:
            await self.close()

    async def take_back(self, mark: str) -> None:
        """Removes a prompt, and all that followed it, from the history."""
        try:
            await self._sdk.rpc.history.truncate(rpc.HistoryTruncateRequest(event_id=mark))
        except Exception as error:
            # Otherwise it never reached the disk, or is gone already.
            if self.runtime.has_gone(error):
                raise self._trouble(error) from error

    async def compact(self, instructions: str) -> str:
        """Returns the summary, or nothing if there was no history."""
        try:
            request = rpc.SessionHistoryCompactRequest(custom_instructions=instructions)
            return (await self._sdk.rpc.history.compact(request)).summary_content or ""
        except Exception as error:
            if "Nothing to compact" in str(error):
                return ""
            raise self._trouble(error) from error

    async def transcript(self) -> list[events.Said]:
        """What was asked and answered, without the tool calls."""
        try:
            found = await self._sdk.get_events()
        except Exception as error:
            raise self._trouble(error) from error
        return [
            events.Said(event.timestamp.timestamp(), event.type.value != "user.message", text)
            for event in found
            if event.type.value in ("user.message", "assistant.message") and not event.agent_id
            if (text := getattr(event.data, "content", ""))
        ]

    async def close(self) -> None:
        """Frees the session, and keeps its files."""
        if self.alive:
            del self.runtime.sessions[self.id]
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._sdk.disconnect(), _PATIENCE_SECONDS)
            self.runtime.forget(self.id)

    def emit(self, event: events.Event) -> None:
        if isinstance(event, events.Idle | events.Lost):
            self._idle.set()
        elif isinstance(event, events.Accepted):
            self._idle.clear()
        if self.blueprint.workspace:
            self._follow(event)
        if self.handler:
            self.handler.on_event(event)

    def _follow(self, event: events.Event) -> None:
        if self._waiting and isinstance(event, events.StepStarted | events.Idle | events.Lost):
            self._waiting.cancel()
        elif isinstance(event, events.Reply) and event.last and not (event.calls or event.agent):
            self._waiting = asyncio.create_task(self._wait_for_commands())

    async def _wait_for_commands(self) -> None:
        """If one of several commands in the background ends unread, the runtime may never say so,
        and never come to rest."""
        quiet = 0
        with contextlib.suppress(Exception):
            while quiet < 2:
                await asyncio.sleep(_LOOK_SECONDS)
                tasks = (await self._sdk.rpc.tasks.list()).tasks
                quiet = 0 if any(task.status.value == "running" for task in tasks) else quiet + 1
            if self.handler:
                self.handler.on_event(events.Idle())

    def _on_event(self, event: SessionEvent) -> None:
        if translated := translate(event, self.blueprint.access):
            self.emit(translated)

    async def _before_tool(self, call: Any, _context: object) -> dict[str, Any]:
        verdict = Verdict(False, "Not allowed.")
        # The runtime runs the tool if this hook fails, so nothing may get out of it.
        try:
            if self.handler:
                id_ = call.get("toolCallId", "")
                verdict = await self.handler.decide(call["toolName"], call["toolArgs"], id_)
        except Exception as error:
            self.runtime.log.bug(error)
        if not verdict.allowed:
            await self._interject()
            return {"permissionDecision": "deny", "permissionDecisionReason": verdict.reason}
        changes = {} if verdict.arguments is None else {"modifiedArgs": verdict.arguments}
        return {"permissionDecision": "allow", **changes}

    async def _after_tool(self, call: Any, _context: object) -> dict[str, Any] | None:
        if self.handler:
            await self.handler.done(call["toolName"], call["toolArgs"])
        await self._interject()
        result = call.get("toolResult") or {}
        text = result.get("textResultForLlm", "")
        if len(text) <= _LONGEST_RESULT:
            return None
        end = _LONGEST_RESULT // 2
        text = f"{text[:end]}\n[{len(text) - 2 * end} characters left out]\n{text[-end:]}"
        return {"modifiedResult": result | {"textResultForLlm": text}}

    async def _interject(self) -> None:
        # Only from a tool's hook, when another model call is sure to follow. At any other time
        # the message might come too late, and start a turn of its own.
        for text in self.handler.interjections() if self.handler else ():
            with contextlib.suppress(Exception):
                await self._sdk.send(text, mode="immediate")

    async def _call(self, invocation: ToolInvocation) -> ToolResult:
        if self.handler is None:
            return ToolResult("The task is over.", "failure")
        result = await self.handler.call(invocation.tool_name, invocation.arguments)
        if not result.ok:
            return ToolResult(result.text, "failure", error=result.text)
        if result.image is None:
            return ToolResult(result.text)
        image = ToolBinaryResult(base64.b64encode(result.image).decode(), result.mime)
        return ToolResult(result.text, binary_results_for_llm=[image])

    def _trouble(self, error: Exception) -> Trouble:
        text = str(error)
        if isinstance(error, Trouble):
            return error
        if self.runtime.has_gone(error):
            return Failure(Cause.RUNTIME_GONE, detail=text)
        for cause, words in _OWN_FAILURES.items():
            if re.search(words, text):
                return Failure(cause, detail=text)
        return classify(None, text, self.blueprint.access)


def _as_written(prompt: Any, _context: object) -> dict[str, str]:
    """Leaves out the time stamp that the runtime puts in front, which small models repeat."""
    return {"modifiedTransformedPrompt": prompt["prompt"]}
