"""Tells a question from other talk, by its form alone. Pure."""

import re

_GREETING = r"(?:(?:hi|hello|hey|hiya|morning|all|guys|folks|everyone|there|so|ok|btw)\W+){0,3}"
# Many leave the question mark out.
_OPENING = re.compile(
    rf"{_GREETING}(?:(?:how|where) (?:do|does|can|could|would|should|to|is|are)|what(?:'?s| is)"
    r"|is there|is it possible|(?:does |can )?(?:any|some) ?(?:one|body) (?:know|tell))\b",
    re.IGNORECASE,
)
# Not one within a link.
_MARK = re.compile(r"\?(?![\w=&])|[？؟]")


def is_question(text: str) -> bool:
    return bool(_MARK.search(text) or _OPENING.match(text))
