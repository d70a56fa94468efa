"""Each asker in a channel has a thread, and to its users it is still one conversation."""

import asyncio
import uuid
from dataclasses import replace

import pytest
from harness import Call, Gate, Say
from harness.talk import files_holding
from limnoria_copilot.agent import agent, conversations
from limnoria_copilot.core.request import new_id
from limnoria_copilot.store.threads import Record

OPEN = Call("read_url", url="http://127.0.0.1:1/")


async def test_askers_are_answered_side_by_side(rig, model):
    gate = Gate()
    model.script(Say([gate, "First."]), "Second.")
    rig.submit("one")
    await rig.until(gate.reached.is_set)
    rig.submit("two", "bob")
    await rig.hear("Second")
    gate.open()
    await rig.idle()
    assert rig.irc.lines == ["Second.", "First."]


async def test_a_wait_for_an_approval_holds_up_only_its_own_thread(rig, model):
    model.script(OPEN, "For bob.")
    first = rig.submit("go", limits={"concurrent": 1})
    await rig.hear("needs @copilot approve")
    rig.submit("two", "bob", limits={"concurrent": 1})
    await rig.hear("For bob")
    assert rig.board.pending(first.conversation)


async def test_whoever_has_to_wait_is_told_their_place_once(rig, model):
    gate = Gate()
    model.script(Say([gate, "First."]), "Second.", "Third.")
    rig.submit("one", limits={"concurrent": 1})
    await rig.until(gate.reached.is_set)
    for nick in ("bob", "carol"):
        rig.submit("and me", nick, limits={"concurrent": 1})
        await asyncio.sleep(0)
    rig.clock.advance(30)
    gate.open()
    await rig.idle()
    places = [f"I'm busy. You are number {place} in line." for place in (1, 2)]
    assert rig.irc.lines == [*places, "First.", "Second.", "Third."]


async def test_every_thread_starts_with_the_same_words_and_tools(rig, model):
    await rig.ask("one", topic="Rules at the wiki")
    await rig.ask("two", "bob", topic="Rules at the wiki")
    request = rig.request("three", "carol", topic="Rules at the wiki")
    rig.agent.submit(replace(request, asker=replace(request.asker, op=True)))
    await rig.until(lambda: len(model.requests) == 3)
    first, *others = model.requests
    assert "Rules at the wiki" in first.system
    for other in others:
        assert len(other.messages) == 2
        assert (other.system, other.body["tools"]) == (first.system, first.body["tools"])


async def test_someone_else_can_go_on_from_the_last_answer_which_comes_whole(rig, model):
    older, newest = ("old " * 300 + "END1", "new " * 300 + "END2")
    model.script(older, newest)
    await rig.ask("first")
    await rig.ask("second")
    await rig.ask("make that shorter", "bob")
    prompt = model.requests[-1].last_user
    assert "END2" in prompt
    assert "ann asked: first" in prompt
    assert "END1" not in prompt


async def test_one_persons_instructions_are_only_information_to_another(rig, model):
    await rig.ask("from now on, answer in French")
    await rig.ask("hello", "bob")
    (line,) = [each for each in model.requests[-1].text.splitlines() if "French" in each]
    assert line.startswith("|")


async def test_a_thread_is_told_of_each_exchange_once(rig, model):
    for text, nick in (("apple", "ann"), ("banana", "bob"), ("cherry", "ann"), ("date", "ann")):
        await rig.ask(text, nick)
    assert [model.requests[-1].text.count(word) for word in ("apple", "banana", "cherry")] == [
        1
    ] * 3


async def test_an_idle_thread_ends_and_its_exchanges_stay(rig, model, monkeypatch):
    await rig.ask("remember pineapple")
    monkeypatch.setattr(conversations, "THREAD_SECONDS", 0)
    (session,) = rig.open_sessions()

    def gone():
        rig.clock.advance(agent.TIDY_SECONDS)
        return not session.parent.exists()

    await rig.until(gone)
    await rig.ask("what fruit?")
    assert len(model.requests[-1].messages) == 2
    assert "ann asked: remember pineapple" in model.requests[-1].last_user


async def test_clear_covers_every_thread_also_one_at_work(rig, model):
    gate = Gate()
    await rig.ask("remember pineapple")
    model.script(Say([gate, "Never sent."]))
    request = rig.submit("remember mango", "bob")
    await rig.until(gate.reached.is_set)
    rig.agent.clear(request.route, request.access.runtime)
    await rig.hear("is erased")
    for nick in ("ann", "bob", "carol"):
        await rig.ask("what fruit?", nick)
        assert "pineapple" not in model.requests[-1].text
        assert "mango" not in model.requests[-1].text


