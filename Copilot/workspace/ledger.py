"""A job's commits, in a bare repository that only the plugin writes. Git runs here with no
configuration and no files checked out, so nothing that a job wrote can make it run anything."""

import base64
import os
import re
from pathlib import Path
from typing import NamedTuple

from ..text.plain import one_line
from . import programs
from .checkout import GIT_SECONDS, succeeded
from .git import IDENTITY
from .programs import Ran

UNCONFIGURED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
_LINK = "120000"
_MARKED = re.compile(r"CONFLICT \((content|add/add)\)")


class Change(NamedTuple):
    files: list[str]
    added: int
    removed: int
    binary: int


class Combined(NamedTuple):
    """Where there are `conflicts`, those files of `tree` have git's markers if they can. A binary
    one is the job's, since the workspace's is in its history, and one that either deleted stays."""

    tree: str
    conflicts: list[str]
    # What git says of them, a line each.
    report: str


def unmarked(report: str) -> int:
    """How many of those conflicts leave no markers to be found."""
    return sum(not _MARKED.match(line) for line in report.splitlines())


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path

    async def create(self, commit: str) -> None:
        """For commits with such ids as this one's."""
        kind = "sha1" if len(commit) == 40 else "sha256"
        await self.git("init", "--bare", "--template=", f"--object-format={kind}")
        (self.path / "info").mkdir(exist_ok=True)

    async def tree_of(self, commit: str) -> str:
        return (await self.git("rev-parse", f"{commit}^{{tree}}")).text

    async def receive(self, pack: bytes) -> None:
        await self.git("index-pack", "--stdin", "--strict", feed=pack)

    async def pack(self, commit: str) -> bytes:
        """What a repository that has its parent lacks of it."""
        feed = f"{commit}\n^{commit}^\n".encode()
        return (await self.git("pack-objects", "--revs", "--stdout", "-q", feed=feed)).output

    async def commit(
        self, tree: str, parent: str, message: str, committer: tuple[str, str] = IDENTITY
    ) -> str:
        name, address = (own or ours for own, ours in zip(committer, IDENTITY, strict=True))
        people = {"GIT_AUTHOR_NAME": IDENTITY[0], "GIT_AUTHOR_EMAIL": address}
        people |= {"GIT_COMMITTER_NAME": name, "GIT_COMMITTER_EMAIL": address}
        made = await self._run("commit-tree", tree, "-p", parent, feed=message.encode(), **people)
        return succeeded(made).text

    async def combine(self, base: str, commit: str, head: str) -> Combined:
        """`head` with the change from `base` to `commit`, and nothing else of their history."""
        team = await self.commit(f"{head}^{{tree}}", base, "The workspace")
        ran = await self._run("merge-tree", "--write-tree", "-z", commit, team)
        text = (ran if ran.status == 1 and ran.output else succeeded(ran)).text
        listed, _gap, said = text.partition("\0\0")
        staged = re.findall(r"\0(\d+) \w+ (\d)\t([^\0]+)", listed)
        names = list(dict.fromkeys(name for _mode, _stage, name in staged))
        lines = re.findall(r"\0CONFLICT \([^\0]*\0([^\0]+)", said)
        linked = {(stage, name) for mode, stage, name in staged if mode == _LINK}
        links = (name for name in names if {("2", name), ("3", name)} <= linked)
        lines += (f"CONFLICT (link): {name} has this job's target" for name in links)
        sides = {commit: "this job", team: "the team's commit"}
        # After a tilde, it is part of a name that git has given to a file.
        report = re.sub(
            rf"(?<!~)(?:{commit}|{team})",
            lambda id_: sides[id_[0]],
            "\n".join(map(one_line, lines)),
        )
        return Combined(listed.partition("\0")[0], names, report)

    async def change(self, commit: str) -> Change:
        listed = await self.git("diff", "--numstat", "--no-renames", "-z", f"{commit}^", commit)
        rows = re.findall(r"(\S+)\t(\S+)\t([^\0]+)\0", listed.text)
        added, removed = (sum(int(row[at]) for row in rows if row[at] != "-") for at in (0, 1))
        return Change([row[2] for row in rows], added, removed, sum(row[0] == "-" for row in rows))

    async def has_markers(self, commit: str) -> bool:
        added = await self.git("diff", "-U0", "-G^<{7} ", "--diff-filter=d", f"{commit}^", commit)
        return b"\n+<<<<<<< " in added.output

    async def diff(self, commit: str) -> bytes:
        return (await self.git("-c", "core.quotePath=false", "diff", f"{commit}^", commit)).output

    async def patch(self, commit: str) -> bytes:
        """As `git am` takes it."""
        plain = ("--binary", "--no-signature", "--add-header=Content-Transfer-Encoding: 8bit")
        mail = (await self.git("format-patch", "-1", "--stdout", *plain, commit)).output
        if b"\r" not in mail:
            return mail
        # Otherwise `git am` would take the carriage returns for the mail's own.
        head, _blank, body = mail.partition(b"\n\n")
        return (
            head.replace(b"Encoding: 8bit", b"Encoding: base64")
            + b"\n\n"
            + base64.encodebytes(body)
        )

    async def git(self, *arguments: str, feed: bytes = b"") -> Ran:
        return succeeded(await self._run(*arguments, feed=feed))

    async def _run(self, *arguments: str, feed: bytes = b"", **variables: str) -> Ran:
        environment = {"PATH": os.environ.get("PATH", os.defpath), **UNCONFIGURED, **variables}
        command = ["git", "-C", str(self.path.parent), f"--git-dir={self.path}", *arguments]
        return await programs.run(command, environment, seconds=GIT_SECONDS, feed=feed)
