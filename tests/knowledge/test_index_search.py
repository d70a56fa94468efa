import contextlib
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from limnoria_copilot.core.audience import Bound, Circle
from limnoria_copilot.core.passage import Passage
from limnoria_copilot.knowledge.index import Hit, Index, ranking
from limnoria_copilot.knowledge.index.terms import among, terms

OPS = frozenset({Circle(Bound.MEMBERS, "@#chan")})
MANUAL = {
    "poll": "Set supybot.drivers.poll to change the interval.",
    "save": "Start it with --no-save to keep the registry as it is.",
    "throttle": "throttleTime spaces out the messages.",
    "decoy": "No drivers save time, and a poll is a throttle of supybot.",
    "path": "Logs are in /var/log/ergo/ircd.log by default.",
    "verbose": "Add -v for details.",
    "cpp": "It is written in C++ these days.",
    "c": "It was written in C at first.",
    "with": "A file is closed by the with statement.",
    "if": "The if statement.",
    "stem": "Connections are retried after a failure.",
    "bought": "We bought a certificate.",
    "compound": "Our dualboot guide.",
    "german": "Die Größe des Puffers lässt sich ändern.",
    "french": "Le thé est déjà prêt.",
    "russian": "Пароль хранится в файле.",
    "hindi": "पासवर्ड बदलने का तरीका",
    "chinese": "修改配置文件之后需要重启服务器。",
    "cat": "我家的猫很可爱",
    "japanese": "パスワードを変更するには設定画面を開きます。",
    "thai": "วิธีเปลี่ยนรหัสผ่านของผู้ใช้",
    "korean": "비밀번호를 변경하려면 설정을 여세요",
    "mixed": "请用pip安装",
    "colour": "\x0304,01crimson\x03 \x02alert\x02",
}
NOTES = [
    "Meetings are on Fridays at 15:00 UTC",
    "Staging listens on port 2222",
    "Good patches have tests, thanks",
]


@pytest.fixture
def index(tmp_path):
    with contextlib.closing(Index(tmp_path)) as index:
        yield index


@pytest.fixture
def manual(index):
    for name, text in MANUAL.items():
        index.replace("docs", name, "1", [Passage(text)])
    for number, text in enumerate(NOTES):
        index.replace("notes", str(number), "1", [Passage(text, at=100)])
    return index


def texts(hits):
    return [passage.text for hit in hits for passage in hit.passages]


def chatter(count, at=1):
    return [Passage(f"filler number{n}", at=at, speaker=f"nick{n % 7}") for n in range(count)]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("what is supybot.drivers.poll?", "poll"),
        ("drivers interval", "poll"),
        ("--no-save", "save"),
        ("throttleTime", "throttle"),
        ("throttletime", "throttle"),
        ("throttle_time", "throttle"),
        ("throttle time", "throttle"),
        ("/var/log/ergo/ircd.log", "path"),
        ("ergo", "path"),
        ("what does -v do", "verbose"),
        ("C++", "cpp"),
        ("the `with` statement", "with"),
        ("retrying a connection", "stem"),
        ("what did we buy", "bought"),
        ("dual boot", "compound"),
        ("GRÖSSE", "german"),
        ("die", "german"),
        ("thé deja", "french"),
        ("пароль", "russian"),
        ("पासवर्ड", "hindi"),
        ("怎么重启服务器？", "chinese"),
        ("猫", "cat"),
        ("パスワードの変更方法は？", "japanese"),
        ("ﾊﾟｽﾜｰﾄﾞ", "japanese"),
        ("เปลี่ยนรหัสผ่านยังไง", "thai"),
        ("비밀번호 변경", "korean"),
        ("pip", "mixed"),
        ("crimson", "colour"),
        ("lorem ipsum " * 1300 + "where is ergo?", "path"),
    ],
    ids=lambda value: value[-30:],
)
def test_the_best_hit(manual, query, name):
    assert manual.search(query, ["docs"])[0] == Hit("docs", name, Passage(MANUAL[name]))


@pytest.mark.parametrize(
    "noise",
    [
        '"',
        "NEAR(a b) AND NOT",
        "* ^ - : ( {x}:",
        "\0",
        "🎉👩‍👩‍👧",
        "\ud800",
        "ﷺ" * 16000,
        "a." * 8000,
    ],
    ids=lambda noise: ascii(noise[:8]),
)
def test_any_text_is_only_text(manual, noise):
    odd = Passage(f"{noise[:50]} zebra", noise[:9], noise[:9], 1, noise[:9], (noise,), OPS)
    manual.replace(noise, noise, noise, [odd])
    assert manual.versions(noise) == {noise: noise}
    assert manual.search(f"{noise} zebra", [noise]) == [Hit(noise, noise, odd)]
    manual.erase_person([noise])
    assert noise not in manual.collections()


