import re

import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st
from limnoria_copilot.text.stream import LineStream, render

B, I, S = "\x02", "\x1d", "\x1e"  # noqa: E741
FAMILY = "👨‍👩‍👧‍👦"
NICKS = [f"user{number}" for number in range(30)]
LEAD = "This is a sentence of some length"


def whole(text, width=400, **options):
    return render(text, lambda index: width, **options)


def streamed(deltas, width=400, **options):
    stream = LineStream(lambda index: width, **options)
    return [line for delta in deltas for line in stream.feed(delta)] + stream.close()


def unformatted(line):
    return re.sub(f"[{B}{I}{S}]", "", line)


def sizes(lines):
    return [len(line.encode()) for line in lines]


@pytest.mark.parametrize(
    ("markdown", "line"),
    [
        ("**bold**, *it*, _it_, ~~no~~", f"{B}bold{B}, {I}it{I}, {I}it{I}, {S}no{S}"),
        ("**a *b* c** ***d***", f"{B}a {I}b{I} c{B} {B}{I}d{B}{I}"),
        ("**run `a**b` now**", f"{B}run `a**b` now{B}"),
        ("x **.gitignore**, **src/**", f"x {B}.gitignore{B}, {B}src/{B}"),
        ("**https://a.example/x_y**, ok", f"{B}https://a.example/x_y{B}, ok"),
        ("是**注意：**内容", f"是{B}注意：{B}内容"),
        ("an *open one, **this**", f"an *open one, {B}this{B}"),
        ("see [the docs](https://a.example/F_(x))", "see the docs (https://a.example/F_(x))"),
        ("[https://a.example/é](https://a.example/é)", "https://a.example/é"),
        ("![a cat](https://a.example/c.png)", "a cat (https://a.example/c.png)"),
        ("[a](https://a.example/&#10;QUIT)", "a (https://a.example/ QUIT)"),
        (r"a \*star\* and snake\_case", "a *star* and snake_case"),
        ("# Title\n\nText", f"{B}Title{B}: Text"),
        ("One\n\n## Why?\nSo", f"One | {B}Why?{B} So"),
        ("One.\n\nTwo\n\n---\nThree\nfour", "One. Two | Three four"),
        ("Do:\n- a\n  * b\n\nEnd", "Do: • a ◦ b | End"),
        ("Do:\n1. a\n2. b.\n3. c", "Do: 1. a | 2. b. 3. c"),
        ("> to be\n> or\n\nHm", "» to be or | Hm"),
        ("| a | b |\n|---|:-:|\n| 1 | 2 |", f"{B}a – b{B} • 1 – 2"),
        ("a \t  b", "a b"),
        ("- a\n  - b\n    - c\n      - d\n  - e", "• a ◦ b ▪ c ▪▪ d ◦ e"),
        ("1. a\n   1. x\n   2. y", "1. a ◦ 1. x ◦ 2. y"),
        ("+ fast\n- costly", "+ fast | - costly"),
        ("Title\n===\nText", "Title | Text"),
        ("| a\\|b |\n|-|", f"{B}a|b{B}"),
        ("| `ps | grep x` | b |\n|-|-|", f"{B}`ps | grep x` – b{B}"),
        ("$$\na *b*\n- c\n+ d\n$$\n- e", "$$ a *b* - c + d $$ • e"),
        ("\\[\na\n  - c\n\\]\n\nSo", "\\[ a - c \\] So"),
        ("It is $$\na\n* c $$", "It is $$ a * c $$"),
        ("So\n\\begin{align}\n- c\n\\end{align}", "So \\begin{align} - c \\end{align}"),
        ("$$\nnot closed\n\n- a", "$$ not closed • a"),
        ("$$x$$ is **it**\n- a", f"$$x$$ is {B}it{B} • a"),
        ("x = a\n+ b\n- c\n* d\n\n- e", "x = a + b - c * d • e"),
        ("10\n- 3\n= 7", "10 - 3 = 7"),
        ("Set x = 5\n- a\n- b", "Set x = 5 • a • b"),
        ("$5 **or** $6, $A **or** $B", f"$5 {B}or{B} $6, $A {B}or{B} $B"),
    ],
)
def test_markdown_becomes_irc_formatting(markdown, line):
    assert whole(markdown) == [line]
    assert " ".join(streamed(markdown)) == line


