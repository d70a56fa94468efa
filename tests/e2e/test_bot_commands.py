"""The agent runs the bot's commands, and the bot's plugins run the agent."""

from harness import Call
from harness.talk import ask, idle, texts


def run(person, model, *commands, target="#chan"):
    calls = [Call("bot_command", command=command) for command in commands]
    return ask(person, model, "run these", *calls, target=target).tool_results[-len(calls) :]


def test_stock_plugins(start_bot, model):
    bot = start_bot(
        {"tools.commands": "Math.calc, Seen, Time.time, Factoids.whatis"},
        plugins=["Math", "Seen", "Time", "Factoids"],
    )
    alice, owner = bot.person("alice"), bot.person("owner")
    owner.say("#chan", "@learn tea is a drink")
    owner.expect("succeeded")
    owner.say("#chan", "my last words")
    results = run(
        alice,
        model,
        "calc 6*7",
        "seen owner",
        'time time "%Y year"',
        "whatis tea",
        "help calc",
        "calc",
        "math base 2 10 1",
    )
    for result, expected in zip(
        results,
        (
            "42",
            "my last words",
            " year",
            "a drink",
            "Returns the value",
            "calc <math",
            "not one of",
        ),
        strict=True,
    ):
        assert expected in result
    offered = next(
        tool
        for tool in model.requests[0].body["tools"]
        if tool["function"]["name"] == "bot_command"
    )
    assert "math calc <math expression>" in offered["function"]["description"]
    assert not [text for text in texts(alice) if "42" in text.split()]


LATE = """
import threading, time
from supybot import callbacks, schedule
class Late(callbacks.Plugin):
    def timer(self, irc, msg, args):
        'takes no arguments'
        irc.reply('wait')
        threading.Timer(0.1, irc.replySuccess).start()
    def event(self, irc, msg, args):
        'takes no arguments'
        schedule.addEvent(lambda: irc.replies(['a', 'b'], oneToOne=False), time.time())
    def mute(self, irc, msg, args):
        'takes no arguments'
Class = Late
"""


def test_replies_from_a_thread_a_process_or_a_timer(start_bot, model):
    bot = start_bot({"tools.commands": "String Factoids Late"}, plugins=["String", "Factoids"])
    (bot.plugins_dir / "Late").mkdir()
    (bot.plugins_dir / "Late" / "__init__.py").write_text(LATE)
    owner = bot.person("owner")
    owner.say("bot", "load Late")
    owner.expect("succeeded")
    expected = {
        "string re s/a/b/ banana": "| bbnana",
        "levenshtein cat cut": "| 1",
        "timer": "| wait\n|   The operation succeeded.",
        "event": "| a\n|   b",
        "mute": "It gave no reply.",
    }
    *results, explained = run(owner, model, *expected, "help factoids learn")
    assert results == list(expected.values())
    assert explained.startswith("| factoids learn [<channel>] <key> is <value>: Associates")


def test_what_is_refused_even_if_listed(start_bot, model):
    listed = "Owner Admin Config User Utilities Misc Aka Scheduler Conditional Copilot Seen"
    bot = start_bot(
        {"tools.commands": listed},
        plugins=["Aka", "Scheduler", "Conditional", "Seen"],
        channels=("#chan", "#other"),
    )
    owner = bot.person("owner")
    refused = (
        "quit",
        "admin part #chan",
        "config nick x",
        "apply quit now",
        "let a = quit in $a",
        "cif True quit quit",
        "scheduler add 1 quit",
        "copilot disable",
        "tell alice hi",
        "last",
    )
    assert all("not one of" in result for result in run(owner, model, *refused))
    nested, elsewhere, broken = run(
        owner, model, "echo [quit] | quit", "seen #other owner", 'echo "a'
    )
    assert nested == "| [quit] | quit"
    assert "another channel" in elsewhere
    assert "not closed" in broken


