"""How long the replies of a command are waited for."""

from types import SimpleNamespace

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.intake import botcommands
from supybot import ircmsgs


@pytest.fixture
def sink(monkeypatch):
    """Of a command that never lets go of its `irc`."""
    monkeypatch.setattr(botcommands, "MAX_SECONDS", 0.05)
    network = SimpleNamespace(_setMsgChannel=lambda msg: None)
    return botcommands._Sink(SimpleNamespace(getRealIrc=lambda: network), ircmsgs.ping("x"))


def test_one_that_never_replies_is_given_up(sink):
    with pytest.raises(Trouble, match="was started, but gave no reply"):
        sink.wait()


def test_what_it_has_said_by_then_counts_and_is_private_if_any_of_it_is(sink):
    sink.reply("one")
    sink.reply("two", private=True)
    assert sink.wait() == botcommands.Replies(["one", "two"], private=True)