@pytest.mark.parametrize(
    "text",
    [
        *("2*3*4", "2 * 3 * 4", "x**2 + y**2", "a[i]*b[j]*c", "snake_case_name", "__init__.py"),
        *("List<T> and <b>", r"C:\dir\* or C:\_x_\*", r"\\host\share and \d+\.\d+", "a &amp; &#1;"),
        *("https://a.example/_x_/*y*/__z__", "<https://a.example>", "`a*b*c`", "``a ` _b_``"),
        *("use *args and **kwargs", "rm *.py src/**/*.js", "count(*) or count(*)", "a.*b.*c"),
        *("handlers[i](event)", "[1] and [2]", "#channel", "42.", "-5", "~5 to ~6", "¯\\_(ツ)_/¯"),
        *("a ` b", ">>> 1", "a | b", FAMILY),
        *("* * * * * run", "* * * * *", "* 5 * * 1 run", "===", "-_-", ">>>", "> 5 GB", r"a\|b"),
        *("${a}_{i} + {b}_{j}$", r"\(a^* + b^*\) or \[*x*\]", "so $$ *a* $$"),
    ],
)
def test_what_is_not_markdown_survives(text):
    assert whole(text) == streamed(text) == [text]


@pytest.mark.parametrize(
    ("markdown", "lines"),
    [
        (
            "So:\n```c\nx = a*b*c;\n\n\tif  (_y_)\n```\nOk",
            ["So:", "x = a*b*c;", "\tif  (_y_)", "Ok"],
        ),
        ("```\n# note\n- item\n| a |\n---", ["# note", "- item", "| a |", "---"]),
        ("````md\n```\nx\n```\n````", ["```", "x", "```"]),
        (
            "1. Run:\n   ```sh\n   make\n     all\n   ```\n2. Go",
            ["1. Run:", "make", "  all", "2. Go"],
        ),
        ("> ~~~\n> a\n> ~~~", ["a"]),
        ("def f():\n    return *a*", ["def f():", "    return *a*"]),
        ("```\n@property\n./configure\n```", ["│ @property", "\x0f./configure"]),
        ("So:\n\n    x\n    - c\n    ---\nOk", ["So:", "    x", "    - c", "    ---", "Ok"]),
        ("@@ -1 +1 @@\n- old\n+ new\nOk", ["\x0f@@ -1 +1 @@", "- old", "+ new", "Ok"]),
        ("```diff\n a\n \n\n-b\n```", [" a", "\x0f \x0f", "\x0f-b"]),
        ("```a*b*c``` it is", ["```a*b*c``` it is"]),
    ],
)
def test_code_is_exact(markdown, lines):
    assert whole(markdown) == streamed(markdown) == lines


def test_a_long_line_of_code_loses_no_space():
    code = "  " + "a*b*c  " * 30
    lines = streamed(f"```\n{code}\n```", 50)
    assert "".join(line.removeprefix("│ ").strip("\x0f") for line in lines) == code


@pytest.mark.parametrize(
    ("deltas", "line"),
    [
        ([LEAD, ".", " N"], f"{LEAD}."),
        ([f"{LEAD}? "], f"{LEAD}?"),
        ([LEAD, "\n"], LEAD),
        ([LEAD, ' "yes."', " N"], f'{LEAD} "yes."'),
        ([LEAD, ". And another. N"], f"{LEAD}. And another."),
        ([f"{LEAD}. N", "ext"], f"{LEAD}."),
        (["Sure!", " ", LEAD, ".", " "], f"Sure! {LEAD}."),
        (["巴黎是法国的首都", "。", "它"], "巴黎是法国的首都。"),
        (["他说：「巴黎是首都。", "」", "它"], "他说：「巴黎是首都。」"),
        (
            [LEAD, " e.g. ", "Dr. ", "J. ", "3.", "14", " is 42.", " "],
            f"{LEAD} e.g. Dr. J. 3.14 is 42.",
        ),
        ([LEAD, ": 1. ", "a 2. ", "go.", " "], f"{LEAD}: 1. a 2. go."),
        ([LEAD, " https://a.", "example/?", "q.", " "], f"{LEAD} https://a.example/?q."),
        ([LEAD, " costs $5", ".", " "], f"{LEAD} costs $5."),
        ([LEAD, " `a. ", "b` ", "ok.", " "], f"{LEAD} `a. b` ok."),
        ([LEAD, " **so. ", "Yes** ", "ok.", " "], f"{LEAD} {B}so. Yes{B} ok."),
        ([f"# {LEAD}\n", "Yes.", " "], f"{B}{LEAD}{B}: Yes."),
    ],
)
def test_the_first_sentence_goes_out_when_it_has_ended(deltas, line):
    stream = LineStream(lambda index: 400)
    assert [stream.feed(delta) for delta in deltas] == [[]] * (len(deltas) - 1) + [[line]]


