"""The one rule on where a text may go. Pure."""

from ..core.audience import Audience, Bound, Circle, Readers

# For each value of `allow`, those that admit nobody more.
_NO_WIDER = {
    "approvers": ("approvers",),
    "ops": ("approvers", "ops"),
    "voiced": ("approvers", "ops", "voiced"),
    "registered": ("approvers", "ops", "registered"),
}


def excluding(audience: Audience, readers: Readers) -> Audience:
    """The circles that keep a text from `readers`. If there are none, they may see it."""
    return frozenset(circle for circle in audience if not _is_within(readers, circle))


def _is_within(readers: Readers, circle: Circle) -> bool:
    match circle.bound:
        case Bound.MEMBERS:
            return circle.name in readers.member_of
        case Bound.PERSON:
            return circle.name == readers.person
        case Bound.EQUIPMENT:
            no_wider = readers.allow in _NO_WIDER.get(circle.allow, (readers.allow,))
            return readers.trusted or (circle.name in readers.equipment and no_wider)
