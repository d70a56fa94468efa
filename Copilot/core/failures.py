"""Why a model gave no answer: a value to act on, which becomes words only when it is shown.

A provider's own words may hold its URL or the key, so they go no further than the log.
"""

import time
from enum import Enum, auto

from .errors import Trouble
from .i18n import _
from .settings import Access


class Cause(Enum):
    # The provider is out of service.
    UNREACHABLE = auto()
    SERVER_FAULT = auto()
    BROKEN_OFF = auto()
    SILENT = auto()
    RATE_LIMITED = auto()
    WEEKLY_LIMIT = auto()
    SESSION_LIMIT = auto()
    OUT_OF_QUOTA = auto()
    # The owner has to change something.
    NO_CREDENTIALS = auto()
    BAD_CREDENTIALS = auto()
    NO_PERMISSION = auto()
    NO_LICENCE = auto()
    POLICY = auto()
    UNKNOWN_MODEL = auto()
    UNKNOWN_EFFORT = auto()
    NOT_FOUND = auto()
    # The model cannot take this request as it is.
    TOOLS_REFUSED = auto()
    TOOL_AS_TEXT = auto()
    IMAGE_REFUSED = auto()
    ROLES_REFUSED = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    REFUSED = auto()
    # The stream ended in order, but did not say why.
    UNFINISHED = auto()
    EMPTY = auto()
    # The runtime.
    RUNTIME_GONE = auto()
    SESSION_MISSING = auto()
    SESSION_DAMAGED = auto()
    DISK = auto()
    OTHER = auto()


OUTAGES = frozenset(
    {Cause.UNREACHABLE, Cause.SERVER_FAULT, Cause.BROKEN_OFF, Cause.SILENT}
    | {Cause.RATE_LIMITED, Cause.WEEKLY_LIMIT, Cause.SESSION_LIMIT, Cause.OUT_OF_QUOTA}
)


class Failure(Trouble):
    """`resets` is the Unix time at which a limit lifts. `number` is the model's window for
    TOO_LONG, and the seconds waited for SILENT. Each is 0 if it is not known."""

    def __init__(
        self,
        cause: Cause,
        access: Access | None = None,
        *,
        status: int = 0,
        resets: float = 0.0,
        number: int = 0,
        detail: str = "",
    ) -> None:
        super().__init__(cause.name, detail=detail)
        self.cause = cause
        self.access = access
        self.status = status
        self.resets = resets
        self.number = number

    def __str__(self) -> str:
        return _words(self)


def _words(failure: Failure) -> str:
    access, status = failure.access, failure.status
    group = f"plugins.Copilot.{access.group if access else 'provider'}"
    when = time.strftime("%a %d %b at %H:%M UTC", time.gmtime(failure.resets))
    resets = " " + _("It resets on %s.") % when if failure.resets else ""
    match failure.cause:
        case Cause.UNREACHABLE:
            return _("I can't reach the provider. The owner can check that it is up, and its URL.")
        case Cause.SERVER_FAULT:
            return _("The provider has a fault of its own (%d). Try again later.") % status
        case Cause.BROKEN_OFF | Cause.UNFINISHED:
            return _("The provider broke off its answer. Ask again.")
        case Cause.SILENT:
            return _("The model was silent for %d seconds, so I gave up. Ask again.") % (
                failure.number
            )
        case Cause.WEEKLY_LIMIT:
            return _("I have reached GitHub's weekly limit.") + resets
        case Cause.SESSION_LIMIT:
            return _("I have reached GitHub's limit for a few hours of use.") + resets
        case Cause.RATE_LIMITED if resets:
            return _("The provider is rate-limiting me (429).") + resets
        case Cause.RATE_LIMITED:
            return _("The provider is rate-limiting me (429). Try again in a minute.")
        case Cause.OUT_OF_QUOTA if resets:
            return _("The model's account has used up its quota.") + resets
        case Cause.OUT_OF_QUOTA:
            return _("The model's account is out of credit or quota. The owner can top it up.")
        case Cause.NO_CREDENTIALS if access and access.hint:
            return access.hint
        case Cause.NO_CREDENTIALS:
            return _(
                "I have no credentials yet. The owner can say copilot login to me in private, or "
                "name the provider of a key in plugins.Copilot.provider."
            )
        case Cause.BAD_CREDENTIALS if access and not access.provider:
            return _(
                "GitHub refused %s (%d): it has expired or was revoked. The owner can say copilot "
                "login to me in private."
            ) % (_credential(access), status)
        case Cause.BAD_CREDENTIALS:
            return _("The provider refused my key (%d). The owner can check %s.apiKey.") % (
                status,
                group,
            )
        case Cause.NO_PERMISSION:
            return _(
                "GitHub refused %s, which lacks the Copilot Requests permission. The owner can "
                "give it that."
            ) % _credential(access)
        case Cause.NO_LICENCE:
            return _(
                "My GitHub account has no Copilot plan. The owner can give it one, or sign in with "
                "another."
            )
        case Cause.POLICY:
            return _(
                "A policy of my GitHub account or its organisation forbids this. Its admin can "
                "allow Copilot CLI and the model, or the owner can pick one from copilot models."
            )
        case Cause.UNKNOWN_MODEL:
            return _("The provider does not know the chosen model. See copilot models.")
        case Cause.UNKNOWN_EFFORT:
            return _(
                "This model has no reasoning effort %s. The owner can choose another, or none, "
                "with copilot model."
            ) % (access.effort if access else "")
        case Cause.NOT_FOUND:
            return (
                _(
                    "The provider has no such model or address (404). The owner can check "
                    "%s.baseUrl and copilot models."
                )
                % group
            )
        case Cause.TOOLS_REFUSED | Cause.TOOL_AS_TEXT:
            return _(
                "This model can't use tools. The owner can set plugins.Copilot.provider.tools to "
                "auto or False."
            )
        case Cause.IMAGE_REFUSED:
            return _(
                "This model can't see images. The owner can set plugins.Copilot.provider.vision to "
                "auto or False."
            )
        case Cause.TOO_LONG:
            return _(
                "That is too long for the model. Ask for less, or use copilot clear; the owner can "
                "give the model a larger window."
            )
        case Cause.FILTERED:
            return _("The provider's content filter blocked that.")
        case Cause.REFUSED | Cause.ROLES_REFUSED:
            return _("The provider refused the request (%d). The bot's log says why.") % status
        case Cause.EMPTY:
            return _("The model gave an empty answer. Ask again.")
        case Cause.RUNTIME_GONE:
            return _("The Copilot runtime stopped, and is restarting.")
        case Cause.SESSION_MISSING:
            return _("The runtime has lost this conversation. Ask again.")
        case Cause.SESSION_DAMAGED:
            return _("This conversation's history is damaged.")
        case Cause.DISK:
            return _("My disk is full or read-only. The owner can mend that, and I will go on.")
        case Cause.OTHER:
            return _("The model call failed. Ask again; the bot's log has the details.")


def _credential(access: Access | None) -> str:
    source = access.token_source if access else ""
    return _("the token in %s") % source if source else _("my sign-in")