@pytest.mark.parametrize("text", ["Sure!", f"{LEAD}. {LEAD}.", f"{LEAD}. Enjoy 🎉"])
def test_a_short_answer_in_one_delta_is_one_line(text):
    assert streamed([text]) == [text]


def test_a_full_line_goes_out_before_its_paragraph_ends():
    stream = LineStream(lambda index: 19)
    assert [stream.feed("word ") for _ in range(5)] == [[], [], [], [], ["word word word word"]]


def test_an_unclosed_mark_does_not_hold_the_answer_back():
    assert LineStream(lambda index: 400).feed("a `b *c [d " + "word " * 300)


def test_each_line_has_its_own_width_and_only_the_first_an_opening():
    lines = render("abcd " * 8, [20, 9, 30].__getitem__, opening="[AI] al: ")
    assert lines == ["[AI] al: abcd abcd", "abcd abcd", "abcd abcd abcd abcd"]


@pytest.mark.parametrize("text", ["", " \n\n", "```\n\n```", "\0\x01"])
def test_no_text_means_no_opening(text):
    assert whole(text, opening="[AI] al: ") == []


def test_a_60_line_answer_is_packed():
    lines = streamed("".join(f"- item number {number}\n" for number in range(60)))
    assert len(lines) == 4
    assert all(line.startswith("• item") or not line.endswith("•") for line in lines)
    assert re.findall(r"\d+", " ".join(lines)) == [str(number) for number in range(60)]


def plan(steps, length=50):
    return f"{LEAD}:\n\n" + "".join(f"{n}. {'x' * length}.\n" for n in range(1, steps + 1))


@pytest.mark.parametrize(
    ("steps", "length", "page", "layout"),
    [
        (7, 50, 4, "123 456 7"),
        (7, 50, 8, "1 2 3 4 5 6 7"),
        (7, 50, 2, "1234567"),
        (7, 120, 4, "123 456 7"),
        (7, 180, 8, "1 2 3 4 5 6 7"),
        (9, 180, 4, "12 34 56 7 8 9"),
        (3, 30, 4, "123"),
    ],
)
def test_a_long_numbered_list_uses_the_lines_that_its_page_can_spare(steps, length, page, layout):
    text = plan(steps, length)
    for lines in (streamed(text, page=page), streamed([text], page=page)):
        numbers = ["".join(re.findall(r"\d", line)) for line in lines]
        assert " ".join(filter(None, numbers)) == layout


def test_each_branch_of_a_nested_list_has_a_line():
    text = "- Fruit\n  - fig\n    - dry\n- Nuts\n  1. pecan\n\nEnd"
    lines = ["• Fruit ◦ fig ▪ dry", "• Nuts ◦ 1. pecan", "End"]
    assert whole(text, page=4) == streamed(text, page=4) == lines


@pytest.mark.parametrize("text", ["Do:\n1. this\n2. that", "- an item of a flat list\n" * 12])
def test_short_and_flat_lists_stay_on_one_line(text):
    assert len(whole(text, page=4)) == 1


def test_a_740_character_paragraph_is_packed_after_its_first_sentence():
    text = f"{LEAD}. " * 21 + "Done."
    lines = streamed(text)
    assert " ".join(lines) == text
    assert lines[0] == f"{LEAD}."
    assert len(lines) == 3
    assert 390 < len(lines[1]) <= 400


@pytest.mark.parametrize("unit", ["汉", "e\u0301", FAMILY, "🇫🇷", "x"])
def test_text_without_spaces_is_split_between_graphemes(unit):
    lines = streamed(unit * 1200)
    assert "".join(lines) == unit * 1200
    assert all(400 - len(unit.encode()) < size <= 400 for size in sizes(lines)[:-1])
    assert {grapheme for line in lines for grapheme in regex.findall(r"\X", line)} == {unit}


def test_a_grapheme_wider_than_a_line_is_cut():
    text = "a" + "\u0301" * 500
    lines = whole(text, 100)
    assert "".join(lines) == text
    assert max(sizes(lines)) <= 100


