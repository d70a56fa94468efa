"""What a reload, a clear and the doctor cost a bot that has been running for long."""

import contextlib
import sqlite3
from functools import partial

import pytest
from harness import Call, wait_for
from harness.talk import ask, configure, files_holding, rows

PROBE = """
import gc, sys, typing, weakref

def mark():
    global marked
    marked = weakref.WeakSet(
        each
        for name, module in list(sys.modules.items()) if name.startswith("limnoria_copilot.")
        for each in vars(module).values()
        if isinstance(each, (type, type(mark))) and each.__module__ == name
    )
    return len(marked) > 500

def left():
    # These bounded caches are the whole process's, so the plugin leaves them alone.
    for clear in typing._cleanups:
        clear()
    gc.collect()
    names = {each.__module__.partition(".")[2] for each in marked}
    # Limnoria's last messages hold plain data of those in their tags.
    return sorted(name for name in names if not name.startswith(("core.", "intake.typed")))[:5]
"""


@pytest.mark.cold
def test_the_code_that_a_reload_replaces_is_collected(start_bot, model):
    bot = start_bot(plugins=["Debug"])
    (bot.directory / "probe.py").write_text(PROBE)
    owner = bot.person("owner")

    def evaluate(code):
        owner.say("bot", f'debug simpleeval "{code}"')
        return owner.expect(r"^(None|True|False|\[.*)$").text

    def reload():
        owner.say("bot", "reload Copilot")
        owner.expect("succeeded")
        ask(owner, model, "who is here?", Call("irc_who"))

    evaluate(f"__import__('sys').path.append('{bot.directory}')")
    # Not the first load, whose kinds of value Limnoria's registry keeps.
    reload()
    assert evaluate("__import__('probe').mark()") == "True"
    reload()
    left = partial(evaluate, "__import__('probe').left()")
    wait_for(lambda: left() == "[]", explain=left)


def rewrites(bot):
    """A VACUUM counts as a change of the schema."""
    counts = []
    for name in ("state", "index", "history"):
        path = bot.data_dir / "Copilot" / f"{name}.sqlite3"
        with contextlib.closing(sqlite3.connect(path)) as database:
            counts += database.execute("PRAGMA schema_version").fetchone()
    return counts


def test_clear_rewrites_each_database_once_and_the_doctor_none(bot, model):
    owner = bot.person("owner")
    configure(owner, "history.days", 30, "#chan")
    owner.expect("30 days")

    def is_stored():
        owner.say("#chan", "I like pineapple")
        owner.say("#chan", "@copilot search pineapple")
        return "I like" in owner.expect("I like|I found nothing").text

    wait_for(is_stored)

    def catch_up():
        owner.say("#chan", "@copilot search zebra")
        owner.expect("I found nothing")

    for text in ("remember pineapple", "and mango"):
        ask(owner, model, text)
        catch_up()
    before = rewrites(bot)
    owner.say("bot", "copilot doctor")
    owner.expect("Done: ")
    catch_up()
    assert rewrites(bot) == before
    assert (len(rows(bot, "exchanges")), len(rows(bot, "threads"))) == (2, 1)
    owner.say("#chan", "@copilot clear")
    owner.expect("is erased")
    # Each file of the index also drops a table, of the exchanges or of the lines.
    assert rewrites(bot) == [before[0] + 1, before[1] + 2, before[2] + 2]
    assert files_holding(bot.data_dir, "pineapple") == []


def test_a_new_note_rewrites_nothing(bot, model):
    owner = bot.person("owner")

    def remember(fruit):
        ask(owner, model, "hi")
        owner.say("#chan", f"@copilot remember we like {fruit}")
        owner.say("#chan", f"@copilot search {fruit}")
        owner.expect(f"(?i)note.*we like {fruit}")
        owner.say("#chan", "@copilot search zebra")
        owner.expect("I found nothing")
        return rewrites(bot)

    assert remember("mango") == remember("pineapple")
