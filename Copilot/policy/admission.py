"""Who may ask."""

from ..core.i18n import _
from ..core.request import Person

LONGEST_REQUEST = 16_000


def switched_off() -> str:
    return _("I am off here. An op can switch me on with: copilot enable")


def no_model() -> str:
    return _("No model is chosen. The owner can see copilot models, then use copilot model.")


def channel_refusal(allow: str, person: Person) -> str:
    """Why `person` may not ask in a channel with this `allow`, or nothing if they may."""
    if allow in person.standing:
        return ""
    return {
        "registered": _("Here I only answer people who are logged in to services or to me."),
        "voiced": _("Here I only answer people with voice or ops."),
        "ops": _("Here I only answer ops."),
        "approvers": _("Here I only answer approvers, whom the bot's owner names."),
        "nobody": _("The bot's owner has locked me off here."),
    }[allow]


def may_message(direct_messages: str, person: Person, *, member: bool) -> bool:
    """`member` tells whether they are in a channel where the agent is on."""
    if direct_messages == "members":
        return member or person.admin or "approvers" in person.standing
    return direct_messages in person.standing
