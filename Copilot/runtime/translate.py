"""Turns the SDK's events into the plugin's. Deltas do not come this way, but from sieve.py."""

from dataclasses import replace
from typing import Any

from copilot import session_events as sdk

from ..core import events
from ..core.settings import Access
from ..providers.failures import classify


def translate(event: sdk.SessionEvent, access: Access) -> events.Event | None:
    agent = event.agent_id or ""
    match event.data:
        case sdk.UserMessageData() if not agent:
            return events.Accepted(str(event.id))
        case sdk.AssistantTurnStartData():
            return events.StepStarted(agent)
        case sdk.AssistantTurnEndData():
            return events.StepEnded(agent)
        case sdk.SessionUsageInfoData() as info:
            history = info.conversation_tokens or 0
            return events.Context(info.current_tokens, history, info.token_limit, agent)
        case sdk.AssistantMessageData() as reply:
            last = (reply.chunk_index or 0) + 1 >= (reply.chunk_count or 1)
            calls = len(reply.tool_requests or ())
            return events.Reply(reply.message_id, reply.content, calls, last, agent)
        case sdk.AssistantUsageData() as usage:
            spent = _spent(usage, usage.copilot_usage)
            finish = "content_filter" if usage.content_filter_triggered else usage.finish_reason
            return replace(spent, agent=agent, model=usage.model, finish=finish or "")
        case sdk.SessionCompactionCompleteData() as done if done.success:
            used = done.compaction_tokens_used
            spent = _spent(used, getattr(used, "_copilot_usage", None))
            return events.Compacted(
                spent, done.pre_compaction_tokens or 0, done.summary_content or ""
            )
        case sdk.ToolExecutionStartData() as start:
            return events.ToolStarted(start.tool_call_id, start.tool_name, start.arguments, agent)
        case sdk.ToolExecutionCompleteData() as end:
            text = end.result.content if end.result else end.error.message if end.error else ""
            facts = end.result and end.result.structured_content
            shell = str(facts.get("shellId", "")) if isinstance(facts, dict) else ""
            code = end.shell_execution.exit_code if end.shell_execution else None
            return events.ToolFinished(end.tool_call_id, end.success, text, shell, code)
        case sdk.SystemNotificationData(kind=sdk.SystemNotificationShellCompleted() as ended):
            return events.ShellExited(ended.shell_id, ended.exit_code)
        case sdk.ModelCallFailureData() as failure:
            text = " ".join(
                filter(None, (failure.error_type, failure.error_code, failure.error_message))
            )
            return events.CallFailed(classify(failure.status_code, text, access), agent)
        case sdk.SessionErrorData() as error if not agent:
            text = f"{error.error_type} {error.error_code or ''} {error.message}"
            return events.Failed(classify(error.status_code, text, access))
        case sdk.SessionIdleData() if not agent:
            return events.Idle()
    return None


def _spent(usage: Any, billing: Any) -> events.Spent:
    if usage is None:
        return events.Spent(0, 0, 0, 0.0)
    return events.Spent(
        usage.input_tokens or 0,
        usage.cache_read_tokens or 0,
        usage.output_tokens or 0,
        # A plan that is not billed in credits counts requests, each with its model's weight.
        billing.total_nano_aiu / 1e9 if billing else getattr(usage, "cost", None) or 0.0,
    )
