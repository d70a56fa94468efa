"""GitHub's device flow, through the runtime's experimental account calls."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from .connection import Runtime

_LONGEST_SECONDS = 900


async def login(runtime: Runtime, show_code: Callable[[str, str], None]) -> str:
    """Calls `show_code(code, url)`, and returns the name of the user who signed in."""
    # The flow belongs to a session, though the sign-in outlasts it.
    session = str(uuid.uuid4())
    await runtime.request("session.create", sessionId=session, availableTools=[])
    flow = ""

    async def call(name: str, **parameters: object) -> Any:
        return await runtime.request(
            f"session.accounts.login.{name}", sessionId=session, **parameters
        )

    try:
        async with asyncio.timeout(_LONGEST_SECONDS):
            begun = await call("begin", kind="githubDotCom", method="device-code")
            flow, step = begun["flowId"], begun["step"]
            pause = 1.0
            while True:
                reply: dict[str, str] = {}
                match step:
                    case {"kind": "device-code", "userCode": code, "verificationUri": url}:
                        show_code(code, url)
                        pause = step.get("interval", pause)
                    case {"kind": "awaiting"}:
                        await asyncio.sleep(pause)
                    case {"kind": "completed", "result": {"status": "completed"} as result}:
                        flow = ""
                        return str(result.get("login", ""))
                    case {"kind": "completed", "result": {"status": "needs-plaintext-consent"}}:
                        # The runtime has no keychain here. Its home is readable by the bot alone.
                        reply = {"input": "allow"}
                    case {"kind": "error", "message": message}:
                        raise Trouble(
                            _(
                                "GitHub did not sign me in: the code expired, was declined, or "
                                "GitHub is out of reach. Try copilot login again."
                            ),
                            detail=message,
                        )
                    case _:
                        raise Trouble(
                            _(
                                "This runtime cannot sign in from IRC. Set "
                                "plugins.Copilot.githubToken instead."
                            ),
                            detail=f"login step {step.get('kind')}",
                        )
                step = await call("advance", flowId=flow, **reply)
    except TimeoutError:
        raise Trouble(_("The code was not entered in time. Try copilot login again.")) from None
    finally:
        with contextlib.suppress(Trouble, TimeoutError):
            async with asyncio.timeout(1):
                if flow:
                    await call("cancel", flowId=flow)
                await runtime.request("session.delete", sessionId=session)


async def logout(runtime: Runtime) -> bool:
    """Returns whether anyone was signed in."""
    users = [user["authInfo"] for user in await runtime.request("account.getAllUsers")]
    users = [user for user in users if user.get("type") == "user"]
    for user in users:
        await runtime.request("account.logout", authInfo=user)
    return bool(users)


async def signed_in(runtime: Runtime) -> str:
    """The signed-in user's name, or nothing."""
    status = await runtime.request("auth.getStatus")
    return str(status.get("login") or "?") if status.get("isAuthenticated") else ""
