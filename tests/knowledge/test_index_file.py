import contextlib
import random
import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.passage import Passage
from limnoria_copilot.knowledge.index import Index, file

# Its own stem, so that it is spelled alike in the text and among the terms.
SECRET = "zqxjkvw"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% name"


@pytest.fixture
def index(path):
    with contextlib.closing(Index(path)) as index:
        yield index


def on_disk(path):
    return b"".join(each.read_bytes() for each in path.iterdir())


def names(index, query):
    return [hit.name for hit in index.search(query, index.collections())]


def test_documents_are_replaced_removed_and_kept_over_a_restart(index, path):
    index.replace("docs", "a", "1", [Passage("apple"), Passage("apricot")])
    index.replace("docs", "b", "1", [Passage("banana")])
    index.replace("docs", "empty", "1", [])
    index.replace("notes", "1", "1", [Passage("cherry")])
    index.replace("docs", "a", "2", [Passage("avocado")])
    index.remove("docs", "b")
    index.remove("notes", "1")
    index.remove("never", "there")
    index.close()
    with contextlib.closing(Index(path)) as again:
        assert again.collections() == {"docs": 1}
        assert again.versions("docs") == {"a": "2", "empty": "1"}
        assert again.versions("notes") == {}
        assert names(again, "apple apricot banana cherry") == []
        assert names(again, "avocado") == ["a"]
    assert not any(each.stat().st_mode & 0o077 for each in path.iterdir())


def rewrites(path):
    """A VACUUM counts as a change of the schema."""
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA schema_version").fetchone()


def test_erasing_documents_does_not_rewrite_the_lines_nor_the_reverse(index, path):
    for number in range(2):
        index.append(f"chat {number}", [Passage("hello", keys=("alice",))])
        index.replace(f"notes {number}", "1", "1", [Passage("apple")])
    before = rewrites(path / "history.sqlite3")
    index.erase("notes 0")
    index.erase_person(["nobody"])
    assert rewrites(path / "history.sqlite3") == before
    before = rewrites(path / "index.sqlite3")
    index.erase_person(["alice"])
    assert rewrites(path / "index.sqlite3") == before
    assert index.collections() == {"notes 1": 1}


def test_the_lines_outlast_the_loss_of_the_rest(index, path):
    index.append("chat", [Passage("hello")])
    index.replace("docs", "a", "1", [Passage("apple")])
    index.close()
    (path / "index.sqlite3").unlink()
    with contextlib.closing(Index(path)) as again:
        assert again.collections() == {"chat": 1}


def test_a_line_and_a_document_with_one_id_are_both_found(index):
    index.append("chat", [Passage("apple tart", speaker="alice")])
    index.replace("docs", "a", "1", [Passage("apple pie")])
    found = {hit.collection: hit.passages for hit in index.search("apple", ["chat", "docs"])}
    assert found == {
        "chat": (Passage("apple tart", speaker="alice"),),
        "docs": (Passage("apple pie"),),
    }


def remove_and_shred(index):
    index.erase_person(["mallory"], ["chat"])
    index.remove("exchanges", SECRET)
    index.shred()


@pytest.mark.parametrize(
    "erase",
    [
        lambda index: index.erase("chat", "exchanges", "never there"),
        lambda index: index.erase_person(["other", "mallory"]),
        lambda index: index.erase_before(50, ["chat", "exchanges"]),
        remove_and_shred,
    ],
    ids=["collections", "person", "age", "document"],
)
def test_erased_words_are_gone_from_the_disk(index, path, erase):
    chance = random.Random(0)

    def line():
        padding = "x" * chance.randrange(300)
        if chance.random() < 0.3:
            # With a letter first, or FTS5 would store only what differs from the term before.
            word = chance.choice("abcdefgh") + SECRET
            return Passage(f"{word} {padding}", at=1, keys=("host", "mallory"))
        return Passage(f"kept {padding}", at=100, keys=("mallory2",))

    # In turns, so that rows move between pages.
    for number in range(30):
        index.append("chat", [line() for _ in range(100)])
        index.replace("exchanges", SECRET, "1", [Passage(SECRET, at=1, keys=("mallory",))])
        index.replace("notes", str(number), "1", [Passage("note", at=1)])
    assert names(index, SECRET) == [SECRET]
    erase(index)
    assert SECRET.encode() not in on_disk(path)
    assert index.collections()["notes"] == 30
    assert all(line.text.startswith("kept") for line in index.lines("chat", most=3000))
    assert bool(index.search("kept", ["chat"])) == ("chat" in index.collections())


