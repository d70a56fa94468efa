"""What looking for passages adds to the time from a mention to the model's request."""

import random
import statistics
import time

from harness.talk import idle

from .. import contenders
from ..measure import medians, settle
from . import corpus
from .row import Row

PAGES, SECTIONS = 5000, 5
QUESTIONS = 60
MOST_SECONDS = 0.015


def added(folder):
    said = [line for _path, lines in corpus.logs(folder.parent) for line in lines.values()]
    chance = random.Random(0)
    pages = [_markdown(corpus.page(said, chance, SECTIONS)) for _ in range(PAGES)]
    questions = [text for text, _heading in corpus.questions(folder.parent) if text[-1] != ":"]
    with (
        contenders.documents(pages) as settings,
        contenders.plugin() as without,
        contenders.plugin(settings=settings) as ours,
    ):
        contenders.wait_indexed(_doctor(ours.owner), PAGES)
        settle(ours.pid)
        rounds = [
            [_to_the_model(each, f"asker{number}", question) for each in (ours, without)]
            for number, question in enumerate(chance.sample(questions, QUESTIONS))
        ]
        helped = sum("Passages that may help" in each.last_user for each in ours.model.requests)
    assert helped, "No request had passages"
    seconds, plain = medians(rounds)
    # Questions differ in what they cost, so the difference is taken for each.
    extras = [indexed - bare for indexed, bare in rounds]
    extra, slow = statistics.median(extras), statistics.quantiles(extras, n=20)[-1]
    yield Row(
        f"Mention to the model's request, with {PAGES:,} pages",
        seconds,
        reference=("no docs", plain),
        target=f"at most that + {MOST_SECONDS * 1000:.0f} ms",
        met=extra <= MOST_SECONDS,
        margin=f"{extra * 1000:+.1f} ms; 95th percentile {slow * 1000:+.1f} ms",
    )


def _doctor(owner):
    def line():
        owner.say("bot", "copilot doctor #chan")
        docs = owner.expect(" docs: ", timeout=60)
        owner.expect("Done: ", timeout=60)
        return docs.text

    return line


def _markdown(passages):
    return "".join(f"## {passage.title}\n\n{passage.text}\n\n" for passage in passages)


def _to_the_model(contender, nick, question):
    """In a warm thread of its own, so that no history differs between the bots."""
    person, model = contender.bot.person(nick), contender.model
    for text in ("hello", question):
        time.sleep(0.05)
        before = len(model.requests)
        asked = person.send(f"PRIVMSG #chan :bot: {text}")
        person.expect(f"{nick}: OK")
        idle(person)
    person.quit()
    return model.requests[before].time - asked
