"""Reads and changes the plugin's settings, for a network and a channel."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from supybot import conf, registry, world

from ..core.errors import Trouble
from ..core.i18n import _
from ..providers import presets
from ..store import secrets

# Names the host that the settings of a network and channel point at.
Destination = Callable[[str, str], str]


@cache
def _setting(name: str) -> Any:
    group = conf.supybot.plugins.Copilot
    for part in name.split("."):
        group = group.get(part)
    return group


def node(name: str, network: str = "", channel: str = "") -> Any:
    return _setting(name).getSpecific(network=network, channel=channel, check=False)


def value(name: str, network: str = "", channel: str = "") -> Any:
    return node(name, network, channel)()


def all_docs() -> frozenset[str]:
    """The sources that are set anywhere, also for channels that the bot is not in right now."""
    group = conf.supybot.plugins.Copilot.docs
    by_network = [value("docs", network) for network in ("", *conf.supybot.networks())]
    below = (each() for _name, each in group.getValues(getChildren=True))
    return frozenset().union(*by_network, *(each for each in below if isinstance(each, list)))


def level_of(name: str, network: str, channel: str) -> tuple[str, str]:
    """The network and channel for which the value that holds here was set."""
    levels = ((network, channel), (network, ""))
    # Limnoria has no public way to tell an inherited value from one that was set.
    return next((level for level in levels if node(name, *level)._wasSet), ("", ""))


def provider_value(name: str, network: str, channel: str) -> Any:
    """A `provider.*` value, or None if it is inherited from a level with another provider."""
    # Most are unset, and finding where one was set costs every request several lookups.
    if (found := value(f"provider.{name}", network, channel)) in ("", 0, "auto"):
        return found
    meant_for = value("provider", *level_of(f"provider.{name}", network, channel))
    usable = meant_for in ("auto", "github", value("provider", network, channel))
    return found if usable else None


def fallback_value(name: str, network: str, channel: str) -> str:
    """A `fallback.*` value, or nothing if it was set for talk that goes to another provider."""

    def destinations(*level: str) -> tuple[object, ...]:
        return value("provider", *level), provider_host(*level)

    if not (found := str(value(f"fallback.{name}", network, channel))):
        return ""
    level = level_of(f"fallback.{name}", network, channel)
    usable = destinations(*level) == destinations(network, channel) and (
        value("fallback.provider", *level) in ("", value("fallback.provider", network, channel))
    )
    return found if usable else ""


def change(name: str, new: object, network: str = "", channel: str = "") -> None:
    """Sets a value and saves it now, as Limnoria otherwise does only once an hour."""
    group = node(name)
    if channel:
        group = group.get(f":{network}").get(channel)
    group.setValue(new)
    if world.registryFilename and conf.supybot.flush():
        try:
            registry.close(conf.supybot, world.registryFilename)
        except OSError as error:
            raise Trouble(
                _("That holds until I restart, but I can't save it: %s.") % error.strerror
            ) from None


def data_directory() -> Path:
    return Path(conf.supybot.directories.data(), "Copilot").resolve()


def private_paths() -> tuple[Path, ...]:
    known = conf.supybot.directories
    own = [known.conf(), known.data(), known.log(), known.backup(), *known.plugins()]
    own += [data_directory(), world.registryFilename, value("runtime.home")]
    own += [Path(__file__).parents[1]]
    # Backups are turned off by naming /dev/null.
    return tuple(Path(path).expanduser().resolve() for path in own if path and path != os.devnull)


def key_file() -> Path:
    return Path(conf.supybot.directories.conf()).absolute() / "Copilot.key"


def provider_host(network: str, channel: str) -> str:
    url = provider_value("baseUrl", network, channel) or ""
    return presets.destination(value("provider", network, channel), url)


def fallback_host(network: str, channel: str) -> str:
    name, url = (fallback_value(each, network, channel) for each in ("provider", "baseUrl"))
    if not (name or url):
        return provider_host(network, channel)
    return presets.destination(name or value("provider", network, channel), url)


def runtime_host(network: str, channel: str) -> str:
    url = value("runtime.url", network, channel) or os.environ.get("COPILOT_CLI_URL", "")
    return str(url).strip().rstrip("/")


def reveal(name: str, network: str, channel: str, destination: Destination | None = None) -> str:
    """A secret's text; or nothing, if it was meant for another host than today's."""
    sealed = value(name, network, channel)
    if not sealed:
        return ""
    found = secrets.unseal(sealed, key_file(), name)
    if destination is None:
        return found.text
    meant_for = found.destination
    if not meant_for:
        # It was set before its host, or in bot.conf. It belongs with the host of the level
        # where it was set, or failing that with its first use.
        level = level_of(name, network, channel)
        meant_for = destination(*level) or destination(network, channel)
        if meant_for:
            bound = secrets.Secret(found.text, meant_for)
            node(name, *level).setValue(secrets.seal(bound, key_file()))
    return found.text if meant_for == destination(network, channel) else ""
