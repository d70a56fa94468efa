"""A channel counts as told only once the server has accepted the announcement."""

import pytest
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.output.announcer import Notice
from limnoria_copilot.output.mutes import Muted

CHAN = ConversationId("test", "#chan")
CANNOT_SEND = "404 bot #chan :Cannot send to channel"


def announces(edge):
    if edge.store.announcements.is_due(CHAN):
        notice = Notice("An AI model now reads this.", lambda: edge.store.announcements.add(CHAN))
        edge.announcer.announce(edge.irc, CHAN, notice)
    return sum("An AI model now reads" in line for line in edge.sent())


def test_it_is_made_once(edge):
    edge.join()
    assert [announces(edge), announces(edge)] == [1, 0]
    edge.pong()
    assert not announces(edge)
    assert not announces(edge.restarted())


def test_one_that_was_not_confirmed_is_made_again_at_the_next_start(edge):
    edge.join()
    assert announces(edge)
    edge.outbox.close(connected=True)
    assert announces(edge.restarted())


@pytest.mark.parametrize(
    ("server", "modes", "replies"),
    [("inspircd", "m", [CANNOT_SEND]), ("inspircd", "t", [CANNOT_SEND]), ("solanum", "mz", [])],
    ids=["moderated", "for no visible reason", "shown only to ops"],
)
def test_one_that_goes_unheard_is_made_when_the_modes_change(edge, server, modes, replies):
    edge.join(server)
    edge.hear(f"MODE #chan +{modes}")
    assert announces(edge)
    edge.hear(*replies)
    edge.pong()
    assert not announces(edge)
    assert edge.store.announcements.is_due(CHAN)
    edge.hear(f"MODE #chan -{modes}")
    assert announces(edge)
    edge.pong()
    assert not edge.store.announcements.is_due(CHAN)


def test_it_follows_the_first_line_that_gets_through(edge):
    edge.join()
    assert announces(edge)
    edge.hear(CANNOT_SEND)
    with pytest.raises(Muted):
        edge.mutes.admit(edge.route("alice"))
    edge.sent()
    edge.pong()
    (line,) = edge.sent()
    assert "An AI model now reads" in line


def test_switching_off_meanwhile_means_that_it_is_made_anew(edge):
    edge.join()
    assert announces(edge)
    edge.announcer.withdraw(CHAN)
    edge.pong()
    assert announces(edge)
