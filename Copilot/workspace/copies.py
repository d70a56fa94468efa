"""Hands out copies, keeps one ready for each workspace, and frees the disk of the rest."""

import asyncio
import contextlib
import hashlib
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
# After a setup has failed, it is not tried again unasked for so long.
_REST_SECONDS = 3600


class Copies:
    """`in_use` gives the names of those that jobs have."""

    def __init__(
        self, directory: Path, in_use: Callable[[], Collection[str]], background: Background
    ) -> None:
        self._directory = directory.resolve() / "jobs"
        self._in_use = in_use
        self._background = background
        self._ahead: dict[str, asyncio.Task[None]] = {}
        self._failed: dict[str, float] = {}
        self._lent: set[str] = set()
        self._sweeping = asyncio.Lock()

    def get(self, name: str, recipe: Recipe) -> Copy:
        if not (name and (self._directory / name).is_dir()):
            raise Trouble(_("That job's copy is gone from my disk. Discard it, and ask again."))
        return Copy(self._directory / name, recipe)

    async def take(self, recipe: Recipe, checkout: Checkout, commit: str) -> Copy:
        """A prepared copy of `commit`. Give it to a job at once."""
        if ahead := self._ahead.get(_key(recipe)):
            await asyncio.wait([ahead])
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

        async def prepare() -> None:
            try:
                checkout = await Checkout.open(recipe.workspace)
                commit = (await checkout.head()).commit
                _keep(await self._prepared(recipe, checkout, commit), recipe)
            except (Trouble, OSError):
                # A job or doctor will meet it again, and has someone to tell.
                self._failed[key] = time.monotonic()
            finally:
                del self._ahead[key]

        rested = time.monotonic() - self._failed.get(key, -float("inf")) > _REST_SECONDS
        if rested and key not in self._ahead:
            self._ahead[key] = self._background.start(prepare())

    async def sweep(self) -> None:
        async with self._sweeping:
            wanted = {*self._in_use(), *self._lent, *self._spares().values()}
            if rest := [path for path in self._directory.glob("*") if path.name not in wanted]:
                await in_thread(scratch.remove, rest)

    def close(self) -> None:
        for task in self._ahead.values():
            task.cancel()

    async def _prepared(self, recipe: Recipe, checkout: Checkout, commit: str) -> Copy:
        self._directory.mkdir(mode=0o700, exist_ok=True)
        name = self._spares().get(_key(recipe))
        # A copy never moves, as a virtualenv holds its own path.
        root = self._directory / (name or tempfile.mkdtemp(prefix="", dir=self._directory))
        (root / _SPARE).unlink(missing_ok=True)
        copy = Copy(root, recipe)
        with self._lending(root):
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
        marks = sorted(self._directory.glob(f"*/{_SPARE}"))
        fresh = (mark for mark in marks if time.time() - mark.stat().st_mtime < KEPT_SECONDS)
        return {mark.read_text(): mark.parent.name for mark in fresh}


def _keep(copy: Copy, recipe: Recipe) -> None:
    (copy.root / _SPARE).write_text(_key(recipe))


def _key(recipe: Recipe) -> str:
    made_from = (recipe.workspace, recipe.setup, recipe.readable)
    return hashlib.sha256(ascii(made_from).encode()).hexdigest()
