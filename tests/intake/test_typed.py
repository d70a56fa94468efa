from types import SimpleNamespace

import pytest
from limnoria_copilot.intake import typed
from supybot import ircmsgs

WORDS = ["copilot", "approve", "task"]


def bot(network="test", **lengths):
    """Each named plugin has a command of that many words."""
    plugins = [
        SimpleNamespace(name=lambda name=name: name, getCommand=lambda words, n=n: words[:n])
        for name, n in {"Copilot": 2, **lengths}.items()
    ]
    return SimpleNamespace(network=network, callbacks=plugins)


def heard(irc, line="copilot approve task"):
    msg = ircmsgs.privmsg("#chan", f"@{line}", prefix="owner!o@host")
    msg.channel = "#chan"
    msg.tag("addressed", line)
    typed.issue(irc, msg)
    return msg


def test_a_line_counts_once_for_its_own_words_and_network():
    msg = heard(irc := bot(Aka=1))
    copy = ircmsgs.IrcMsg(msg=msg)
    assert not typed.is_typed(irc, msg, WORDS[:2])
    assert not typed.is_typed(bot("other"), msg, WORDS)
    assert typed.is_typed(irc, copy, WORDS)
    assert not typed.is_typed(irc, msg, WORDS)


def test_a_line_that_was_not_run_at_once_never_counts():
    msg = heard(irc := bot())
    typed.expire(msg)
    assert not typed.is_typed(irc, msg, WORDS)


@pytest.mark.parametrize("length", [2, 3])
def test_a_line_that_an_alias_takes_never_counts(length):
    irc = bot(Aka=length)
    assert not typed.is_typed(irc, heard(irc), WORDS)


@pytest.mark.parametrize("line", ["copilot approve [echo task]", 'copilot approve "task'])
def test_nor_do_words_that_are_computed_or_unreadable(line):
    assert not typed.is_typed(bot(), heard(bot(), line), WORDS)
