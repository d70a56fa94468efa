"""What doctor says of the docs and the search index."""

from collections.abc import Iterator

from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request
from ..knowledge.docs.progress import Progress, State
from ..knowledge.library import Library
from ..text.plain import one_line

_MOST_NAMED = 5


async def docs(library: Library, source: str) -> str:
    progress = library.docs.progress(source)
    counts = _("%s passages from %s documents") % (
        f"{progress.passages:,}",
        f"{progress.documents:,}",
    )
    if progress.state is State.INDEXING:
        found = _("%s is being read: %s so far.") % (source, counts)
    else:
        found = f"{source}: {counts}."
    if problems := " ".join(_problems(progress)):
        raise Trouble(f"{found} {problems}")
    return found


async def index(library: Library, request: Request) -> str:
    meanings = library.index.meanings
    if trouble := await library.catch_up() or (meanings and meanings.fault):
        raise trouble
    counts = await in_thread(library.counts, request)
    listed = ", ".join(f"{source} {count:,}" for source, count in counts.items() if count)
    if not listed:
        return ""
    if meanings is None:
        return _("%s, found by their words") % listed
    how = _("by words and meaning") if meanings.settled else _("by words, and soon by meaning")
    return _("%s, found %s") % (listed, how)


def _problems(progress: Progress) -> Iterator[str]:
    yield from filter(None, (progress.trouble, progress.limit))
    if progress.unreadable:
        named = [f"{one_line(name, 80)} ({why})" for name, why in progress.unreadable[:_MOST_NAMED]]
        if more := progress.unreadable_count - len(named):
            named.append(_("and %d more") % more)
        yield _("I can't read: %s.") % ", ".join(named)
