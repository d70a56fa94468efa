"""Markdown as models write it: CommonMark, less the rules that would mangle technical prose."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

# Each alternative starts at a character where markdown-it's text rule stops, and looks no further
# ahead than the end of its ASCII word, which is all that a stream is sure to have.
LITERAL = r"""(?x:
    ://(?:(?![<>"`\]])[!-~])*[A-Za-z0-9/=]          # the rest of a URL
  | (?<=[A-Za-z]):(?:\\\*?[A-Za-z0-9_.$-]*)+        # the rest of C:\dir\*
  | \\(?:\\|_\(|(?![*_`]))                          # a backslash that escapes no markup
  | __[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*__              # __init__
  | (?<=[A-Za-z0-9])\*\*(?=[A-Za-z0-9(])            # 2**3
  | (?<=[A-Za-z0-9)\].])\*(?=[A-Za-z0-9(])          # 2*3, .*x
  | (?<![*\w])\*(?=/|\.[A-Za-z0-9*])\.?\*?          # *.py, */5
  | (?<=/)\*(?!\*) | (?<=/)\*\*(?=/) | \*\*(?=/\*)  # src/*, src/**/x, **/*.py
  | (?<=[("'])\*(?=[)"'])                           # count(*)
  | \*(?:args|\*kwargs)(?![*A-Za-z0-9])
)"""
_LITERAL = re.compile(LITERAL)


def parser() -> MarkdownIt:
    """A parser that takes HTML for text, and marks what is literal as `text_special`."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
    markdown.inline.ruler.before("escape", "literal", _literal)
    return markdown


def _literal(state: StateInline, silent: bool) -> bool:
    match = _LITERAL.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("text_special", "", 0).content = match[0]
    state.pos = match.end()
    return True
