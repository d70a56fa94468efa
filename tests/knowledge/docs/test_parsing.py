import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from limnoria_copilot.knowledge.docs.parsing.messages import Flaw, Format, Job
from limnoria_copilot.knowledge.docs.parsing.program import parse
from limnoria_copilot.knowledge.docs.parsing.split import LARGE, LARGEST, SMALL

SENTENCE = "The bot joins each channel that is listed in its configuration. "
FRENCH = "# Café\n\nLe café est prêt, et la crème brûlée a été servie à côté de la fenêtre.\n"


def parsed(format, body, name="guide.x"):
    body = body if isinstance(body, bytes) else body.encode()
    return parse(Job(format, name, "", len(body), 10), body)


def pieces(format, body):
    result = parsed(format, body)
    assert not result.flaw
    return result.pieces


def texts(format, body):
    return [text for _title, _anchor, text in pieces(format, body)]


def test_markdown_is_split_by_headings_with_githubs_anchors():
    source = (
        "# Bot\nIntro.\n## Set up & `run_it`\nOne.\n### Notes\nTwo.\n\nÉté\n---\nThree.\n"
        "### Notes\nFour.\n## Named {#own}\nFive.\n```sh\n# no heading\n```\n"
    )
    assert pieces(Format.MARKDOWN, source) == [
        ("Bot", "bot", "Intro."),
        ("Bot > Set up & run_it", "set-up--run_it", "One."),
        ("Bot > Set up & run_it > Notes", "notes", "Two."),
        ("Bot > Été", "été", "Three."),
        ("Bot > Été > Notes", "notes-1", "Four."),
        ("Bot > Named", "own", "Five.\n\n```\n# no heading\n```"),
    ]


@pytest.mark.parametrize("front", ["---\ntitle: 'Use'\nx: 1\n---", '+++\ntitle = "Use"\n+++'])
def test_front_matter_gives_only_the_title(front):
    assert pieces(Format.MARKDOWN, f"{front}\n## Ask\nSo.") == [("Use > Ask", "ask", "So.")]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("[![CI](a.svg)](https://ci.test/x) **Bold** <!-- no --> [in](a.md)", "Bold in"),
        ("Get it [here](https://x.test/a).", "Get it here (https://x.test/a)."),
        ("/msg <nick> <b>hi</b> <title>", "/msg <nick> hi <title>"),
        ("Say:\n\n<command>\n\nThen wait.", "Say:\n\n<command>\n\nThen wait."),
        ("- [A](#a)\n- [B](#b)\n\n[TOC]\n\nText.", "Text."),
        ("\x1b[32mGreen\x1b[0m\xa0text", "Green text"),
        ("- a\n- b\n\n3. c\n4. d", "- a\n- b\n\n3. c\n\n4. d"),
        ('!!! warning "Mind"\n\n    It *bites*.\n\nSo.', "warning Mind:\n\nIt bites.\n\nSo."),
        ("import T from './t';\n\n:::tip\nDo.\n:::", "tip:\n\nDo."),
        ("```js\nimport T from './t';\n```", "```\nimport T from './t';\n```"),
        ("| a | b |\n|---|---|\n| `1` | 2 |", "a | b\n`1` | 2"),
        ("<details><summary>Why?</summary>\n\nBecause.\n</details>", "Why?\n\nBecause."),
    ],
)
def test_markup_goes_and_words_stay(source, text):
    assert texts(Format.MARKDOWN, source) == [text]


def test_a_page_loses_its_navigation_and_keeps_its_own_anchors():
    page = """<?xml version="1.0" encoding="UTF-8"?><html><head><title>Site</title></head><body>
    <div class="sphinxsidebar"><h3>Menu</h3>Home</div><nav>Up</nav><script>x()</script>
    <section id="top"><h1>Bot<a class="headerlink" href="#top">¶</a></h1><p>Intro.</p>
    <h2 id="navigation">Navigation</h2>Keys.<h2><a name="old"></a>Old</h2>Way.<h3>Bare</h3>Sub.
    <dl><dt id="bot.run">bot.run(a, b)</dt><dd><p>Runs.</p></dd></dl><p>After.</p>
    </section><footer>©</footer>"""
    assert pieces(Format.HTML, page) == [
        ("Bot", "top", "Intro."),
        ("Bot > Navigation", "navigation", "Keys."),
        ("Bot > Old", "old", "Way."),
        ("Bot > Old > Bare", "old", "Sub."),
        ("Bot > Old > Bare > bot.run()", "bot.run", "bot.run(a, b):\n\nRuns."),
        ("Bot > Old > Bare", "old", "After."),
    ]


def test_sphinxs_directives_and_roles_become_words():
    source = """\
.. module:: bot
   :synopsis: A bot,
      in two lines.

The bot.conf file
=================

.. toctree::

   other

See :ref:`the list <x>` and :func:`~bot.run`.

.. code-block:: sh
   :linenos:

   run --now

.. class:: Bot(nick)

   .. method:: say(text)

      .. versionadded:: 2.0
"""
    top = "The bot.conf file"
    assert pieces(Format.RST, source) == [
        (top, "the-bot-conf-file", "See the list and `run`.\n\n```\nrun --now\n```"),
        (f"{top} > bot.Bot()", "bot.Bot", "bot.Bot(nick):"),
        (
            f"{top} > bot.Bot() > bot.Bot.say()",
            "bot.Bot.say",
            "bot.Bot.say(text):\n\nNew in version 2.0",
        ),
    ]


