"""Decides whether a line is a prompt, a command, or neither. Pure."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from ..core.commands import APPROVAL_ID, JOB_ID, PROSE, SYNTAX
from ..core.i18n import _
from .quotes import unquoted


@dataclass(frozen=True)
class Prompt:
    text: str


@dataclass(frozen=True)
class Command:
    """One of the plugin's commands, in the words that Limnoria should dispatch."""

    text: str

    @property
    def name(self) -> str:
        return self.text.split()[1]


@dataclass(frozen=True)
class Hint:
    """What the bot says to a line that neither the model nor Limnoria has a use for."""

    text: str


Heard = Prompt | Command | Hint


@dataclass(frozen=True)
class Ears:
    """How the bot is addressed in one conversation."""

    names: tuple[str, ...]
    prefixes: tuple[str, ...]
    case_mapping: str = "rfc1459"


# These are enough without "copilot" in front, while there is something for them to act on.
_CONTROL = re.compile(
    rf"(abort|more|undo|(?:approve|deny|show|discard)(?:\s+{APPROVAL_ID})?"
    r"|approve(?:\s+\w+)?\s+task)[\s.!]*",
    re.IGNORECASE,
)
_ON_A_JOB = re.compile(
    rf"(diff|merge|push|discard|stop|resume)(?:\s+{JOB_ID})?[\s.!]*", re.IGNORECASE
)
_CONSENT = re.compile(r"opt[ -]?(out|in)[\s.!]*", re.IGNORECASE)
_CANCEL = re.compile(r"(?:cancel|delete) reminder #?(\d+)[\s.!]*", re.IGNORECASE)
_DECISION = re.compile(r"(?:(y|yes|yep|yeah)|n|no|nope)(?:,? (?:please|thanks))?[\s.!]*", re.I)
# No sentence goes on like this, so it is an argument even to a command that takes none.
_ARGUMENT = re.compile(rf"[#&]\S+|[a-z]?\d+|{'|'.join(SYNTAX)}", re.IGNORECASE)
# Addressed to someone, or to another bot.
_ADDRESS = re.compile(r"@([^\s:,]+)|([^\s:,]+) ?[:,]|[!.][a-z]+(?!\S)", re.IGNORECASE)
_SWITCHES = ("enable", "disable")
_NICK_CHARS = r"\w\[\]\\`^{}|\-"
_SEPARATOR = r"(?:\s*[:,;：，、]++(?!//)\s*|[>!?.…]*\s+(?:[-–—]+\s+)?|[!?]+$)"
_SAME_LETTER = {"rfc1459": ("[{", "]}", "\\|", "~^"), "strict-rfc1459": ("[{", "]}", "\\|")}


@dataclass(frozen=True)
class _Patterns:
    name: str
    opening: re.Pattern[str]
    at: re.Pattern[str]


@lru_cache(maxsize=64)
def _patterns(names: tuple[str, ...], case_mapping: str) -> _Patterns:
    pairs = {char: pair for pair in _SAME_LETTER.get(case_mapping, ()) for char in pair}
    name = "|".join(
        "".join(f"[{re.escape(pairs[c])}]" if c in pairs else re.escape(c) for c in each)
        for each in names
    )
    return _Patterns(
        name=name,
        opening=re.compile(rf"(@?)({name}){_SEPARATOR}", re.IGNORECASE),
        at=re.compile(rf"(?<![{_NICK_CHARS}@/])@({name})(?![{_NICK_CHARS}/]|\.\w)", re.IGNORECASE),
    )


def sieve(ears: Ears) -> re.Pattern[str]:
    """Finds nothing in nearly every line of a channel, and something in each that `read` takes."""
    prefixes = "|".join(map(re.escape, ears.prefixes)) or "(?!)"
    name = _patterns(ears.names, ears.case_mapping).name
    return re.compile(rf"^\s*(?:{prefixes})|(?:{name})(?![a-z0-9])", re.IGNORECASE)


def is_name(nick: str, ears: Ears) -> bool:
    return bool(re.fullmatch(_patterns(ears.names, ears.case_mapping).name, nick, re.IGNORECASE))


def is_for_another(text: str, is_present: Callable[[str], bool]) -> bool:
    """Whether a line that does not name the bot is plainly meant for someone else."""
    found = _ADDRESS.match(text)
    return bool(found and (found.lastindex is None or is_present(found[found.lastindex])))


