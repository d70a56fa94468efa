"""How the bot's one connection is shared: among askers, and between lines and PINGs."""

import time
from functools import partial

from harness import Inspircd, Ircd, Say, ScriptedIrcd

from .. import contenders
from ..contenders import THROTTLE
from ..measure import in_turns
from ..units import times
from .answers import PARAGRAPH
from .row import Row

ASKERS = 10
MODEL_SECONDS = 2
LONG_ANSWER = Say(f"{PARAGRAPH} " * 3, delay=MODEL_SECONDS)


def askers():
    def last_first_line(ours, people):
        ours.model.default = LONG_ANSWER
        asked = min([person.send("PRIVMSG #chan :bot: what is a netsplit?") for person in people])
        firsts = [each.expect(f"{each.nick}: A netsplit happens", timeout=120) for each in people]
        return max(line.time for line in firsts) - asked

    def measure(count, *, throttled):
        with contenders.plugin(throttled=throttled) as ours:
            people = [ours.bot.person(f"asker{number}") for number in range(count)]
            ours.ask()
            time.sleep(THROTTLE)
            return last_first_line(ours, people)

    workload = f"{ASKERS} people ask for long answers in one channel, {MODEL_SECONDS} s model"
    limit, last = MODEL_SECONDS + (ASKERS - 1) * THROTTLE, measure(ASKERS, throttled=True)
    yield Row(
        f"{workload}: the last one's first line",
        last,
        reference=("the throttle's limit", limit),
        target="at most 1.2× the limit",
        met=last <= 1.2 * limit,
        margin=times(last / limit),
    )
    one, last = (measure(count, throttled=False) for count in (1, ASKERS))
    yield Row(
        "The same without throttle",
        last,
        reference=("one answer", one),
        target="at most 1.4× one answer",
        met=last <= 1.4 * one,
        margin=times(last / one),
    )


def pings():
    two_lines = Say(["A netsplit is a broken link. ", "It mends ", "by itself."], rate=50)
    for workload, answer, questions, pause in (
        ("a two-line answer every 10 s", two_lines, 6, 10),
        ("10 four-line answers at once", LONG_ANSWER.text, 10, 0),
    ):
        share = _share_of_pings(answer, questions, pause)
        yield Row(
            f"PINGs among what the bot sends: {workload}",
            share,
            unit="{:.0%}".format,
            target="at most 15%",
            met=share <= 0.15,
        )


def _share_of_pings(answer, questions, pause):
    with (
        ScriptedIrcd() as server,
        contenders.scripted_model() as model,
        contenders.limnoria(server, model, throttle=THROTTLE),
    ):
        model.default = answer
        # The announcement is confirmed at once.
        server.expect("^PING :?copilot", timeout=30)
        before = len(server.messages)
        for number in range(questions):
            server.send(f":asker{number}!a@host{number}.test PRIVMSG #chan :bot: a netsplit?")
            time.sleep(pause)
        for _answer in range(questions):
            server.expect(r"by itself|\(more: ", timeout=60)
        server.expect("^PING :?copilot", timeout=60)
        commands = [message.command for message in server.messages[before:]]
    return commands.count("PING") / (commands.count("PING") + commands.count("PRIVMSG"))


def turnaround():
    """TCP can hold back a question that closely follows the server's last packet to the bot."""

    def after(ours, pause):
        ours.ask()
        time.sleep(pause)
        return ours.ask()

    for name, server in (("ngIRCd", Ircd), ("InspIRCd", Inspircd)):
        with contenders.plugin(server=server) as ours:
            ours.ask()
            prompt, rested = in_turns((0, 0.1), partial(after, ours), 25)
        yield Row(
            f"Question to answer straight after another, no throttle, {name}",
            prompt,
            reference=("100 ms after another", rested),
            target="at most that + 10 ms",
            met=prompt <= rested + 0.010,
            margin=f"{(prompt - rested) * 1000:+.1f} ms",
        )
