"""Runs the bot's own commands for the agent, as the asker."""

import re
import shlex
import time
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from supybot import callbacks, ircdb, ircmsgs, ircutils

from ..core.errors import Trouble
from ..core.request import Request
from ..irc.hop import on_main
from ..irc.mainthread import MainThread
from ..irc.names import fold
from ..irc.standins import powerless
from ..store.optouts import OptOuts
from .identity import keys_of
from .users import named
from .view import irc_of

# These administer the bot, speak or run commands for others, or read what the model may not.
_NEVER = """
    admin aka alias anonymous autocomplete automode badwords channel channellogger conditional
    config copilot debug gpg herald later limiter messageparser network nickauth note owner plugin
    plugindownloader protector relay scheduler sedregex services user
    factoids.alias filter.outfilter misc.clearmores misc.last misc.more misc.noticetell misc.tell
    reply.notice reply.private rss.announce seen.any seen.last seen.since seen.user topic
    unix.call unix.shell utilities.apply utilities.let
"""
NEVER = frozenset(_NEVER.split())
# The stock Ctcp plugin collects answers for ten seconds.
MAX_SECONDS = 15.0
# A command that has replied, and still could, is taken to be done after this long.
_QUIET_SECONDS = 2.0
_LONGEST_CATALOG = 1500
_WORD = re.compile(r"[\w\[\]\\`^{}|-]+")


@dataclass(frozen=True)
class Replies:
    replies: list[str]
    private: bool = False


class Outer(callbacks.NestedCommandsIrcProxy):
    """Stands where the outer command of a nested one would, and so gets its replies whole."""

    def __init__(self, irc: Any, msg: Any) -> None:
        # Not this class's parent's, which would run a command.
        callbacks.ReplyIrcProxy.__init__(self, irc, msg)
        self.nested = 0

    def error(self, text: str = "", Raise: bool = False, **options: Any) -> None:
        if Raise:
            raise callbacks.Error(text)
        self.reply(f"Error: {text}", **options)

    def noReply(self, msg: Any = None) -> None:
        pass


class _Sink(Outer):
    def __init__(self, irc: Any, msg: Any) -> None:
        super().__init__(irc, msg)
        # None follows the last.
        self._outputs: SimpleQueue[Replies | None] = SimpleQueue()

    def start(self, tokens: list[str]) -> None:
        # A flat list of words has nothing to nest.
        proxy = callbacks.NestedCommandsIrcProxy(self, self.msg, tokens)
        # A thread, timer or callback that is yet to reply has to hold on to this proxy.
        weakref.finalize(proxy, self._outputs.put, None)

    def wait(self) -> Replies:
        outputs: list[Replies] = []
        deadline = time.monotonic() + MAX_SECONDS
        try:
            while (left := deadline - time.monotonic()) > 0:
                output = self._outputs.get(timeout=min(left, _QUIET_SECONDS) if outputs else left)
                if output is None:
                    break
                outputs.append(output)
        except Empty:
            if not outputs:
                raise Trouble(
                    f"The command was started, but gave no reply within {MAX_SECONDS:g} seconds."
                ) from None
        replies = [reply for output in outputs for reply in output.replies]
        return Replies(replies, any(output.private for output in outputs))

    def reply(self, text: object, *args: object, **options: Any) -> None:
        reply = ircutils.stripFormatting(str(text))
        self._outputs.put(Replies([reply], bool(options.get("private"))))

    def noReply(self, msg: Any = None) -> None:
        self._outputs.put(Replies([]))


@dataclass(frozen=True)
class Invocation:
    """A checked command. `start` is for the main thread; `wait` blocks, and is for any other."""

    name: str
    start: Callable[[], None]
    wait: Callable[[], Replies]


def _is_allowed(plugin: Any, command: list[str], listed: frozenset[str]) -> bool:
    name = plugin.canonicalName()
    path = [name, *(command[1:] if command[0] == name and len(command) > 1 else command)]
    return bool(_names(path) & listed) and not is_never_allowed(".".join(path))


def is_never_allowed(name: str) -> bool:
    """Of a plugin or a command, as `tools.commands` names it."""
    return bool(_names(name.lower().split(".")) & NEVER)


def _names(path: list[str]) -> set[str]:
    return {".".join(path[:end]) for end in range(1, len(path) + 1)}


def _allowed(irc: Any, listed: frozenset[str]) -> Iterator[tuple[Any, list[str]]]:
    plugins = {name.partition(".")[0] for name in listed}
    for plugin in irc.callbacks:
        if hasattr(plugin, "listCommands") and plugin.canonicalName() in plugins:
            for command in map(str.split, plugin.listCommands()):
                if _is_allowed(plugin, command, listed):
                    yield plugin, command


