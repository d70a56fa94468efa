"""Measures the plugin against its speed targets, beside baselines from the same run."""

import argparse
import sys
import time
from pathlib import Path

from harness import MissingProgram

from . import logs, report, sweep, targets
from .chart import chart
from .targets import logged


def main():
    options = _options()
    print(report.machine())
    if options.logs:
        rows = _gather(logged.run(options.workloads or logged.NAMES, options.logs, options.model))
        _publish("logs", report.table(targets.HEADINGS, rows), options)
        return
    if not options.sweep:
        names = options.workloads or targets.WORKLOADS
        rows = _gather(row for name in names for row in targets.WORKLOADS[name]())
        _publish("targets", report.table(targets.HEADINGS, rows), options)
        if not options.workloads:
            print("The targets for background, bytes and search need real chat: see --logs.\n")
        if options.write:
            report.CHART.write_text(chart([row for row in rows if row.charted]))
    if options.sweep or options.write:
        names = options.workloads or sweep.WORKLOADS
        rows = _gather(row for name in names for row in sweep.WORKLOADS[name]())
        _publish("sweep", report.table(sweep.HEADINGS, rows), options)


def _options():
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        metavar="workload",
        help=f"of {', '.join(targets.WORKLOADS)}; with --sweep, of {', '.join(sweep.WORKLOADS)}; "
        f"with --logs, of {', '.join(logged.NAMES)}",
    )
    table = parser.add_mutually_exclusive_group()
    table.add_argument(
        "--sweep", action="store_true", help="time commands and tools on small and large inputs"
    )
    parser.add_argument(
        "--write",
        action="store_true",
        help="run the targets and the sweep, or only --sweep or --logs, and update the docs",
    )
    table.add_argument(
        "--logs",
        type=logs.folder,
        metavar="FOLDER",
        help="run the workloads that need real chat: annotated logs in a folder dev/, with "
        "train/, faq.md and questions.jsonl beside it",
    )
    parser.add_argument(
        "--model",
        type=Path,
        metavar="FOLDER",
        help="with --logs, also measure the index with [semantic], keeping its model there",
    )
    options = parser.parse_args()
    known = logged.NAMES if options.logs else (sweep if options.sweep else targets).WORKLOADS
    if unknown := set(options.workloads) - set(known):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    if options.write and options.workloads:
        parser.error("--write needs whole tables, so it takes no workload")
    section = "logs" if options.logs else "sweep"
    if options.write and f"<!-- {section} -->" not in report.PAGE.read_text():
        parser.error(f"{report.PAGE.name} has no <!-- {section} --> to write to")
    return options


def _gather(rows):
    start, gathered = time.monotonic(), []
    for row in rows:
        progress = " | ".join(filter(None, row.cells()))
        print(f"[{time.monotonic() - start:3.0f} s] {progress}", file=sys.stderr)
        gathered.append(row)
    return gathered


def _publish(section, table, options):
    print(f"\n{table}\n", flush=True)
    if options.write:
        report.fill("machine", report.machine())
        report.fill(section, table)


try:
    main()
except MissingProgram as missing:
    sys.exit(f"{missing}. scripts/test installs it on Debian and Ubuntu.")
