"""Lets the agent's thread await a method that has to run on the main thread."""

import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from ..core.futures import fulfil
from .mainthread import MainThread


class _HasMain(Protocol):
    main: MainThread


P = ParamSpec("P")
S = TypeVar("S", bound=_HasMain)
T = TypeVar("T")


async def call(main: MainThread, work: Callable[[], T]) -> T:
    # Imported late, as loading the plugin should not wait for it.
    import asyncio

    future: Future[T] = Future()
    main.call(fulfil, future, work)
    return await asyncio.wrap_future(future)


def on_main(
    method: Callable[Concatenate[S, P], T],
) -> Callable[Concatenate[S, P], Coroutine[Any, Any, T]]:
    async def hop(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await call(self.main, functools.partial(method, self, *args, **kwargs))

    return hop
