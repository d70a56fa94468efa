"""Recognises a line that may hold a password or key, however it is mistyped. Pure."""

import re
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise

from .english import GRAMMAR, is_ordinary

# What may stand before the verb: how a client is told to send, and a service or a plugin.
_SENDERS = ("msg", "query", "quote", "privmsg")
_LEAD_INS = ("nickserv", "ns", "services", "copilot", "user", "set")
_VERBS = ("identify", "register", "login", "auth", "authenticate", "password", "ghost", "regain")
_SHORT_VERBS = ("id", "oper")
# Near one of the verbs, but never a slip of the finger.
_OTHER_WORDS = frozenset({"again", "begin", "logic", "logging", "host", "hosts", "author"})
_SECRET_NAMES = ("password", "passphrase", "pass", "secret", "token", "key", "apikey")
_ROOTS = ("supybot", "plugins", "plugin", "networks", "copilot", "provider", "fallback", "webhook")
# No command is longer before its password.
_OPENING_WORDS = 12

_KEY_PREFIX = r"(?:github_pat_|gh[pousr]_|glpat-|xox[abp]-|sk-|xai-|gsk_|hf_|AIza|eyJ)"
_CREDENTIAL = re.compile(
    rf"\b{_KEY_PREFIX}(?:[\w-]{{20}}|(?=[\w-]{{8}})[a-z_-]{{0,19}}\d)"
    rf"|(?i:key|token)(?: is|:)? {_KEY_PREFIX}"
    r"|://[^\s/:@]{1,100}:(?!pass(?:word)?@)[^\s/@]{3,100}@"
    r"|(?:/api/webhooks|slack\.com/services)/[\w/]{15,40}/[\w-]{20}"
)
# Programmers call many short things a key or a token.
_NAMED = re.compile(
    r"(?:pass(?:word|wd|phrase)|secret"
    r"|(?:token|(?<![a-z])(?:api)?key|bearer)(?=(?: is)?\W{1,4}[\w-]{12}))"
    r"(?: is |[\"']? ?[:=] ?| )(?=(\S{1,200}))",
    re.IGNORECASE,
)
# Letters mixed with digits, but not "sha256", "64bit" or a path.
_MIXED = re.compile(
    r"(?!(?:sha|base|argon|oauth|pbkdf|ed|0x)\d)(?=.*[a-z][^a-z\d]?\d)[\w!#$%&*+=@^-]{6,}",
    re.IGNORECASE,
)
# A factoid's "| nick", an option, or a placeholder in instructions.
_SYNTAX = re.compile(r"\||-[a-z]|<.*>|\[.*\]")
_PUNCTUATION = "\"'`.,:;!?()<>{}"


def may_hold_password(text: str) -> bool:
    text = " ".join(text.split())
    words = text.lower().split()
    openings = [words[:_OPENING_WORDS]]
    if words and words[0].endswith((":", ",")):
        # It is addressed to someone.
        openings.append(words[1:_OPENING_WORDS])
    return (
        bool(_CREDENTIAL.search(text))
        or any(_looks_secret(named[1]) for named in _NAMED.finditer(text))
        or _ends_in_setting(words)
        or any(_configures(opening) or _signs_in(opening) for opening in openings)
    )


def _ends_in_setting(words: list[str]) -> bool:
    """As in "I set networks.x.sasl.password hunter2"."""
    name, value = ["", "", *words][-2:]
    return (
        name.partition(".")[0] in _ROOTS
        and _is_secret_setting(name)
        and not (value.endswith("?") or is_ordinary(value))
    )


def _configures(words: list[str]) -> bool:
    """As in "confg channel #c plugins.X.token two words", or the same without a verb."""
    has_verb = bool(words) and bool(_meant(words[0], ("config", "conf", "cfg", "set")))
    return any(
        _is_secret_setting(name) and value not in GRAMMAR and (has_verb or not is_ordinary(value))
        for name, value in pairwise(words[: 6 if has_verb else 2])
    )


def _is_secret_setting(name: str) -> bool:
    # The last part may be a network or a nick: plugins.Services.NickServ.password.bot.
    parts = name.split(".")[1:][-2:]
    return name.endswith("webhook.url") or any(
        part.endswith(_SECRET_NAMES) or _meant(part, _SECRET_NAMES) for part in parts
    )


def _signs_in(words: list[str]) -> bool:
    """As in "identfy alice hunter2" or "/msg NickServ register hunter2"."""
    sent = bool(words) and words[0].lstrip("/") in _SENDERS
    words, lead_in = words[2:] if sent else words, ""
    while words and (meant := _meant(words[0], _LEAD_INS)):
        words, lead_in = words[1:], meant
    if lead_in and words[:2] == ["log", "in"]:
        words = ["login", *words[2:]]
    verb = _meant(words[0], _VERBS + _SHORT_VERBS) if len(words) > 1 else ""
    if not verb or _SYNTAX.fullmatch(words[1]):
        return False
    arguments = [word.strip(_PUNCTUATION) for word in words[1:]]
    first, last, is_short = arguments[0], arguments[-1], len(arguments) <= 2
    if sent or (is_short and _looks_secret(last)):
        return True
    # Few sentences start with these, so there a topic word may well be someone's name.
    is_command = lead_in == "set" or (verb == "identify" and words[0] != "identity")
    if first in GRAMMAR or (is_ordinary(first) and not (is_command and is_short)):
        return False
    if any(map(_looks_secret, arguments[:2])):
        return True
    # What is left is plain words: a name and a passphrase, or a sentence.
    if is_short:
        return is_command or not is_ordinary(last)
    return verb not in _SHORT_VERBS and GRAMMAR.isdisjoint(arguments) and words[-1][-1] != "?"


def _looks_secret(word: str) -> bool:
    return bool(_MIXED.fullmatch(word[:200].strip(_PUNCTUATION)))


def _meant(word: str, choices: tuple[str, ...]) -> str:
    """Which of `choices` the word is, or is a slip for, behind any command prefix."""
    return _nearest(word[:20].lstrip("@!./~:").rstrip(":,"), choices)


@lru_cache(maxsize=4096)
def _nearest(word: str, choices: tuple[str, ...]) -> str:
    if word in choices:
        return word
    if word in _OTHER_WORDS or is_ordinary(word):
        return ""
    # A slip in a very short word makes another word.
    longer = [choice for choice in choices if choice not in _SHORT_VERBS and len(choice) > 3]
    return "".join(get_close_matches(word, longer, n=1, cutoff=0.78))
