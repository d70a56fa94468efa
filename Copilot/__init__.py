"""Makes GitHub Copilot an agent on IRC."""

import sys

import supybot
from supybot import world

# Limnoria looks for a plugin's translations under its name, which an installed one lacks.
sys.modules["Copilot"] = sys.modules[__name__]

from . import config, core, plugin  # noqa: E402

__version__ = core.VERSION
__author__ = supybot.authors.unknown
__contributors__: dict[object, list[str]] = {}

if world.testing:
    from . import test  # noqa: F401

Class = plugin.Class
configure = config.configure