@pytest.mark.parametrize(
    "directive",
    [
        "include:: %s",
        "literalinclude:: %s",
        "raw:: html\n   :file: %s",
        "csv-table::\n   :file: %s",
    ],
)
def test_a_document_cannot_include_a_file(tmp_path, directive):
    (secret := tmp_path / "secret").write_text("hunter2")
    assert texts(Format.RST, f"Text.\n\n.. {directive % secret}\n") == ["Text."]


def test_plain_text_has_headings_but_no_markup():
    source = "Bot\n===\nUse <nick> *.py\n\nRun\n---\n\nSo:\n\n    # as root\n    make\n"
    assert pieces(Format.TEXT, source) == [
        ("Bot", "", "Use <nick> *.py"),
        ("Bot > Run", "", "So:\n\n```\n# as root\nmake\n```"),
    ]


def test_a_pdf_is_cited_by_page_under_its_bookmarks():
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    lines = b"BT /F 12 Tf 20 TL 50 700 Td (Before.) Tj (1. Setup) ' (Run it.) ' ET"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R/Outlines<</First 5 0 R>>>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R%s>>" % font,
        b"<</Length %d>>stream\n%s\nendstream" % (len(lines), lines),
        b"<</Title(Setup)/Dest[3 0 R/Fit]>>",
    ]
    body = b"".join(b"%d 0 obj%s endobj\n" % each for each in enumerate(objects, 1))
    body = b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>"
    assert pieces(Format.PDF, body) == [
        ("guide", "page=1", "Before."),
        ("guide > Setup", "page=1", "Run it."),
    ]
    assert parsed(Format.PDF, body.replace(b"/Contents", b"/Other")).flaw == Flaw.NO_TEXT


def test_long_prose_is_cut_between_sentences():
    parts = texts(Format.MARKDOWN, SENTENCE * 50)
    assert " ".join(parts) == (SENTENCE * 50).strip()
    assert all(part.endswith(".") and SMALL * 0.8 < len(part) <= LARGE for part in parts)


@pytest.mark.parametrize("before", range(0, 30, 3))
def test_code_stays_with_the_text_that_leads_to_it(before):
    code = "```\n" + "make install\n" * 30 + "```"
    source = f"{SENTENCE}\n\n" * before + f"Build it like this.\n\n{code}\n\n{SENTENCE * 5}"
    assert any(f"Build it like this.\n\n{code}" in part for part in texts(Format.MARKDOWN, source))


def test_each_part_of_a_long_table_names_the_columns():
    parts = texts(Format.MARKDOWN, "|Name|Use|\n|-|-|\n" + f"|x|{SENTENCE}|\n" * 50)
    assert len(parts) > 2
    assert all(part.startswith("Name | Use\nx | ") for part in parts)


@settings(deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from(["a", "é ", "語", "b.\n", "\n\n"]), st.integers(1, 900))))
def test_splitting_loses_nothing_and_no_passage_is_too_large(runs):
    source = "".join(run * count for run, count in runs)
    parts = texts(Format.TEXT, source)
    assert "".join("".join(parts).split()) == "".join(source.split())
    assert all(0 < len(part.encode()) <= LARGEST for part in parts)


@pytest.mark.parametrize("format", [Format.MARKDOWN, Format.TEXT])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
def test_files_are_read_however_they_were_saved(format, end, encoding):
    assert pieces(format, FRENCH.replace("\n", end).encode(encoding)) == pieces(format, FRENCH)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ask José.", "latin-1"),
        ("The bot is naïve at 20°C.", "latin-1"),
        ("Grüße aus Köln", "latin-1"),
        ("It costs £5 – that’s “cheap”, señor.", "cp1252"),
        ("Бот заходит на каждый канал, который указан в его настройках.", "cp1251"),
        ("ボットは設定に書かれたすべてのチャンネルに参加します。", "shift_jis"),
    ],
)
def test_a_legacy_encoding_is_recognised(text, encoding):
    assert texts(Format.TEXT, text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("format", "body", "flaw"),
    [
        (Format.TEXT, b"\x7fELF\x02\x01\0\0\0\0\0\0\0\x03\0>\0\x01", Flaw.BINARY),
        (Format.PDF, b"%PDF-1.4 half", Flaw.DAMAGED),
        (Format.HTML, b"<div>" * 5000 + b"deep", Flaw.TOO_COMPLEX),
        *((format, codecs.BOM_UTF8, "") for format in ("html", "markdown", "rst", "text")),
    ],
    ids=range(7),
)
def test_what_has_no_text_says_why(format, body, flaw):
    assert parsed(format, body) == ([], [], flaw)
