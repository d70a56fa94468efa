"""Other plugins' tools, in a real bot."""

import json
import re
from pathlib import Path

import pytest
from harness import Call, wait_for
from harness.talk import ASKS, approve, ask, configure, idle, rows

MANUAL = Path(__file__).parents[2] / "docs" / "tools.md"
SHOP = """
import dataclasses, pathlib, time, typing
from supybot import callbacks
HERE = pathlib.Path(__file__).parent
@dataclasses.dataclass
class Item:
    name: str
    size: typing.Literal["small", "large"] = "small"
class Shop(callbacks.Plugin):
    def who_asks(self, asker, about: str = ""):
        "Says who asks."
        return asker
    def order(self, items: list[Item]):
        "Orders."
        (HERE / "ordered").write_text(repr(items))
    order.needs_approval = True
    def wait(self):
        "Waits."
        (HERE / "waiting").touch()
        while not (HERE / "go").exists():
            time.sleep(0.01)
        return "edition one"
    def fail(self, kindly: bool):
        "Fails."
        raise (callbacks.Error if kindly else OSError)("No such " + "city.")
    def staff(self):
        "Names the staff."
        return ["carol"]
    def copilotTools(self):
        return [self.who_asks, self.order, self.wait, self.fail, self.staff]
Class = Shop
"""
WHO = Call("who_asks")
ORDER = Call("order", items=[{"name": "soup", "size": "large"}])


def command(owner, line):
    owner.say("bot", line)
    owner.expect("succeeded")


def install(bot, owner, name, source):
    (directory := bot.plugins_dir / name).mkdir()
    (directory / "__init__.py").write_text(source)
    command(owner, f"load {name}")
    return directory


@pytest.fixture
def start(start_bot):
    def start(settings=None, **options):
        bot = start_bot({"tools.plugins": "shop", **(settings or {})}, **options)
        owner = bot.person("owner")
        return bot, owner, install(bot, owner, "Shop", SHOP)

    return start


def result(person, model, call, **options):
    return ask(person, model, "go", call, **options).tool_results[-1]


def asker_in(text):
    return json.loads(text.removeprefix("| "))


def test_the_manuals_example(bot, model):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.S)[1]
    assert len([line for line in example.split("\n") if line]) <= 10
    alice, owner = bot.person("alice"), bot.person("owner")
    install(bot, owner, "Dice", example)
    before = ask(alice, model, "hello").tool_names
    configure(owner, "tools.plugins", "Dice")
    request = ask(alice, model, "roll a d20", Call("roll", sides=20))
    assert {*request.tool_names} - {*before} == {"roll"}
    assert re.fullmatch(r"\| alice rolled \d\d?", request.tool_results[-1])
    assert "call Dice.roll" in str(rows(bot, "audit"))


def test_an_approval_shows_the_arguments_and_a_plan_runs_nothing(start, model):
    bot, owner, shop = start()
    model.script(WHO, ORDER, "1. Order it.")
    owner.say("#chan", "@copilot plan lunch")
    owner.expect("Order it")
    idle(owner)
    assert ["While planning" in each for each in model.requests[-1].tool_results] == [True] * 2
    tools = {each["function"]["name"]: each["function"] for each in model.requests[0].body["tools"]}
    item = tools["order"]["parameters"]["properties"]["items"]["items"]["properties"]
    assert item["size"] == {"default": "small", "enum": ["small", "large"], "type": "string"}
    model.script(Call("order", items="soup"), ORDER, "Not ordered.", ORDER, "Ordered.")
    bot.person("alice").say("#chan", "bot: lunch")
    approve(owner, re.escape('call Shop.order {"items": [{"name": "soup", "size"'), "deny")
    owner.expect("Not ordered")
    assert "Bad arguments. items" in model.requests[-1].tool_results[0]
    assert not (shop / "ordered").exists()
    owner.say("#chan", "bot: lunch")
    approve(owner)
    owner.expect("Ordered")
    assert (shop / "ordered").read_text() == "[Item(name='soup', size='large')]"
    audit = str(rows(bot, "audit"))
    assert (audit.count("call Shop.order"), "soup" in audit) == (3, False)


def test_only_typed_words_carry_authority(start, model):
    bot, owner, _shop = start({"relays": "bridge"}, plugins=["Aka"])
    assert asker_in(result(owner, model, WHO)) | {"hostmask": ""} == {
        "nick": "owner",
        "hostmask": "",
        "network": "test",
        "channel": "#chan",
        "user": "owner",
        **dict.fromkeys(("typed", "op", "approver", "owner"), True),
    }
    command(owner, 'aka add myself "copilot ask who am I"')
    for person, line in ((owner, "@myself"), (bot.person("bridge"), "<owner> bot: who am I")):
        model.script(WHO, "That is you.")
        person.say("#chan", line)
        owner.expect("That is you")
        asker = asker_in(model.requests[-1].tool_results[-1])
        assert not any(asker[name] for name in ("user", "typed", "op", "approver", "owner"))
        assert asker["hostmask"].endswith(".invalid")


