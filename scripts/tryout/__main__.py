"""Chat with the plugin in a real Limnoria, on an IRC server that only this machine can reach.

The model is the one in COPILOT_PROVIDER_CONFIG if that is set, else GitHub Copilot's if a token
is set in COPILOT_GITHUB_TOKEN, GH_TOKEN or GITHUB_TOKEN, else a small open one that runs here.
Each run starts with a new bot, which answers from this project's manual.
Downloads are kept in .try/.
"""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from . import bot, ircd, local_model, manual, terminal
from .client import Client
from .services import STATE, Failure, Services, note

CREDENTIALS = ("COPILOT_PROVIDER_CONFIG", "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/try", description=__doc__)
    parser.add_argument("--ask", metavar="QUESTION", help="print the answer and exit")
    parser.add_argument("--model", help="the model's name at your provider or on GitHub")
    parser.add_argument("--local", action="store_true", help="use the small model in any case")
    options = parser.parse_args()
    local = options.local or not any(map(os.environ.get, CREDENTIALS))
    if local and options.model:
        parser.error("--model is for a GitHub token or COPILOT_PROVIDER_CONFIG")
    if options.ask is not None and not options.ask.strip():
        parser.error("--ask needs a question")

    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    directory = Path(tempfile.mkdtemp(prefix="run-", dir=STATE))
    status = 0
    try:
        with Services(directory) as services:
            run(services, options.ask, options.model, local=local)
    except (Failure, OSError) as failure:
        print(f"{failure}\nThe logs are in {directory}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        status = 130
    shutil.rmtree(directory)
    return status


def run(services: Services, question: str | None, model: str | None, *, local: bool) -> None:
    settings = local_model.start(services) if local else {"model": model or ""}
    if question:
        settings["maxLines"] = "20"
    settings["docs"] = manual.gather(services.directory)
    server = ircd.start(services)
    bot.start(services, server, settings, offline=local)
    with Client(server, bot.OWNER) as owner:
        note("Indexing the manual: README.md and docs/")
        manual.wait_until_indexed(owner)
        if question:
            terminal.ask(owner, question)
        else:
            terminal.chat(owner)


if __name__ == "__main__":
    sys.exit(main())
