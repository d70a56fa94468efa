"""Runs a crowd against the plugin while its parts fail, then against servers' flood limits."""

import argparse
import contextlib
import gc
import signal
import sys
from pathlib import Path

from . import report
from .plan import FAULTS, Shape
from .run import Run

RECORDS = Path(".cache/soak")
REQUESTS_PER_ROUND = 2500
# Everyone asks at once for a long answer, which is more than InspIRCd will buffer.
FLOOD = Shape(
    requests=32,
    people=32,
    channels=4,
    faults=("reload",),
    crashes=0,
    jobs=0,
    kinds={"long": 1},
    excesses=False,
    per_second=4,
    patience=150,
    flood_limits=True,
)


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--requests", type=_enough, default=Shape.requests)
    parser.add_argument(
        "--only", choices=("faults", "flood", "kills"), help="kills runs only if named"
    )
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A full collection here would be counted as the bot's delay.
    gc.set_threshold(700, 10, 10**9)
    phases, rows = _phases(options.requests), []
    for name in [options.only] if options.only else ("faults", "flood"):
        print(f"== {name}, seed {options.seed}", flush=True)
        shape, checks = phases[name]
        with contextlib.ExitStack() as stack:
            run = Run(shape, options.seed, stack.enter_context)
            stack.callback(_keep_records, run, f"{name}-{options.seed}")
            run.play(report.progress)
            for problem, cases in run.problems.items():
                examples = (str(case)[:250] for case in cases[:5])
                print(f"{len(cases)} {problem}:", *examples, sep="\n    ", flush=True)
            rows += [row for check in checks for row in check(run)]
    print(f"\nThe bot's log and all that was said are in {RECORDS}\n")
    print(f"| | Seed {options.seed} |\n|---|---|")
    for what, result, good in rows:
        print(f"| {what} | {'' if good else 'FAIL: '}{result} |")
    return 0 if all(good for *_, good in rows) else 1


def _phases(requests):
    rounds = max(1, requests // REQUESTS_PER_ROUND)
    mixed = Shape(requests, faults=FAULTS * rounds, crashes=rounds, jobs=max(6, requests // 250))
    follow_ups = {"short": 3, "steered": 4, "long": 1, "remind": 1}
    dying = Shape(
        requests,
        # A fourth kill in a row would rest the runtime for a minute, and a reload ends the row.
        faults=("kill", "kill", "kill", "reload") * max(1, requests // 200),
        crashes=0,
        jobs=6,
        kinds=follow_ups,
        eased_per_second=Shape.per_second,
    )
    checks = (report.accounts, report.features, report.budgets, report.connections)
    return {
        "faults": (mixed, (*checks, report.pings, report.levels, report.leftovers)),
        "flood": (FLOOD, [report.flood]),
        "kills": (dying, [report.kills]),
    }


def _enough(text):
    if int(text) < 100:
        raise argparse.ArgumentTypeError("it takes at least 100")
    return int(text)


def _keep_records(run, name):
    said = [(line.time, line.place, line.text) for line in run.crowd.lines]
    said += [
        (ask.sent, ask.place, f"<p{ask.who.number}> {ask.token} ({ask.kind})")
        for ask in run.asks
        if ask.sent
    ]
    said += [
        (sent, ("-", "-"), f"@ping took {took * 1e3:.0f} ms")
        for sent, took in run.pings.of_bot()
        if took > report.PING_SECONDS
    ]
    for span in run.spans:
        said.append((span.start, ("-", "-"), f"{span.fault} for {span.end - span.start:.1f} s"))
    RECORDS.mkdir(parents=True, exist_ok=True)
    (RECORDS / f"{name}-bot.log").write_text(run.bot.log())
    (RECORDS / f"{name}-irc.log").write_text(
        "".join(f"{time:.3f} {' '.join(place)} {text}\n" for time, place, text in sorted(said))
    )


sys.exit(main())
