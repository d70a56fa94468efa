"""Each part fails in turn, and the next request works."""

import os
import resource
import signal
import sqlite3
from pathlib import Path

import pytest
from harness import (
    API_KEY,
    Call,
    Cut,
    Empty,
    Fail,
    Gate,
    Hang,
    Say,
    ScriptedIrcd,
    alive,
    wait_for,
)
from harness.talk import ask, idle, settled, status, texts


def database(bot):
    return bot.data_dir / "Copilot" / "state.sqlite3"


def transcript(bot):
    (path,) = bot.data_dir.glob("Copilot/home/session-state/*/events.jsonl")
    return path


def test_each_provider_fault_has_its_own_line(bot, model):
    owner = bot.person("owner")
    leak = f"Bad key {API_KEY} at {model.url}"
    for fault, line in [
        (Fail(401, leak), r"refused my key \(401\)"),
        (Fail(400, leak), r"refused the request \(400\)"),
        (Fail(404, leak), r"no such model or address \(404\)"),
        (
            Fail(404, {"error": {"message": "The model `x` does not exist"}}),
            "chosen model|no such model",
        ),
        (Fail(400, "maximum context length is 10 tokens"), "too long for the model"),
        (Fail(429, leak, {"Retry-After": "1"}), r"rate-limiting me \(429\)"),
        (Fail(503, leak), r"fault of its own \(503\)"),
        (Cut("Half a"), "broke off"),
        (Empty, "empty answer"),
        ("<think>only thoughts</think>", "empty answer"),
    ]:
        model.default = fault
        owner.say("#chan", "bot: go")
        owner.expect(line, timeout=20)
        idle(owner)
        ask(owner, model, "again")
    assert not [text for text in texts(owner) if API_KEY in text or "127.0.0.1" in text]
    assert "Bad key [secret]" in bot.log()
    assert API_KEY not in bot.log()


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_runtime_is_replaced(bot, model, fault):
    alice, bob = bot.person("alice"), bot.person("bob")
    ask(alice, model, "remember pineapple")
    model.script(Call("irc_ask", question="Sure?"), Hang())
    alice.say("#chan", "bot: a pending tool call")
    alice.expect("Sure")
    bob.say("bot", "a pending model call")
    model.wait(3)
    runtime = bot.runtime_pid()
    os.kill(runtime, fault)
    assert "waiting" in status(alice) or fault == signal.SIGKILL
    wait_for(
        lambda: any("alice: The Copilot runtime stopped" in text for text in texts(alice)),
        timeout=30,
    )
    bob.expect("runtime stopped.*copilot resume", target="bob")
    wait_for(lambda: not alive(runtime) and bot.runtime_pid())
    assert len(model.requests) == 3
    assert "pineapple" in ask(alice, model, "what fruit?").text
    model.script("Resumed.")
    bob.say("bot", "resume")
    bob.expect("Resumed")


def test_a_runtime_that_dies_while_idle_costs_no_request(bot, model):
    alice = bot.person("alice")
    ask(alice, model, "remember pineapple")
    runtime = bot.runtime_pid()
    os.kill(runtime, signal.SIGKILL)
    wait_for(lambda: not alive(runtime))
    assert "pineapple" in ask(alice, model, "what fruit?").text


@pytest.mark.parametrize("how", ["kill", "stop", "reload"])
def test_cut_off_work_is_reported_and_never_run_again(bot, model, how):
    alice, owner = bot.person("alice"), bot.person("owner")
    ask(alice, model, "remember pineapple")
    settled(bot)
    model.script(Hang())
    alice.say("#chan", "bot: a long job")
    model.wait(2)
    alice.say("#chan", "@copilot plan this next")
    wait_for(lambda: "1 in the queue" in status(owner))
    if how == "reload":
        owner.say("bot", "reload Copilot")
        owner.expect("succeeded")
    else:
        getattr(bot, how)()
        bot.start()
    wait_for(lambda: any("alice" in text and "copilot resume" in text for text in texts(alice)))
    wait_for(lambda: any("alice" in text and "ask again" in text for text in texts(alice)))
    assert len(model.requests) == 2
    bot.restart()
    model.script("Finished.")
    alice.say("#chan", "bot: resume")
    alice.expect("Finished")
    assert "pineapple" in model.requests[-1].text
    assert sum("copilot resume" in text for text in texts(alice)) == 1


@pytest.mark.parametrize(
    ("damage", "notice", "goes_on"),
    [
        (lambda data: data + b'{"cut', "I repaired it", True),
        (lambda data: b"junk\n", "set it aside", False),
        (lambda data: b"", "set it aside", False),
    ],
    ids=["cut", "junk", "empty"],
)
def test_a_damaged_transcript_gets_one_notice(bot, model, damage, notice, goes_on):
    op = bot.person("alice", mode="+o")
    ask(op, model, "remember pineapple")
    bot.stop()
    path = transcript(bot)
    path.write_bytes(damage(path.read_bytes()))
    bot.start()
    request = ask(op, model, "what fruit?")
    assert "pineapple" in request.text
    assert (len(request.messages) > 2) is goes_on
    bot.restart()
    ask(op, model, "again")
    assert sum(notice in text for text in texts(op)) == 1
    op.say("#chan", "@copilot clear")
    op.expect("erased")
    assert not path.parent.exists()


