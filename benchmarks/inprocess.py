"""Makes the plugin's modules importable outside a bot."""

import contextlib
import importlib
import tempfile
from pathlib import Path


@contextlib.contextmanager
def limnoria():
    """Gives a scratch directory, in which Limnoria makes its own on being imported."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("bot.conf").write_text("supybot.log.stdout: False\nsupybot.flush: False\n")
        importlib.import_module("supybot.registry").open_registry("bot.conf")
        yield Path(scratch)
