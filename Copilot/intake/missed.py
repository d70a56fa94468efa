"""Finds the moment from which someone has missed a channel's talk. Pure."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..knowledge.talk import Remark

# A line this shortly before the question, with little after it, may be "hi, I'm back".
_GREETING_SECONDS = 300
_GREETING_LINES = 5

_R = TypeVar("_R", bound=Remark)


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