@settings(deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(), st.text(), st.integers(-1, 400), st.booleans())
def test_no_text_breaks_a_search_or_its_bound(manual, query, text, most_bytes, strong):
    manual.replace("any", "x", "1", [Passage((text + query) * 20, query)])
    manual.append("chat", [Passage(query, speaker=text)])
    hits = manual.search(query, ["docs", "any", "chat"], most_bytes=most_bytes, strong=strong)
    assert sum(hit.size for hit in hits) <= max(most_bytes, 0)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("when is the meeting?", NOTES[0]),
        ("hi! which port do I use for staging?", NOTES[1]),
        ("what does throttleTime do?", MANUAL["throttle"]),
        ("请问怎么重启服务器？", MANUAL["chinese"]),
        ("パスワードを変更するには？", MANUAL["japanese"]),
        ("เปลี่ยนรหัสผ่านยังไงครับ", MANUAL["thai"]),
    ],
)
def test_a_good_match_goes_along_unasked(manual, query, text):
    assert texts(manual.search(query, ["docs", "notes"], strong=True))[0] == text


@pytest.mark.parametrize(
    "query",
    [
        "",
        "good morning everyone",
        "thanksss, that works :D",
        "how are you?",
        "what time is it?",
        "nice patch lol",
        "which grapes make the sweetest port in Portugal?",
        "你好，谢谢",
        "今天天气很好",
    ],
)
def test_small_talk_and_other_subjects_get_nothing(manual, query):
    manual.append("chat", [Passage("good morning everyone"), Passage("nice patch lol")])
    assert manual.search(query, ["docs", "notes", "chat"], strong=True) == []


FAQ = {
    "anyone": "Just state your question.",
    "help": "Describe what went wrong.",
    "thanks": "You are welcome.",
    "new": "Start with the tutorial.",
    "grub": "The boot loader.",
    "loader": "See grub, as grub starts the kernel.",
}


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("grub?", "grub"),
        ("hello, I need help", "help"),
        ("can anyone help with frobnitz?", "help"),
        ("sorry, grub died after the frobnitz upgrade on my laptop", "grub"),
        ("thanks for the help", None),
        ("what's new?", None),
        ("hi, how's it going?", None),
        ("grub lol", None),
    ],
)
def test_a_passage_that_a_question_names_goes_along(index, query, title):
    index.replace("docs", "faq", "1", [Passage(text, key) for key, text in FAQ.items()])
    hits = index.search(query, ["docs"], strong=True)
    assert (hits[0].passage.title if hits else None) == title


def test_a_grammar_word_finds_the_passage_that_it_heads(index):
    index.replace("docs", "faq", "1", [Passage(text, key) for key, text in FAQ.items()])
    assert texts(index.search("does anyone use frobnitz?", ["docs"])) == [FAQ["anyone"]]


def test_the_size_of_a_hit_is_what_a_model_reads():
    page = Hit("docs", "x.md", Passage("één\ntwo", "Title", "https://example.org/x"))
    assert page.size == len("| [src:1a2b3] Title\n|   één\n|   two\n".encode())
    chat = Hit("chat", "", Passage("hi", speaker="al"), after=(Passage("yo", speaker="bo"),))
    assert chat.size == 40 + len("|   <al> hi\n|   <bo> yo\n")


def test_the_best_comes_first_and_then_short_texts_whole(index):
    best = Passage("zebra " * 3 + "-" * 300, "Zebra")
    long = Passage("zebra zebra " + "-" * 500)
    short = [Passage(f"zebra {n} " + "-" * 100) for n in range(9)]
    index.replace("docs", "x", "1", [long, best, *short])
    first, *others = (hit.passage for hit in index.search("zebra", ["docs"], most_bytes=1000))
    assert first == best
    assert len(others) == 5
    assert set(others) <= set(short)


def test_a_passage_of_many_lines_is_cut_to_fit_with_their_frames(index):
    index.replace("docs", "x", "1", [Passage("a\n" * 400 + "zebra\n" + "b\n" * 400)])
    [hit] = index.search("zebra", ["docs"], most_bytes=500)
    assert "zebra" in hit.passage.text
    assert 300 < hit.size <= 500


@pytest.mark.parametrize("text", [*MANUAL.values(), "Send e-mail, (trying) 12.04 -- kids!"])
def test_an_excerpt_can_be_placed_by_any_term(text):
    for term in terms(text):
        assert list(among([text, "zzz"], {term})) == [{term}, set()]


@pytest.mark.parametrize(("seconds", "hits"), [(60, 1), (86400, 2)])
def test_chat_lines_share_a_frame_only_if_its_time_is_true_of_them(index, seconds, hits):
    later = 1 + seconds
    index.append("chat", [Passage("zebra one", at=1), *chatter(3), *chatter(4, at=later)])
    index.append("chat", [Passage("zebra two", at=later)])
    assert len(index.search("zebra", ["chat"])) == hits


def test_a_note_and_a_page_are_not_drowned_by_chat(manual):
    manual.append("chat", chatter(2000))
    manual.append("chat", [Passage(f"staging port anyone? try {n}") for n in range(300)])
    manual.replace("docs", "ports", "1", [Passage("Open the port for staging.", "Firewall")])
    hits = manual.search("staging port", ["chat", "docs", "notes"])
    assert {hit.collection for hit in hits[:3]} == {"chat", "docs", "notes"}