def test_capabilities_and_disabled_commands(start, model):
    limits = {"ann": ["-shop.who_asks"], "ben": ["-shop.whoasks"], "cat": ["-shop"]}
    bot, owner, _shop = start(users=limits)
    for name in limits:
        assert "turned that tool off" in result(bot.person(name), model, WHO)
    alice = bot.person("alice")
    assert asker_in(result(alice, model, WHO))["nick"] == "alice"
    command(owner, "channel disable #chan Shop")
    assert "turned that tool off" in result(alice, model, WHO)
    assert asker_in(result(alice, model, WHO, target="bot"))["channel"] == ""
    command(owner, "owner disable who_asks")
    assert "who_asks" not in ask(owner, model, "hello").tool_names


def test_other_channels_and_those_who_opted_out_stay_out(start, ircd, model):
    bot, _owner, _shop = start(channels=("#chan", "#closed"))
    alice, carol = bot.person("alice"), bot.person("carol")
    ircd.mode("#closed", "+s")
    carol.say("#chan", "@copilot optout")
    carol.expect("carol")
    calls = Call("who_asks", about="#closed"), Call("who_asks", about="carol"), Call("staff")
    elsewhere, named, returned = ask(alice, model, "go", *calls).tool_results
    assert "another channel" in elsewhere
    assert "opted out" in named
    assert "withheld" in returned and "carol" not in returned
    request = ask(alice, model, "go", Call("irc_read", channel="#closed"), WHO, target="bot")
    assert "Nothing leaves this conversation" in request.tool_results[-1]


def test_a_tool_that_fails_or_hangs_harms_nobody(start, model):
    bot, owner, shop = start()
    assert result(owner, model, Call("fail", kindly=True)).endswith("| No such city.")
    assert "city" not in result(owner, model, Call("fail", kindly=False))
    bot.wait_log("OSError: No such city")
    model.script([Call("wait")] * 9)
    owner.say("#chan", "bot: wait")
    wait_for((shop / "waiting").exists)
    assert "alice" in result(bot.person("alice"), model, WHO, target="bot")
    owner.say("#chan", "bot: stop")
    owner.expect("Stopped")
    assert "owner" in result(owner, model, WHO)
    assert "Unexpected error" not in bot.log()
    assert bot.stop() == 0


def test_either_plugin_can_be_reloaded_in_mid_call(start, model):
    bot, owner, shop = start()
    model.script(Call("wait"), ORDER, Call("wait"), "Finished.")
    owner.say("#chan", "bot: go")
    wait_for((shop / "waiting").exists)
    (shop / "__init__.py").write_text(SHOP.replace("edition one", "second edition"))
    command(owner, "reload Shop")
    (shop / "go").touch()
    waiting = re.search(ASKS, owner.expect(ASKS).text)[1]
    command(owner, "reload Shop")
    owner.say("#chan", f"@copilot approve {waiting}")
    owner.expect("Finished")
    begun, stale, fresh = model.requests[-1].tool_results
    assert (begun, fresh) == ("| edition one", "| second edition")
    assert "Nothing was run" in stale
    assert not (shop / "ordered").exists()

    idle(owner)
    for name in ("go", "waiting"):
        (shop / name).unlink()
    model.script(Call("wait"))
    owner.say("#chan", "bot: again")
    wait_for((shop / "waiting").exists)
    command(owner, "reload Copilot")
    (shop / "go").touch()
    assert "owner" in result(owner, model, WHO)
    command(owner, "unload Shop")
    assert "who_asks" not in ask(owner, model, "hello").tool_names
    assert "Traceback" not in bot.log()


def test_the_owner_is_told_what_is_left_out(bot, model):
    owner = bot.person("owner")
    source = SHOP.replace("staff", "search").replace("kindly: bool", "kindly")
    shop = install(bot, owner, "Shop", source)
    owner.say("bot", "config plugins.Copilot.tools.plugins Shop.order")
    owner.expect("Shop.order is not the name of a plugin")
    configure(owner, "tools.plugins", "Gone, Misc,Shop", "#chan")
    problems = (
        "Gone is not loaded. Misc has no copilotTools.* Shop.fail is left out: kindly has no "
        "annotation. Shop.search is left out: I have a tool of that name."
    )
    owner.expect(problems)
    owner.say("bot", "copilot doctor #chan")
    owner.expect(f"plugins.*{problems}")
    assert "owner" in result(owner, model, WHO)
    (shop / "__init__.py").write_text(SHOP.replace("return [self.who_asks", "return [self.typo"))
    command(owner, "reload Shop")
    owner.expect("Shop.copilotTools failed: AttributeError.*typo")
    (shop / "__init__.py").write_text(SHOP)
    command(owner, "reload Shop")
    configure(owner, "tools.plugins", "Shop", "#chan")
    owner.say("bot", "copilot doctor #chan")
    owner.expect("plugins.*who_asks, order, wait, fail, staff")
