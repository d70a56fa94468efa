"""GitHub's device flow, through the runtime's experimental account calls."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import RuntimeAddress
from .connection import Call, Runtime
from .pool import Runtimes, Tell

_LONGEST_SECONDS = 900

ShowCode = Callable[[str, str], None]


class NoDeviceFlow(Exception):
    """The runtime is too old for it."""


async def device_flow(
    runtimes: Runtimes, address: RuntimeAddress, tell: Tell, show_code: ShowCode
) -> tuple[str, str]:
    """Calls `show_code(code, url)`, and returns the user who signed in and their token."""
    # The runtime gives up a token only once it has stored it, which must not alter an owner's home.
    address = replace(address, home="")
    with runtimes.keeping(address):
        runtime = await runtimes.get(address, tell)
        before = await _users(runtime)
        async with runtime.errand() as call:
            try:
                async with asyncio.timeout(_LONGEST_SECONDS):
                    result = await _follow(call, address.github_host, show_code)
            except TimeoutError:
                raise Trouble(
                    _("The code was not entered in time. Try copilot login again.")
                ) from None
            except Trouble as trouble:
                raise Trouble(
                    _(
                        "GitHub did not sign me in: the code expired, was declined, or GitHub is "
                        "out of reach. Try copilot login again, or copilot login <token>."
                    ),
                    detail=trouble.detail,
                ) from trouble
        who = result["host"], result["login"]
        user = (await _users(runtime))[who]
        if not (address.url and who in before):
            await runtime.request("account.logout", authInfo=user["authInfo"])
        return result["login"], user["token"]


async def _follow(call: Call, host: str, show_code: ShowCode) -> Any:
    kind = "proxima" if host else "githubDotCom"
    begun = await call("accounts.login.begin", kind=kind, method="device-code")
    flow, step, pause = begun["flowId"], begun["step"], 1.0
    try:
        while True:
            reply: dict[str, str] = {}
            match step:
                case {"kind": "input-required"} if host:
                    reply = {"input": host}
                case {"kind": "device-code", "userCode": code, "verificationUri": url}:
                    show_code(code, url)
                    pause = step.get("interval", pause)
                case {"kind": "awaiting"}:
                    await asyncio.sleep(pause)
                case {"kind": "completed", "result": {"status": "needs-plaintext-consent"}}:
                    reply = {"input": "allow"}
                case {"kind": "completed", "result": {"status": "completed"} as result}:
                    return result
                case {"kind": "error", "message": message}:
                    raise Trouble(message, detail=message)
                case _:
                    raise NoDeviceFlow
            step = await call("accounts.login.advance", flowId=flow, **reply)
    except BaseException:
        with contextlib.suppress(Trouble, TimeoutError):
            await asyncio.wait_for(call("accounts.login.cancel", flowId=flow), 1)
        raise


async def _users(runtime: Runtime) -> dict[tuple[str, str], Any]:
    """Those who are signed in, by host and name."""
    return {
        (user["authInfo"]["host"], user["authInfo"]["login"]): user
        for user in await runtime.request("account.getAllUsers")
        if user["authInfo"]["type"] == "user"
    }
