import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from limnoria_copilot.intake.addressing import (
    SYNTAX,
    Command,
    Ears,
    Hint,
    Prompt,
    is_for_another,
    read,
    sieve,
)
from limnoria_copilot.plugin import Copilot
from supybot import callbacks


def hear(text, nick="bot", *, mapping="rfc1459", applies=False, **options):
    return read(
        text,
        Ears((nick,), ("@",), mapping),
        is_command=lambda text: text.split()[0] in ("ping", "seen"),
        applies=lambda name: applies,
        **options,
    )


@pytest.mark.parametrize(
    "line",
    [
        *("bot: hi", "bot, hi", "BOT:hi", "Bot : hi", "bot; hi", "bot hi", "bot - hi", "bot> hi"),
        *("bot：hi", "bot，hi", "bot... hi", "bot! hi", "  bot:   hi  ", "@bot hi", "@Bot: hi"),
    ],
)
def test_an_address_is_taken_off(line):
    assert hear(line) == Prompt("hi")


@pytest.mark.parametrize("line", ["ask @bot about it", "thanks, @bot!", "(@BOT)", "bot?", "bot:"])
def test_other_mentions_go_whole(line):
    assert hear(line) == Prompt(line)


@pytest.mark.parametrize(
    "line",
    [
        *("robotics", "bot_away: hi", "bot2: hi", "bot|afk, hi", "bot's broken", "bot.py fails"),
        *("bot://x", "the bot: hi", "me@bot hi", "see @bot.example", "hi @bots", "x.com/@bot"),
        *("bot", "@ping", "@echo @bot", "bot: ping", "bot: seen alice", "@copilot nonsense"),
    ],
)
def test_the_rest_is_left_to_limnoria(line):
    assert hear(line) is None


def test_the_networks_case_mapping_decides():
    assert hear("BOT{1}: hi", "bot[1]") == Prompt("hi")
    assert hear("BOT{1}: hi", "bot[1]", mapping="ascii") is None


def test_a_nick_that_is_also_a_command_keeps_the_command():
    assert hear("@seen alice", "seen") is None


def test_an_action_needs_the_at_sign():
    assert hear("pokes @bot", action=True) == Prompt("/me pokes @bot")
    assert hear("bot: hm", action=True) is None


@pytest.mark.parametrize("address", ["@copilot ", "copilot: ", "copilot ", "Copilot, "])
@pytest.mark.parametrize(
    ("rest", "heard"),
    [
        ("status", Command("copilot status")),
        ("enable #ops", Command("copilot enable #ops")),
        ("approve k42 task", Command("copilot approve k42 task")),
        ("model gpt-5 high", Command("copilot model gpt-5 high")),
        ("show me the diff", Prompt("show me the diff")),
        ("clear up this confusion", Prompt("clear up this confusion")),
        ("resume writing tips?", Prompt("resume writing tips?")),
    ],
)
def test_a_bot_named_copilot(address, rest, heard):
    assert hear(address + rest, "copilot") == heard


@pytest.mark.parametrize("word", ["stop", "resume", "abort", "more", "approve", "approve task"])
def test_a_control_word_needs_something_to_act_on(word):
    assert hear(f"bot: {word.title()}!", applies=True) == Command(f"copilot {word}")
    assert hear(f"bot: {word}") == Prompt(word)
    assert hear(f"bot: {word} of that", applies=True) == Prompt(f"{word} of that")


@pytest.mark.parametrize("line", ["bot: optout", "bot, Opt out!", "@bot opt-out"])
def test_opting_out_never_goes_to_the_model(line):
    assert hear(line) == Command("copilot optout")


@pytest.mark.parametrize(
    ("word", "name"), [("yes", "approve"), ("Yep!", "approve"), ("no, thanks", "deny")]
)
def test_a_bare_yes_or_no_decides_what_waits(word, name):
    assert hear(f"bot: {word}", applies=True) == Command(f"copilot {name}")
    assert hear(f"bot: {word}") == Prompt(word)
    assert hear(f"bot: {word} but why", applies=True) == Prompt(f"{word} but why")


@pytest.mark.parametrize(
    ("nick", "address"), [("bot", "@copilot"), ("bot", "bot: copilot"), ("copilot", "copilot:")]
)
@pytest.mark.parametrize(
    ("rest", "heard"),
    [
        ("docter", Hint("Did you mean copilot doctor?")),
        ("stpo", Hint("Did you mean copilot stop?")),
        ("enabel #chan", Hint("Did you mean copilot enable?")),
        ("usage #chan", Command("copilot usage #chan")),
        ("more 2", Command("copilot more 2")),
        ("status?", Command("copilot status")),
    ],
)
def test_a_slip_in_a_command_does_not_reach_the_model(nick, address, rest, heard):
    assert hear(f"{address} {rest}", nick) == heard


@pytest.mark.parametrize("rest", ["hello", "thanks", "usage is high, why?", "modern art is what?"])
def test_talk_is_no_slip(rest):
    assert hear(f"copilot: {rest}", "copilot") == Prompt(rest)


def test_every_command_has_its_syntax():
    assert {name for name in dir(Copilot.copilot) if _is_command(name)} == SYNTAX.keys()


def _is_command(name):
    code = getattr(getattr(Copilot.copilot, name), "__code__", None)
    return code and code.co_varnames[: code.co_argcount] == ("self", "irc", "msg", "args")


@pytest.mark.parametrize("line", ['type "@bot hi"', "type `@bot hi`", "> @bot hi", "“@bot” works"])
def test_a_quoted_mention_is_none(line):
    assert hear(line) is None


def test_only_the_first_or_last_of_several_lines_addresses():
    assert hear("a\n b\nbot: why?") == Prompt("a\n b\nwhy?")
    assert hear("a\nbot: b\nc") is None


@pytest.mark.parametrize("line", ["bob: hi", "bob, hi", "@bob hi", "!paste", ".w london"])
def test_a_line_for_another(line):
    assert is_for_another(line, "bob".__eq__)


@pytest.mark.parametrize("line", ["Error: x", "yes, please", "bob did", "./run fails", "!!", ""])
def test_a_line_for_nobody_in_particular(line):
    assert not is_for_another(line, "bob".__eq__)


PROSE = st.text(st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from('"\\[]|@: '))


@settings(derandomize=True, max_examples=500, database=None)
@given(PROSE.map(str.strip).filter(bool))
def test_prose_survives_limnorias_tokenizer(text):
    heard = hear(f"@copilot ask {text}")
    assert callbacks.tokenize(heard.text) == ["copilot", "ask", text]


@settings(derandomize=True, max_examples=1000, database=None)
@given(st.lists(st.sampled_from(["bot", "BOT", "@", ":", " ", "copilot", "stop", "é"]) | PROSE))
def test_any_line_is_read_without_inventing_words(pieces):
    line = "".join(pieces)
    heard = hear(line)
    if heard:
        assert sieve(Ears(("bot",), ("@",))).search(line)
    if isinstance(heard, Prompt):
        assert heard.text
        assert line.strip().endswith(heard.text)
