"""The conversations that are at hand. It lets go of their threads as they fall idle."""

from collections import OrderedDict
from collections.abc import Callable

from ..core.audience import Voices
from ..core.clock import Clock
from ..core.request import ConversationId, ThreadId
from ..store.threads import Threads
from .conversation import Conversation
from .thread import Thread

# After so long without a request a session is disconnected, and a thread in a channel ends.
IDLE_SECONDS = 600.0
THREAD_SECONDS = 1800.0
# Each connected session costs the runtime a thread, four descriptors and some memory.
_MOST_SESSIONS = 48


class Conversations:
    """`new` is given what to call whenever a thread has nothing left to do."""

    def __init__(
        self,
        new: Callable[[Callable[[ThreadId], None]], Conversation],
        records: Threads,
        clock: Clock,
    ) -> None:
        self._new = new
        self._records = records
        self._clock = clock
        self._at_hand: dict[ConversationId, Conversation] = {}
        # The threads that have a session connected, least recently used first.
        self._warm: OrderedDict[Thread, float] = OrderedDict()

    def open(self, id_: ConversationId) -> Conversation:
        if id_ not in self._at_hand:
            self._at_hand[id_] = self._new(self._rested)
        return self._at_hand[id_]

    def find(self, id_: ThreadId) -> Thread | None:
        conversation = self._at_hand.get(id_.conversation)
        return conversation.threads.get(id_) if conversation else None

    def threads(self, where: Callable[[ConversationId], bool] = lambda id_: True) -> list[Thread]:
        chosen = (each for id_, each in self._at_hand.items() if where(id_))
        return [thread for each in chosen for thread in each.threads.values()]

    def end_threads(self, conversation: ConversationId) -> None:
        """Each one in this channel, once it has done what it was asked."""
        self._end_stored(0, conversation)
        for thread in self.threads(conversation.__eq__):
            thread.end()

    def end_holding(self, unwanted: Callable[[Voices], bool]) -> None:
        """Each thread in a channel that has read the words of such people."""
        for id_ in self._records.idle(0):
            if not unwanted(self._records.get(id_).voices):
                continue
            if thread := self.find(id_):
                thread.end()
            else:
                self._records.end(id_)

    def tidy(self) -> None:
        now = self._clock.time()
        for thread, used in list(self._warm.items()):
            if now - used > IDLE_SECONDS:
                del self._warm[thread]
                thread.cool()
        self._at_hand = {id_: each for id_, each in self._at_hand.items() if not each.is_idle}
        self._end_stored(THREAD_SECONDS)

    def _rested(self, id_: ThreadId) -> None:
        threads = self._at_hand[id_.conversation].threads
        thread = threads[id_]
        self._warm.pop(thread, None)
        if thread.connected:
            self._warm[thread] = self._clock.time()
            while len(self._warm) > _MOST_SESSIONS:
                self._warm.popitem(last=False)[0].cool()
        else:
            threads.pop(id_).leave()

    def _end_stored(self, idle_seconds: float, conversation: ConversationId | None = None) -> None:
        for id_ in self._records.idle(idle_seconds, conversation):
            if not self.find(id_):
                self._records.end(id_)
