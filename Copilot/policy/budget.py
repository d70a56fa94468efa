"""The daily token budgets."""

from collections.abc import Callable

from ..core.i18n import _
from ..core.request import ConversationId, Person
from ..core.settings import Limits

TOTAL = "total"


def conversation_account(conversation: ConversationId) -> str:
    return (
        f"channel {conversation.network} {conversation.channel}"
        if conversation.channel
        else "direct"
    )


def person_account(person: Person) -> str:
    return f"person {person.key}"


def accounts(conversation: ConversationId, person: Person) -> tuple[str, ...]:
    """What a task is charged to. It goes to each of a person's keys, so logging out resets none."""
    return (TOTAL, conversation_account(conversation), *(f"person {key}" for key in person.keys))


def cost(input_tokens: int, cached_tokens: int, output_tokens: int) -> int:
    cached = min(cached_tokens, input_tokens)
    return input_tokens - cached + cached // 10 + output_tokens


def exhausted(
    spent: Callable[[str], int], conversation: ConversationId, person: Person, limits: Limits
) -> str:
    """Which budget stands in this person's way, or nothing."""
    budgets = [(TOTAL, limits.total_tokens, _("The bot has used up its tokens for today."))]
    if not person.approver:
        here = _("This channel has used up its tokens for today.")
        private = _("Private conversations have used up their tokens for today.")
        budgets += [
            (
                conversation_account(conversation),
                limits.conversation_tokens,
                here if conversation.channel else private,
            ),
            (person_account(person), limits.person_tokens, _("You have used up today's tokens.")),
        ]
    for account, limit, message in budgets:
        if limit and spent(account) >= limit:
            return f"{message} {_('They renew at 00:00 UTC.')}"
    return ""
