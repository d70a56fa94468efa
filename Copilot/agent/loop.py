"""The agent's event loop."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from queue import SimpleQueue
from typing import Any

from ..core.clock import Clock
from ..core.late import ReloadingError
from ..core.log import Log
from ..core.request import Route
from ..runtime.client import capture_sdk_log
from .agent import Agent

Errand = Callable[[Agent], Coroutine[Any, Any, None] | None]


def serve(
    errands: SimpleQueue[tuple[Errand, Route | None] | None],
    new_agent: Callable[[type[Agent], Clock], Agent],
    *,
    set_wake: Callable[[Callable[[], None]], None],
    concluded: Callable[[], None],
    log: Log,
) -> None:
    """Runs errands until it meets None. `set_wake` is given the way to announce one."""

    def run(agent: Agent, errand: Errand, route: Route | None) -> None:
        try:
            if work := errand(agent):
                agent.start(work, route)
        except Exception as error:
            agent.report(error, route)

    def log_loop_error(_loop: object, context: dict[str, Any]) -> None:
        # The SDK sets the result of a call that has been cancelled meanwhile.
        if isinstance(context.get("exception"), asyncio.InvalidStateError):
            return
        # Not the whole context, which quotes the arguments of a callback: people's words.
        log.warning(f"In the event loop: {context.get('exception')!r}")

    async def main() -> None:
        loop, arrived = asyncio.get_running_loop(), asyncio.Event()
        loop.set_exception_handler(log_loop_error)

        def wake() -> None:
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(arrived.set)

        set_wake(wake)
        agent = new_agent(Agent, loop)
        while True:
            while not errands.empty():
                if (entry := errands.get()) is None:
                    await agent.close(concluded)
                    return
                run(agent, *entry)
            await arrived.wait()
            arrived.clear()

    release_log = capture_sdk_log(log)
    try:
        asyncio.run(main())
    except ReloadingError:
        # Before the agent was whole. Its requests are in the store.
        pass
    except Exception as error:
        log.bug(error)
    finally:
        release_log()
