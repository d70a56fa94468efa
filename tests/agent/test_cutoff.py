"""A model that goes on past what anyone would read is stopped."""

import pytest
from harness import Hang, Say
from limnoria_copilot.core.answer import LONGEST_ANSWER
from limnoria_copilot.policy import budget

NOTE = f"(…cut off at {LONGEST_ANSWER} characters)"


def words(characters):
    return "word " * (characters // 5)


def pieces(text, size=200):
    return [text[at : at + size] for at in range(0, len(text), size)]


@pytest.mark.parametrize("size", [200, 1_000_000])
@pytest.mark.parametrize("opening", ["", "```\n"])
async def test_the_call_is_ended_and_the_answer_says_so(rig, model, size, opening):
    model.script(Hang(pieces(opening + words(LONGEST_ANSWER + 1000), size)), "Shorter.")
    rig.access = rig.access_to(model, opens_in_reasoning=False)
    lines = await rig.ask("go on for ever")
    assert lines[-1].endswith(NOTE)
    assert "".join(lines).count("w") == pytest.approx(LONGEST_ANSWER / 5, abs=1)
    await rig.until(lambda: model.requests[0].hung_up)
    assert len(model.requests) == 1
    request = rig.request("")
    account = next(iter(budget.accounts(request.conversation, request.asker)))
    assert rig.store.usage.spent(account) >= LONGEST_ANSWER // 4
    (exchange,) = rig.store.exchanges.latest(request.conversation, 5)
    assert LONGEST_ANSWER - 5 < len(exchange.answer) <= LONGEST_ANSWER
    assert await rig.ask("make that shorter") == ["Shorter."]
    assert "word word" in model.requests[-1].text


async def test_the_longest_answer_is_whole_and_reasoning_does_not_count(rig, model):
    answer = words(LONGEST_ANSWER - 5) + "done."
    model.script(Say(pieces(f"<think>{words(2 * LONGEST_ANSWER)}</think>{answer}")))
    assert " ".join(await rig.ask("think hard")).split() == answer.split()


async def test_an_answer_that_was_withheld_to_its_end_is_cut_alike(rig, model):
    model.script(words(2 * LONGEST_ANSWER))
    assert (await rig.ask("go on"))[-1].endswith(NOTE)


async def test_endless_reasoning_is_ended(rig, model):
    model.script(Hang(pieces(f"<think>{words(510_000)}", 5000)))
    assert await rig.ask("think") == ["The model went on past 500000 characters, so I cut it off."]
    await rig.until(lambda: model.requests[0].hung_up)
