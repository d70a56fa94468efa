"""The commands that sign the bot in to GitHub, and out."""

from supybot import ircutils
from supybot.commands import optional

from ..agent.runner import Runner
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import Access
from ..intake.caller import Caller
from ..settings import access, credentials
from .base import Group, command, require_owner


class Account(Group):
    """For the owner, in private: GitHub."""

    _log: Log
    _runner: Runner

    @command(optional("text"))
    def login(self, caller: Caller, text: str | None) -> None:
        """[<token>]

        Signs the bot in to GitHub Copilot: with a fine-grained <token> that has the Copilot
        Requests permission, or else with a code that you enter on GitHub's site. Either is stored
        encrypted.
        """
        if text and caller.channel:
            raise Trouble(
                _(
                    "I have not used that. If it is a token, the channel has seen it: revoke it on "
                    "GitHub now. The owner can give me a new one in private."
                )
            )
        require_owner(caller)
        route = caller.route
        address = access.runtime(caller.network, "", self._log)
        store, caveat = credentials.SignIn.on(address), self._caveat(caller)
        if not text:
            self._runner.post(
                lambda agent: agent.login.with_code(address, store, route, caveat), route
            )
            return
        source = _("your message")
        token = credentials.usable_token(ircutils.stripFormatting(text), source)
        if not token:
            raise Trouble(_("There is no token in your message."))
        self._log.hide(token)
        given = Access(address, None, github_token=token, token_source=source)
        self._runner.post(lambda agent: agent.login.with_token(given, store, route, caveat), route)

    @command()
    def logout(self, caller: Caller) -> str:
        """takes no arguments

        Erases the token or the sign-in that 'copilot login' stored.
        """
        require_owner(caller)
        address = access.runtime(caller.network, "", self._log)
        said = [
            _("Signed out of GitHub: I have erased the token. You can revoke it there too.")
            if credentials.SignIn.on(address).forget()
            else _("Nobody was signed in with copilot login.")
        ]
        if source := credentials.prior_source(caller.network):
            said.append(_("I still have the token in %s.") % source)
        elif address.location:
            setting = (
                "plugins.Copilot.runtime.url" if address.url else "plugins.Copilot.runtime.home"
            )
            said.append(_("A sign-in of the runtime in %s is yours, so I leave it.") % setting)
        return " ".join(said)

    def _caveat(self, caller: Caller) -> str:
        try:
            if access.first_provider(caller.network, ""):
                first = "plugins.Copilot.provider"
            else:
                first = credentials.prior_source(caller.network)
        except Trouble as trouble:
            return str(trouble)
        return _("But %s comes first, as long as it is set.") % first if first else ""
