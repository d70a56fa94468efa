"""Tells what someone says from what they quote. Pure."""

import re
from dataclasses import dataclass

_NICK = r"(?P<nick>[^\s<>]{1,60})"
_QUOTE = r"(?P<quote>.{0,600}?)"
_TEXT = r"(?P<text>(?s:.+))"
# How Matrix's bridges, and matterbridge, pass on a reply.
_REPLIES = tuple(
    map(
        re.compile,
        (
            rf'"<{_NICK}> {_QUOTE}" <- {_TEXT}',
            rf'<{_NICK}> "{_QUOTE}" <- {_TEXT}',
            rf'<{_NICK} "{_QUOTE}"> {_TEXT}',
            rf"(?P<text>.{{1,600}}?) \(re @?(?:\S{{1,60}}: <)?{_NICK}[:>] {_QUOTE}\)",
        ),
    )
)
_QUOTED = re.compile(r'^> .*|(?<!\w)"[^"\n]+"|“[^“”\n]+”|(?<!\w)`[^`\n]+`', re.MULTILINE)


@dataclass(frozen=True)
class Reply:
    nick: str
    quote: str
    text: str


def reply_in(line: str) -> Reply | None:
    found = next(filter(None, (form.fullmatch(line) for form in _REPLIES)), None)
    return Reply(**found.groupdict()) if found else None


def unquoted(text: str) -> str:
    return _QUOTED.sub(" ", text)
