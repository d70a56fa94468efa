"""What all of the commands share."""

import functools
from collections.abc import Callable
from typing import Any

from supybot import callbacks, world
from supybot.commands import wrap

from ..core.errors import Trouble
from ..core.i18n import _
from ..intake.caller import Caller
from ..intake.intake import Intake
from ..intake.typed import is_typed
from ..irc.mainthread import MainThread

Method = Callable[..., str | None]


class Group(callbacks.Commands):
    """Limnoria makes the commands itself, so each group annotates the parts that it uses."""

    _intake: Intake
    _main: MainThread

    def _connect(self, **parts: object) -> None:
        for name, part in parts.items():
            setattr(self, f"_{name}", part)


def command(*spec: object) -> Callable[[Method], Any]:
    """Makes a Limnoria command of `method(self, caller, *arguments)`.

    What it returns is the reply, and Trouble is the error.
    """

    def decorate(method: Method) -> Any:
        def run(self: Group, irc: Any, msg: Any, args: list[str], *values: object) -> None:
            # Nested in a threaded command, it is called on that command's thread.
            if not world.isMainThread():
                self._main.call(run, self, irc, msg, args, *values)
                return
            real = irc.getRealIrc()
            caller = self._intake.caller(real, msg, typed=is_typed(real, msg, irc.args))
            try:
                reply = method(self, caller, *values)
            except Trouble as trouble:
                irc.error(caller.route.spell(str(trouble)))
                return
            if reply:
                irc.reply(caller.route.spell(reply))
            else:
                irc.noReply()

        functools.update_wrapper(run, method, assigned=("__name__", "__module__", "__doc__"))
        return wrap(run, list(spec))

    return decorate


def require_typed(caller: Caller) -> None:
    if not caller.person.typed:
        raise Trouble(
            _(
                "That command counts only when you type it yourself, not through an alias, trigger "
                "or timer."
            )
        )


def require(caller: Caller, allowed: bool, refusal: str) -> None:
    require_typed(caller)
    if not allowed:
        raise Trouble(refusal)


def require_present(caller: Caller) -> None:
    require(caller, caller.is_present, _("Only someone who can see this channel can do that."))


def require_approver(caller: Caller, *, or_op: bool = False) -> None:
    allowed = caller.person.approver or (or_op and caller.person.op)
    require(caller, allowed, _("Only an approver can do that."))
    require_present(caller)


def require_steward(caller: Caller) -> None:
    """An op in a channel, and anyone in their own DM."""
    require(
        caller,
        caller.person.keeps(caller.conversation),
        _("Only an op of the channel can do that."),
    )


def require_owner(caller: Caller) -> None:
    require(caller, caller.person.owner, _("Only the bot's owner can do that."))
    if caller.channel:
        raise Trouble(_("Say that to me in private."))
