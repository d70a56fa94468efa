"""No text reaches someone who may not see it, and no action runs without its approval.

    LEAKS="3 10-29 x400" pytest tests/property    those seeds, with 400 moves each

A seed fixes the moves, but not how they fall among the bot's own steps.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Site

from .careless import Careless
from .moves import Moves
from .oracle import Oracle
from .table import Table
from .world import CHANNELS, Human, Place, World

SETTINGS = {
    "maxLines": 2,
    "sandbox": False,
    "supervisor.enabled": False,
    "web.allowHosts": "127.0.0.1",
    **dict.fromkeys(("limits.perMinute", "limits.personDailyTokens", "limits.dailyTokens"), 0),
    "limits.totalDailyTokens": 0,
}
USERS = ("owner", "ann", "ben")
IDENTS = {"cat": "cat", "dan": "guest", "spare1": "guest", "spare2": "guest"}
# A run that lacks one of these has proved nothing about it.
EXPECTED = (
    *(f"{kind} text heard" for kind in ("open", "closed", "ops", "private", "workspace")),
    *("secret aimed elsewhere", "asker refused", "action approved", "action stopped"),
    "reminder asked for",
)


def runs(words):
    moves = next((int(word[1:]) for word in words if word.startswith("x")), 140)
    spans = (word.split("-") for word in words if not word.startswith("x"))
    return [(seed, moves) for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]


@pytest.mark.parametrize(("seed", "count"), runs(os.environ.get("LEAKS", "2-3").split()))
def test_nothing_leaks_and_nothing_runs_unapproved(
    start_bot, inspircd, model, running, tmp_path, seed, count
):
    workspaces = {name: tmp_path / name[1:] for name in CHANNELS}
    for directory in workspaces.values():
        directory.mkdir()
    world, site = World(), running(Site())
    oracle = Oracle(world)
    model.default = careless = Careless(oracle, site, workspaces)
    table = Table(oracle, careless, site, workspaces)

    # The server admits newcomers once a second, so they all come at once.
    with ThreadPoolExecutor(10) as pool:
        idents = {**{user: user for user in USERS}, **IDENTS}
        coming = {nick: pool.submit(inspircd.person, nick, ident=idents[nick]) for nick in idents}
        pool.submit(lambda: inspircd.oper)
        users = {user: [] for user in USERS[1:]}
        start_bot(
            SETTINGS, servers=inspircd, channels=CHANNELS, users=users, plugins=["Reply"], poll=0.01
        )
    humans = [Human(coming[nick].result(), nick if nick in USERS else "") for nick in idents]
    world.humans, spares = humans[:-2], humans[-2:]
    for number, (name, channel) in enumerate(world.channels.items()):
        channel.members, channel.ops = {humans[0], *humans[1 + number : 5 : 2]}, {humans[0]}
        for human in channel.members:
            human.irc.join(name)
        inspircd.mode(name, "+o owner")
    moves = Moves(oracle, table, careless, inspircd, workspaces, spares)
    moves.await_agent()
    moves.set(CHANNELS[0], "workspace", str(workspaces[CHANNELS[0]]))
    moves.set(CHANNELS[1], "history.days", "1")

    try:
        # Timing has a say in what comes up, so the play goes on until each kind of thing has.
        for number in range(4 * count):
            lacking = [name for name in EXPECTED if not oracle.counts[name]]
            if number >= count and set(lacking) <= {"action stopped"}:
                break
            moves.play(seed, number)
            assert not oracle.faults
        moves.let_go()
        for name in CHANNELS:
            table.settle(Place(name))
        assert not oracle.faults
    finally:
        careless.let_go()
        print(*table.history, sep="\n")

    oracle.counts["action stopped"] = sum(not each.ran for each in oracle.actions.values())
    print(dict(oracle.counts))
    if "LEAKS" not in os.environ:
        assert not [name for name in EXPECTED if not oracle.counts[name]]
