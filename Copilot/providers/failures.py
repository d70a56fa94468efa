"""Says what went wrong with a model call.

A provider's own words may hold its URL or the key, so they only ever choose among these lines.
"""

import re

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import Access


class EmptyReply(Trouble):
    def __init__(self, detail: str = "") -> None:
        super().__init__(_("The model gave an empty answer. Ask again."), detail=detail)


class RuntimeGone(Trouble):
    def __init__(self, detail: str = "") -> None:
        super().__init__(_("The Copilot runtime stopped, and is restarting."), detail=detail)


def no_credentials() -> Trouble:
    return Trouble(
        _(
            "I have no credentials yet. The owner can say copilot login to me in private, set "
            "plugins.Copilot.githubToken, or name the provider of a key in "
            "plugins.Copilot.provider."
        )
    )


def explain(status: int | None, text: str, access: Access) -> Trouble:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, text, re.IGNORECASE))

    detail = f"{status or ''} {text}".strip()
    if not status and says(r"empty|no response was returned|no (content|output)"):
        return EmptyReply(detail)
    if says(r"No GitHub OAuth token|not authenticated"):
        return no_credentials()
    if status == 402 or says(r"insufficient_quota|quota_exceeded|credit balance"):
        message = _("The model's account is out of credit or quota. The owner can top it up.")
    elif status in (401, 403) or says(
        r"api[ _-]?key.{0,12}(not valid|invalid)|incorrect api key|bad credentials"
    ):
        message = _credentials(status or 401, access)
    elif status == 429:
        message = _("The provider is rate-limiting me (429). Try again in a minute.")
    elif status == 413 or says(
        r"context.{0,12}(length|window|size)|too (long|many tokens)|token limit"
    ):
        message = _(
            "This conversation is too long for the model. Use copilot clear; the owner can set "
            "plugins.Copilot.provider.contextTokens to prevent it."
        )
    elif says(
        r"model_not_found|(unknown|invalid|no such) model|DeploymentNotFound"
        r"|\bmodel\b.{0,80}(does not exist|not (found|available|supported))"
    ) and not says("not found on provider"):
        message = _("The provider does not know the chosen model. See copilot models.")
    elif status == 404:
        message = _(
            "The provider has no such model or address (404). The owner can check "
            "plugins.Copilot.provider.baseUrl and copilot models."
        )
    elif status and status >= 500:
        message = _("The provider has a fault of its own (%d). Try again later.") % status
    elif status and status >= 400:
        message = _("The provider refused the request (%d). The bot's log says why.") % status
    elif says(r"connect|dns|resolve|certificate|error sending request|fetch failed") and not says(
        "stream|body"
    ):
        message = _("I can't reach the provider. The owner can check that it is up, and its URL.")
    elif says(r"stream|finish_reason|body|closed|reset"):
        message = _("The provider broke off its answer. Ask again.")
    else:
        message = _("The model call failed. Ask again; the bot's log has the details.")
    return Trouble(message, detail=detail)


def _credentials(status: int, access: Access) -> str:
    if access.provider:
        return (
            _(
                "The provider refused my key (%d). The owner can check "
                "plugins.Copilot.provider.apiKey."
            )
            % status
        )
    if access.token_source:
        return _(
            "GitHub refused the token in %s (%d). It must be a fine-grained one with the Copilot "
            "Requests permission."
        ) % (access.token_source, status)
    return (
        _("GitHub refused my sign-in (%d). The owner can say copilot login to me in private.")
        % status
    )
