"""This project's own manual, as the docs that the bot answers from."""

import shutil
import time
from pathlib import Path

from .bot import NICK
from .client import Client
from .services import PATIENCE, SCRIPTS, Failure

QUESTION = "What happens when the model is down or rate-limited?"
# Any word will do that the manual lacks: only a search that finds nothing tells of the indexing.
SEARCH = "copilot search xyzzy"
DONE = "I found nothing on that."
READING = "still reading the docs"


def gather(directory: Path) -> str:
    """Returns the setting `docs`. As one source, a file is cited by its path in the clone."""
    manual = directory / "manual"
    shutil.copytree(SCRIPTS.parent / "docs", manual / "docs")
    shutil.copy(SCRIPTS.parent / "README.md", manual)
    return str(manual)


def wait_until_indexed(owner: Client) -> None:
    """Unlike doctor, a search spends nothing at the user's provider."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        owner.say(NICK, SEARCH)
        reply = owner.hear(PATIENCE).text
        if reply == DONE:
            return
        if READING not in reply:
            raise Failure(f"The bot cannot search the manual: {reply}")
        time.sleep(0.2)
    raise Failure("The bot did not finish indexing the manual.")
