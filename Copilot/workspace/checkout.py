"""The workspace's own repository, as jobs use it. None of its hooks or filters ever runs: a job
may have written the script that one of them names."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..text.plain import one_line
from . import programs
from .changes import listed
from .paths import runs_later, small_file
from .programs import Ran

GIT_SECONDS = 600
_PUSH_SECONDS = 120
# For the largest change and an index. Git stops halfway when the disk is full.
_ROOM_TO_MERGE = 2 * programs.MOST_OUTPUT
_OLDEST_GIT = (2, 38)
_INERT = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "maintenance.auto": "false",
    "gc.auto": "0",
}
_FILTER = re.compile(r"filter\.(.+)\.(?:clean|smudge|process|required)")
_HALFWAY = re.compile(r"unable to (create|unlink|write)|cannot create directory")
_PULL_REQUEST = re.compile(r"^remote:.*?(https?://[^\s@]*(?:pull|merge|compare)[^\s@]*)\s*$", re.M)


class Head(NamedTuple):
    commit: str
    # Empty if it is on none.
    branch: str


class Checkout:
    def __init__(self, path: Path, config: dict[str, str]) -> None:
        self.path = path
        self._config = config
        filters = [key for key in config if _FILTER.fullmatch(key)]
        self._filters = {_FILTER.sub(r"\1", key) for key in filters}
        self._overrides = (_INERT | dict.fromkeys(filters, "")) if config else {}

    @classmethod
    async def open(cls, path: Path) -> "Checkout":
        """Raises Trouble unless it can have jobs."""
        # What it is asked runs nothing, and must show the hooks' real directory.
        bare = cls(path, {})
        version = re.findall(r"\d+", (await bare._git("version")).text)[:2]
        if tuple(map(int, version)) < _OLDEST_GIT:
            raise Trouble(_("Jobs need git %d.%d or later.") % _OLDEST_GIT)
        top = await bare._git("rev-parse", "--show-toplevel")
        if "dubious ownership" in top.said:
            raise Trouble(
                _("The workspace belongs to another user. The owner can set git's safe.directory.")
            )
        if top.status or Path(top.text) != path:
            raise Trouble(
                _(
                    "A job needs a workspace that is the top of a git repository, and this one is "
                    "not. Ask me without delegate, and I work in it directly."
                )
            )
        entries = (await bare._git("config", "--list", "-z")).text.split("\0")
        return cls(path, dict(entry.partition("\n")[::2] for entry in entries))

    @property
    def identity(self) -> tuple[str, str]:
        """The name and address that its commits are made under, as far as it has them."""
        return self._config.get("user.name", ""), self._config.get("user.email", "")

    async def head(self) -> Head:
        found = await self._git("rev-parse", "HEAD", "--abbrev-ref", "HEAD")
        if found.status:
            raise Trouble(
                _("The workspace's repository has no commit yet for a job to start from.")
            )
        commit, branch = found.text.split("\n")
        return Head(commit, "" if branch == "HEAD" else branch)

    async def is_dirty(self) -> bool:
        status = ("status", "--porcelain", "--untracked-files=no", "--ignore-submodules")
        return bool((await self._git("--no-optional-locks", *status)).output)

    async def ignored(self) -> bytes:
        """Its rules that are in no commit."""
        found = await self._git("rev-parse", "--git-path", "info/exclude")
        return small_file(self.path / found.text)

    async def send(self, commit: str, repository: Path, depth: int) -> None:
        """Copies a commit, and some of those before it, into a bare repository."""
        fetch = ("fetch", "--quiet", f"--depth={depth}", "--no-recurse-submodules", "--force")
        into = (f"--git-dir={repository}", "-c", "protocol.version=2")
        succeeded(await self._git(*into, *fetch, str(self.path), f"{commit}:refs/heads/base"))

    async def receive(self, pack: bytes) -> None:
        succeeded(await self._git("unpack-objects", "-q", feed=pack))

    async def refuse_filtered(self, names: Sequence[str]) -> None:
        """Without its filter, a file might be stored unencrypted, or outside LFS."""
        feed = os.fsencode("".join(f"{name}\0" for name in names))
        found = (await self._git("check-attr", "-z", "--stdin", "filter", feed=feed)).text
        rows = re.findall(r"([^\0]+)\0filter\0([^\0]*)\0", found)
        if filtered := [name for name, filter_ in rows if filter_ in self._filters]:
            line = _("I run no git filters, so I can't store these, which need one: %s")
            raise Trouble(line % listed(filtered))

    def running_later(self, names: Sequence[str], commands: str) -> list[str]:
        """Those of its files that git, an editor, CI or one of `commands` would run."""
        hooks = self.path / self._config.get("core.hookspath", ".git/hooks")
        scripts = {os.path.realpath(hook) for hook in hooks.glob("*")}
        words = re.findall(r"[^\s'\"!;&|=]+", " ".join([commands, *self._config.values()]))
        # What the configuration includes is named from where that lies.
        places = (self.path, self.path / ".git")
        scripts |= {os.path.normpath(place / word) for word in words for place in places}
        return [
            name
            for name in names
            if runs_later(name) or str(path := self.path / name) in scripts or hooks in path.parents
        ]

    async def advance(self, head: Head, commit: str) -> None:
        """Moves its branch and files on to a child of `head`, or else changes nothing."""
        if shutil.disk_usage(self.path).free < _ROOM_TO_MERGE:
            raise Trouble(_("Nothing is merged, as the workspace's disk is nearly full."))
        options = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures")
        # In a thread, as nothing may end it halfway.
        merged = await in_thread(
            _run_to_the_end,
            ["git", "-C", str(self.path), "merge", "--quiet", *options, commit],
            self._environment({f"branch.{head.branch}.mergeOptions": ""}),
        )
        if merged.status and (files := re.findall(r"^\t(.+)", merged.said, re.M)):
            line = _("Nothing is merged, as it would overwrite uncommitted work in %s")
            raise Trouble(line % listed(files))
        if merged.status and "index.lock" in merged.said:
            line = _(
                "Nothing is merged, as the workspace has a .git/index.lock. If no git is at work "
                "there, one was killed: remove that file, and merge again."
            )
            raise Trouble(line, detail=merged.said)
        if merged.status and (merged.status < 0 or _HALFWAY.search(merged.said)):
            line = _(
                "Git stopped halfway through the merge, and the bot's log says why. The job is "
                "kept. Put back the files that git has written in the workspace, and merge again."
            )
            raise Trouble(line, detail=merged.said or f"signal {-merged.status}")
        succeeded(merged)

    async def push(self, remote: str, commit: str, branch: str, pushed: str) -> str:
        """Replaces only what was `pushed` before. Returns the link for a pull request, if any."""
        ref = f"refs/heads/{branch}"
        ran = await programs.run(
            [
                *("git", "-C", self.path, "push", "--no-follow-tags", "--no-recurse-submodules"),
                *(f"--force-with-lease={ref}:{pushed}", "--", remote, f"{commit}:{ref}"),
            ],
            self._environment({f"remote.{remote}.mirror": "false"}),
            seconds=_PUSH_SECONDS,
        )
        if ran.status == 0:
            return next(iter(_PULL_REQUEST.findall(ran.said)), "")
        if "stale info" in ran.said and pushed:
            # This succeeds only if the branch is gone, as it is once its pull request is closed.
            return await self.push(remote, commit, branch, "")
        if "stale info" in ran.said:
            line = _("Someone else has changed %s on the remote, so I leave it as it is.") % branch
        elif not {f"remote.{remote}.url", f"remote.{remote}.pushurl"} & self._config.keys():
            line = _("The workspace has no such remote as plugins.Copilot.workspace.remote names.")
        else:
            line = _("The remote did not take the branch. The bot's log says why.")
        raise Trouble(line, detail=ran.said)

    async def _git(self, *arguments: str, feed: bytes = b"") -> Ran:
        command = ["git", "-C", str(self.path), *arguments]
        return await programs.run(command, self._environment({}), seconds=GIT_SECONDS, feed=feed)

    def _environment(self, further: dict[str, str]) -> dict[str, str]:
        overrides = self._overrides | further
        # The owner's, for their credentials, but not for a repository that the bot was started in.
        elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: text for name, text in os.environ.items() if name not in elsewhere}
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, text) in enumerate(overrides.items(), first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": text}
        fixed = {
            "GIT_CONFIG_COUNT": str(first + len(overrides)),
            "GIT_TERMINAL_PROMPT": "0",
            # A partial clone has to fetch what it is to pass on.
            "GIT_NO_LAZY_FETCH": "0",
            "LC_ALL": "C",
        }
        return environment | fixed


def _run_to_the_end(command: list[str], environment: dict[str, str]) -> Ran:
    """Even if the bot dies. Git would die too, as soon as it wrote its progress to a pipe."""
    with tempfile.TemporaryFile() as said:
        status = subprocess.call(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=said,
            stderr=said,
            start_new_session=True,
        )
        said.seek(0)
        return Ran(status, b"", said.read().decode(errors="replace"))


def succeeded(git: Ran) -> Ran:
    if git.status != 0:
        cause = re.search(r"^(?:fatal|error): (.+)", git.said, re.M)
        # Where things are on the bot's machine is for its log.
        words = re.sub(r"(?<![\w.])/[^\s'\":]+/", "…/", cause[1] if cause else git.last_line)
        words = one_line(words, 200) or _("it took too long")
        raise Trouble(_("Git failed: %s") % words, detail=git.said)
    return git
