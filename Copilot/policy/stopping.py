"""Whose work a "stop" is meant for. Pure."""

from collections.abc import Callable

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Seat


def meant(
    busy: set[Seat], own: set[Seat], nick: str, fold: Callable[[str], str], *, op: bool
) -> set[Seat]:
    """`busy` have a task or unsent lines. Raises Trouble if there is doubt, or no right."""
    if not busy:
        raise Trouble(_("There is nothing to stop."))
    chosen = {seat for seat in busy if fold(seat.nick) == fold(nick.rstrip(":,"))}
    chosen = chosen or (busy if nick.lower() == "all" else set() if nick else own or busy)
    if not op and not (chosen and chosen <= own):
        raise Trouble(_("Only the asker or an op can stop that."))
    if not chosen or (not (nick or own) and len(chosen) > 1):
        nicks = ", ".join(sorted(seat.nick for seat in busy))
        raise Trouble(
            _("I am at work for %s. Say copilot stop <nick>, or copilot stop all.") % nicks
        )
    return chosen
