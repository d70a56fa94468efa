"""Who may speak, from the lines that a server sends."""

import pytest
from limnoria_copilot.irc.speech import may_speak
from supybot import conf, ircmsgs

END_OF_QUIETS = "729 bot #chan q :End of Channel Quiet List"


def follow(edge, server):
    edge.join(server)
    edge.quiets.follow(edge.irc, "#chan")
    edge.quiets.fetch()


def speaks(edge, nick="alice"):
    return may_speak(edge.irc, "#chan", nick, edge.quiets)


# Alice's account is Ally, "*" for none, or None if the server does not tell.
@pytest.mark.parametrize(
    ("server", "modes", "account", "verdict"),
    [
        ("solanum", "+nt", None, True),
        ("solanum", "+m", None, False),
        ("solanum", "+mv alice", None, True),
        ("solanum", "+b ALICE!*@*", None, False),
        ("solanum", "+b bob!*@*", None, True),
        ("solanum", "+b [a]lice!*@*", None, True),
        ("solanum", "+b " + "*?" * 7 + "*" * 60 + "x!*@*", None, True),
        ("solanum", "+b *!*@alice.test$#elsewhere", None, False),
        ("solanum", "+b *!*@192.0.2.*", None, None),
        ("solanum", "+b *!*@2001:db8::/32", None, None),
        ("solanum", "+b bob!*@192.0.2.*", None, True),
        ("solanum", "+q *!*@alice.test", None, False),
        ("solanum", "+qv *!*@alice.test alice", None, True),
        ("solanum", "+q-q alice!*@* ALICE!*@*", None, True),
        ("solanum", "+jq 3:5 alice!*@*", None, False),
        ("solanum", "-l+q alice!*@*", None, False),
        ("solanum", "+q $a:ally", "Ally", False),
        ("solanum", "+q $a:ally$#elsewhere", "Ally", False),
        ("solanum", "+q $a:other", "Ally", True),
        ("solanum", "+q $a:ally", None, None),
        ("solanum", "+q $~a", "*", False),
        ("solanum", "+q $~a", "Ally", True),
        ("solanum", "+b $~a$#elsewhere", "*", False),
        ("solanum", "+b $j:#bans", "Ally", None),
        ("solanum", "+bq $r:* alice!*@*", "Ally", False),
        ("solanum", "+R", "*", False),
        ("solanum", "+R", "Ally", True),
        ("inspircd", "+R", "*", True),
        ("inspircd", "+M", "*", False),
        ("inspircd", "+M", "Ally", True),
        ("inspircd", "+M", None, None),
        ("inspircd", "+Mv alice", "*", None),
        ("inspircd", "+U", "Ally", None),
        ("inspircd", "+b m:alice!*@*", None, False),
        ("inspircd", "+b mute:bob!*@*", None, True),
        ("inspircd", "+b m:R:Al*", "Ally", False),
        ("inspircd", "+b !account:other", "Ally", False),
        ("inspircd", "+b m:U:*!*@*", "*", False),
        ("inspircd", "+b U:*!*@*", "Ally", True),
        ("inspircd", "+b U:*!*@*", None, None),
        ("inspircd", "+b N:alice!*@*", None, True),
        ("inspircd", "+b j:#other", None, None),
        ("unreal", "+q alice", None, True),
        ("unreal", "+b ~q:alice!*@*", None, False),
        ("unreal", "+b ~time:5:~quiet:~account:Ally", "Ally", False),
        ("unreal", "+b ~q:~a:0", "*", False),
        ("unreal", "+b ~q:~a:0", "Ally", True),
        ("unreal", "+b ~join:alice!*@*", None, True),
        ("unreal", "+b ~q:~security-group:unknown-users", None, None),
    ],
)
def test_modes(edge, server, modes, account, verdict):
    follow(edge, server)
    if account:
        edge.irc.state.capabilities_ack.add("account-notify")
        edge.hear(f":alice!a@alice.test ACCOUNT {account}")
    edge.hear(END_OF_QUIETS, f"MODE #chan {modes}")
    assert speaks(edge) is verdict


@pytest.mark.parametrize(("mask", "verdict"), [("192.0.2.0/24", False), ("192.0.3.0/24", True)])
def test_a_range_of_addresses(edge, mask, verdict):
    edge.join()
    edge.hear(f"MODE #chan +b *!*@{mask}")
    assert speaks(edge, "bob") is verdict


def test_nothing_is_known_of_an_outsider_or_just_after_joining(edge):
    edge.join()
    assert speaks(edge, "carol") is None
    edge.hear(":bot!bot@bot.test JOIN #chan")
    assert speaks(edge) is None


def test_the_quiet_list_is_fetched_once_for_each_join(edge):
    follow(edge, "solanum")
    edge.quiets.follow(edge.irc, "#CHAN")
    edge.quiets.fetch()
    assert edge.sent() == ["#chan +q"]
    assert not edge.quiets.any_unasked()
    edge.hear("728 bot #chan q alice!*@* op 1")
    assert speaks(edge, "bob") is None
    edge.hear(END_OF_QUIETS)
    assert (speaks(edge), speaks(edge, "bob")) == (False, True)
    edge.hear(":bot!bot@bot.test PART #chan")
    follow(edge, "solanum")
    assert (speaks(edge), edge.sent()) == (None, ["#chan +q"])
    edge.hear(END_OF_QUIETS)
    assert speaks(edge) is True


@pytest.mark.parametrize("server", ["inspircd", "unreal"])
def test_a_server_without_quiet_lists_is_not_asked(edge, server):
    follow(edge, server)
    assert edge.sent() == []


def test_the_list_waits_for_other_lines_and_is_not_fetched_once_switched_off(edge):
    edge.join("solanum")
    edge.quiets.follow(edge.irc, "#chan")
    edge.irc.queueMsg(ircmsgs.privmsg("#chan", "first"))
    with conf.supybot.protocols.irc.throttleTime.context(1.0):
        edge.quiets.fetch()
    edge.quiets.forget(edge.irc, "#chan")
    edge.quiets.fetch()
    assert edge.sent() == ["#chan first"]
    assert not edge.quiets.any_unasked()