def test_formatting_carries_over_a_split():
    assert whole("**one *two three* four**", 16) == [
        f"{B}one {I}two{B}{I}",
        f"{B}{I}three{I} four{B}",
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a\r\nQUIT", ["a QUIT"]),
        ("\x01VERSION\x01", ["VERSION"]),
        ("a\0\x02\x03\x07\x1b\x7f\x9b\u202eb", ["ab"]),
        ("!op alice", ["│ !op alice"]),
        ("**.kick** bob", [f"│ {B}.kick{B} bob"]),
        ("\x02 \u200b@quit", ["│ \u200b@quit"]),
        ("#quit", ["│ #quit"]),
        (
            "aaaa aaaa aaaa aaaa /msg bob hello world",
            ["aaaa aaaa aaaa aaaa", "│ /msg bob hello", "world"],
        ),
        ("**user1**: quit", [f"│ {B}user1{B}: quit"]),
        ("\ud83d\ude00 \ud83d \ude00 \ud83d", ["😀 \ufffd \ufffd \ufffd"]),
    ],
)
def test_no_line_can_act_as_a_command(text, lines):
    options = {"command_chars": "#", "is_nick": NICKS.__contains__}
    assert whole(text, 20, **options) == streamed(text, 20, **options) == lines


@pytest.mark.parametrize(
    ("template", "highlights"), [("{}", 4), ("- **{}**\n", 4), ("[{}]", 4), ("`{}`", 10)]
)
def test_30_nicks_are_not_all_highlighted(template, highlights):
    text = "Here: " + " ".join(template.format(nick) for nick in [*NICKS, NICKS[0]])
    sent = " ".join(streamed(text, 100, is_nick=NICKS.__contains__))
    assert re.findall(r"user\d+", sent) == [*NICKS[:highlights], NICKS[0]]
    assert re.findall(r"user\d+", sent.replace("\u200b", "")) == [*NICKS, NICKS[0]]


@pytest.mark.parametrize("unit", ["*a ", "[", "`", "[a](", "x", "\n", "<think", "**a _b ~~c `d "])
def test_a_long_run_of_marks_loses_nothing(unit):
    text = "a " + unit * 3000
    sent = "".join(streamed(re.findall("(?s).{1,3}", text)))
    assert re.sub(r"[\s│]", "", sent) == re.sub(r"\s", "", text)


FRAGMENTS = [
    *("*", "**", "_", "__", "~~", "`", "```", "\n```\n", "[", "]", "](", ")", "![", "\\", "|"),
    *(
        " ",
        " ",
        "  ",
        "\t",
        "\n",
        "\n\n",
        "\r",
        "# ",
        "- ",
        "1. ",
        "> ",
        "---",
        "    ",
        ":",
        "&#1;",
    ),
    *("word", "a", "2", f"{LEAD}. ", ".", "!", "@", "/", "https://a.example/", "C:", "user1"),
    *("中", "。", FAMILY, "\u0301", "\ud83d", "\ude00", "\0", "\x01", "\x02", "\x05", "\u200b"),
    *("$", "$$", "\n$$\n", "\\[", "\\]", "\n+ ", "\n  - ", "\n2. ", " = ", "@@ -1 +1"),
    *("<think>", "<think>hm</think>", "<", "x" * 490),
]
MARKDOWN = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=60).map("".join)
CUTS = st.lists(st.integers(1, 12), min_size=1, max_size=8)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def cut(text, lengths):
    while text:
        for length in lengths:
            yield text[:length]
            text = text[length:]


def words(lines):
    """What was said, whichever way it fell into lines."""
    return re.findall(r"[。！？]|[^\s│|:。！？]+", unformatted(" ".join(lines)))


@seeded
@given(MARKDOWN, CUTS)
@example(f"{FAMILY}。{FAMILY}", [1, 2, 5])
@example("x" * 999 + "。**" + "x" * 999, [3, 1, 1])
def test_any_deltas_give_the_same_words(text, lengths):
    assert words(streamed(cut(text, lengths), 10**5)) == words(whole(text, 10**5))


@seeded
@given(MARKDOWN, CUTS, st.integers(24, 120), st.integers(1, 6))
def test_any_text_gives_legal_lines_and_no_split_loses_anything(text, lengths, width, page):
    lines = streamed(cut(text, lengths), width, page=page, command_chars="#")
    for line in lines:
        assert len(line.encode()) <= width
        assert all(line.count(code) % 2 == 0 for code in (B, I, S))
        assert not re.search(r"[\0-\x08\n-\x1f\x7f-\x9f]", unformatted(line))
        assert unformatted(line).strip()[0] not in "!.@/#"
    assert "".join(words(lines)) == "".join(words(whole(text, 10**5)))
