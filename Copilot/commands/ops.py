"""Commands for a channel's ops."""

from collections.abc import Callable

from supybot import world
from supybot.commands import optional

from ..agent.runner import Runner
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import EFFORTS
from ..core.status import Board
from ..intake.backlog import is_on
from ..intake.caller import Caller
from ..intake.switch import Switch
from ..irc.names import fold
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..providers import catalog
from ..settings import access, values
from ..store.state import Store
from .base import Group, command, require, require_steward


class Ops(Group):
    """For a channel's ops."""

    _board: Board
    _log: Log
    _outbox: Outbox
    _pager: Pager
    _runner: Runner
    _store: Store
    _switch: Switch

    @command(optional("validChannel"))
    def enable(self, caller: Caller, channel: str | None) -> str | None:
        """[<channel>]

        Switches the agent on in <channel>, and announces there that an AI model reads it. You
        must be an op there. <channel> is needed only in private.
        """
        channel = self._own_channel(caller, channel)
        if values.value("allow", caller.network, channel) == "nobody":
            raise Trouble(_("The bot's owner has locked me off there."))
        if is_on(caller.network, channel):
            return _("I am already on in %s.") % channel
        self._toggle(caller, channel, on=True)
        # In the channel itself, the announcement says it all.
        return None if channel == caller.channel else _("I am now on in %s.") % channel

    @command(optional("validChannel"))
    def disable(self, caller: Caller, channel: str | None) -> str:
        """[<channel>]

        Switches the agent off in <channel>, ends its task and erases the lines and reminders kept
        there. You must be an op there. <channel> is needed only in private.
        """
        channel = self._own_channel(caller, channel)
        self._toggle(caller, channel, on=False)
        return _("I am now off in %s.") % channel

    @command()
    def compact(self, caller: Caller) -> None:
        """takes no arguments

        Shrinks this conversation's history to a summary. In a channel you must be an op.
        """
        require_steward(caller)
        request = self._intake.request(caller)
        self._runner.post(lambda agent: agent.compact(request), request.route)

    @command()
    def clear(self, caller: Caller) -> None:
        """takes no arguments

        Erases this conversation's history, pages and held tasks, on disk too. In a channel you
        must be an op, and its notes and reminders stay.
        """
        require_steward(caller)
        if fault := self._store.database.fault:
            raise Trouble(str(fault))
        conversation, route = caller.conversation, caller.route
        runtime = access.runtime(caller.network, caller.channel, self._log)
        # Here, so that it holds whatever becomes of the agent's thread, and there again at rest.
        self._store.eraser.begin(conversation)
        self._pager.drop(lambda each: each.conversation == conversation)
        self._runner.post(lambda agent: agent.clear(route, runtime), route)

    @command(optional("somethingWithoutSpaces"), optional(("literal", ("default", *EFFORTS))))
    def model(self, caller: Caller, name: str | None, effort: str | None) -> str | None:
        """[<name> [default|low|medium|high|xhigh|max]]

        Shows the model, or switches it and its reasoning effort, keeping the history. An op can
        pick from plugins.Copilot.models. The owner can pick any, and in private sets the default.
        """
        network, channel, person = caller.network, caller.channel, caller.person
        if name is None:
            return _("The model is %s.") % model_name(self._board, network, channel)
        require(
            caller, person.op or person.owner, _("Only an op or the owner can switch the model.")
        )

        def switch(name: str) -> None:
            values.change("model", name, network, channel)
            values.change(
                "reasoningEffort", "" if effort in (None, "default") else effort, network, channel
            )
            self._outbox.say(
                caller.route, _("The model is now %s.") % model_name(self._board, network, channel)
            )

        def switch_later(name: str) -> None:
            self._main.call(self._reporting, caller, lambda: switch(name))

        offered = {each.lower(): each for each in values.value("models", network, channel)}
        if name.lower() in offered:
            switch(offered[name.lower()])
        elif person.owner:
            request = self._intake.errand(caller)
            self._runner.post(
                lambda agent: agent.choose_model(request, name, switch_later), caller.route
            )
        elif offered:
            raise Trouble(
                _("Ops can pick only from: %s. %s")
                % (", ".join(offered.values()), catalog.suggestion(name, offered.values()))
            )
        else:
            raise Trouble(
                _("The owner has not listed any in plugins.Copilot.models for ops to pick.")
            )
        return None

    @command()
    def models(self, caller: Caller) -> None:
        """takes no arguments

        Lists the provider's models.
        """
        if not caller.person.owner:
            self._intake.admit(caller)
        request = self._intake.errand(caller)
        configured = [request.access.model, *values.value("models", caller.network, caller.channel)]
        names = list(dict.fromkeys(filter(None, configured)))
        self._runner.post(lambda agent: agent.show_models(request, names), caller.route)

    def _reporting(self, caller: Caller, change: Callable[[], None]) -> None:
        try:
            change()
        except Trouble as trouble:
            self._outbox.say(caller.route, str(trouble))

    def _own_channel(self, caller: Caller, channel: str | None) -> str:
        channel = channel or caller.channel
        if not channel:
            raise Trouble(_("Name the channel, as in: copilot enable #channel"))
        there = self._intake.caller(
            caller.irc, caller.msg, typed=caller.person.typed, channel=channel
        )
        require(there, there.person.op, _("Only an op of the channel can do that."))
        return channel

    def _toggle(self, caller: Caller, channel: str, *, on: bool) -> None:
        try:
            values.change("enabled", on, caller.network, channel)
        finally:
            if channel in caller.irc.state.channels:
                self._switch.review_channel(caller.irc, channel)
            self._switch.recorder.review()


def model_name(board: Board, network: str, channel: str) -> str:
    """The model that really answers there, as far as that is known."""
    chosen = values.value("model", network, channel)
    was_chosen, answered = board.models.get(
        (network, fold(world.getIrc(network), channel)), ("", "")
    )
    model = (answered if was_chosen == chosen else "") or chosen or _("not picked yet")
    effort = values.value("reasoningEffort", network, channel)
    return f"{model} ({effort})" if effort else str(model)