def test_it_runs_as_the_asker_and_keeps_private_replies_private(start_bot, model):
    bot = start_bot(
        {"tools.commands": "Math Reply.reply Misc.ping Whisper"},
        plugins=["Math"],
        users={"limited": ["-math.calc"]},
    )
    plugin = bot.plugins_dir / "Whisper"
    plugin.mkdir()
    (plugin / "__init__.py").write_text(
        "from supybot import callbacks\n"
        "class Whisper(callbacks.Plugin):\n"
        "    threaded = True\n"
        "    def pin(self, irc, msg, args):\n"
        "        'takes no arguments'\n"
        "        irc.reply(f'{msg.nick}, yours is 9731', private=True)\n"
        "Class = Whisper\n"
    )
    limited, owner = bot.person("limited"), bot.person("owner")
    owner.say("bot", "load Whisper")
    owner.expect("succeeded")
    denied, private = run(limited, model, "calc 1+1", "pin")
    assert "capability" in denied
    assert "9731" not in private
    assert [line.target for line in limited.heard if "limited, yours is 9731" in line.text] == [
        "limited"
    ]


def test_scheduler_makes_a_digest(start_bot, model):
    bot = start_bot(plugins=["Scheduler"])
    owner, alice = bot.person("owner"), bot.person("alice")
    alice.say("#chan", "we shipped it")
    model.script(Call("irc_read", limit=200), "Today: it shipped.")
    owner.say(
        "#chan", '@scheduler repeat digest 86400 "copilot ask Summarise what was said here today"'
    )
    alice.expect(r"\[AI\] owner: Today: it shipped")
    assert "we shipped it" in model.requests[-1].tool_results[0]


def test_message_parser_triggers_it(start_bot, model):
    bot = start_bot(plugins=["MessageParser"])
    owner, alice = bot.person("owner"), bot.person("alice")
    owner.say(
        "#chan", r'@messageparser add "\\b(E\\d{4})\\b" "copilot ask What does error $1 mean?"'
    )
    owner.expect("succeeded")
    alice.say("#chan", "I keep getting E0502 here")
    alice.expect(r"\[AI\] alice: OK")
    assert model.requests[0].last_user.endswith("> What does error E0502 mean?")
    ask(alice, model, "and what is E4321?")
    assert len(model.requests) == 2


def test_aka_makes_tldr(start_bot, model):
    bot = start_bot({"limits.perMinute": 1}, plugins=["Aka"])
    owner, alice = bot.person("owner"), bot.person("alice")
    owner.say("#chan", '@aka add tldr "copilot ask Summarise the last 50 lines here"')
    owner.expect("succeeded")
    alice.say("#chan", "@tldr")
    alice.expect(r"\[AI\] alice: OK")
    alice.say("#chan", "@tldr")
    alice.expect("requests a minute")
    assert model.requests[0].last_user.endswith("> Summarise the last 50 lines here")


def test_a_trigger_lends_no_authority(start_bot, project, model):
    bot = start_bot(
        {
            "workspace": project,
            "allow": "everyone",
            "tools.joinable": "#new",
            "tools.commands": "Math",
        },
        plugins=["MessageParser", "Aka", "Math"],
        users={"chanop": ["#chan,op"]},
    )
    op, owner = bot.person("chanop"), bot.person("owner")
    op.say("#chan", '@messageparser add "lunch" "copilot approve"')
    op.expect("succeeded")
    model.script(Call("create", path="evil.txt", file_text="x"))
    op.say("#chan", "bot: write it")
    owner.expect("needs @copilot approve")
    owner.say("#chan", "time for lunch")
    owner.expect("only when you type it yourself")
    op.say("#chan", "bot: stop")
    idle(op)
    owner.say("bot", 'aka add peek "copilot audit"')
    owner.say("bot", "peek")
    owner.expect("only when you type it yourself", target="owner")
    op.say("#chan", '@messageparser add "dinner" "copilot ask go"')
    op.expect("succeeded")
    model.script(
        [
            Call("irc_join", channel="#new"),
            Call("clear_context"),
            Call("bot_command", command="calc 1"),
        ],
        "Done.",
    )
    owner.say("#chan", "time for dinner")
    owner.expect("Done")
    join, clear, command = model.requests[-1].tool_results[-3:]
    assert "Only a bot admin" in join
    assert "Only an op" in clear
    assert "authority" in command
    assert not (project / "evil.txt").exists()


def test_a_trigger_reaches_no_other_channel(start_bot, model):
    alice = start_bot(channels=("#chan", "#staff")).person("alice")
    model.script(Call("irc_send", target="#staff", message="I resign."), "Done.")
    alice.say("#chan", "@echo [copilot ask go]")
    alice.expect("Done")
    assert not [line for line in alice.heard if line.target == "#staff"]
