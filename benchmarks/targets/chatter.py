"""The bot's CPU time for a channel line that is not for the agent."""

import statistics
import time

from harness import Inspircd, Ircd

from .. import contenders
from ..measure import cpu, medians, settle
from ..talk import chat
from .row import Row

NICKS = ("alice", "carol", "dave", "erin", "frank", "grace", "heidi", "ivan")
LINES = chat(NICKS, 200)
ROUNDS = 30
# So that the bot wakes for each line, as in a real channel.
GAP_SECONDS = 0.002


def chatter():
    yield _compare("CPU for a line that is not for the agent", Ircd)
    yield _compare("The same, with IRCv3 tags", Inspircd)


def _compare(workload, server):
    with (
        contenders.plugin(server=server) as ours,
        contenders.plugin(server=server, copilot=False) as plain,
    ):
        ours.ask()
        settle(ours.pid)
        rooms = [(each, {nick: each.bot.person(nick) for nick in NICKS}) for each in (ours, plain)]
        rounds = [[_cost(*room) for room in rooms] for _ in range(ROUNDS)]
    # Neighbours in time share their noise, so the ratio is taken within each round.
    ratio = statistics.median(loaded / unloaded for loaded, unloaded in rounds)
    loaded, unloaded = medians(rounds)
    return Row(
        workload,
        loaded,
        reference=("no plugin", unloaded),
        target="at most 10% over the bot without the plugin",
        met=ratio <= 1.1,
        margin=f"{ratio - 1:+.0%}",
    )


def _cost(contender, people):
    before = cpu(contender.pid)
    for nick, text in LINES:
        people[nick].send(f"PRIVMSG #chan :{text}")
        time.sleep(GAP_SECONDS)
    contender.owner.sync()
    return (cpu(contender.pid) - before) / len(LINES)
