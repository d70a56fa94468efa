import pytest
from limnoria_copilot.core.knowledge import Reference, Source
from limnoria_copilot.knowledge.citing import Citing, rests_on, sources

PORT = Reference(
    Source.DOCS,
    "Ports",
    "The daemon listens on 7100 unless frob.conf names another.",
    "https://d/p",
)
LOGS = Reference(Source.DOCS, "Logs", "Logs rotate weekly into the archive.", "logs.md#logs")
NOTE = Reference(Source.NOTES, "Note 1", "The meeting moved to Friday in the blue room.")


def stream(text, step):
    citing = Citing()
    pieces = [citing.feed(text[at : at + step]) for at in range(0, len(text), step)]
    answer = "".join(pieces) + citing.close()
    used = citing.used(answer, "which port?", [PORT, LOGS, NOTE], [])
    return answer.strip(), [each.strip("(`)") for each in sources(used, answer).split()]


@pytest.mark.parametrize("step", [1, 2, 7, 1000])
@pytest.mark.parametrize(
    ("text", "answer", "links"),
    [
        (f"It is fixed. [src:{PORT.tag}]", "It is fixed.", [PORT.link]),
        (f"It is fixed [src: {PORT.tag.upper()}].", "It is fixed.", [PORT.link]),
        (f"Both (src:{LOGS.tag}, src:{PORT.tag})", "Both", [LOGS.link, PORT.link]),
        (f"Twice [src:{PORT.tag}] over [src:{PORT.tag}]", "Twice over", [PORT.link]),
        ("Invented. [src:00000]", "Invented.", []),
        (f"See https://d/p [src:{PORT.tag}]", "See https://d/p", []),
        (f"Yes[src:{PORT.tag}, docs] (src:{LOGS.tag}, x).", "Yes.", [PORT.link, LOGS.link]),
        ("Invented. [src:docs]", "Invented.", []),
        *((code, code, []) for code in ("def copy(src: str, dst: str):", "x = data[src:dst]")),
        ("Use a[src] or (s) or x[", "Use a[src] or (s) or x[", []),
        ("It listens on 7100; see frob.conf.", "It listens on 7100; see frob.conf.", [PORT.link]),
        ("The docs name no such port.", "The docs name no such port.", []),
        ("The meeting moved to Friday.", "The meeting moved to Friday.", []),
    ],
)
def test_tags_give_way_to_links(text, answer, links, step):
    assert stream(text, step) == (answer, links)


def test_the_space_that_ends_a_sentence_is_not_held():
    citing = Citing()
    assert [citing.feed(each) for each in ("Yes.", " ", "No. ")] == ["Yes.", " ", "No. "]


def test_a_passage_from_an_earlier_turn_can_be_cited():
    citing = Citing()
    answer = citing.feed(f"As I said. [src:{LOGS.tag}]")
    assert citing.used(answer, "again?", [], [LOGS]) == [LOGS]


def test_with_nothing_to_cite_nothing_is_held_or_removed():
    citing = Citing(has_tags=False)
    pieces = ["copy (", "src: a, dst: b) [s"]
    assert list(map(citing.feed, pieces)) == pieces


@pytest.mark.parametrize(
    ("answer", "request_", "rests"),
    [
        ("On Friday.", "when is the meeting?", True),
        ("I know of no meeting.", "when is the meeting?", False),
        ("On Friday.", "when is the release?", False),
    ],
)
def test_a_short_answer_can_rest_on_a_note(answer, request_, rests):
    assert rests_on(answer, request_, NOTE.text) is rests


def test_an_answer_that_repeats_an_earlier_one_gets_the_link_of_their_source():
    answer = "Daemons listen on socket 7100 by default, friend."
    docs = Reference(Source.DOCS, "Ports", "Daemons listen on socket 7100.", "ports.md")
    earlier = Reference(Source.EXCHANGES, "alice asked", f"where? Answer: {answer}", exchange=1)
    assert Citing().used(answer, "where?", [earlier, docs], []) == [docs]
    assert Citing().used(answer, "where?", [earlier], []) == [earlier]
