"""Finds the moment from which someone has missed a channel's talk. Pure."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from ..core.request import Line, Missed, Request
from .talk import name_of

# A line this shortly before the question, with little after it, may be "hi, I'm back".
_GREETING_SECONDS = 300
_GREETING_LINES = 5


class _Timed(Protocol):
    @property
    def at(self) -> float: ...


_R = TypeVar("_R", bound="_Timed")


def in_history(lines: Sequence[Line], request: Request, left_at: float | None, most: int) -> Missed:
    """The last `most` of the stored lines that came between the asker's going and their request."""
    asker, name = request.asker, name_of(request.asker.nick)
    said = [line for line in lines if line.at < request.at]
    left = None if left_at is None else Line(0, left_at, asker.nick, "", ())
    since = last_seen(
        said, lambda line: asker.key in line.keys or name_of(line.nick) == name, left, request.at
    )
    after = [line for line in said if since is None or line.at > since.at]
    return Missed(
        tuple(after[-most:]),
        since=since.at if since else None,
        left=since is not None and since is left,
        reaches=len(after) < len(said),
        cut=len(after) > most,
    )


def last_seen(
    remarks: Sequence[_R], is_theirs: Callable[[_R], bool], left: _R | None, now: float
) -> _R | None:
    """Their leaving or their last line, whichever began their absence. None if neither is known."""
    recently, last, earlier, others = now - _GREETING_SECONDS, None, None, 0
    for remark in reversed(remarks):
        if left and remark.at <= left.at:
            break
        if not is_theirs(remark):
            others += last is None
        elif remark.at < recently:
            earlier = remark
            break
        else:
            last = last or remark
    if last and others >= _GREETING_LINES:
        return last
    # If all that is known is recent, there is no absence that they could be back from.
    return earlier or left or (last if last and remarks[0].at >= recently else None)
