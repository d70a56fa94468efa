"""Where a directory's file is published, as far as the setting `docs.url` tells."""

import posixpath
import re
import unicodedata
from collections.abc import Sequence

from .names import format_of
from .parsing.messages import Format
from .sources import is_url

_REPOSITORY = re.compile(r"(https://(?:github|gitlab)\.com/[^/]+/[^/]+?)(?:\.git)?")
_WIKI = re.compile(r"https://github\.com/[^/]+/[^/]+/wiki|.+/-/wikis")
# The files of a repository at GitHub, GitLab, Forgejo, SourceHut, cgit or Bitbucket.
_FORGE = re.compile(
    r"//[^/]+/.+/(?:blob|tree|raw|plain|src/(?:branch|tag|commit))/"
    r"|//(?:raw\.githubusercontent\.com|bitbucket\.org)/"
)


def published_at(sources: Sequence[str], urls: str) -> dict[str, str]:
    """Each directory's URL. One that has none is cited by its files' names."""
    return dict(zip((each for each in sources if not is_url(each)), urls.split(), strict=False))


def public_link(link: str, base: str) -> str:
    """A passage's link as people can open it. `base` is its directory's `docs.url`.

    A forge shows a file under its own name. Any other site is taken to be built as is usual:
    a.rst becomes a.html, as with Sphinx, and a.md becomes a/, as with MkDocs. A `base` that ends
    in index.html makes both a.html. One with {path}, or {stem} for no suffix, is filled in.
    """
    if not base or is_url(link):
        return link
    path, mark, anchor = link.partition("#")
    stem = posixpath.splitext(re.sub(r"(?i)(?<=\.rst)\.txt$", "", path))[0]
    if "{path}" in base or "{stem}" in base:
        return base.replace("{path}", path).replace("{stem}", stem) + mark + anchor
    root = base.removesuffix("index.html").rstrip("/")
    if repository := _REPOSITORY.fullmatch(root):
        root = f"{repository[1]}/blob/HEAD"
    format = format_of(path)
    if _WIKI.fullmatch(root):
        path = stem
    elif format in (Format.MARKDOWN, Format.RST) and not _FORGE.search(f"{root}/"):
        if format is Format.RST or base.endswith("index.html"):
            path = re.sub(r"(?<![^/])README$", "index", stem) if format is Format.MARKDOWN else stem
            path += ".html"
        else:
            path = re.sub(r"(?<![^/])(?:_?index|README)/$", "", f"{stem}/")
            anchor = _as_mkdocs(anchor)
    return f"{root}/{path}{mark}{anchor}"


def _as_mkdocs(anchor: str) -> str:
    """From GitHub's spelling, which keeps accents and runs of hyphens."""
    plain = unicodedata.normalize("NFKD", anchor).encode("ascii", "ignore").decode()
    return re.sub("-+", "-", plain).strip("-") or anchor
