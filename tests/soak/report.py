"""A run's figures, as rows of a table: (what, the result, whether that is as it should be)."""

import os
import time
from collections import Counter

from .plan import EASE
from .run import SHIPPED_TOKENS, total_tokens
from .spans import RESTARTS

PING_SECONDS = 0.05
# The full rate is more than two cores can serve, so this shows only that no fault blocks the bot.
_BUSY_PING_SECONDS = 0.5
# The first request after a restart imports the SDK, which is part of that restart.
_START_SECONDS = 3
# Between two stretches of a run, a level may rise by this share.
GROWTH = 0.1
# What the C library keeps of the memory that a reload frees, since each thread has its own arena.
_RELOAD_MB = 4
# Shares of the requests: early and late among the faults, then early and late in the calm.
STRETCHES = ((0.25, 0.45), (0.5, 0.7), (0.8, 0.9), (0.9, 1.0))
_NAMES = {"crash": "kill -9 of the bot", "kill": "kill -9 of the runtime"}


def progress(run, stop):
    start = time.monotonic()
    while not stop.wait(15):
        sent = sum(bool(ask.sent) for ask in run.asks)
        print(
            f"{time.monotonic() - start:4.0f} s: {sent} of {len(run.asks)} requests, "
            f"{len(run.crowd.lines)} lines, {run.faults.done.total()} faults, "
            f"{len(run.traffic.overdue)} overdue, load {os.getloadavg()[0]:.1f}",
            flush=True,
        )


def accounts(run):
    shape, places = run.shape, [ask.place for ask in run.asks]
    private = sum(not place.channel for place in places)
    closed = sum(place.is_closed for place in places)
    threads = len({(ask.who, ask.place) for ask in run.asks})
    yield (
        "Requests",
        f"{len(places)} in {run.seconds:.0f} s, from {shape.people} people in {threads} threads; "
        f"{private} in private, {closed} in closed channels or to ops",
        True,
    )
    done = Counter({_NAMES.get(name, name): count for name, count in run.faults.done.items()})
    yield "Faults", f"{_listed(done)}; {run.crowd.renames} nick changes", True
    yield "Outcomes", _listed(run.ledger.outcomes), True
    found = Counter({name: len(cases) for name, cases in run.problems.items()})
    yield "Lost, doubled, misplaced or otherwise wrong", _listed(found), not found


def features(run):
    calls = f"{_listed(run.oracle.calls)}; by provider {_listed(run.oracle.providers)}"
    yield "Model calls", calls, True
    leaks = len(run.problems.get("wrong audience", ()))
    traced = f"{run.audience.checked} texts traced, {len(run.crowd.opted_out)} opt-outs"
    yield "Audience", f"{traced}, {leaks} leaks", not leaks
    yield "Searches", _listed(run.searches.outcomes), not run.searches.problems
    late = f"; late by {_spread(run.reminders.lateness)}"
    yield "Reminders", _listed(run.reminders.outcomes) + late, not run.reminders.problems
    yield "Jobs", _listed(run.team.outcomes), not run.team.problems


def budgets(run):
    spent = dict(run.disk.query("SELECT account, sum(tokens) FROM usage GROUP BY account"))
    most = {
        name: max(
            (count for account, count in spent.items() if account.startswith(kind)), default=0
        )
        for name, kind in (
            ("in all", "total"),
            ("in private", "direct"),
            ("the most in a channel", "channel"),
            ("the most for a person", "person"),
        )
    }
    text = ", ".join(f"{tokens:,} {name}" for name, tokens in most.items())
    if (allowed := total_tokens(run.shape)) > SHIPPED_TOKENS:
        text += f"; `limits.totalDailyTokens` was raised to {allowed:,}"
    yield "Tokens", text, True


def connections(run):
    done = run.faults.done
    drops = sum(count for fault, count in done.items() if "drop" in fault)
    extra = len(run.crowd.disconnections) - drops - done["crash"] * len(run.crowd.owners)
    yield "Unplanned disconnections", str(extra), not extra


def pings(run):
    # By then, what had piled up at the full rate is done.
    eased = sorted(ask.sent for ask in run.asks)[int(len(run.asks) * (EASE + 0.01))]
    restart, full, easy = [], [], []
    for sent, took in run.pings.of_bot():
        restarting = run.spans.during(sent - _START_SECONDS, sent + took, RESTARTS)
        (restart if restarting else full if sent < eased else easy).append(took)
    server = _spread([took for _sent, took in run.pings.of_server()])
    load = f"load {run.gauges.median('load'):.1f} on {os.cpu_count()} cores"
    yield (
        f"`@ping` at {run.shape.rate(1):g} requests a second",
        _spread(easy),
        _percentile(easy, 99) < PING_SECONDS,
    )
    yield (
        "`@ping` at the full rate, among the faults",
        _spread(full),
        _percentile(full, 99) < _BUSY_PING_SECONDS,
    )
    yield f"`@ping` during a reload or restart, and {_START_SECONDS} s on", _spread(restart), True
    yield "The server's own PING", f"{server}; {load}", True


def levels(run):
    for who in ("bot", "runtime"):
        texts, rising = [], False
        for what in ("MB", "threads", "descriptors"):
            values = [run.gauges.median(f"{who} {what}", *stretch) or 0 for stretch in STRETCHES]
            texts.append(f"{'/'.join(f'{value:.0f}' for value in values)} {what}")
            # Among the faults a runtime is too young to compare.
            if who == "bot":
                kept = _RELOAD_MB * _reloads_between(run, *STRETCHES[:2]) * (what == "MB")
                rising |= values[1] > values[0] * (1 + GROWTH) + kept
            rising |= values[3] > values[2] * (1 + GROWTH)
        name = f"The {who}, early/late among the faults, then early/late in the calm"
        yield name, ", ".join(texts), not rising


def _reloads_between(run, *stretches):
    sent = sorted(ask.sent for ask in run.asks)
    start, end = (sent[int(len(sent) * sum(stretch) / 2)] for stretch in stretches)
    return len(run.spans.during(start, end, ["reload"]))


def leftovers(run):
    before, after, survivors = run.unloaded_before, run.unloaded_after, run.gauges.survivors()
    names = ("bot threads", "bot descriptors", "processes")
    text = ", ".join(f"{before[name]}/{after[name]} {name}" for name in names)
    clean = not survivors and all(after[name] <= before[name] for name in names)
    if extra := after["open"] - before["open"]:
        text += f"; still open: {_listed(extra)}"
    text += f"; {len(survivors)} strays, {run.disk.used / 1e6:.0f} MB on disk"
    yield "Unloaded, before/after", text, clean


def flood(run):
    extra = len(run.crowd.disconnections)
    text = f"{_listed(run.ledger.outcomes)}, in {run.seconds:.0f} s; {extra} disconnections"
    yield "Under flood limits", text, not (extra or run.problems)


def kills(run):
    faults = f"{len(run.asks)} requests, {run.faults.done['kill']} kills"
    yield (
        "A runtime that keeps dying",
        f"{faults}: {_listed(run.ledger.outcomes)}",
        not run.problems,
    )


def _listed(counter):
    return ", ".join(f"{count} {name}" for name, count in counter.most_common()) or "none"


def _percentile(values, percent):
    return sorted(values)[min(len(values) - 1, len(values) * percent // 100)] if values else 0


def _spread(values):
    marks = {"median": 50, "p99": 99, "worst": 100}
    return ", ".join(f"{name} {_percentile(values, at) * 1e3:.0f} ms" for name, at in marks.items())
