"""Removes the files of the sessions that are marked as doomed."""

from pathlib import Path

from ..core.errors import Trouble
from ..core.log import Log
from ..core.request import ConversationId
from ..core.settings import RuntimeAddress
from ..runtime.pool import Runtimes
from ..store.threads import Threads

_HERE = RuntimeAddress("")


class Sweeper:
    def __init__(self, records: Threads, runtimes: Runtimes, log: Log) -> None:
        self._records = records
        self._runtimes = runtimes
        self._log = log

    async def sweep(
        self, current: RuntimeAddress = _HERE, conversation: ConversationId | None = None
    ) -> bool:
        """Returns whether none is left, of one conversation or of all."""
        clean = True
        for session, location in self._records.doomed(conversation):
            address = self._runtimes.address_of(location, current)
            is_local = not location or Path(location).is_absolute()
            # An external runtime's token is known only once a request has named that runtime.
            if not (conversation or is_local or address.token):
                clean = False
                continue
            try:
                await self._runtimes.erase(address, session)
            except Trouble as trouble:
                self._log.warning(f"A session is not erased yet: {trouble} {trouble.detail}")
                clean = False
            else:
                self._records.erased(session)
        return clean
