import os
import shutil
import subprocess

import psutil
import pytest
from harness import wait_for
from harness.processes import command_line
from limnoria_copilot.knowledge.docs.directory import _open_without_links
from limnoria_copilot.knowledge.docs.parser import PROGRAM

SLOW = b"<html><p %s>x</p>" % b" ".join(b"a%d=1" % n for n in range(280_000))


def parsers():
    return [child for child in psutil.Process().children() if PROGRAM in command_line(child.pid)]


def busy_parser():
    return wait_for(lambda: [each for each in parsers() if each.cpu_times().user > 0.6], timeout=60)


def test_each_document_is_cited_by_its_name_and_anchor(library, write):
    docs = write(
        {
            "README": "Plain.",
            "a b/C#.MD": "# Größe\nMarkdown.",
            "b.RST": "Use it\n======\nSphinx.",
            "c.htm": "<h1 id=x>Page</h1>Hypertext.",
            "build/index.md": "A chapter.",
            os.fsdecode(b"caf\xe9.txt"): "Old name.",
        }
    )
    progress = library.read(docs)
    assert (progress.state, progress.documents, progress.passages) == ("ready", 6, 6)
    assert {each.link: each.text for each in library.passages(docs)} == {
        "README": "Plain.",
        "a%20b/C%23.MD#größe": "Markdown.",
        "b.RST#use-it": "Sphinx.",
        "c.htm#x": "Hypertext.",
        "build/index.md": "A chapter.",
        "café.txt": "Old name.",
    }
    assert not parsers()


def test_one_file_is_a_source(library, write):
    file = write({"faq.md": "# Why\nBecause.", "other.md": "No."}) / "faq.md"
    library.read(file)
    assert [each.link for each in library.passages(file)] == ["faq.md#why"]


def test_what_is_secret_hidden_vendored_built_or_the_bots_is_left_out(library, write, tmp_path):
    names = (
        ".env.txt id_rsa.txt credentials/aws.txt .ssh/a.md .git/a.md .a.md node_modules/x/a.md "
        "vendor/a.md _build/a.html build/a.md site/index.html env/pyvenv.cfg env/a.md token "
        "requirements.txt bot/logs/chan.txt bot.txt"
    )
    docs = write(dict.fromkeys(names.split(), "hunter2") | {"a.md": "Public."})
    (tmp_path / "outside.md").write_text("hunter2")
    (docs / "out.md").symlink_to(tmp_path / "outside.md")
    (docs / "up").symlink_to(tmp_path)
    (docs / "in.md").symlink_to(docs / ".env.txt")
    (docs / "loop").symlink_to(docs)
    os.mkfifo(docs / "pipe.md")
    library.restart(private=(docs / "bot", docs / "bot.txt"))
    assert dict(library.read(docs).unreadable) == dict.fromkeys(
        ("out.md", "up"), "it is a link that leads outside"
    )
    assert library.texts(docs) == ["Public."]
    for source in ("bot/logs", "bot.txt", ".ssh", ".env.txt", "in.md"):
        assert "never indexed" in library.read(docs / source).trouble
        assert library.texts(docs / source) == []


def test_a_directory_that_became_a_link_is_not_followed(write):
    docs = write({"real/a.md": "A."})
    (docs / "swapped").symlink_to(docs / "real")
    with pytest.raises(OSError, match=r"directory|symbolic"):
        _open_without_links(docs / "swapped/a.md", os.O_RDONLY)


def test_only_what_changed_is_read_again_and_what_has_gone_is_removed(library, write):
    docs = write({"same.md": "Same.", "edited.md": "Old.", "sub/gone.md": "Gone."})
    library.read(docs)
    before = (docs / "edited.md").stat()
    write({"edited.md": "New.", "added.md": "Added."})
    os.utime(docs / "edited.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (docs / "sub/gone.md").unlink()
    assert library.later(docs, 300).documents == 3
    assert library.index.written == ["added.md", "edited.md"]
    assert library.texts(docs) == ["Added.", "New.", "Same."]
    library.index.written.clear()
    library.restart()
    assert library.read(docs).passages == 3
    assert library.index.written == []


def test_a_directory_that_is_missing_or_empty_loses_nothing(library, write, caplog):
    library.read(docs := write({"a.md": "Kept."}))
    shutil.rmtree(docs)
    assert "no such file" in library.later(docs).trouble
    docs.mkdir()
    library.later(docs)
    progress = library.later(docs)
    assert (progress.state, progress.documents) == ("failed", 1)
    assert caplog.text.count("may not be mounted") == 1
    assert library.texts(docs) == ["Kept."]
    assert library.later(write({"a.md": "Back."})).state == "ready"


def test_a_mount_within_it_loses_nothing_while_it_is_away(library, write):
    docs = write({"a.md": "A."})
    (docs / "share").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "none", docs / "share"]).returncode:
        pytest.skip("This user may not mount.")
    try:
        library.read(write({"share/deep/b.md": "B."}))
    finally:
        subprocess.run(["umount", docs / "share"], check=True)
    assert library.later(docs).unreadable == (("share/", "it is no longer mounted"),)
    assert library.texts(docs) == ["A.", "B."]


def test_each_unreadable_file_is_named_and_the_rest_are_read(library, write):
    big = "x" * 4_000_001
    docs = write({"a.html": SLOW, "b.pdf": "no", "c.txt": b"\0\0\1", "d.md": big, "e.md": "Read."})
    causes = {
        "a.html": "it takes too long to read",
        "b.pdf": "it is damaged",
        "c.txt": "it is not text",
        "d.md": "it is too large",
    }
    library.restart(parse_seconds=1, document_bytes=4_000_000)
    assert dict(library.read(docs).unreadable) == causes
    assert library.texts(docs) == ["Read."]
    library.restart()
    assert dict(library.read(docs).unreadable) == causes


def test_a_directory_without_documents_says_so(library, write):
    assert "no Markdown" in library.read(write({"a.adoc": "= A"})).trouble


def test_the_limit_on_documents_is_named(library, write):
    library.restart(documents=2)
    progress = library.read(write({"a/a.md": "A.", "b.md": "B.", "c.md": "C."}))
    assert (progress.documents, progress.limit) == (2, "Only its first 2 documents are read.")


def test_a_source_that_is_no_longer_named_leaves_the_index(library, write):
    docs = write({"a/a.md": "A.", "b/b.md": "B."})
    library.want(docs / "a", docs / "b")
    library.settle()
    library.want()
    library.read(docs / "a")
    assert (library.texts(docs / "a"), library.texts(docs / "b")) == (["A."], [])
    library.restart()
    library.want()
    library.settle()
    assert library.index.documents == {}


def test_closing_ends_a_parse_and_blames_no_file(library, write):
    library.want(docs := write({"a.md": "A.", "b.html": SLOW}))
    (parser,) = busy_parser()
    assert parser.nice() > psutil.Process().nice()
    progress = library.progress(docs)
    assert (progress.state, progress.documents) == ("indexing", 1)
    library.call(library.docs.close)
    assert not parser.is_running()
    assert list(library.index.versions(library.docs.collection(str(docs)))) == ["a.md"]


def test_a_parser_that_someone_kills_blames_no_file(library, write):
    library.want(docs := write({"b.html": SLOW}))
    busy_parser()[0].kill()
    library.settle()
    progress = library.progress(docs)
    assert (progress.state, progress.unreadable) == ("failed", ())
