"""Asks GitHub, through the runtime, about an account and its models. No model is called."""

import contextlib
import re
from collections.abc import AsyncIterator
from datetime import date
from typing import Any

from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.settings import Access
from ..providers.failures import classify
from ..providers.github import Account, Model
from .connection import Call, Runtime


async def models(runtime: Runtime, access: Access) -> list[Model]:
    """If GitHub refuses, the failure holds its reason, which that of a model call leaves out."""
    async with _asking(runtime, access) as ask:
        listed = (await ask("model.list", skipCache=True))["list"]
    return [_model(entry) for entry in listed if entry.get("model_picker_enabled", True)]


async def account(runtime: Runtime, access: Access) -> Account:
    async with _asking(runtime, access) as ask:
        user = await _user(ask)
        # An installation is no user, and has no quota.
        if not user.get("login"):
            return Account("")
        # The session has its user from a cache. This is at most seconds old, but has no date.
        token = {"gitHubToken": access.github_token} if access.github_token else {}
        quotas = (await runtime.request("account.getQuota", **token))["quotaSnapshots"]
    quota = quotas.get("premium_interactions") or {}
    allowance, left = quota.get("entitlementRequests", 0), None
    if allowance > 0 and user.get("token_based_billing") and not quota["isUnlimitedEntitlement"]:
        left = allowance * quota["remainingPercentage"] / 100
    reset = user.get("quota_reset_date_utc") or user.get("quota_reset_date")
    return Account(user["login"], left, date.fromisoformat(reset[:10]) if reset else None)


async def admit(runtime: Runtime, access: Access) -> None:
    """Raises Trouble unless a session on GitHub may be opened. The runtime caches what it asks."""
    if not runtime.address.github_host:
        await _check_credentials(runtime, access)
        return
    # Without a list of models, older runtimes send the token and the prompt to the public API.
    async with _asking(runtime, access) as ask:
        await ask("model.list")


async def _check_credentials(runtime: Runtime, access: Access) -> None:
    if not access.github_token:
        if not (await runtime.request("auth.getStatus")).get("isAuthenticated"):
            raise Failure(Cause.NO_CREDENTIALS, access)
    elif runtime.address.url and runtime.address.github_host:
        raise Trouble(
            _(
                "An external runtime chooses its own GitHub host, so I won't hand it the token. "
                "The owner can start it with GH_HOST, and clear plugins.Copilot.githubHost."
            )
        )


@contextlib.asynccontextmanager
async def _asking(runtime: Runtime, access: Access) -> AsyncIterator[Call]:
    """Only a session's calls give the default model and the reset date."""
    await _check_credentials(runtime, access)
    try:
        async with runtime.errand(github_token=access.github_token or None) as ask:
            # Older runtimes ask the public API if an enterprise names none of its own.
            if runtime.address.github_host and not (await _user(ask)).get("endpoints"):
                raise classify(403, "not licensed to use Copilot", access)
            yield ask
    except Trouble as trouble:
        if not runtime.alive:
            raise
        status = re.search(r"(?:^|: )([45]\d\d) ", trouble.detail)
        raise classify(int(status[1]) if status else None, trouble.detail, access) from trouble


async def _user(ask: Call) -> dict[str, Any]:
    return (await ask("gitHubAuth.getCurrentAuthInfo") or {}).get("copilotUser") or {}


def _model(entry: dict[str, Any]) -> Model:
    capabilities = entry.get("capabilities") or {}
    supports = capabilities.get("supports") or {}
    prices = (entry.get("billing") or {}).get("token_prices") or {}

    def per_million(name: str) -> float | None:
        price, tokens = (prices.get("default") or {}).get(name), prices.get("batch_size")
        return price * 1e6 / tokens if price is not None and tokens else None

    return Model(
        entry["id"],
        enabled=(entry.get("policy") or {}).get("state", "enabled") == "enabled",
        default=bool(entry.get("is_chat_default")),
        preview=bool(entry.get("preview")),
        category=entry.get("model_picker_category") or "",
        price_category=entry.get("model_picker_price_category") or "",
        input_price=per_million("input_price"),
        output_price=per_million("output_price"),
        tools=bool(supports.get("tool_calls")),
        vision=bool(supports.get("vision")),
        efforts=tuple(supports.get("reasoning_effort") or ()),
        window=(capabilities.get("limits") or {}).get("max_prompt_tokens") or 0,
    )
