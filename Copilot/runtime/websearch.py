"""GitHub's web search: a tool of the runtime's built-in MCP server, run without a model."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from copilot import rpc
from copilot.session_events import SessionEvent
from pydantic import BaseModel, ValidationError

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import Access
from ..web.findings import Findings, Hit
from . import github
from .connection import Call, Runtime

_TOOL = "web_search"
# Without a reason, the runtime lets the prompt through.
_BLOCK = {"decision": "block", "reason": "It is for no model."}
# Marks such as 【3:0†source】, which say nothing about which link they mean.
_CITATION = re.compile(r"【[^】]{0,40}】")


class _Source(BaseModel):
    title: str = ""
    url: str


class _Annotation(BaseModel):
    url_citation: _Source | None = None


class _Text(BaseModel):
    value: str
    annotations: list[_Annotation] | None = None


class _Reply(BaseModel):
    text: _Text


@contextlib.asynccontextmanager
async def connected(
    runtime: Runtime, access: Access
) -> AsyncIterator[Callable[[str], Awaitable[Findings]]]:
    """Gives the way to search, or raises Trouble. Its session holds nothing of any conversation."""
    await github.admit(runtime, access)
    idle = asyncio.Event()

    def listen(event: SessionEvent) -> None:
        if event.type.value in ("session.idle", "session.error"):
            idle.set()

    async with runtime.errand(
        github_token=access.github_token or None,
        disabled_mcp_servers=[],
        available_tools=["mcp:*"],
        large_output={"enabled": False},
        hooks={"on_user_prompt_submitted": lambda *_prompt: _BLOCK},
        on_permission_request=lambda *_request: rpc.PermissionDecisionApproveOnce(),
        on_event=listen,
    ) as call:
        # Only a prompt makes the runtime connect that server. The hook keeps it from any model.
        await call("send", prompt="Hello.")
        await idle.wait()
        await call("tools.initializeAndValidate")
        tools = (await call("tools.getCurrentMetadata"))["tools"] or ()
        if not any(tool["name"] == _TOOL for tool in tools):
            # If GitHub refuses the account altogether, this raises its reason.
            await github.models(runtime, access)
            raise Trouble(
                _(
                    "GitHub offers this account no web search right now. The owner can check its "
                    "Copilot policies, or set plugins.Copilot.web.search to a SearXNG URL."
                ),
                detail=str((await call("mcp.list"))["servers"]),
            )
        yield partial(_search, call)


async def _search(call: Call, query: str) -> Findings:
    result = await call("tools.execute", name=_TOOL, arguments={"query": query})
    text = result["textResultForLlm"]
    if result["resultType"] != "success":
        raise Trouble(_("GitHub's web search failed. The bot's log says why."), detail=text[:500])
    try:
        reply = _Reply.model_validate_json(text).text
    except ValidationError:
        # The format is not documented. In any other, it is still of use to a model.
        return Findings.of(text, ())
    sources = filter(None, (each.url_citation for each in reply.annotations or ()))
    return Findings.of(
        _CITATION.sub("", reply.value), (Hit(each.title, each.url) for each in sources)
    )
