"""What no run on IRC can show for certain."""

import time
from types import SimpleNamespace

from limnoria_copilot.commands import reports, spending
from limnoria_copilot.core.audience import ANYONE, Bound, Circle, Readers
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.core.status import Status
from limnoria_copilot.knowledge.index import query
from limnoria_copilot.knowledge.notes import note_by
from limnoria_copilot.store.gaps import Gap
from limnoria_copilot.store.usage import Amount, Item, Purpose
from limnoria_copilot.store.volunteering import Deed

HERE = ConversationId("test", "#chan")


def test_status_quotes_no_request_from_before_the_channel_opened(rig):
    request = rig.request("pineapple", audience=frozenset({Circle(Bound.MEMBERS, "#chan")}))
    rig.board[request.thread] = Status(running=request)
    command = reports.Reports()
    command._connect(board=rig.board, store=rig.store)

    def state(readers):
        caller = SimpleNamespace(conversation=HERE, person=request.asker, readers=readers)
        return " ".join(command._state(caller))

    assert "pineapple" in state(Readers(member_of=frozenset({"#chan"})))
    assert state(Readers()) == "State: idle"


async def test_a_request_is_parsed_once(rig, monkeypatch):
    parsed, weightiest = [], query._weightiest
    monkeypatch.setattr(query, "_weightiest", lambda terms: parsed.append(1) or weightiest(terms))
    await rig.agent.library.offer(rig.request("which port does the daemon use?"), ())
    assert len(parsed) == 1


def test_a_note_has_its_authors_name_keys_and_standing(rig):
    author = rig.request("").asker
    note = note_by(author, "text", ANYONE)
    assert (note.text, note.nick, note.keys, note.by_approver) == (
        "text",
        "ann",
        author.keys,
        False,
    )


def test_gaps_expire_with_the_history_and_are_bounded(rig):
    store, now = rig.store, time.time()
    store.recordings.keep(HERE, 7)
    store.gaps.add(HERE, Gap(now - 3 * 86400, "old?", frozenset({"old"}), ("a",)))
    assert store.gaps.latest(HERE)
    store.recordings.keep(HERE, 2)
    assert not store.gaps.latest(HERE)
    store.prune()
    assert not store.database.read("SELECT * FROM gaps")
    for number in range(510):
        store.gaps.add(HERE, Gap(now + number, "new?", frozenset({"new"}), ("a",)))
    assert store.database.read("SELECT count(*), min(at) FROM gaps") == [(500, now + 10)]


def test_the_limits_on_volunteering_lift_after_an_hour(rig):
    deeds, database = rig.store.volunteered, rig.store.database
    for deed, most in ((Deed.ANSWER, 3), (Deed.CALL, 6)):
        for _number in range(most):
            assert deeds.has_room(HERE)
            deeds.add(HERE, deed)
        assert not deeds.has_room(HERE)
        assert deeds.has_room(ConversationId("test", "#other"))
        database.write("UPDATE volunteered SET at = at - 3601")


def test_usage_names_the_largest_five_and_adds_up_the_rest(rig):
    for number in range(1, 9):
        item = Item("channel other #a", f"key{number}", "m", Purpose.ANSWER, f"p{number}")
        rig.store.usage.itemise(item, Amount(number, 0, 0, 0, 0.25 * (number < 4)))
    _total, channels, people, *_rest = spending.detail(rig.store.usage, 14, None, "test")
    assert channels == "By channel: other #a 36 (0.75 credits)"
    assert people == "By person: p8 8 | p7 7 | p6 6 | p5 5 | p4 4 | 3 others 6 (0.75 credits)"
