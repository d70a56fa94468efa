"""A job's private copy of the workspace's repository.

work/      its files, with a .git of its own that is the model's to use or ruin
home/      the home of its setup, commands and check
ledger/    its commits
stage/     the index and objects with which the plugin reads and resets work/, in the jail
state      what the setup was last run on, and what it made
"""

import json
import os
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..text.plain import one_line
from . import git, scratch
from .checkout import GIT_SECONDS, Checkout, succeeded
from .jail import Jail
from .ledger import UNCONFIGURED, Ledger
from .programs import Ran

WORK, HOME = "work", "home"
# Enough for `git log` and `git blame` to be of use, at a bounded size.
_DEPTH = 100
# After a crash, and for what a command has made unreadable.
_UNLOCK = 'rm -f "$GIT_INDEX_FILE.lock"; find . -type d ! -perm -u=rwx -exec chmod u+rwx {} ";"'
_CACHES = b"__pycache__/\n*.pyc\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n.hypothesis/\n"


@dataclass(frozen=True)
class Recipe:
    """What a copy is made from. It can read `readable`, and nothing that is `hidden`."""

    workspace: Path
    setup: str
    readable: tuple[Path, ...]
    hidden: tuple[Path, ...]
    seconds: int


class Copy:
    def __init__(self, root: Path, recipe: Recipe) -> None:
        self.root = root
        self.work, self.home = root / WORK, root / HOME
        self.ledger = Ledger(root / "ledger")
        self._stage, self._state = root / "stage", root / "state"
        self._recipe = recipe
        self._jail = Jail(self.work, self.home, recipe.readable, recipe.hidden)

    async def prepare(self, checkout: Checkout, commit: str) -> None:
        """Brings a copy that no model has touched to `commit`, and runs the setup."""
        if self._saved()[0] == commit:
            return
        for path in (self.work, self.home, self._stage / "objects"):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.home / ".gitconfig").unlink(missing_ok=True)
        git.introduce(self.home)
        await self.ledger.create(commit)
        await self.fetch(checkout, commit)
        made = self._saved()[1]
        self._save("", made)
        await self.move(commit, commit, "copilot/spare")
        if self._recipe.setup:
            ran = await self._jail.run(self._recipe.setup, self._recipe.seconds, network=True)
            if ran.status != 0:
                line = _("plugins.Copilot.workspace.setup %s") % failed(ran)
                raise Trouble(line, detail=ran.said)
            # What it changed in the project's own files is no part of any job.
            listing = f"git read-tree --reset -u {commit} && git ls-files -zo --directory"
            made = [name for name in (await self._git(listing)).text.split("\0") if name]
            made = [name for name in made if "__pycache__" not in name]
        ours = os.fsencode(git.ignoring(map(Path, made)))
        rules = b"\n".join([await checkout.ignored(), _CACHES + ours])
        (self.ledger.path / "info" / "exclude").write_bytes(rules)
        self._save(commit, made)

    async def fetch(self, checkout: Checkout, commit: str) -> None:
        for lock in ("shallow.lock", "refs/heads/base.lock"):
            (self.ledger.path / lock).unlink(missing_ok=True)
        await checkout.send(commit, self.ledger.path, _DEPTH)

    async def move(self, base: str, tree: str, branch: str) -> None:
        """Gives it the files of `tree`, and a new repository whose `branch` is at `base`."""
        await self.restore(tree)
        own = Ledger(self.work / ".git")
        await in_thread(scratch.remove, [own.path])
        await in_thread(shutil.copytree, self.ledger.path, own.path)
        await own.git("config", "core.bare", "false")
        await own.git("update-ref", f"refs/heads/{branch}", base)
        await own.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        shutil.copy2(self._stage / "index", own.path / "index", follow_symlinks=False)

    async def name_branch(self, branch: str) -> None:
        rules = shlex.quote(str(self.ledger.path / "info" / "exclude"))
        script = f"git branch -M {shlex.quote(branch)} && cp {rules} .git/info/exclude"
        succeeded(await self._with_ledger().run(script, GIT_SECONDS))

    async def tree(self, base: str) -> str:
        """Its files as they are now, which this stores in the ledger."""
        script = (
            "git add --all && tree=$(git write-tree) && echo $tree && "
            f"printf '%s\\n' $tree ^{await self.ledger.tree_of(base)} "
            "| git pack-objects --revs --stdout -q"
        )
        tree, _newline, pack = (await self._git(script)).output.partition(b"\n")
        await self.ledger.receive(pack)
        return await self.ledger.tree_of(tree.decode())

    async def restore(self, tree: str) -> None:
        """Leaves only the files of `tree`, and what the setup made."""
        kept = git.ignoring(map(Path, self._saved()[1])).splitlines()
        spared = shlex.join(f"--exclude={rule}" for rule in kept)
        await self._git(f"git read-tree --reset -u {tree} && git clean -ffdxq {spared}")

    async def check(self, command: str) -> Ran:
        return await self._jail.run(command, self._recipe.seconds)

    async def _git(self, script: str) -> Ran:
        """In the jail, because git obeys the configuration of a repository among the files."""
        variables = {
            "GIT_DIR": str(self.ledger.path),
            "GIT_WORK_TREE": str(self.work),
            "GIT_INDEX_FILE": str(self._stage / "index"),
            "GIT_OBJECT_DIRECTORY": str(self._stage / "objects"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": json.dumps(
                str(self.ledger.path / "objects"), ensure_ascii=False
            ),
            "HOME": os.devnull,
        }
        ran = await self._with_ledger().run(
            f"{_UNLOCK}; {script}",
            GIT_SECONDS,
            data=True,
            writable=[self._stage],
            variables=UNCONFIGURED | variables,
        )
        return succeeded(ran)

    def _with_ledger(self) -> Jail:
        return replace(self._jail, readable=[self.ledger.path])

    def _saved(self) -> tuple[str, list[str]]:
        commit, made = json.loads(self._state.read_text()) if self._state.exists() else ("", [])
        return commit, made

    def _save(self, commit: str, made: list[str]) -> None:
        new = self._state.with_suffix(".new")
        new.write_text(json.dumps([commit, made]))
        new.replace(self._state)


def failed(ran: Ran) -> str:
    """How a command of the owner's failed, with the last that it said."""
    how = _("ran out of time") if ran.status is None else _("failed with exit code %d") % ran.status
    return f"{how}: {one_line(ran.last_line, 200)}".removesuffix(": ")
