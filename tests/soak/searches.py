"""What there is to find in the docs, the notes and the history, and whether it was found."""

import re
import time
from collections import Counter, defaultdict

_PAGES = 200
# A line may take this long to reach the index.
_INDEX_SECONDS = 5


def write_docs(directory):
    directory.mkdir()
    for page in range(_PAGES):
        text = f"# Widget zorb{page}\n\nThe widget zorb{page} listens on port {7000 + page}.\n"
        (directory / f"zorb{page}.md").write_text(text)
    return directory


class Searches:
    def __init__(self, asks, notes, opted_out, spans):
        self.outcomes = Counter()
        self.problems = defaultdict(list)
        self._notes = notes
        self._opted_out = opted_out
        self._spans = spans
        self._wanted = {}
        self._chatter = defaultdict(list)
        for ask in asks:
            if ask.chatter:
                self._chatter[ask.place].append(ask)

    def query(self, ask):
        """Without anything in particular to find, it is one that matches everywhere."""
        page = ask.number % _PAGES
        if ask.kind == "docs":
            self._wanted[ask] = f"port {7000 + page}", None
            return f"zorb{page}"
        if ask.kind == "notes":
            self._wanted[ask] = self._notes[ask.place], None
            return "motto"
        latest = ask.sent - _INDEX_SECONDS
        said = [each for each in self._chatter[ask.place] if each.sent and each.sent < latest]
        if not said:
            return "passing through"
        earlier = said[ask.number % len(said)]
        self._wanted[ask] = f"{earlier.token}c", earlier
        return f"{earlier.token}c"

    def judge(self, ask, result):
        # A runtime goes on for a moment without the tools and hooks of a bot that has been killed.
        is_orphan = re.search("does not exist|hook errored", result) and self._spans.during(
            ask.sent, time.perf_counter(), ["crash"]
        )
        if ask not in self._wanted or re.search("cut short|The task is over", result) or is_orphan:
            return
        wanted, earlier = self._wanted.pop(ask)
        if wanted in result:
            self.outcomes[f"found in {ask.kind}"] += 1
        elif earlier and earlier.who in self._opted_out:
            self.outcomes["withheld after an opt-out"] += 1
        elif "not indexed yet" in result:
            self.outcomes["told that indexing goes on"] += 1
        elif self._spans.during(ask.sent, time.perf_counter(), ["full disk"]) or (
            earlier
            and self._spans.during(
                earlier.sent, earlier.sent + _INDEX_SECONDS, ["crash", "full disk"]
            )
        ):
            self.outcomes["missed for a kill or a full disk"] += 1
        elif earlier and self._spans.is_joining(earlier.sent):
            self.outcomes["withheld, as said before the channel's modes were known"] += 1
        else:
            self.problems["search missed"].append(f"{wanted} for {ask.token}: {result}")
