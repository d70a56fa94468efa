"""Takes a task's change back. A file is taken back whole, or else left as it is."""

import contextlib
import stat
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from . import git, hunks, tree
from .journal import Change, Journal, Step
from .mirror import content_id
from .tree import Entry


class Undone(NamedTuple):
    """The files that were taken back, and for each reason those that were not."""

    files: list[str]
    changed_since: list[str]
    unrecorded: list[str]
    # The task moved them into place, or they belong to a repository that it made.
    irreplaceable: list[str]
    unwritable: list[str]


def undo(journal: Journal, change: Change) -> Undone:
    pending: dict[str, list[Step]] = defaultdict(list)
    for step in change.steps:
        if not step.undone:
            pending[step.name].append(step)
    result = Undone([], [], [], [], [])
    has_copy = _copies(journal, change)

    def attempt(name: str) -> list[str]:
        """Returns the list that the name belongs in."""
        steps = pending[name]
        if any(None in (step.old.id, step.new.id) for step in steps):
            return result.unrecorded
        now = tree.look(journal.workspace, name)
        if (wanted := _without(journal, steps, now)) is None:
            return result.changed_since
        if wanted != now:
            if not wanted.mode and (_is_repositorys(name) or not has_copy(steps[0])):
                return result.irreplaceable
            tree.replace(journal.workspace, name, now, wanted)
        return result.files

    # What the task made goes from the inside out, then what it removed comes back from the
    # outside in. What it moved goes last, once it is in its old place again.
    outcomes: dict[str, list[str]] = {}
    moved = {name for name, steps in pending.items() if steps[0].moved and not steps[0].old.mode}
    for reverse, spared in ((True, moved), (False, moved), (True, set())):
        for name in sorted(pending.keys() - spared, reverse=reverse):
            outcomes[name] = result.unwritable
            with contextlib.suppress(OSError):
                outcomes[name] = attempt(name)
            if outcomes[name] is result.files:
                journal.mark_undone(change.task, name)
                del pending[name]
    for name in change.files:
        outcomes.get(name, []).append(name)
    return result


def _without(journal: Journal, steps: list[Step], now: Entry) -> Entry | None:
    """What would be there without those steps, or None if others have built on them."""
    for step in reversed(steps):
        old, new = journal.mirror.entry(step.old), journal.mirror.entry(step.new)
        if now in (old, new):
            now = old
            continue
        if now.content is None or not all(stat.S_ISREG(each.mode) for each in (old, new, now)):
            return None
        content = hunks.merged(new.content or b"", old.content or b"", now.content)
        if content is None:
            return None
        now = Entry(old.mode if now.mode == new.mode else now.mode, content)
    return now


def _copies(journal: Journal, change: Change) -> Callable[[Step], bool]:
    """Tells whether a file may go: the task wrote it, or the workspace has it elsewhere too."""

    @cache
    def places() -> dict[str | None, list[str]]:
        made = {step.name for step in change.steps if not step.old.mode}
        found = defaultdict(list)
        for name, id_ in (
            *((each.name, each.old.id) for each in change.steps),
            *journal.mirror.files(),
        ):
            if name not in made:
                found[id_].append(name)
        return found

    def has_copy(step: Step) -> bool:
        if not step.moved:
            return True
        found = (tree.look(journal.workspace, name).content for name in places()[step.moved])
        return any(each is not None and content_id(each) == step.moved for each in found)

    return has_copy


def _is_repositorys(name: str) -> bool:
    """Without its configuration, the rest of a repository would be of no use."""
    path = PurePosixPath(name)
    return path.name in git.CONFIGS and any(part.endswith(".git") for part in path.parent.parts)
