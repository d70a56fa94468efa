"""The outward parts on Limnoria's own Irc object, with no process, socket or model."""

import logging
from types import SimpleNamespace

import pytest
from harness.scripted_link import Rig
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.core.status import Board
from limnoria_copilot.irc import routes
from limnoria_copilot.irc.quiets import Quiets
from limnoria_copilot.irc.roster import Roster
from limnoria_copilot.output.announcer import Announcer
from limnoria_copilot.output.link import Links
from limnoria_copilot.output.mutes import REFUSALS, Mutes
from limnoria_copilot.output.outbox import Outbox
from limnoria_copilot.output.pager import Pager
from limnoria_copilot.output.wire import Wire
from limnoria_copilot.store.state import Store
from supybot import conf, irclib, ircmsgs, world

SERVERS = {
    "solanum": "PREFIX=(ov)@+ CHANMODES=eIbq,k,flj,CMRcimnpstz",
    "inspircd": "PREFIX=(ov)@+ CHANMODES=be,k,l,MRUcimnprstz",
    "unreal": "PREFIX=(qaohv)~&@%+ CHANMODES=beI,fkL,lH,MRcimnpstz",
}


class Edge:
    """One run of the plugin."""

    def __init__(self, irc, directory):
        self.irc, self.directory = irc, directory
        self.now = 0.0
        self.alerts, self.blocked = [], []
        log = Log(logging.getLogger("test"))
        self.store = Store(directory, log)
        self.roster, self.quiets, self.board = Roster(self.store.connections), Quiets(), Board()
        self.wire = Wire(self.roster)
        self.links = Links(self.roster, self.wire)
        self.outbox = Outbox(self.links.get, lambda seconds: None, lambda: self.now)
        self.pager = Pager(self.outbox, self.store.remainders)
        alerter = SimpleNamespace(send=lambda network, alerting, alert: self.alerts.append(alert))
        self.mutes = Mutes(
            self.outbox, self.pager, self.board, self.quiets, alerter, log, lambda: self.now
        )
        self.mutes.on_blocked = lambda address, conversations: self.blocked.append(conversations)
        self.announcer = Announcer(self.outbox, self.mutes)
        self._pings = []

    def hear(self, *lines):
        for line in lines:
            msg = ircmsgs.IrcMsg(line if line.startswith(":") else f":irc.test {line}")
            self.irc.feedMsg(msg)
            self.quiets.hear(self.irc, msg)
            if msg.command in REFUSALS:
                self.mutes.refused(self.irc, msg)
            elif msg.command == "MODE":
                self.mutes.review(self.irc, msg.args[0])

    def join(self, server="inspircd"):
        self.hear(
            f"005 bot STATUSMSG=@+ CHANTYPES=# {SERVERS[server]} :are supported",
            ":bot!bot@bot.test JOIN #chan",
            ":alice!a@alice.test JOIN #chan",
            ":bob!b@192.0.2.7 JOIN #chan",
            "315 bot #chan :End of WHO",
        )
        self.irc.queue.reset()

    def route(self, nick, target="#chan"):
        seat = self.roster.seat(self.irc, self.irc.state.nickToHostmask(nick), live=True)
        where = ("#chan", target.removesuffix("#chan")) if target else ("", nick)
        return routes.route(self.irc, ConversationId("test", *where), target, seat)

    def messages(self):
        """What the bot sends now, but for its PINGs."""
        self.outbox.pump()
        sent = list(iter(self.irc.takeMsg, None))
        self._pings += [msg.args[0] for msg in sent if msg.command == "PING"]
        return [msg for msg in sent if msg.command != "PING"]

    def sent(self):
        return [" ".join(msg.args) for msg in self.messages()]

    def pong(self):
        self.outbox.pong("test", self._pings[-1])

    def restarted(self):
        self.pager.save()
        self.store.database.close()
        return Edge(self.irc, self.directory)


@pytest.fixture
def edge(tmp_path):
    conf.registerNetwork("test")
    earlier, world.ircs[:] = world.ircs[:], []
    irc = irclib.Irc("test", callbacks=[irclib.IrcCallback()])
    irc.fastqueue.reset()
    edge = Edge(irc, tmp_path)
    edge.hear("001 bot :Welcome")
    yield edge
    edge.store.database.close()
    world.ircs[:] = earlier


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def paced(rig):
    rig.link.interval = 1.0
    return rig
