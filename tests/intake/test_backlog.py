"""The backlog with its filters, on Limnoria's own objects."""

import logging
import time
from types import SimpleNamespace

import pytest
from limnoria_copilot.core.log import Log
from limnoria_copilot.intake.backlog import Backlogs
from limnoria_copilot.intake.consent import Consent
from limnoria_copilot.intake.identity import Identities
from limnoria_copilot.intake.tracker import Tracker
from limnoria_copilot.irc.roster import Roster
from limnoria_copilot.store.state import Store
from supybot import conf, ircdb, irclib, ircmsgs, world

SETTINGS = SimpleNamespace(backlog_lines=20, only_from=None)


def message(sender):
    # Under test, Limnoria checks capabilities only for such a host.
    nick, _at, account = sender.partition("$")
    hostmask = nick if "!" in nick else f"{nick}!{nick}@__no_testcap__"
    tags = {"account": account} if account else {}
    return ircmsgs.IrcMsg(prefix=hostmask, command="PRIVMSG", args=("#chan", "."), server_tags=tags)


class Channel:
    def __init__(self, irc, store):
        self.irc, self.store = irc, store
        self.people = Identities(Roster(store.connections), store.users)
        tracker = Tracker(self.people, store.optouts)
        self.backlogs = Backlogs(Consent(store.optouts, self.people, tracker))
        self.backlogs.open(irc, "#chan")

    @property
    def backlog(self):
        return self.backlogs.get(self.irc, "#chan")

    def say(self, sender, *texts):
        for text in texts:
            msg = message(sender)
            self.backlogs.collect(self.irc, self.backlog, msg, text, is_request=False)

    def leave(self, sender):
        msg = message(sender)
        self.backlogs.leave(self.irc, msg, ["#CHAN", "#off"], msg.nick)

    def background(self, asker, request):
        return self.backlogs.background(self.irc, "#chan", asker, request, SETTINGS).lines

    def missed(self, sender, count=30):
        asker = self.people.identify(self.irc, message(sender), "#chan", typed=True)
        request = SimpleNamespace(asker=asker, at=time.time(), settings=SETTINGS)
        self.say(sender, "bot: what did I miss?")
        return self.backlogs.missed(self.irc, self.backlog, request, count)


@pytest.fixture
def channel(tmp_path):
    conf.registerNetwork("test")
    irc = irclib.Irc("test", callbacks=[])
    store = Store(tmp_path, Log(logging.getLogger("test")))
    yield Channel(irc, store)
    store.database.close()
    world.ircs.remove(irc)


def texts(lines):
    return [line.text for line in lines]


def test_every_filter_holds_for_lines_from_far_back(channel, request):
    for nick in ("troll", "shy", "barred", "member", "bob"):
        channel.say(nick, f"alice: an answer from {nick}")
    channel.say("alice", "my password is hunter2abc", "\x02it\x02 is still broken, why?")
    channel.say("fan", *["goal"] * 100)
    ircdb.ignores.add("troll!*@*")
    request.addfinalizer(lambda: ircdb.ignores.remove("troll!*@*"))
    for name, capability in (("barred", "-copilot"), ("member", "#chan,-copilot")):
        user = ircdb.users.newUser()
        request.addfinalizer(lambda id=user.id: ircdb.users.delUser(id))
        user.name = name
        user.addHostmask(f"{name}!*@__no_testcap__")
        user.addCapability(capability)
        ircdb.users.setUser(user)
    channel.store.optouts.add(["test shy@__no_testcap__"])
    assert texts(channel.background("carol", "help alice")) == [
        "alice: an answer from bob",
        "it is still broken, why?",
        *["goal"] * 18,
    ]


@pytest.mark.parametrize(
    ("then", "now", "known"),
    [
        ("alice!a@home", "Alice_!a@train", True),
        ("alice|away!a@home", "alice!a@home", True),
        ("zed!z@home$liddell", "alice!a@train$liddell", True),
        ("zed!web@gateway", "alice!web@gateway", False),
    ],
)
def test_someone_who_left_is_known_again(channel, then, now, known):
    channel.say("bob", "before")
    channel.leave(then)
    channel.say("bob", "after")
    missed = channel.missed(now)
    assert texts(missed.lines) == (["after"] if known else ["before", "after"])
    assert (missed.left, missed.reaches, missed.cut) == (known, known, False)


@pytest.mark.parametrize(
    ("said", "count", "reaches", "cut"),
    [(30, 30, True, False), (31, 30, True, True), (600, 200, False, True)],
)
def test_what_was_missed_may_be_more_than_is_given(channel, said, count, reaches, cut):
    channel.leave("alice")
    channel.say("bob", *map(str, range(said)))
    channel.backlogs.open(channel.irc, "#chan")
    missed = channel.missed("alice", count)
    assert texts(missed.lines) == [str(number) for number in range(said - count, said)]
    assert (missed.left, missed.reaches, missed.cut) == (True, reaches, cut)


def test_erasing_and_opting_out_forget_who_left(channel):
    channel.leave("alice")
    channel.backlogs.erase(channel.backlog.conversation)
    assert channel.missed("alice").since is None
    channel.leave("shy")
    channel.store.optouts.add(["test shy@__no_testcap__"])
    channel.backlogs.drop_opted_out(channel.irc)
    assert channel.missed("shy!other@host").since is None