def read(
    text: str,
    ears: Ears,
    *,
    is_command: Callable[[str], bool],
    applies: Callable[[str], bool],
    on: bool = True,
    direct: bool = False,
    action: bool = False,
) -> Heard | None:
    """None leaves the line to Limnoria.

    A `direct` line is for the bot without naming it: a DM, or a reply to one of the agent's.
    `applies(name)` tells whether that command has a task, answer or approval to act on.
    """
    text = text.strip()
    patterns = _patterns(ears.names, ears.case_mapping)
    if action:
        return Prompt(f"/me {text}") if direct or patterns.at.search(unquoted(text)) else None
    opening = patterns.opening.match(text)
    prefix = next((each for each in ears.prefixes if text.startswith(each)), "")
    named_copilot = bool(opening and opening[2].lower() == "copilot")
    if prefix and not (opening and opening[1]):
        return _ours(text.removeprefix(prefix)) or _slip(text.removeprefix(prefix))
    if prefix and not named_copilot and is_command(text.removeprefix(prefix)):
        return None
    if not opening:
        if direct:
            return _addressed(text, is_command, applies) if text else None
        pasted, newline, last = text.rpartition("\n")
        if closing := patterns.opening.match(last):
            return Prompt(f"{pasted}{newline}{last[closing.end() :]}".strip())
        return Prompt(text) if patterns.at.search(unquoted(text)) else None
    rest = text[opening.end() :]
    if named_copilot and (command := _ours(f"copilot {rest}")):
        name, words = command.name, rest.split()[1:]
        # Limnoria has a `more` of its own, and where the agent is off other names are not ours.
        yields = not applies(name) if name == "more" else not on and name not in _SWITCHES
        if yields and not opening[1] and is_command(rest):
            return None
        # "resume writing tips" fits too, so these need something to act on.
        if name == "login":
            # And "login page broken" is a question, as no word of it could be a token.
            if not words or max(map(len, words)) >= 20:
                return command
        elif not words or name not in ("resume", "deny", "revise") or applies(name):
            return command
    # After "@bot", Limnoria would not have run a command either.
    heard = _addressed(rest or text, (lambda text: False) if opening[1] else is_command, applies)
    return (named_copilot and isinstance(heard, Prompt) and _slip(f"copilot {rest}")) or heard


def _addressed(
    text: str, is_command: Callable[[str], bool], applies: Callable[[str], bool]
) -> Heard | None:
    if ours := _ours(text) or _slip(text):
        return ours
    # The model must never get to say "done" to this.
    if consent := _CONSENT.fullmatch(text):
        return Command(f"copilot opt{consent[1].lower()}")
    if cancel := _CANCEL.fullmatch(text):
        return Command(f"copilot cancel {cancel[1]}")
    if (control := _CONTROL.fullmatch(text)) and applies(control[1].split()[0].lower()):
        return Command(f"copilot {control[1].lower()}")
    if (on_job := _ON_A_JOB.fullmatch(text)) and applies(on_job[1].lower()):
        return Command(f"copilot {on_job[1].lower()} {on_job[2] or ''}".strip())
    if (decision := _DECISION.fullmatch(text)) and applies("yes"):
        return Command("copilot approve" if decision[1] else "copilot deny")
    return None if is_command(text) else Prompt(text)


def _words(text: str) -> tuple[str, str]:
    """What follows "copilot": a word, and the rest."""
    plugin, name, rest = [*text.split(maxsplit=2), "", "", ""][:3]
    name = name if rest else name.rstrip(".!?")
    return (name.lower(), rest) if plugin.lower() == "copilot" else ("", "")


def _slip(text: str) -> Hint | None:
    name, rest = _words(text)
    if name in SYNTAX or (rest and not _ARGUMENT.fullmatch(rest)):
        return None
    swapped = [each for each in SYNTAX if sorted(each) == sorted(name) and each[0] == name[0]]
    meant = swapped or get_close_matches(name, SYNTAX, n=1, cutoff=0.8)
    return Hint(_("Did you mean copilot %s?") % meant[0]) if meant else None


def _ours(text: str) -> Command | None:
    name, rest = _words(text)
    syntax = SYNTAX.get(name)
    if syntax is None or not (re.fullmatch(syntax, rest, re.I) or _ARGUMENT.fullmatch(rest)):
        return None
    if rest and syntax.startswith(PROSE):
        # Prose is one argument: its brackets and quotes are not Limnoria's to interpret.
        rest = '"{}"'.format(rest.replace("\\", "\\\\").replace('"', '\\"'))
    return Command(f"copilot {name} {rest}".strip())
