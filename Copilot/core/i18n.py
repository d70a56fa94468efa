"""The plugin's translator."""

from collections.abc import Callable

from supybot.i18n import PluginInternationalization

_: Callable[[str], str] = PluginInternationalization("Copilot")