@pytest.mark.parametrize("fault", ["is damaged", "from a newer version"])
def test_an_unusable_database_is_left_untouched(bot, model, fault):
    alice = bot.person("alice")
    bot.stop()
    if fault == "is damaged":
        database(bot).write_bytes(b"not a database" * 500)
    else:
        connection = sqlite3.connect(database(bot))
        connection.execute("PRAGMA user_version = 99")
        connection.close()
    before = database(bot).read_bytes()
    bot.start()
    alice.say("#chan", "bot: hi")
    alice.expect(f"state.sqlite3, .*{fault}")
    bot.stop()
    assert database(bot).read_bytes() == before
    assert model.requests == []


def test_a_lost_key_is_named_and_can_be_put_back(bot, model):
    alice, key = bot.person("alice"), bot.conf_dir / "Copilot.key"
    ask(alice, model, "hi")
    bot.stop()
    assert key.stat().st_mode & 0o777 == 0o600
    assert API_KEY not in bot.conf_file.read_text()
    saved = key.read_bytes()
    key.unlink()
    bot.start()
    alice.say("#chan", "bot: hi")
    alice.expect("can't decrypt plugins.Copilot.provider.apiKey, because Copilot.key")
    assert not key.exists()
    key.write_bytes(saved)
    assert ask(alice, model, "hi").headers["authorization"] == f"Bearer {API_KEY}"


def test_a_disk_that_takes_no_more_does_not_stop_the_bot(bot, model):
    owner = bot.person("owner")
    ask(owner, model, "hi")
    unlimited = resource.prlimit(bot.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
    ask(owner, model, "with a full disk")
    assert "can't save" in status(owner)
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, unlimited)
    ask(owner, model, "with room again")
    assert "can't save" not in status(owner)


def test_an_answer_survives_a_dropped_connection(start_bot, ircd, model):
    bot = start_bot({"supybot.drivers.minReconnectWait": 0.5, "maxLines": 10})
    alice, gate = bot.person("alice"), Gate()
    model.script(Say(["```\none\n", "two\n", gate, "three\nfour\n```"]))
    alice.say("#chan", "bot: go")
    alice.expect("two")
    ircd.drop("bot")
    bot.wait_log("Reconnecting|ERROR.*Dropped|Disconnect")
    gate.open()
    alice.expect("four")
    # What the server had not confirmed yet comes twice.
    said = [text.split()[-1] for text in texts(alice)]
    assert said in (["one", "two"] * times + ["three", "four"] for times in (1, 2))


def test_an_answer_that_is_cut_off_trails_off(bot, model):
    owner = bot.person("owner")
    model.script(Hang("It is so, as everyone can see. " * 20 + "And half a"))
    owner.say("#chan", "bot: go")
    owner.expect("It is so")
    owner.say("bot", "reload Copilot")
    owner.expect("half a…$")
    owner.expect("cut this task off")


@pytest.mark.parametrize("throttle", [0, 0.1])
def test_lines_sent_into_a_dead_connection_are_sent_again(start_bot, running, model, throttle):
    server = running(ScriptedIrcd())
    bot = start_bot(servers=server, throttle=throttle)
    model.script("Arrived.", "Swallowed.")
    server.send(":alice!a@host.test PRIVMSG #chan :bot: one")
    server.expect("Arrived")
    server.expect("^PING")
    server.sync()
    server.answers_pings = False
    server.send(":bob!b@other.test PRIVMSG #chan :bot: two")
    server.expect("Swallowed")
    server.drop()
    bot.wait_joined()
    server.expect("Swallowed")
    assert len(server.heard) == 1


def test_a_kill_before_an_answer_is_confirmed_holds_no_task(start_bot, running):
    server = running(ScriptedIrcd(members=("alice",)))
    bot = start_bot(servers=server)
    server.answers_pings = False
    server.send(":alice!a@host.test PRIVMSG #chan :bot: hello there")
    server.expect("alice: OK")

    def is_idle():
        server.send(":alice!a@host.test PRIVMSG #chan :@copilot status")
        return "idle" in server.expect("State: ").text

    wait_for(is_idle)
    bot.kill()
    bot.start()
    server.expect("answers to alice may not have arrived")
    assert is_idle()


def test_a_line_that_crosses_a_change_of_nick_is_sent_again(start_bot, running, model):
    server = running(ScriptedIrcd())
    start_bot({"directMessages": "everyone"}, servers=server)
    server.answers_pings = False
    server.send(":alice!a@host.test JOIN #chan", ":alice!a@host.test PRIVMSG bot :hello there")
    server.expect("PRIVMSG alice :.*OK")
    server.send(":alice!a@host.test NICK alice2", ":irc.test 401 bot alice :No such nick")
    assert server.expect("OK").target == "alice2"


def test_a_disk_that_fills_during_an_answer_is_named(start_bot, model, tmp_path):
    mount = 'mount -t tmpfs -o size=4m none "$0" && exec "$@"'
    bot = start_bot(
        {"runtime.home": tmp_path}, launcher=["unshare", "-rm", "sh", "-c", mount, tmp_path]
    )
    alice = bot.person("alice")
    model.script(Hang())
    alice.say("#chan", "bot: think")
    model.wait(1)
    filler = Path(f"/proc/{bot.pid}/root{tmp_path}/filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(5_000_000))
    alice.expect("My disk is full")
    filler.unlink()
    idle(alice)
    ask(alice, model, "and now?")
