from collections import Counter
from types import SimpleNamespace

import pytest
from limnoria_copilot.core.request import ConversationId, Person, Seat
from limnoria_copilot.intake.identity import keys_of
from limnoria_copilot.irc.standins import Behind, stand_in
from limnoria_copilot.policy import budget
from limnoria_copilot.policy.pacing import Rate

HERE, THERE = ConversationId("net", "#here"), ConversationId("net", "#there")


def person(hostmask, **options):
    nick, _, userhost = hostmask.partition("!")
    return Person(nick, hostmask, Seat(nick, userhost, ""), keys_of("net", hostmask, ""), **options)


def bridged(name):
    return person(stand_in(name, Behind(name, "", "bridge!b@host")), relayed=True)


@pytest.mark.parametrize(("channel_tokens", "people"), [(0, 20), (10_000, 20), (1000, 9)])
def test_new_names_get_a_crowds_worth_and_leave_others_theirs(channel_tokens, people):
    limits = SimpleNamespace(total_tokens=0, conversation_tokens=channel_tokens, person_tokens=100)
    spent, served = Counter(), 0
    for each in (bridged(f"name{number}") for number in range(100)):
        if not budget.exhausted(spent.__getitem__, HERE, each, limits):
            spent.update(dict.fromkeys(budget.accounts(HERE, each), 100))
            served += 1
    assert served == people
    assert not budget.exhausted(spent.__getitem__, HERE, person("ann!a@host"), limits)
    assert not budget.exhausted(spent.__getitem__, THERE, bridged("dana"), limits)


def test_new_names_get_a_crowds_requests_a_minute():
    rate = Rate()
    assert sum(not rate.refusal(bridged(f"name{number}"), 2, 0) for number in range(100)) == 40
