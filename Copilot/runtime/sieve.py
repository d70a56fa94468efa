"""Sifts what the runtime sends, before the SDK spends anything on it.

The SDK reads a header one byte at a time, and builds a typed event from every notification, with
dateutil for its time. That is most of what a token would cost, and a turn brings some forty others
that nothing listens to. So this steps into the private connection of our own client.
"""

import asyncio
import io
import threading
from collections.abc import Callable
from typing import Any

from copilot._jsonrpc import JsonRpcClient

from ..core import events

# So much of a reply is passed on as it comes, as its first line must not wait.
PROMPT_CHARACTERS = 500
GATHER_SECONDS = 0.1

_TEXT = "assistant.message_delta"
_CALL = "assistant.tool_call_delta"
_STREAMED = {_TEXT, _CALL, "assistant.reasoning_delta", "assistant.streaming_delta"}
# Neither the plugin nor the SDK acts on these.
_UNHEARD = {
    *("assistant.idle", "assistant.message_start", "assistant.reasoning", "hook.end", "hook.start"),
    *("model.call_final_result", "model.call_finished", "model.call_start", "model.message"),
    *("model.messages_snapshot", "model.model_call_started", "model.model_call_success"),
    *("model.response", "model.telemetry", "model.tool_execution", "model.turn_ended"),
    *("model.turn_started", "pending_messages.modified", "session.mcp_servers_loaded"),
    *("session.tools_updated", "system.message", "tool.execution_partial_result"),
}

# The pieces of text for each session, kind of event and message.
_Batch = dict[tuple[str, str, str], list[str]]


class Sieve:
    """Deltas go to `emit`, on the event loop, and never after anything that came later. The rest
    of what matters goes on to the SDK."""

    def __init__(self, emit: Callable[[str, events.Event], None]) -> None:
        # How many messages have come.
        self.count = 0
        self._emit = emit
        self._loop = asyncio.get_running_loop()
        # How far each session is into its reply.
        self._lengths: dict[str, int] = {}
        self._batch: _Batch = {}
        self._lock = threading.Lock()

    def attach(self, connection: JsonRpcClient) -> None:
        self._to_sdk = connection._handle_message
        connection._handle_message = self._sift  # type: ignore[method-assign]
        # Safe while it reads, since without a buffer it has never read ahead.
        connection.process.stdout = io.BufferedReader(connection.process.stdout)

    def _sift(self, message: dict[str, Any]) -> None:
        """On the SDK's reading thread."""
        self.count += 1
        method = message.get("method")
        if method == "session.lifecycle":
            return
        if method == "session.event":
            session, event = message["params"]["sessionId"], message["params"]["event"]
            if event["type"] in _STREAMED:
                self._gather(session, event)
                return
            if event["type"] in _UNHEARD:
                return
            self._lengths.pop(session, None)
        self._hurry()
        self._to_sdk(message)

    def _gather(self, session: str, event: dict[str, Any]) -> None:
        kind, message, text = "" if event.get("agentId") else event["type"], "", ""
        if kind == _TEXT:
            message, text = event["data"]["messageId"], event["data"]["deltaContent"]
        length = self._lengths.get(session, 0)
        self._lengths[session] = length + len(text)
        with self._lock:
            batch, is_first = self._batch, not self._batch
            batch.setdefault((session, kind, message), []).append(text)
        if text and length < PROMPT_CHARACTERS:
            self._hurry()
        elif is_first:
            loop = self._loop
            loop.call_soon_threadsafe(loop.call_later, GATHER_SECONDS, self._deliver, batch)

    def _hurry(self) -> None:
        with self._lock:
            batch, self._batch = self._batch, {}
        if batch:
            self._loop.call_soon_threadsafe(self._deliver, batch)

    def _deliver(self, batch: _Batch) -> None:
        with self._lock:
            gathered = batch.copy()
            batch.clear()
        for (session, kind, message), pieces in gathered.items():
            if kind == _TEXT:
                self._emit(session, events.Delta(message, "".join(pieces)))
            else:
                self._emit(session, events.Calling() if kind == _CALL else events.Thinking())
