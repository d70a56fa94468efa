"""Reads and resets the files of a job's copy. All of it runs in the jail, because git obeys the
configuration of a repository among the files, and any of them may be a link."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..text.plain import visible
from .checkout import GIT_SECONDS, succeeded
from .jail import Jail
from .ledger import UNCONFIGURED, Ledger
from .programs import MOST_OUTPUT, Ran

_LINK, _SUBMODULE = "120000", "160000"
_RAW = re.compile(r":(\d+) (\d+) (\w+) \w+ (\w)\0([^\0]+)\0")
# After a crash, and for what a command has made unreadable.
_UNLOCK = (
    'rm -f "$GIT_INDEX_FILE.lock"; '
    'find . -type d ! -perm -u=rwx -exec chmod u+rwx {} ";" 2>/dev/null'
)
# No commit holds a change in one, so no check may see it.
_RESET_SUBMODULES = f"""\
git ls-files -zs | sed -zn '/^{_SUBMODULE}/p' | while read -rd '' _ id _ path; do
    if [ -e "$path/.git" ]; then env -i PATH="$PATH" git -C "$path" reset -q --hard $id || true
    else rm -rf -- "$path" && mkdir -p -- "$path"; fi
done"""


class _Row(NamedTuple):
    """Of `git diff --raw`: a file's mode before and now, its earlier id, and its kind of change."""

    before: str
    mode: str
    id: str
    how: str
    name: str


class Worktree:
    """`stage` holds its index and new objects. What a setup `made` is given as names: of files, of
    directories that git ignores, with a slash, and of empty ones, with a slash and a dot."""

    def __init__(self, jail: Jail, ledger: Ledger, stage: Path) -> None:
        self.index = stage / "index"
        self._jail = jail
        self._ledger = ledger
        self._stage = stage
        self._root = jail.directory

    async def write(self, tree: str) -> None:
        """Gives it the files of `tree`, beside those that are not in its index."""
        await self._run(f"{_UNLOCK}; git read-tree --reset -u {tree}")

    async def read(self, base: str, made: Collection[str]) -> str:
        """Stores its files in the ledger, but for those ignored or `made`. Returns their tree."""
        compare = "git diff --raw -z --no-abbrev --no-renames --ignore-submodules=dirty"
        # From `base`, as a file that an earlier round added may be ignored by now.
        listed = await self._run(f"{_UNLOCK}; git read-tree --reset {base} && {compare}")
        rows = [_Row(*row) for row in _RAW.findall(listed.text)]
        gone = [row.name for row in rows if row.how == "D" or row.mode == _SUBMODULE != row.before]
        if gone:
            await self._run("git update-index --force-remove -z --stdin", gone)
        rows = [row for row in rows if row.how != "D" and row.mode != _SUBMODULE]
        changed = {row.name for row in rows} | set(await self._new(made))
        await in_thread(self._refuse_huge, changed)
        changed -= await self._untouched(rows)
        script = (
            "git update-index --add --replace -z --stdin && tree=$(git write-tree) && echo $tree "
            f"&& printf '%s\\n' $tree ^{base}^{{tree}} | git pack-objects --revs --stdout -q"
        )
        tree, _newline, pack = (await self._run(script, sorted(changed))).output.partition(b"\n")
        await self._ledger.receive(pack)
        return await self._ledger.tree_of(tree.decode())

    async def tidy(self, made: Collection[str]) -> None:
        """Leaves only what was last read or written, and what is `made`."""
        untracked = await self.untracked()
        litter = await in_thread(lambda: list(self._litter(untracked, made)))
        await self._run(f"xargs -0r rm -rf -- && {_RESET_SUBMODULES}", litter)

    async def untracked(self) -> list[str]:
        """A directory stands for all that is in it."""
        return await self._list("git ls-files -zo --directory")

    async def made(self) -> list[str]:
        """All that is untracked now."""
        names = await self._list(
            "git status -z --no-renames --ignore-submodules -uall --ignored=matching "
            "| sed -zn 's/^[?!][?!] //p' && "
            r"find . -name .git -prune -o -type d -empty -printf '%P/.\0'"
        )
        # Python would run what a command left there in the place of the source.
        return [name for name in names if "__pycache__" not in name]

    async def _new(self, made: Collection[str]) -> list[str]:
        while True:
            names = await self._list("git ls-files -zo --exclude-standard")
            new = [name for name in names if not _is_among(name, made)]
            # Tools that start a project make it a repository, whose files git would leave out.
            if not (inner := [f"{name}.git" for name in new if name.endswith("/")]):
                return new
            await self._run("xargs -0 rm -rf --", inner)

    async def _untouched(self, rows: list[_Row]) -> set[str]:
        """Git takes a file for changed if it was committed with other line ends than it should."""
        files = [row for row in rows if row.before == row.mode != _LINK]
        hashing = "xargs -0r git hash-object --no-filters --"
        ids = (await self._run(hashing, (row.name for row in files))).text.split()
        return {row.name for row, id_ in zip(files, ids, strict=True) if row.id == id_}

    def _refuse_huge(self, names: set[str]) -> None:
        sizes = {name: (self._root / name).lstat().st_size for name in names}
        if sum(sizes.values()) > MOST_OUTPUT:
            line = _("The changed files come to over %d MB. The largest is %s")
            raise Trouble(line % (MOST_OUTPUT // 10**6, visible(max(names, key=sizes.__getitem__))))

    def _litter(self, untracked: list[str], made: Collection[str]) -> Iterator[str]:
        holders = {directory for name in made for directory in _directories(name)}
        while untracked:
            if _is_among(name := untracked.pop(), made):
                continue
            if name in holders:
                with os.scandir(self._root / name) as entries:
                    untracked += (
                        name + each.name + "/" * each.is_dir(follow_symlinks=False)
                        for each in entries
                    )
            else:
                yield name

    async def _list(self, script: str) -> list[str]:
        return (await self._run(script)).text.split("\0")[:-1]

    async def _run(self, script: str, names: Iterable[str] = ()) -> Ran:
        variables = {
            "GIT_DIR": str(self._ledger.path),
            "GIT_WORK_TREE": str(self._root),
            "GIT_INDEX_FILE": str(self.index),
            "GIT_OBJECT_DIRECTORY": str(self._stage / "objects"),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": json.dumps(
                str(self._ledger.path / "objects"), ensure_ascii=False
            ),
            "HOME": os.devnull,
        }
        ran = await self._jail.run(
            f"set -o pipefail; {script}",
            GIT_SECONDS,
            data=True,
            feed=os.fsencode("".join(f"{name}\0" for name in names)),
            writable=[self._stage],
            variables=UNCONFIGURED | variables,
        )
        return succeeded(ran)


def _is_among(name: str, made: Collection[str]) -> bool:
    return name in made or any(directory in made for directory in _directories(name))


def _directories(name: str) -> Iterator[str]:
    return (name[: slash.end()] for slash in re.finditer("/", name))
