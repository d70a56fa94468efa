"""Tells a question from other talk, by its form alone. Pure."""

import re

_GREETING = r"(?:(?:hi|hello|hey|hiya|morning|all|guys|folks|everyone|there|so|ok|btw)\W+){0,3}"
# Many leave the question mark out.
_OPENING = re.compile(
    rf"{_GREETING}(?:(?:how|where) (?:do|does|can|could|would|should|to|is|are)|what(?:'?s| is)"
    r"|is there|is it possible|(?:does |can )?(?:any|some) ?(?:one|body) (?:know|tell))\b",
    re.IGNORECASE,
)
_VERB = re.compile(
    rf"{_GREETING}(?:why|what|which|when|where|who|how|does|is|are|can|will|should|do (?:i|we))\b"
    r"(?! you\b)",
    re.IGNORECASE,
)
# Not one within a link.
_MARK = re.compile(r"\?(?![\w=&])|[？؟]")


def is_question(text: str) -> bool:
    return bool(_MARK.search(text) or _OPENING.match(text))


def is_question_to_the_bot(text: str) -> bool:
    """Less is needed of a line that is known to want an answer."""
    return is_question(text) or bool(_VERB.match(text))
