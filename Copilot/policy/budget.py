"""The daily token budgets."""

import math
from collections.abc import Callable
from ipaddress import IPv6Network

from ..core.i18n import _
from ..core.request import ConversationId, Person
from ..core.settings import Limits

TOTAL = "total"
# All but approvers, together.
GUESTS = "guests"
# All private conversations, together.
DIRECT = "direct"
# A host may be a gateway, or one person who makes up names.
PEOPLE_PER_HOST = 5
# A bridge brings a crowd, but names cost nothing there either.
PEOPLE_PER_BRIDGE = 20
# Of a channel's tokens, so that some are always left for the people on IRC.
_BRIDGED_SHARE = 0.9


def conversation_account(conversation: ConversationId) -> str:
    return (
        f"channel {conversation.network} {conversation.channel}" if conversation.channel else DIRECT
    )


def channel_of(account: str) -> ConversationId:
    return ConversationId.of(account.removeprefix("channel "))


def lasting_key(person: Person) -> str:
    """One key under which to add up what they spend, over all of their connections."""
    return person.key if person.user or " account:" in person.key else person.keys[-1]


def person_accounts(person: Person) -> tuple[str, ...]:
    """A limit binds under each of these, so a new login, nick, ident or cloak resets nothing."""
    network, host = _host(person)
    keys = (*person.keys, f"{network} {person.nick.lower()}!*@{host}")
    return tuple(f"person {key}" for key in keys)


def host_account(person: Person) -> str:
    return "host {} {}".format(*_host(person))


def crowd(person: Person) -> int:
    """How many people's worth they get, together with those who come the same way."""
    return PEOPLE_PER_BRIDGE if person.relayed else PEOPLE_PER_HOST


def _crowd_account(conversation: ConversationId, person: Person) -> str:
    # By channel, so that a bridge which serves several is not used up by one.
    return (
        f"bridged {conversation_account(conversation)}" if person.relayed else host_account(person)
    )


def _crowd_tokens(person: Person, limits: Limits) -> int:
    tokens = limits.person_tokens * crowd(person)
    if person.relayed and limits.conversation_tokens:
        return min(tokens, math.ceil(limits.conversation_tokens * _BRIDGED_SHARE))
    return tokens


def _host(person: Person) -> tuple[str, str]:
    network, host = person.key.partition(" ")[0], person.hostmask.rpartition("@")[2].lower()
    try:
        # One subscriber has a whole /64 to choose from.
        return network, str(IPv6Network((host, 64), strict=False))
    except ValueError:
        return network, host


def spent_by(spent: Callable[[str], int], person: Person) -> int:
    return max(map(spent, person_accounts(person)))


def accounts(conversation: ConversationId, person: Person) -> tuple[str, ...]:
    """What a task is charged to. Approvers leave alone the shared ones that do not bind them."""
    shared = () if person.approver else (GUESTS, _crowd_account(conversation, person))
    return (TOTAL, conversation_account(conversation), *person_accounts(person), *shared)


def cost(input_tokens: int, cached_tokens: int, output_tokens: int) -> int:
    cached = min(cached_tokens, input_tokens)
    return input_tokens - cached + cached // 10 + output_tokens


def exhausted(
    spent: Callable[[str], int], conversation: ConversationId, person: Person, limits: Limits
) -> str:
    """Which budget stands in this person's way, or nothing."""
    budgets = [(spent(TOTAL), limits.total_tokens, _("The bot has used up its tokens for today."))]
    if not person.approver:
        here = _("This channel has used up its tokens for today.")
        private = _("Private conversations have used up their tokens for today.")
        budgets += [
            (
                spent(conversation_account(conversation)),
                limits.conversation_tokens,
                here if conversation.channel else private,
            ),
            (spent_by(spent, person), limits.person_tokens, _("You have used up today's tokens.")),
            (
                spent(_crowd_account(conversation, person)),
                _crowd_tokens(person, limits),
                _("The people behind bridges have used up today's tokens here.")
                if person.relayed
                else _("The people who share your host have used up today's tokens."),
            ),
        ]
    for tokens, limit, message in budgets:
        if limit and tokens >= limit:
            return f"{message} {_('They renew at 00:00 UTC.')}"
    return ""


def out_of_credits() -> str:
    return f"{_('I have used up my GitHub credits for today.')} {_('They renew at 00:00 UTC.')}"
