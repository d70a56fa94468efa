"""What a name says: whether it is a document, and of which format."""

import posixpath
import re

from .parsing.messages import Format

_SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx"), Format.MARKDOWN),
    **dict.fromkeys((".rst", ".rest"), Format.RST),
    **dict.fromkeys((".txt", ".text"), Format.TEXT),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    ".pdf": Format.PDF,
}
# Any other file without a suffix may as well be a program, or a token.
_CUSTOMARY = re.compile(
    r"(?:read_?me|install(?:ation|ing)?|faq|news|changes|changelog|history|usage|help|manual|howto"
    r"|guide|tutorial|upgrad(?:e|ing)|contributing|hacking|building|security|support|rules|bugs"
    r"|todo|authors|licen[cs]e|copying|notes|release[-_]?notes)(?:-\w+)?"
    r"|readme\.(?:debian|source|linux|unix|win(?:32|dows)?|macos|1st|[a-z]{2}_[a-z]{2})"
)
# Files for programs, and the pages that generators add.
_NOT_DOCS = re.compile(
    r"(?:requirements|constraints)(?:[-_.].*)?\.txt|(?:cmakelists|cmakecache|robots)\.txt"
    r"|(?:genindex(?:-.+)?|py-modindex|bookindex|404)\.html"
)
# A page about passwords has a format with headings. A plain list is more likely the real thing.
_SECRETS = re.compile(
    r"(?:.*[-_ ])?(?:credentials?|secrets?|passw(?:or)?ds?|tokens?|(?:api[-_]?)?keys?"
    r"|(?:recovery|backup)[-_ ]codes)\.te?xt"
)
_NOT_OURS = re.compile(
    r"node_modules|bower_components|vendor(?:ed)?|_vendor|third[-_]?party|(?:site|dist)-packages"
    r"|venv|__pycache__|__macosx|htmlcov|.+\.(?:egg|dist)-info"
    r"|_(?:build|site|book|static|sources|modules|templates|layouts|includes|images|downloads)"
)


def format_of(path: str) -> Format | None:
    name = posixpath.basename(path).lower()
    # As Sphinx publishes its sources.
    if name.endswith(".rst.txt"):
        return Format.RST
    if _CUSTOMARY.fullmatch(name):
        return Format.TEXT
    return _SUFFIXES.get(posixpath.splitext(name)[1])


def is_passed_over(name: str) -> bool:
    """Whether a file or directory is hidden, secret, vendored or generated."""
    name = name.lower()
    return name[:1] == "." or any(each.fullmatch(name) for each in (_NOT_DOCS, _SECRETS, _NOT_OURS))