def test_erasing_spares_other_people_and_what_has_no_time(index):
    index.append("chat", [Passage("old", at=1), Passage("his", at=9, keys=("a",)), Passage("ever")])
    index.append("chat", [Passage("hers", at=5, keys=("ab",))])
    index.erase_before(5, ["chat"])
    index.erase_person(["a"])
    index.erase_person([])
    assert [line.text for line in index.lines("chat")] == ["ever", "hers"]
    assert index.collections() == {"chat": 2}


@contextlib.contextmanager
def full_disk(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("room", [1, 200_000], ids=["no room", "room only to delete"])
def test_on_a_full_disk_erasing_fails_and_can_be_finished_after_a_restart(index, path, room):
    index.append("chat", [Passage(SECRET, keys=("mallory",))])
    index.append("other", [Passage(f"filler {n} " * 20) for n in range(2000)])
    index.shred()
    with full_disk(room), pytest.raises(Trouble, match=r"history\.sqlite3.*disk's space"):
        index.erase_person(["mallory"])
    assert index.search("filler", ["other"])
    assert ("chat" in index.collections()) == (room == 1)
    index.close()
    with contextlib.closing(Index(path)) as again:
        again.erase_person(["mallory"])
        assert SECRET.encode() not in on_disk(path)


def test_erasing_fails_while_another_program_holds_the_old_words(index, path, monkeypatch):
    monkeypatch.setattr(file, "_PATIENCE_SECONDS", 0.05)
    index.append("chat", [Passage(SECRET)])
    with contextlib.closing(sqlite3.connect(path / "history.sqlite3")) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM passages").fetchall()
        with pytest.raises(Trouble):
            index.erase("chat")
    index.erase("chat")
    assert SECRET.encode() not in on_disk(path)


def run_sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def scribble(path, start):
    with path.open("r+b") as stream:
        stream.seek(start)
        stream.write(b"\xff" * 8192)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: scribble(path, 0), "damaged"),
        (lambda path: scribble(path, path.stat().st_size // 2), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "damaged"),
        (lambda path: run_sql(path, "PRAGMA user_version = 0"), "damaged"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "from a newer version"),
    ],
    ids=["header", "middle", "cut short", "foreign", "newer"],
)
@pytest.mark.parametrize("name", ["index", "history"])
def test_a_damaged_or_newer_file_is_named_and_left_alone(index, path, spoil, cause, name):
    filler = [Passage(f"filler {n} " * 20) for n in range(500)]
    index.append("chat", filler)
    index.replace("docs", "a", "1", filler)
    index.close()
    spoilt = path / f"{name}.sqlite3"
    spoil(spoilt)
    before = spoilt.read_bytes()
    with contextlib.closing(Index(path)) as again:
        add = {
            "index": lambda: again.replace("new", "a", "1", [Passage("apple")]),
            "history": lambda: again.append("new", [Passage("apple")]),
        }
        for use in (
            add[name],
            lambda: again.erase("chat", "docs"),
            lambda: again.search("filler", ["chat", "docs"]),
        ):
            with pytest.raises(Trouble, match=rf"{name}\.sqlite3, is {cause}"):
                use()
    assert spoilt.read_bytes() == before


def test_damage_that_a_search_meets_is_laid_to_its_own_file(index, path):
    index.append("chat", [Passage("apple")])
    index.replace("docs", "a", "1", [Passage("apple")])
    run_sql(path / "index.sqlite3", "UPDATE passages SET passage = '[{'")
    with pytest.raises(Trouble, match=r"index\.sqlite3, is damaged"):
        index.search("apple", ["chat", "docs"])
    index.append("chat", [Passage("pear")])
    assert len(index.lines("chat")) == 2


def test_lines_of_no_known_channel_expire_only_when_told(index):
    for name in ("known", "restored"):
        index.append(name, [Passage("old", at=1), Passage("new", at=9)])
    index.expire({"known": 5}, 0)
    assert index.collections() == {"known": 1, "restored": 2}
    index.expire({"known": 5}, 10)
    assert index.collections() == {"known": 1}


def test_threads_write_search_and_erase_at_once(index):
    def work(name):
        for number in range(15):
            index.replace(name, "page", str(number), [Passage(f"apple {name}")])
            index.append("chat", [Passage("apple")])
            assert index.search("apple", [name, "chat", "a", "b"])
            if number % 5 == 0:
                index.erase(name)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, "abcd"))
    assert index.collections() == dict.fromkeys("abcd", 1) | {"chat": 60}


def test_a_closed_index_holds_no_file_open(index, path):
    index.append("chat", [Passage("apple")])
    index.replace("docs", "a", "1", [Passage("apple")])
    index.search("apple", ["chat"])
    index.close()
    assert {each.name for each in path.iterdir()} == {"history.sqlite3", "index.sqlite3"}
    with pytest.raises(Trouble, match="closed"):
        index.search("apple", ["chat"])
