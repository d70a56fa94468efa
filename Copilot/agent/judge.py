"""Puts the supervisor's question to a model, on the task's budget."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from ..core.blueprint import Blueprint
from ..core.request import Request
from ..runtime import oneshot
from ..runtime.pool import Runtimes
from ..store.usage import Purpose
from .meter import Meter
from .models import Models

_JUDGE_SECONDS = 60.0


async def ask(
    request: Request,
    instructions: str,
    question: str,
    *,
    models: Models,
    runtimes: Runtimes,
    new_meter: Callable[[Request], Meter],
) -> str:
    access = models.in_order(request)[0]
    # `supervisor.model` is a name at the conversation's own provider.
    named = request.settings.supervisor_model if access is request.access else ""
    meter = new_meter(request)
    async with asyncio.timeout(_JUDGE_SECONDS):
        access = await models.for_judging(replace(access, effort=""), named)
        await meter.admit(access, Purpose.JUDGE)
        try:
            return await oneshot.complete(
                runtimes, Blueprint(access, instructions), question, meter.on_event
            )
        finally:
            meter.close()
