"""A job's private copy of the workspace's repository.

work/      its files, with a .git of its own that is the model's to use or ruin
home/      the home of its setup, commands and check
ledger/    its commits
stage/     the index and objects with which the plugin reads and resets work/, in the jail
state      what the setup was last run on, and what it made
"""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _
from ..text.plain import one_line
from . import git
from .checkout import GIT_SECONDS, Checkout, succeeded
from .jail import Jail
from .ledger import UNCONFIGURED, Ledger
from .programs import Ran
from .worktree import Worktree

WORK, HOME = "work", "home"
# Enough for `git log` and `git blame` to be of use, at a bounded size.
_DEPTH = 100
_CACHES = b"__pycache__/\n*.pyc\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n.hypothesis/\n"
# The submodules that a setup has fetched stay.
_NEW_REPOSITORY = """\
[ -d .git ] && [ ! -L .git ] || { rm -f .git; mkdir .git; }
find .git -mindepth 1 -maxdepth 1 ! -name modules -exec rm -rf {} +
cp -r "$ledger"/. .git
cp -p "$index" .git/index
git config core.bare false
git symbolic-ref HEAD "refs/heads/$branch"
git update-ref HEAD $base
[ $tree = $base ] || git read-tree --reset HEAD"""
_IGNORE = 'cat "$ledger"/info/{exclude,made} > .git/info/exclude'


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
        # The copies may have been moved out of the bot's data, to a larger disk.
        hidden = (*recipe.hidden, root.parent)
        self._jail = Jail(self.work, self.home, recipe.readable, hidden)
        self._for_git = replace(self._jail, readable=[self.ledger.path, self._stage])
        self._files = Worktree(self._for_git, self.ledger, self._stage)

    def is_prepared(self, commit: str) -> bool:
        return self._saved()[0] == commit

    async def prepare(self, checkout: Checkout, commit: str) -> None:
        """Brings a copy that no model has touched to `commit`, and runs the setup."""
        for path in (self.work, self.home, self._stage / "objects"):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.home / ".gitconfig").unlink(missing_ok=True)
        git.introduce(self.home)
        await self.ledger.create(commit)
        await self.fetch(checkout, commit)
        rules = self.ledger.path / "info"
        (rules / "exclude").write_bytes(b"\n".join([await checkout.ignored(), _CACHES]))
        (rules / "made").write_bytes(b"")
        await self.move(commit, commit, "copilot/spare")
        made = []
        if self._recipe.setup:
            ran = await self._jail.run(self._recipe.setup, self._recipe.seconds, network=True)
            if ran.status != 0:
                line = _("plugins.Copilot.workspace.setup %s") % failed(ran)
                raise Trouble(line, detail=ran.said)
            # What it changed in the project's own files is no part of any job.
            await self._files.write(commit)
            made = await self._files.made()
            # The model's `git status` is not to list them either.
            untracked = map(Path, await self._files.untracked())
            (rules / "made").write_bytes(os.fsencode(git.ignoring(untracked)))
        self._state.write_text(json.dumps([commit, made]))

    async def fetch(self, checkout: Checkout, commit: str) -> None:
        for lock in ("shallow.lock", "refs/heads/base.lock"):
            (self.ledger.path / lock).unlink(missing_ok=True)
        await checkout.send(commit, self.ledger.path, _DEPTH)

    async def move(self, base: str, tree: str, branch: str) -> None:
        """Gives it the files of `tree`, and a new repository whose `branch` is at `base`."""
        await self.restore(tree)
        await self._in_repository(_NEW_REPOSITORY, base=base, tree=tree, branch=branch)

    async def name_branch(self, branch: str) -> None:
        await self._in_repository('git branch -M "$branch"', branch=branch)

    async def tree(self, base: str) -> str:
        """Its files as they are now, which this stores in the ledger."""
        return await self._files.read(base, self._saved()[1])

    async def tidy(self) -> None:
        """Leaves only the files of the last `tree`, and what the setup made."""
        await self._files.tidy(self._saved()[1])

    async def restore(self, tree: str) -> None:
        await self._files.write(tree)
        await self.tidy()

    async def check(self, command: str) -> Ran:
        return await self._jail.run(command, self._recipe.seconds)

    async def _in_repository(self, script: str, **words: str) -> None:
        words |= {"ledger": str(self.ledger.path), "index": str(self._files.index)}
        script = f"set -e\n{script}\n{_IGNORE}"
        succeeded(await self._for_git.run(script, GIT_SECONDS, variables=UNCONFIGURED | words))

    def _saved(self) -> tuple[str, set[str]]:
        commit, made = json.loads(self._state.read_text()) if self._state.exists() else ("", [])
        return commit, set(made)


def failed(ran: Ran) -> str:
    """How a command of the owner's failed, with the last that it said."""
    how = _("ran out of time") if ran.status is None else _("failed with exit code %d") % ran.status
    return f"{how}: {one_line(ran.last_line, 200)}".removesuffix(": ")
