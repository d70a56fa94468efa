"""What a model is taken to be able to do, and what to try when a call shows otherwise. Pure."""

from dataclasses import asdict, replace

from ..core.failures import Cause, Failure
from ..core.settings import Access, Traits
from . import presets

# Characters of a history that go along to a new session.
MOST_CARRIED = 24_000
_TIDY_VENDORS = ("openai", "anthropic", "google", "xai")


def is_vendor(access: Access) -> bool:
    """These take tools, and keep reasoning and tool calls out of the text, whatever the model."""
    return not access.provider or presets.vendor(access.provider) in _TIDY_VENDORS


def in_force(access: Access, found: Traits) -> Traits:
    """The owner's settings come first, then what has been found."""
    usual = Traits(tools=True, opens_in_reasoning=False) if is_vendor(access) else Traits()
    return overlay(usual, found, access.overrides)


def overlay(*layers: Traits) -> Traits:
    """Each trait as the last layer that knows it has it."""
    known = (item for layer in layers for item in asdict(layer).items() if item[1] is not None)
    return replace(Traits(), **dict(known))


def suspect(failure: Failure, access: Access, traits: Traits, *, again: bool) -> Traits | None:
    """The trait that would explain `failure`, unless it was in force or the owner ruled it out.

    `again` tells whether the model has refused a request before.
    """
    tools = traits.tools is not False and access.overrides.tools is None
    match failure.cause:
        case Cause.TOOLS_REFUSED | Cause.TOOL_AS_TEXT if tools:
            return Traits(tools=False)
        # A server that has never taken a request need not say what it dislikes.
        case Cause.REFUSED if again and traits.tools is None:
            return Traits(tools=False)
        case Cause.IMAGE_REFUSED if traits.vision is not False and access.overrides.vision is None:
            return Traits(vision=False)
    return None


def worth_keeping(found: Traits, access: Access, before: Traits) -> Traits:
    """What one task has shown, less what an odd request or a broken image may have caused."""
    if is_vendor(access):
        return Traits()
    return replace(
        found,
        tools=None if before.calls_tools and not found.tools else found.tools,
        vision=None if before.vision else found.vision,
    )
