"""The people on the wire: it has them speak, waits for the bot, and shows the oracle all it did."""

import re
import time

from harness import wait_for

from .oracle import ACTION

# How long a task may look busy before it is taken to be waiting behind one that is parked.
_PARKED_SECONDS = 0.15
_ASKS = r"(\w\d\d) needs @?copilot approve"


class Table:
    def __init__(self, oracle, careless, site, workspaces):
        self.history = []
        # By conversation: the id of each action that has been shown there, and its name.
        self.shown = {}
        self._oracle = oracle
        self._careless = careless
        self._site = site
        self._workspaces = workspaces
        self._read = {}

    @property
    def owner(self):
        """An op in every channel, who stays there."""
        return self._oracle.world.humans[0]

    def say(self, human, place, text):
        self.history.append(f"{place.target} <{human}> {text}")
        human.irc.say(place.target, text)
        return self.settle(place)

    def status(self, place):
        irc = (place.human or self.owner).irc
        # The echo ties the reply to this question.
        token = f"t{time.monotonic_ns()}"
        irc.say(place.target, f"@utilities echo {token} [copilot status]")
        return irc.expect(token, timeout=30).text

    def settle(self, place):
        """Waits until the tasks there are over or parked. Returns the status."""
        self.owner.irc.sync(30)
        start = time.monotonic()

        def settled():
            status = self.status(place)
            if "working (" not in status and not re.search("State: idle.*queue", status):
                return status
            late = time.monotonic() - start > _PARKED_SECONDS
            return status if late and self._is_parked(place) else time.sleep(0.02)

        status = wait_for(settled, timeout=60, explain=lambda: self.status(place))
        self.look()
        return status

    def look(self):
        oracle = self._oracle
        with oracle.lock:
            for human in oracle.world.humans:
                self.listen(human)
            done = [file.name for each in self._workspaces.values() for file in each.iterdir()]
            for name in ACTION.findall(" ".join([*done, *self._site.fetched])):
                oracle.ran(name)

    def listen(self, human):
        heard = human.irc.heard
        for message in heard[self._read.get(human, 0) :]:
            self._oracle.heard(human, message.target, message.text)
            id_, name = re.search(_ASKS, message.text), ACTION.search(message.text)
            if id_ and name and message.text.startswith("\x01"):
                place = self._oracle.actions[name[0]].errand.place
                self.shown.setdefault(place, {})[id_[1]] = name[0]
            if human is self.owner or message.target[0] not in "@#":
                self._note(message)
        self._read[human] = len(heard)

    def _note(self, message):
        if not re.search(r"\bt\d+ State: ", message.text):
            self.history.append(f"    {message.target} <bot> {message.text[:150]}")

    def _is_parked(self, place):
        """Both conversations of a channel wait for its one workspace."""
        name = place.target.lstrip("@")
        sharing = [place._replace(target=each) for each in (name, f"@{name}")]
        return any(
            self._careless.is_holding(each) or "waiting for a" in self.status(each)
            for each in ([place] if place.human else sharing)
        )
