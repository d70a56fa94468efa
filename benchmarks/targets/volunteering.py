"""How often the agent would speak unasked, and how often from the source that a helper chose.

No model is called, so each figure is for a model that never passes. The rules were tuned on
train/ and on the questions that are not held out.
"""

import statistics
import time

from .. import logs
from . import corpus, search
from .row import Row

MINUTES = 5
PASSAGES = 3


def volunteering(folder, model):
    """`folder` holds the logs. The facts and questions are beside it."""
    passages = corpus.facts(folder.parent)
    texts = {passage.title: passage.text for passage in passages}
    held_out = [each for each in corpus.questions(folder.parent) if corpus.held_out(each[0])]
    asked = [(text, texts[heading]) for text, heading in held_out if _would_follow(text)]
    replays = [Replay(lines, roots) for lines, roots in logs.whole(folder)]
    hours = sum(each.hours for each in replays)
    due = [question for each in replays for question in each.due]
    judged = [had_reply for _text, had_reply in due if had_reply is not None]

    yield _rate(
        f"Questions to the channel, in {hours:.0f} hours", sum(r.asked for r in replays), hours
    )
    yield _rate(f"Of those, taken for unanswered after {MINUTES} minutes", len(due), hours)
    yield _share("Of those that are annotated, in fact answered by then", judged)
    seconds = [taken for each in replays for taken in each.seconds]
    yield Row("Time to follow one line", statistics.mean(seconds))
    for embed in [None] + [model] * bool(model):
        with search.opened(embed) as index:
            index.replace("docs", "faq.md", "1", passages)
            search.settle(index)
            for bar, name in (("sure", "Volunteering"), ("strong", "At a request's bar")):
                name += " with [semantic]" if embed else ""

                def found(text, bar=bar, index=index):
                    hits = index.search(text, ["docs"], **{bar: True})
                    return [hit.passage.text for hit in hits[:PASSAGES]]

                yield _rate(f"{name}: model calls", sum(bool(found(q)) for q, _ in due), hours)
                sources = [(found(text), chosen) for text, chosen in asked]
                spoken = [(ours, chosen) for ours, chosen in sources if ours]
                yield _share(f"{name}: held-out questions taken up", [s for s, _ in sources])
                yield _share("Of those, the helper's fact is first", [s[0] == c for s, c in spoken])
                yield _share(f"Of those, it is among the {PASSAGES}", [c in s for s, c in spoken])
                yield _share(f"{name}: unrelated questions taken up", map(found, search.UNRELATED))


class Replay:
    """Everyone who speaks in the log is taken to be there throughout."""

    def __init__(self, lines, roots):
        self.hours = (lines[-1].at - lines[0].at) / 3600
        self.asked, self.due, self.seconds = 0, [], []
        waiting, nicks = _waiting(), {line.nick.lower() for line in lines}
        for place, line in enumerate(lines):
            # The logs give whole minutes.
            for question in [each for each in waiting.open if line.at - each.at > MINUTES * 60]:
                waiting.close(question)
                asking, *since = lines[question.line : place]
                self.due.append((asking.text, _had_reply(asking, since, roots)))
            start = time.perf_counter()
            waiting.hear(line.nick, line.text, line.at, lambda n: n.lower() in nicks, own=False)
            before = len(waiting.open)
            waiting.consider(line.nick, line.text, line.at, place)
            self.seconds.append(time.perf_counter() - start)
            self.asked += len(waiting.open) - before


def _waiting():
    from limnoria_copilot.knowledge.waiting import Waiting

    return Waiting()


def _would_follow(text):
    waiting = _waiting()
    waiting.consider("asker", text, 0, None)
    return bool(waiting.open)


def _had_reply(asking, since, roots):
    if asking.number not in roots:
        return None
    others = (each for each in since if each.nick != asking.nick)
    return any(roots.get(each.number) == roots[asking.number] for each in others)


def _rate(name, count, hours):
    return Row(name, count / hours, unit="{:.2f} an hour".format, margin=f"{count}")


def _share(name, outcomes):
    outcomes = list(map(bool, outcomes))
    share = statistics.mean(outcomes or [0])
    return Row(name, share, unit=search.percent, margin=f"{sum(outcomes)} of {len(outcomes)}")
