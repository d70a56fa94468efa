"""Recognises a line that may hold a password, however it is mistyped. Pure."""

import re
from difflib import get_close_matches
from functools import lru_cache

_VERBS = ("identify", "register", "login", "auth", "authenticate", "password", "ghost", "regain")
_LEAD_IN = re.compile(
    r"^\W*(?:(?:msg|query|quote|privmsg)\s+\S+\s+:?|(?:ns|n\w{3,5}se?rv|u[ser]{2,3}|services)\W+)?"
    r"(?:(?:user\s+)?set\s+)?",
    re.IGNORECASE,
)
_CREDENTIAL = re.compile(
    r"\b(?:github_pat_|gh[pousr]_|sk-|xai-|AIza)[\w-]{20,}"
    r"|\b(?:supybot|plugins?|copilot|provider|webhook)\.\S{0,80}(?:key|token|password|url)\s+\S{6,}$",
    re.IGNORECASE,
)
# Near one of the verbs, but never a slip of the finger.
_OTHER_WORDS = frozenset({"again", "begin", "logic", "logging", "host", "hosts", "author"})
# A longer line with one of these is a sentence: "login fails on my server".
_SENTENCE = re.compile(
    r"\b(?:the|an?|is|are|this|that|my|me|of|on|in|to|for|with|why|how|what|not)\b|\?$"
)


def may_hold_password(text: str) -> bool:
    if _CREDENTIAL.search(text):
        return True
    first, *rest = _LEAD_IN.sub("", text).lower().split() or [""]
    if not rest or not _is_verb(first):
        return False
    return len(rest) <= 2 or (first != "id" and not _SENTENCE.search(" ".join(rest)))


@lru_cache(maxsize=1024)
def _is_verb(word: str) -> bool:
    return word == "id" or (
        word not in _OTHER_WORDS and bool(get_close_matches(word[:20], _VERBS, cutoff=0.78))
    )
