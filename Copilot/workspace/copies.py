"""Hands out copies, keeps one ready for each workspace, and frees the disk of the rest."""

import asyncio
import contextlib
import hashlib
import os
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from pathlib import Path

from ..core.background import Background, in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import KEPT_SECONDS
from . import scratch
from .checkout import Checkout
from .copy import Copy, Recipe

# A spare copy has a file of this name, which says what recipe it is of.
_SPARE = "spare"
# Channels may share a workspace and not its setup, but most further spares are of an old one.
_MOST_SPARES = 2
# After a setup has failed, it is not tried again unasked for so long.
_REST_SECONDS = 3600
# Of setups, and of checks. More would only make each of them slower, and run out of time.
AT_ONCE = max(os.cpu_count() or 1, 2)


class Copies:
    """`in_use` gives the names of those that jobs have."""

    def __init__(
        self, directory: Path, in_use: Callable[[], Collection[str]], background: Background
    ) -> None:
        self._directory = (directory / "jobs").resolve()
        self._in_use = in_use
        self._background = background
        self._ahead: dict[str, asyncio.Task[Trouble | None]] = {}
        self._failed: dict[str, float] = {}
        self._lent: set[str] = set()
        self._sweeping = asyncio.Lock()
        self._preparing = asyncio.Semaphore(AT_ONCE)

    def get(self, name: str, recipe: Recipe) -> Copy:
        if not (name and (self._directory / name).is_dir()):
            raise Trouble(_("That job's copy is gone from my disk. Discard it, and ask again."))
        return Copy(self._directory / name, recipe)

    async def take(self, recipe: Recipe, checkout: Checkout, commit: str) -> Copy:
        """A prepared copy of `commit`. Give it to a job at once."""
        ahead = self._ahead.get(_key(recipe))
        if ahead and (trouble := await asyncio.shield(ahead)):
            raise trouble
        return await self._prepared(recipe, checkout, commit)

    @contextlib.asynccontextmanager
    async def borrow(self, recipe: Recipe, checkout: Checkout, commit: str) -> AsyncIterator[Copy]:
        """Afterwards it is a spare again, unless something went wrong."""
        copy = await self.take(recipe, checkout, commit)
        with self._lending(copy.root):
            yield copy
        _keep(copy, recipe)

    def prepare_ahead(self, recipe: Recipe) -> None:
        key = _key(recipe)

        async def prepare() -> Trouble | None:
            try:
                checkout = await Checkout.open(recipe.workspace)
                commit = (await checkout.head()).commit
                _keep(await self._prepared(recipe, checkout, commit), recipe)
            except (Trouble, OSError) as error:
                # A job or doctor will meet it, and has someone to tell.
                self._failed[key] = time.monotonic()
                return error if isinstance(error, Trouble) else None
            finally:
                del self._ahead[key]
            return None

        rested = time.monotonic() - self._failed.get(key, -float("inf")) > _REST_SECONDS
        if rested and key not in self._ahead:
            self._ahead[key] = self._background.start(prepare())

    async def sweep(self) -> None:
        async with self._sweeping:
            wanted = {*self._in_use(), *self._lent, *self._spares().values()}
            if rest := [path for path in self._directory.glob("*") if path.name not in wanted]:
                for path in rest:
                    # So that nobody takes it meanwhile.
                    with contextlib.suppress(OSError):
                        (path / _SPARE).unlink()
                await in_thread(scratch.remove, rest)

    def close(self) -> None:
        for task in self._ahead.values():
            task.cancel()

    async def _prepared(self, recipe: Recipe, checkout: Checkout, commit: str) -> Copy:
        self._directory.mkdir(mode=0o700, exist_ok=True)
        if name := self._spares().get(_key(recipe)):
            (self._directory / name / _SPARE).unlink()
            # Not every setup can run twice in one place.
            with contextlib.suppress(Trouble):
                return await self._prepare(self._directory / name, recipe, checkout, commit)
        # A copy never moves, as a virtualenv holds its own path.
        root = Path(tempfile.mkdtemp(prefix="", dir=self._directory))
        return await self._prepare(root, recipe, checkout, commit)

    async def _prepare(self, root: Path, recipe: Recipe, checkout: Checkout, commit: str) -> Copy:
        copy = Copy(root, recipe)
        if not copy.is_prepared(commit):
            with self._lending(root):
                async with self._preparing:
                    await copy.prepare(checkout, commit)
        self._failed.pop(_key(recipe), None)
        return copy

    @contextlib.contextmanager
    def _lending(self, root: Path) -> Iterator[None]:
        self._lent.add(root.name)
        try:
            yield
        finally:
            self._lent.remove(root.name)

    def _spares(self) -> dict[str, str]:
        """The name of one for each recipe."""
        made = {mark: mark.stat().st_mtime for mark in self._directory.glob(f"*/{_SPARE}")}
        spares: dict[str, str] = {}
        for mark in sorted(made, key=made.__getitem__, reverse=True):
            key = mark.read_text()
            alike = sum(each.split()[:1] == key.split()[:1] for each in spares)
            if alike < _MOST_SPARES and time.time() - made[mark] < KEPT_SECONDS:
                spares.setdefault(key, mark.parent.name)
        return spares


def _keep(copy: Copy, recipe: Recipe) -> None:
    (copy.root / _SPARE).write_text(_key(recipe))


def _key(recipe: Recipe) -> str:
    """Its first word stands for the workspace."""
    parts = (recipe.workspace, (recipe.setup, recipe.readable))
    return " ".join(hashlib.sha256(ascii(part).encode()).hexdigest() for part in parts)
