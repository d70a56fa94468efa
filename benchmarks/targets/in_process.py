"""Parts of the plugin for use without a bot. Limnoria gets a temporary home first, or importing
them would litter the working directory."""

import tempfile
from pathlib import Path

from limnoria_pytest import REGISTRY
from supybot import registry

_home = tempfile.TemporaryDirectory(prefix="limnoria-")
_file = Path(_home.name, "bench.conf")
_file.write_text(REGISTRY.format(home=_home.name))
registry.open_registry(str(_file))

from limnoria_copilot.core.passage import Passage  # noqa: E402
from limnoria_copilot.knowledge.index import Index, load_model  # noqa: E402

__all__ = ["Index", "Passage", "load_model"]
