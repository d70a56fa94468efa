"""The kinds of value in the plugin's registry group. Each refuses a bad value when it is set."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from supybot import ircdb, ircutils, registry

from ..core.errors import Trouble
from ..core.i18n import _
from ..knowledge.docs import sources
from ..providers import presets
from ..store import secrets
from ..workspace import commandline, paths
from . import credentials
from .values import Destination, key_file, level_of, private_paths, value

_NEXT_SOURCE = re.compile(r"[\s,]*\s(?=[<\"']?(?:[/~]|www\.|\w+://))|,(?=[/~]|https?://)")


def choice(*options: str) -> type:
    return type("Choice", (registry.OnlySomeStrings,), {"validStrings": options})


class LineCount(registry.PositiveInteger):
    """Value must be a whole number from 1 to 20."""

    errormsg = _("Value must be a whole number from 1 to 20, not %r.")

    def setValue(self, count: int) -> None:
        if not 1 <= count <= 20:
            self.error(count)
        super().setValue(count)


class Minutes(registry.Float):
    errormsg = _("Value must be a number of minutes from 0 to 60, such as 5 or 0.5, not %r.")

    def setValue(self, minutes: float) -> None:
        if not 0 <= minutes <= 60:
            self.error(minutes)
        super().setValue(minutes)


class Names(registry.SpaceSeparatedListOfStrings):
    """A list that may be typed with commas too."""

    def splitter(self, text: str) -> list[str]:
        return text.replace(",", " ").split()


class Channels(Names):
    def setValue(self, names: list[str]) -> None:
        for name in names:
            _refuse_if_not(check_channel, name)
        super().setValue(names)


class Masks(Names):
    def setValue(self, names: list[str]) -> None:
        for name in names:
            if not (ircutils.isUserHostmask(name) or re.fullmatch(r"[^!@#<>:]+", name)):
                raise registry.InvalidRegistryValue(_("%s is no nick or nick!user@host.") % name)
        super().setValue(names)


class PluginNames(Names):
    def setValue(self, names: list[str]) -> None:
        for name in names:
            if not name.isidentifier():
                raise registry.InvalidRegistryValue(_("%s is not the name of a plugin.") % name)
        super().setValue(list({name.lower(): name for name in names}.values()))


class ReadPaths(Names):
    def setValue(self, names: list[str]) -> None:
        for name in names if _is_new(self, "") else ():
            _refuse_if_not(lambda text: paths.check_readable(text, private_paths()), name)
        super().setValue(names)


class Commands(registry.CommaSeparatedListOfStrings):
    def setValue(self, commands: list[str]) -> None:
        commands = [each.strip() for each in commands if each.strip(" \"'")]
        for each in commands:
            _refuse_if_not(commandline.words_of, each)
        super().setValue(commands)


class DocSources(Names):
    """Separated by spaces or commas. A path goes on until the next source begins."""

    def splitter(self, text: str) -> list[str]:
        return [each for each in _NEXT_SOURCE.split(text.strip(" ,")) if each.strip("\"'")]

    def setValue(self, names: list[str]) -> None:
        for name in names:
            _refuse_if_not(_check_new_source if _is_new(self, "") else sources.check, name)
        super().setValue(list(dict.fromkeys(map(sources.check, names))))


def _check_new_source(text: str) -> None:
    if not sources.is_url(source := sources.check(text)) and not Path(source).expanduser().exists():
        raise Trouble(_("There is no directory at %s.") % source)


def check_docs_url(text: str) -> None:
    for url in text.split():
        sources.check_url(url.replace("{path}", "").replace("{stem}", ""))


class BotUsers(Names):
    def setValue(self, names: list[str]) -> None:
        # A name is bound to the user who has it now, so one that nobody has would grant nothing.
        if _is_new(self, "") and (strangers := _unknown_users(names)):
            raise registry.InvalidRegistryValue(
                _(
                    "Not bot users: %s. Each must first say to me in private: user register <name> "
                    "<password>"
                )
                % strangers
            )
        super().setValue(names)


def _unknown_users(names: list[str]) -> str:
    return ", ".join(
        name for name in names if ircutils.isUserHostmask(name) or not ircdb.users.hasUser(name)
    )


def names_among(options: list[str]) -> type:
    class Some(Names):
        def setValue(self, names: list[str]) -> None:
            if not set(names) <= set(options):
                raise registry.InvalidRegistryValue(_("Valid values are %s.") % ", ".join(options))
            super().setValue(names)

    return Some


def checked(check: Callable[[str], object], *, on_disk: bool = False) -> type:
    """A string that `check` accepts.

    One that names something `on_disk` is checked only when a person sets it: a directory that
    has gone must not keep the plugin from loading.
    """

    class Checked(registry.String):
        def setValue(self, text: str) -> None:
            text = text.strip()
            if text and (not on_disk or _is_new(self, text)):
                _refuse_if_not(check, text)
            super().setValue(text)

    return Checked


def _is_new(group: Any, text: str) -> bool:
    # Limnoria also calls setValue to copy a value to a channel that has no name yet, and to read
    # bot.conf. It has no public way to tell those from a change.
    unread = group._lastModified < registry._lastModified
    return group._name != "unset" and not (unread and text in registry._cache.get(group._name, ""))


def _level(group: Any) -> tuple[str, str]:
    """The network and channel in a value's name."""
    parts = registry.split(group._name)
    network = next((part[1:] for part in parts if part.startswith(":")), "")
    return network, next(filter(ircutils.isChannel, parts), "")


