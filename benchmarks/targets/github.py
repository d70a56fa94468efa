"""What a session that is not warm costs, with GitHub a round trip away."""

import sys

from harness import Bot, Ircd, MissingProgram, cached_runtime
from harness.github import TOKEN, GitHub, loopback_only
from harness.talk import configure, idle

from .. import contenders
from ..measure import medians, settle
from .row import Row

TRIP = 0.100
MOST_TRIPS = 1.5
ROUNDS = 9


def round_trips():
    # It may have to be downloaded, which cannot be done from inside the namespace.
    cached_runtime()
    try:
        with loopback_only():
            warm, *others = _measure()
    except MissingProgram as missing:
        print(f"Not measured on GitHub: {missing}", file=sys.stderr)
        return
    for kind, seconds in zip(("new", "resumed"), others, strict=True):
        extra = (seconds - warm) / TRIP
        yield Row(
            f"Answer in a {kind} session, GitHub {TRIP * 1000:.0f} ms away",
            seconds,
            reference=("warm session", warm),
            target=f"at most {MOST_TRIPS} round trips more",
            met=extra <= MOST_TRIPS,
            margin=f"{extra:+.1f} trips",
        )


def _measure():
    settings = contenders.LIFTED | {"githubToken": TOKEN}
    with (
        Ircd() as ircd,
        contenders.scripted_model() as model,
        GitHub(model) as github,
        Bot(ircd, None, settings, poll=None, env=github.env) as bot,
    ):
        github.delay = TRIP
        owner = bot.person("owner")
        ours = contenders.Contender(model, owner, bot.pid)

        def ask():
            settle(bot.pid)
            seconds = ours.ask()
            idle(owner)
            return seconds

        def each_kind(number):
            owner.say("#chan", "@copilot clear")
            owner.expect("(?i)erased|cleared")
            new, warm = ask(), ask()
            # A session is resumed to take up new instructions.
            configure(owner, "systemPrompt", f"This is round {number}.")
            return warm, new, ask()

        ask()
        return medians(map(each_kind, range(ROUNDS)))
