import pytest
from limnoria_copilot.intake.syntax import fits, parameters


def is_a(kind, word):
    return word.startswith("#") if kind == "channel" else word.istitle()


@pytest.mark.parametrize(
    ("syntax", "words", "fitting"),
    [
        ("[<channel>] <nick>", "Ann", True),
        ("[<channel>] <nick>", "#chan Ann", True),
        ("[<channel>] <nick>", "Ann Bob", False),
        ("[<channel>] <nick>", "this error before?", False),
        ("[--regexp <regexp>] [--all] <nick|hostmask>", "Ann", True),
        ("[is] <something>", "is Rtfm", True),
        ("[is] <something>", "is going on", False),
        ("<nick> <text>", "Ann how are you?", True),
        ("<nick> <text>", "me about it", False),
        ("<word> [<word> ...]", "A B C D", True),
        ("takes no arguments", "this", False),
        ("", "any words at all", True),
    ],
)
def test_words_against_a_commands_help(syntax, words, fitting):
    assert fits(words.split(), parameters(syntax), is_a, text=True) is fitting


def test_free_text_need_not_count():
    assert not fits(["smoking"], parameters("[<text>]"), is_a, text=False)
