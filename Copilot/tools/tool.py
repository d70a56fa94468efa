"""What a tool is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from ..core.blueprint import Result
from ..core.request import Request

if TYPE_CHECKING:
    from ..agent.turn import Turn


class NoArguments(BaseModel):
    pass


@dataclass(frozen=True)
class Tool:
    """`run` raises Trouble to refuse. `offered` must not depend on who in a conversation asks,
    or the prompt would change from turn to turn."""

    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[["Turn", Any], Awaitable[str | Result]]
    offered: Callable[[Request], bool] = lambda request: True
