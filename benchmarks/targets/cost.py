"""The bytes that go to the provider while the askers of real logs put their questions to a bot."""

import json
import re
import time
from collections import Counter
from dataclasses import replace

from harness import ScriptedIrcd
from harness.talk import settled

from .. import contenders, logs
from ..units import byte_count
from .row import Row

MOST = 8000
ANSWER_BYTES = 300
# As long as the plugin asks a summary to be.
SUMMARY = "word " * 300
# Someone who keeps answering the bot within two seconds is taken for another bot.
HUMAN_SECONDS, QUICK_ROUNDS = 2.1, 4
_SECTIONS = {
    "Your latest exchanges here": "exchanges",
    "Background from the channel": "background",
    "Passages that may help": "passages",
}
_TURNS, _REST, _ASIDE = "the thread's turns", "the request and the rest", "summaries and the judge"
PARTS = ("instructions", "tools", _TURNS, *_SECTIONS.values(), _REST, _ASIDE)


def plain(folder):
    yield from _rows("Bytes to the provider per answer", *_replay(folder))


def with_docs(folder):
    faq = (folder.parent / "faq.md").read_text()
    yield from _rows("The same with an FAQ as `docs`", *_replay(folder, faq))


def every_line(folder):
    """Harder than the target: each "ok" and "thanks" is a request too."""
    row, *_parts = _rows("The same for every line", *_replay(folder, every_line=True))
    yield replace(row, target="", met=None)


def _rows(workload, askers, requests):
    mean = sum(request.size for request in requests) / len(askers)
    yield Row(
        f"{workload}, {len(askers)} requests of {len(set(askers))} people",
        round(mean),
        unit=byte_count,
        target=f"at most {MOST:,} B",
        met=mean <= MOST,
    )
    parts = sum(map(_parts, requests), Counter())
    for name in PARTS:
        yield Row(f"Of that: {name}", round(parts[name] / len(askers)), unit=byte_count)


def _replay(folder, faq="", *, every_line=False):
    """The logs follow each other in one channel. No time passes, so no thread ends by idling."""
    lines = list(logs.replay(folder, every_line=every_line))
    with (
        ScriptedIrcd(members=sorted({"owner", *map(_nick, lines)})) as ircd,
        contenders.scripted_model() as model,
        contenders.documents([faq] if faq else []) as settings,
        contenders.limnoria(ircd, model, settings) as bot,
    ):
        model.when(lambda request: "Keep it under 300 words" in request.last_user, SUMMARY)
        ircd.expect("An AI model")
        if faq:
            contenders.wait_indexed(lambda: _doctor(ircd), 1)
            # Its call of the model is no part of an answer.
            model.requests.clear()
        askers, streak = [], 0
        for at, said in enumerate(lines):
            streak = streak * (_nick(said) == _nick(lines[at - 1])) + said.is_request
            if not said.is_request:
                # Without its "@", a line is no command of the bot's.
                ircd.send(_privmsg(said, said.text.lstrip("@") or "."))
                continue
            time.sleep(HUMAN_SECONDS * (streak > QUICK_ROUNDS))
            model.default = f"{_answer(said, lines[at:])} (answer {at})."
            ircd.send(_privmsg(said, f"bot: {said.text}"))
            ircd.expect(rf"\(answer {at}\)", timeout=60)
            settled(bot)
            askers.append(said.nick)
        return askers, model.requests


def _doctor(ircd):
    ircd.send(":owner!owner@people.test PRIVMSG bot :copilot doctor #chan")
    docs = ircd.expect(" docs: ", timeout=60)
    ircd.expect("Done: ", timeout=60)
    return docs.text


def _nick(said):
    """Logs have people who are called "bot", and nicks that no server of today allows."""
    return re.sub(r"[^\w\[\]\\`^{|}-]|(?<=^bot)$", "_", said.nick)


def _privmsg(said, text):
    nick = _nick(said)
    return f":{nick}!user@{nick.encode().hex()}.test PRIVMSG #chan :{text}"


def _answer(question, following):
    """In the words that others said next, so that later questions match it as they really would."""
    text = " ".join(said.text for said in following[:50] if said.nick != question.nick)
    words = " ".join(re.findall(r"[A-Za-z]+", text)) or "yes"
    return (f"{words} " * ANSWER_BYTES)[: ANSWER_BYTES - len(" (answer 1000).")].strip()


def _parts(request):
    if not request.tool_names or "Keep it under 300 words" in request.last_user:
        return Counter({_ASIDE: request.size})
    system, *turns, _last = request.body["messages"]
    parts = Counter(instructions=_size(system), tools=_size(request.body["tools"]))
    parts[_TURNS] = sum(map(_size, turns))
    for section in request.last_user.split("\n\n"):
        for heading, name in _SECTIONS.items():
            parts[name] += _size(section) * section.startswith(heading)
    parts[_REST] = request.size - parts.total()
    return parts


def _size(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())