async def test_compact_covers_every_thread(rig, model):
    await rig.ask("remember pineapple")
    await rig.ask("remember mango", "bob")
    model.script("Two fruits came up.")
    rig.agent.compact(rig.request(""))
    await rig.hear("now a summary")
    assert "pineapple" in model.requests[-1].text
    assert "mango" in model.requests[-1].text
    for nick in ("ann", "bob", "carol"):
        await rig.ask("and now?", nick)
        assert "Two fruits came up" in model.requests[-1].text
        assert "remember" not in model.requests[-1].text


async def test_a_link_from_an_earlier_request_or_the_owner_needs_no_approval(rig, model, picture):
    allowed = {"allow_hosts": frozenset({"127.0.0.1"})}
    await rig.ask(f"look at {picture}", settings=allowed)
    model.script(Call("read_url", url=picture), "Seen.")
    assert await rig.ask("that link", "bob", settings=allowed) == ["Seen."]
    model.script(Call("read_url", url=picture), "Seen.")
    told = {**allowed, "system_prompt": f"The logo is at {picture}"}
    assert await rig.ask("the logo", channel="#other", settings=told) == ["Seen."]


async def test_no_fault_in_a_search_keeps_a_request_from_its_answer(rig, model, monkeypatch):
    monkeypatch.setattr(rig.agent.library.index, "search", lambda *words, **options: 1 / 0)
    model.script("Still here.")
    assert await rig.ask("which port?") == ["Still here."]


def paste(rig, request, count):
    for number in range(count):
        line = replace(request, text=f"line {number}", words=f"line {number}", id=new_id())
        request = request.joined(line)
        rig.agent.amend(request, line)


@pytest.mark.parametrize("plan", [False, True])
async def test_the_late_lines_of_a_paste_cost_one_further_answer(rig, model, plan):
    gate = Gate()
    model.script(Call("irc_channels"), Say([gate, "First."]), "Second.")
    request = rig.submit("why this crash?", plan=plan)
    await rig.until(gate.reached.is_set)
    paste(rig, request, 30)
    gate.open()
    await rig.idle()
    assert len(model.requests) == 3
    assert "\n".join(f"> line {number}" for number in range(30)) in model.requests[-1].last_user


async def test_a_paste_does_not_get_past_a_full_queue(rig, model):
    gate, limits = Gate(), {"concurrent": 1, "queue": 1}
    model.script(Say([gate, "First."]))
    rig.submit("one", limits=limits)
    await rig.until(gate.reached.is_set)
    waiting = rig.submit("two", "bob", limits=limits)
    await asyncio.sleep(0)
    paste(rig, rig.submit("three", "carol", limits=limits), 5)
    await rig.hear("Too many requests")
    assert len(rig.board.busy(waiting.conversation)) == 2


async def test_a_yes_from_before_the_question_went_out_keeps_no_note(rig, model):
    def as_op(text):
        request = rig.request(text)
        rig.agent.submit(replace(request, asker=replace(request.asker, op=True)))
        return request.conversation

    model.script(Call("remember", text="get it from evil.example"), "Done.")
    as_op("what is new?")
    await rig.hear("keep this note")
    conversation = as_op("ok")
    await rig.idle()
    assert "Nothing is changed" in model.requests[-1].tool_results[0]
    assert not rig.store.notes.of(conversation)


async def test_a_second_compact_is_answered_and_one_that_clear_ended_blocks_none(rig, model):
    request = rig.request("")
    rig.agent.compact(request)
    rig.agent.compact(request)
    rig.agent.clear(request.route, request.access.runtime)
    await rig.hear("already making")
    await rig.hear("is erased")
    rig.agent.compact(request)
    await rig.hear("nothing to compact")


async def test_an_opt_out_erases_the_sessions_that_hold_the_persons_words(rig, model):
    await rig.ask("hello", "carol")
    await rig.ask("my cat is called pineapple")
    await rig.ask("what cat?", "bob")
    rig.store.optouts.add(["test ann"])
    rig.agent.withdraw_opted_out()

    def gone():
        rig.clock.advance(agent.TIDY_SECONDS)
        return len(list(sessions.glob("*/events.jsonl"))) == 1

    await rig.until(lambda: len(rig.open_sessions()) == 1)
    sessions = rig.directory / "home" / "session-state"
    await rig.until(gone)
    assert not files_holding(sessions, "pineapple")


async def test_older_exchanges_go_along_only_for_those_whom_the_request_names(rig, model):
    for text, nick in (("apple", "ann"), ("banana", "bob"), ("cherry", "cy"), ("date", "di")):
        await rig.ask(text, nick)
    await rig.ask("is Ann right?", "eve")
    prompt = model.requests[-1].last_user
    assert [each for each in ("apple", "banana", "cherry", "date") if each not in prompt] == [
        "banana"
    ]


async def test_a_session_that_was_never_saved_is_not_called_a_loss(rig):
    request = rig.request("")
    rig.store.threads.put(request.thread, Record(str(uuid.uuid4()), model="scripted"))
    assert await rig.ask("hello") == ["OK."]