def test_a_collection_does_not_show_in_the_results_of_another(manual):
    def results():
        query = "drivers registry messages interval"
        return [manual.search(query, ["docs"], strong=strong) for strong in (False, True)]

    before = results()
    manual.replace("secret", "x", "1", [Passage(f"registry drivers {n}") for n in range(500)])
    assert results() == before
    assert len(before[0]) > 2


def test_a_heading_counts_and_a_repeated_text_is_shown_once(index):
    text = "Edit the file."
    passages = [
        Passage(text, "Proxy"),
        Passage(text, "SOCKS proxy"),
        Passage("Not a proxy.", "DNS"),
    ]
    index.replace("docs", "faq", "1", passages)
    titles = [hit.passage.title for hit in index.search("proxy", ["docs"])]
    assert titles == ["Proxy | SOCKS proxy", "DNS"]


@pytest.mark.parametrize("most_bytes", [200, 3000])
@pytest.mark.parametrize("filler", ["Nothing to see in this one. ", "这里没有内容"])
def test_a_long_passage_is_cut_to_its_best_part(index, filler, most_bytes):
    fact = "The zebra sleeps at noon. "
    index.replace("docs", "x", "1", [Passage(filler * 999 + fact + filler * 999, link="x.md")])
    [hit] = index.search("when does the zebra sleep", ["docs"], most_bytes=most_bytes)
    assert fact.strip() in hit.passage.text
    assert hit.passage.link == "x.md"
    assert hit.size <= most_bytes


def test_a_chat_line_brings_its_neighbours_and_a_later_reply(index):
    question = Passage("which database shall we use?", at=1, speaker="alice")
    next_line = Passage("postgres, surely", at=1, speaker="bob")
    reply = Passage("Alice: sqlite will do", at=1, speaker="carol")
    index.append("chat", [*chatter(50), question])
    index.append("other", chatter(5))
    index.append("chat", [next_line, *chatter(9), reply, *chatter(50)])
    for strong in False, True:
        [hit] = index.search("what did we decide about the database?", ["chat"], strong=strong)
        assert (hit.passage, hit.after[0], hit.after[-1]) == (question, next_line, reply)
        assert len(hit.passages) <= 6


@pytest.mark.parametrize(
    ("query", "speaker"),
    [("Alice's holiday", "alice"), ("where was bob on holiday", "bob"), ("holiday in May", "eve")],
)
def test_a_named_speaker_or_month_comes_first(index, query, speaker):
    for nick, days in ("alice", 10), ("bob", 40), ("eve", 130), ("dave", 200):
        line = Passage(f"my holiday lasted {days}", at=days * 86400, speaker=nick)
        index.append("chat", [line, *chatter(9)])
    assert index.search(query, ["chat"])[0].passage.speaker == speaker


def test_an_old_line_is_found_by_words_that_are_each_common(index):
    index.append("chat", [Passage("apple banana cherry")])
    fruit = ["apple", "banana", "cherry"] * (ranking._POSTINGS // 2)
    index.append("chat", map(Passage, fruit))
    assert index.search("apple banana cherry", ["chat"])[0].passage.text == "apple banana cherry"


def test_what_is_not_admitted_is_not_shown_and_brings_nothing(index):
    def admit(passage):
        return not passage.audience

    index.append("chat", [Passage("zebra"), Passage("stripes", audience=OPS), *chatter(9)])
    index.append("chat", [Passage("okapi", audience=OPS), Passage("next to it"), *chatter(9)])
    index.append("chat", [Passage(f"zebra {n}", audience=OPS) for n in range(500)])
    assert texts(index.search("zebra", ["chat"], admit=admit)) == ["zebra", "filler number0"]
    assert index.search("okapi", ["chat"], admit=admit) == []


def test_since_leaves_out_older_passages_but_not_those_without_a_time(index):
    index.append("chat", [Passage(f"zebra {at}", at=at) for at in (10, 30, 19, 20)])
    for at in 0, 10, 25:
        index.replace("docs", str(at), "1", [Passage(f"zebra {at}", at=at)])
    found = texts(index.search("zebra", ["chat", "docs"], since=20))
    assert sorted(found) == ["zebra 0", "zebra 20", "zebra 25", "zebra 30"]
    assert index.search("zebra", ["chat"], since=31) == []
    assert [line.at for line in index.lines("chat", 19)] == [19, 20, 30]
    assert [line.at for line in index.lines("chat", most=2)] == [20, 30]


def test_a_search_goes_on_during_a_write_and_sees_none_of_it(manual):
    found = []
    with manual._documents.writing() as db:
        db.execute("DELETE FROM passages")
        thread = threading.Thread(target=lambda: found.extend(manual.search("ergo", ["docs"])))
        thread.start()
        thread.join(4)
        assert [hit.name for hit in found] == ["path"]