def _help(plugin: Any, command: list[str]) -> tuple[str, str]:
    """A command's syntax, and what it does."""
    # Not the docstring: some plugins make their help when it is asked for.
    text = ircutils.stripFormatting(plugin.getCommandHelp(command, False))
    syntax, described, description = text.partition(") -- ")
    syntax = syntax.removeprefix("(").strip() if described else syntax
    name = plugin.canonicalName()
    return syntax if command[0] == name else f"{name} {syntax}", description


class BotCommands:
    """The agent's Commands."""

    def __init__(self, main: MainThread, optouts: OptOuts) -> None:
        self.main = main
        self._optouts = optouts

    @on_main
    def catalog(self, request: Request) -> str:
        """The commands on offer, in as much detail as fits."""
        helps = [_help(*each) for each in _allowed(irc_of(request), request.settings.commands)]
        detailed = "\n".join(f"{syntax}: {text.partition('. ')[0]}" for syntax, text in helps)
        brief = "\n".join(syntax for syntax, _text in helps)
        names = ", ".join(" ".join(syntax.split()[:2]) for syntax, _text in helps)
        return next((text for text in (detailed, brief) if len(text) <= _LONGEST_CATALOG), names)

    @on_main
    def resolve(self, request: Request, text: str) -> str:
        return self._prepare(request, text).name

    async def run(self, request: Request, text: str) -> tuple[list[str], bool]:
        from ..core.background import in_thread  # Late, as it imports asyncio.

        output = await in_thread(await self._start(request, text))
        # A private reply in a channel does not go to the model.
        if not (output.private and request.conversation.channel):
            await self._check_output(request, output)
        return output.replies, output.private

    @on_main
    def _start(self, request: Request, text: str) -> Callable[[], Replies]:
        invocation = self._prepare(request, text)
        invocation.start()
        return invocation.wait

    def _prepare(self, request: Request, text: str) -> Invocation:
        irc = irc_of(request)
        words = _split(text)
        asking_help = words[0].lower() == "help" and len(words) > 1
        words = words[asking_help:]
        asker = request.asker
        target = request.route.target or irc.nick
        prefix = powerless(asker.nick) if asker.relayed else asker.hostmask
        msg = ircmsgs.IrcMsg(prefix=prefix, command="PRIVMSG", args=(target, " ".join(words)))
        sink = _Sink(irc, msg)
        command, plugins = sink.findCallbacksForArgs(words)
        plugins = [
            each for each in plugins if _is_allowed(each, command, request.settings.commands)
        ]
        if len(plugins) != 1:
            raise Trouble("That is not one of the commands that you may run.")
        plugin = plugins[0]
        if asking_help:
            output = Replies([": ".join(_help(plugin, command))])
            return Invocation("help", lambda: None, lambda: output)
        if ircdb.checkIgnored(asker.hostmask, msg.channel):
            raise Trouble("The bot ignores the asker.")
        if asker.relayed and named(prefix):
            raise Trouble("The bot would take the asker, who is behind a bridge, for its user.")
        if not asker.typed and asker.user:
            raise Trouble(
                "A timer, trigger or alias may not run commands with a bot user's authority."
            )
        arguments = words[len(command) :]
        self.check_arguments(irc, request, arguments)
        # With its plugin's name in front, it cannot resolve to another plugin's command.
        name = plugin.canonicalName()
        tokens = [*([] if command[0] == name else [name]), *command, *arguments]
        return Invocation(
            " ".join(tokens[: len(tokens) - len(arguments)]), partial(sink.start, tokens), sink.wait
        )

    @on_main
    def _check_output(self, request: Request, output: Replies) -> None:
        self.check_names(irc_of(request), " ".join(output.replies))

    def check_arguments(self, irc: Any, request: Request, arguments: list[str]) -> None:
        self.check_names(irc, " ".join(arguments))
        for word in arguments:
            if word in irc.state.channels and fold(irc, word) != request.conversation.channel:
                raise Trouble("A command may not reach into another channel.")

    def check_names(self, irc: Any, text: str) -> None:
        if not self._optouts:
            return
        nicks = self._optouts.nicks(irc.network)
        for word in set(_WORD.findall(text)):
            hostmask = irc.state.nicksToHostmasks.get(word, "")
            account = irc.state.nicksToAccounts.get(word) or ""
            if fold(irc, word) in nicks or (
                hostmask and self._optouts.covers(keys_of(irc.network, hostmask, account))
            ):
                raise Trouble("That names someone who has opted out of the model.")


def _split(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.escape, lexer.commenters = True, '"', "", ""
    try:
        words = list(lexer)
    except ValueError:
        raise Trouble("A quotation mark is not closed.") from None
    if not words or not " ".join(words).isprintable():
        raise Trouble("A command is one line of plain text.")
    return words