class ProviderName(registry.OnlySomeStrings):
    validStrings = presets.NAMES

    def setValue(self, name: str) -> None:
        if (
            name.lower() in self.validStrings
            and _is_new(self, name)
            and self._wasSet
            and self.value not in ("auto", "github", name.lower())
        ):
            level = _level(self)
            # The new provider's key would be sent to the old one's URL.
            if value("provider.baseUrl", *level) and level_of("provider.baseUrl", *level) == level:
                raise registry.InvalidRegistryValue(
                    _('plugins.Copilot.provider.baseUrl is still set for %s. Set it to "" first.')
                    % self.value
                )
        super().setValue(name)


def _refuse_if_not(check: Callable[[str], object], text: str) -> None:
    try:
        check(text)
    except Trouble as trouble:
        raise registry.InvalidRegistryValue(str(trouble)) from None


def check_marker(text: str) -> None:
    if len(text.encode()) > 32 or not ircutils.stripFormatting(text).isprintable():
        raise Trouble(_("A marker is plain text of at most 32 bytes."))


def check_credits(text: str) -> None:
    if not re.fullmatch(r"(?i)auto|\d+(\.\d+)?", text, re.ASCII):
        raise Trouble(_("That is 'auto', or a number of credits such as 50 or 2.5."))


def check_channel(text: str) -> None:
    if not ircutils.isChannel(text):
        raise Trouble(_("%r is not the name of a channel.") % text)


def check_program(text: str) -> None:
    if not shutil.which(Path(text).expanduser()):
        raise Trouble(_("There is no program at that path, or of that name on my PATH."))


def check_runtime_url(text: str) -> None:
    if not re.fullmatch(r"(https?://)?((\[[0-9a-fA-F:]+\]|[\w.-]+):)?\d{1,5}/?", text):
        raise Trouble(_("A runtime's address is a host and a port, such as 127.0.0.1:4321."))


def check_webhook_url(text: str) -> None:
    try:
        url = urlsplit(text)
        valid = url.scheme in ("http", "https") and bool(url.hostname)
    except ValueError:
        valid = False
    if not valid:
        raise Trouble(_("A webhook's URL starts with https:// or http://."))


def check_token(text: str) -> None:
    if not re.fullmatch(r"[!-~]+", text):
        raise Trouble(_("A key has no spaces or special characters. Paste it again, alone."))


def check_github_token(text: str) -> None:
    check_token(text)
    credentials.github_token(text, {})


def check_workspace(text: str) -> None:
    paths.check(text, private_paths())


def check_remote(text: str) -> None:
    if not re.fullmatch(r"\w[\w./-]*", text):
        raise Trouble(_("That must be the name of one of the workspace's remotes, such as origin."))


def check_mcp_file(text: str) -> None:
    from . import mcp_file

    # Any directory will do for the workspace, which may be set later or for one channel.
    found = mcp_file.load(Path(text).expanduser(), os.environ, Path.cwd())
    if found.problems and not found.servers:
        raise Trouble(found.problems[0])


def secret(
    check: Callable[[str], object], destination: Destination | None, *, at_once: bool = False
) -> type:
    """A string of which the registry holds only the ciphertext.

    Its `destination` is sealed in with it, so that a change of host cannot take the secret along.
    `at_once` does that for one in bot.conf too, where it otherwise waits for its first use.
    """

    class Sealed(registry.String):
        def setValue(self, text: str) -> None:
            text = ircutils.stripFormatting(text).strip()
            if text and not text.startswith(secrets.PREFIX):
                _refuse_if_not(check, text)
                bound = at_once or _is_new(self, text)
                where = destination(*_level(self)) if destination and bound else ""
                try:
                    text = secrets.seal(secrets.Secret(text, where), key_file())
                except Trouble as trouble:
                    raise registry.InvalidRegistryValue(str(trouble)) from None
            super().setValue(text)

    return Sealed
