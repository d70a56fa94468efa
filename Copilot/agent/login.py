"""Signs the bot in to GitHub, and tells the owner what that means."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Route
from ..core.settings import Access, RuntimeAddress
from ..providers.github import PUBLIC_HOST
from ..runtime import github, signin
from ..runtime.pool import Runtimes
from ..settings.credentials import SignIn


@dataclass(frozen=True)
class Login:
    """A `caveat` names whatever keeps the new sign-in from being used."""

    runtimes: Runtimes
    say: Callable[[Route, str], None]

    async def with_token(self, access: Access, store: SignIn, route: Route, caveat: str) -> None:
        say = partial(self.say, route)
        runtime = await self.runtimes.get(access.runtime, say)
        # Anyone's token has an owner. Only one that may use Copilot has models.
        await github.models(runtime, access)
        user = (await github.account(runtime, access)).login
        store.keep(access.github_token)
        done = (
            _("Signed in to GitHub as %s. The token needs no permission but Copilot Requests.")
            % user
            if user
            else _("Signed in to GitHub as an app. Its token expires within an hour.")
        )
        say(f"{done} {caveat}")
        say(_terms())

    async def with_code(
        self, address: RuntimeAddress, store: SignIn, route: Route, caveat: str
    ) -> None:
        say = partial(self.say, route)

        def show_code(code: str, url: str) -> None:
            say(_("Open %s and enter the code %s") % (url, code))
            scope = _(
                "That sign-in can read and change all of the account's repositories, gists and "
                "codespaces. A token is safer."
            )
            say(f"{scope} {_token_steps(address)}")
            say(_terms())

        try:
            user, token = await signin.device_flow(self.runtimes, address, say, show_code)
        except signin.NoDeviceFlow:
            raise Trouble(f"{_('This runtime needs a token.')} {_token_steps(address)}") from None
        store.keep(token)
        say(f"{_('Signed in to GitHub as %s.') % user} {caveat}")


def _token_steps(address: RuntimeAddress) -> str:
    return _(
        "Make one with only the Copilot Requests permission at "
        "https://%s/settings/personal-access-tokens/new and say: copilot login <token>"
    ) % (address.github_host or PUBLIC_HOST)


def _terms() -> str:
    return _(
        "Everyone who asks me uses that account, and GitHub's terms forbid sharing a personal "
        "login: give me a machine account. On individual plans GitHub may train on what I send, "
        "the channel's lines too, unless the account opts out in its Copilot settings."
    )
