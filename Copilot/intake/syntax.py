"""Whether words fit a command's arguments, as the first line of its help gives them. Pure."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_PART = re.compile(r"\[?--[^\]]*\]|<([^<>]+)>|\{[^{}]*\}|\.\.\.|[\[\]]|[^\s<>\[\]]+")
# Any other kind of argument may be several words.
_ONE_WORD = re.compile(
    r"#?channel|nick|(user)?name|user|account|recipient|hostmask|network|plugin|capability|url|word"
    r"|(new |old )?password|(\w+[ _])?id|number\d?|num|count|seconds|host( or ip)?|ip|domain|alias"
    r"|key|(file|new )name|filename|encoding|hexstring|region|city|dice|state|something"
)


@dataclass(frozen=True)
class Parameter:
    # What it may be, or the very word. None if it takes any text.
    kinds: tuple[str, ...] | None
    optional: bool


def parameters(syntax: str) -> list[Parameter]:
    if syntax.strip() == "takes no arguments":
        return []
    found, depth = [], 0
    for part in _PART.finditer(syntax):
        depth += (part[0] == "[") - (part[0] == "]")
        if part[0] not in "[]" and not part[0].lstrip("[").startswith("--"):
            kinds = tuple((part[1] or part[0]).split("|"))
            known = part[0].isalpha() or all(map(_ONE_WORD.fullmatch, kinds))
            found.append(Parameter(kinds if known else None, depth > 0))
    return found if syntax.strip() else [Parameter(None, True)]


def _is_keyword(kind: str, word: str) -> bool:
    return kind == word and not _ONE_WORD.fullmatch(kind)


def fits(
    words: Sequence[str],
    wanted: Sequence[Parameter],
    is_a: Callable[[str, str], bool],
    *,
    text: bool,
) -> bool:
    """`is_a(kind, word)` judges each word, and `text` tells whether free text counts as fitting."""
    if not (words and wanted):
        return not words and all(each.optional for each in wanted)
    first, *rest = wanted
    if first.kinds is None:
        taken = text
    else:
        taken = any(_is_keyword(kind, words[0]) or is_a(kind, words[0]) for kind in first.kinds)
        taken = taken and fits(words[1:], rest, is_a, text=text)
    return taken or (first.optional and fits(words, rest, is_a, text=text))
