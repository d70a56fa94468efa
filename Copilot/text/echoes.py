"""Tells a reply that only repeats what the plugin has just confirmed."""

import re

_ACKNOWLEDGES = re.compile(r"done|ok|okay|sure|got|noted|will|ll|set|scheduled|remind\w*|memo")
# They say nothing by themselves, and with the confirmation's words nothing new.
_FILLERS = re.compile(
    r"a|about|all|alright|an|and|as|at|back|be|been|each|for|has|have|he|her|here|him|i|in|is|it|"
    r"its|know|let|message|next|of|on|ping|s|saved|she|speaks?|tell|that|the|them|then|they|to|ve|"
    r"when|you|your|[ap]m|(?:second|minute|hour|day|week|month)s?|\w+day|tomorrow|tonight"
)
_WORD = re.compile(r"[^\W\d_]+|\d+")


def is_echo(reply: str, confirmed: str) -> bool:
    words, known = _WORD.findall(reply.lower()), set(_WORD.findall(confirmed.lower()))
    known |= {word.lstrip("0") for word in known}
    rest = [word for word in words if not _ACKNOWLEDGES.fullmatch(word)]
    if not confirmed or len(rest) == len(words):
        return False
    return all(word in known or _FILLERS.fullmatch(word) for word in rest)
