"""Erasing is true when it is claimed, and nothing else is lost."""

import os
import resource
import signal
import subprocess

import pytest
from harness import wait_for
from harness.talk import ask, files_holding, settled


def test_clear_on_a_full_disk_does_not_claim_to_have_erased(bot, model):
    owner = bot.person("owner")
    ask(owner, model, "remember pineapple")
    unlimited = resource.prlimit(bot.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
    owner.say("#chan", "@copilot clear")
    owner.expect("not erased, because I can't write")
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, unlimited)
    owner.say("#chan", "@copilot clear")
    owner.expect("is erased")
    assert files_holding(bot.data_dir, "pineapple") == []


def test_a_kill_during_clear_is_finished_at_the_next_start(start_bot, model):
    bot = start_bot(enabled=False)
    owner = bot.person("owner")
    ask(owner, model, "remember pineapple", target="bot")
    settled(bot)
    runtime = bot.runtime_pid()
    os.kill(runtime, signal.SIGSTOP)
    owner.say("bot", "copilot clear")
    owner.sync()
    bot.kill()
    os.kill(runtime, signal.SIGKILL)
    assert files_holding(bot.data_dir, "pineapple")
    bot.start()
    wait_for(lambda: not list(bot.data_dir.glob("Copilot/home/session-state/*-*-*-*")))
    assert "pineapple" not in ask(owner, model, "what fruit?", target="bot").text
    assert files_holding(bot.data_dir, "pineapple") == []


@pytest.mark.parametrize("how", ["reload", "kill"])
def test_a_request_during_the_sdks_import_is_answered_or_explained(start_bot, tmp_path, how):
    # The real SDK, whose import lasts until the test lets it go on.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys, time\n"
        "def hold(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'copilot.client':\n"
        f"        while not os.path.exists('{tmp_path}/go'): time.sleep(0.01)\n"
        "sys.addaudithook(hold)\n"
    )
    bot = start_bot(env={"PYTHONPATH": tmp_path})
    alice, owner = bot.person("alice"), bot.person("owner")
    alice.say("#chan", "bot: hello")
    alice.sync()
    if how == "reload":
        owner.say("bot", "reload Copilot")
        owner.expect("succeeded")
    else:
        bot.kill()
        bot.start()
    alice.expect("requests of alice. Please ask again")
    (tmp_path / "go").touch()
    alice.say("#chan", "bot: hello")
    alice.expect("OK")
    assert "Traceback" not in bot.log()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]).returncode:
        pytest.skip("Only root can mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_disk_that_keeps_a_session_from_resuming_is_named(small_disk, start_bot, model, fault):
    bot = start_bot({"runtime.home": small_disk / "home"})
    alice = bot.person("alice")
    ask(alice, model, "remember pineapple")
    bot.stop()
    if fault == "full":
        subprocess.run(["dd", "if=/dev/zero", f"of={small_disk}/filler", "count=8k"])
    else:
        wait_for(lambda: not subprocess.run(["mount", "-o", "remount,ro", small_disk]).returncode)
    bot.start()
    alice.say("#chan", "bot: what fruit?")
    alice.expect("disk is full or read-only")
    subprocess.run(["mount", "-o", "remount,rw,size=9m", small_disk], check=True)
    assert "pineapple" in ask(alice, model, "what fruit?").text
