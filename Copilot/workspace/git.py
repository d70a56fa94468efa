"""What git needs to work in a sandbox that hides secrets and guards hooks."""

import hashlib
import os
import re
import subprocess
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from .paths import small_file

IDENTITY = ("Copilot", "copilot@limnoria.invalid")
CONFIGS = ("config", "config.worktree")
# In a git directory: code, and what tells git where to find code.
CONTROLS = (*CONFIGS, "commondir", "hooks")

_INNER = re.compile(r"/\.git/(?:modules|worktrees)/")
_REFS = re.compile(r"/\.git/(?:.+/)?refs/")
_TOKEN = re.compile(
    r"""\[(?P<section>[\w-]+)(?:"(?:\\.|[^"\\\n])*"|[^]"\n])*\]
    | (?P<key>[\w-]+)[ \t]*(?:=(?P<value>(?:"(?:\\.|[^"\\\n])*"|\\.|[^"\\#;\n])*))?
    | [#;][^\n]*""",
    re.VERBOSE | re.DOTALL,
)
# The sections that local work needs. Tools keep tokens in others, under any name.
_SECTIONS = frozenset(
    {"core", "extensions", "user", "author", "committer", "branch", "remote", "submodule", "index"}
    | {"filter", "diff", "merge", "pull", "rebase", "commit", "status", "gc", "feature", "include"}
)
_KEYS_FOR_SIGNING_IN = re.compile("pass|token|secret|proxy|sshcommand|key$", re.IGNORECASE)
_IN_A_URL = re.compile(r"""(?<=://)[^/\s]*@|\?[^\s"]*=[^\s"]*""")


def is_directory(path: str, files: Collection[str]) -> bool:
    """Whether it is a git directory: a repository's, a submodule's, a worktree's or a bare one."""
    path = f"/{path.rstrip('/')}"
    # Not by HEAD alone, which a command could remove for a while.
    known = "config" in files or "commondir" in files
    if path.endswith("/.git"):
        return known or "HEAD" in files
    if path.endswith(".git") and known and "HEAD" in files:
        return True
    return known and bool(_INNER.search(path)) and not _REFS.search(path)


def introduce(home: Path) -> None:
    """Lets commands commit. A repository's own identity goes before this one."""
    with open(home / ".gitconfig", "x") as file:
        file.write("[user]\n\tname = {}\n\temail = {}\n".format(*IDENTITY))


def is_ref(path: Path) -> bool:
    """Whether it is a branch or its log, which may have any name."""
    return bool(_REFS.search(str(path)) and re.match(rb"[0-9a-f]{40,64}\s", small_file(path)))


def without_credentials(config: str) -> str:
    lines, last = [], ""
    for header, section, key, value in _entries(config):
        if section in _SECTIONS and not _KEYS_FOR_SIGNING_IN.search(key):
            lines += [header] if header != last else []
            lines.append(f"\t{key} = {value}")
            last = header
    return _IN_A_URL.sub("", "".join(f"{line}\n" for line in lines))


def values(config: str, name: str) -> list[str]:
    """Those of a setting such as "core.hookspath", which is given in lower case."""
    return [
        value.strip('"')
        for _header, section, key, value in _entries(config)
        if f"{section}.{key.lower()}" == name
    ]


def _entries(config: str) -> Iterator[tuple[str, str, str, str]]:
    header = section = ""
    for token in _TOKEN.finditer(config):
        if token["section"]:
            header, section = token[0], token["section"].lower().partition(".")[0]
        elif token["key"]:
            value = "true" if token["value"] is None else token["value"].strip()
            yield header, section, token["key"], value


def ignoring(names: Iterable[Path]) -> str:
    """Ignore rules for exactly these files of a repository."""
    escaped = (re.sub(r"[][*?\\ ]", r"\\\g<0>", str(name)) for name in names)
    return "".join("/" + name.replace("\n", "?") + "\n" for name in escaped)


def holds(repository: Path, names: list[Path], bubblewrap: str) -> set[Path]:
    """Those of a repository's files whose very content git has, and so gives to any command."""
    # Confined, because a command may have written this repository's configuration.
    confined = [bubblewrap, "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/"]
    git = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-sz", "--"]
    try:
        listed = subprocess.run(
            [*confined, "--dev", "/dev", *git, *map(str, names)],
            cwd=repository,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return set()
    rows = re.findall(r"\d+ (\w+) 0\t([^\0]+)\0", os.fsdecode(listed))
    return {Path(name) for id_, name in rows if _has_id(repository / name, id_)}


def _has_id(path: Path, id_: str) -> bool:
    content = small_file(path)
    blob = b"blob %d\0%b" % (len(content), content)
    return hashlib.new("sha1" if len(id_) == 40 else "sha256", blob).hexdigest() == id_
