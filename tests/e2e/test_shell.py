"""What a command can reach, and how long it lives."""

import os
import re
import uuid

import psutil
import pytest
from harness import API_KEY, Call, Gate, Say, wait_for
from harness.talk import ask, files_holding, idle, texts

SECRETS = {
    "GH_TOKEN": "github_pat_hunter2",
    "COPILOT_GITHUB_TOKEN": "github_pat_hunter2",
    "MINE": "hunter2",
}


def shell(command, **options):
    return Call("bash", command=command, description="a command", **options)


def running(mark):
    """Whether a process with that argument exists."""
    return any(
        mark in (process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])
    )


@pytest.fixture
def coder(start_bot, project):
    def start(settings=None, **options):
        return start_bot(
            {"workspace": project, "permissions": "full", **(settings or {})}, **options
        )

    return start


def test_the_sandbox_hides_the_bot_and_the_network(coder, project, model):
    bot = coder(env=SECRETS)
    (project.parent / "outside.txt").write_text("hunter2")
    probes = [
        "env; cat /proc/*/environ /proc/*/cmdline",
        f"cat {bot.conf_file} {bot.conf_dir}/* ../outside.txt; ls -R {bot.data_dir}"
        "; find $COPILOT_HOME -type f -exec cat {} + | grep -o 'hunte[r]2'",
        f"exec 3<>/dev/tcp/127.0.0.1/{model.port} && echo conn''ected",
        "echo made > inside.txt; echo x > ../escaped.txt; echo fin''ished",
    ]
    owner = bot.person("owner")
    ask(owner, model, "elsewhere I said hunter2", target="bot")
    (bot.data_dir / "Copilot" / "home" / "config.json").write_text('{"signIn": "hunter2"}')
    results = ask(owner, model, "probe", *map(shell, probes)).tool_results
    assert "finished" in results[-1]
    assert (project / "inside.txt").exists()
    assert not (project.parent / "escaped.txt").exists()
    for sign in ("hunter2", API_KEY, "sealed:", "state.sqlite3", "connected"):
        assert sign not in " ".join(results)


def test_without_the_sandbox_the_environment_is_still_bare(coder, model):
    owner = coder({"sandbox": False}, env=SECRETS).person("owner")
    (environment,) = ask(owner, model, "probe", shell("env")).tool_results
    assert "PATH=" in environment
    assert "hunter2" not in environment
    assert API_KEY not in environment


def test_no_sandbox_means_no_shell(coder, project, tmp_path, model):
    broken = tmp_path / "bin" / "bwrap"
    broken.parent.mkdir()
    broken.write_text(
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n"
    )
    broken.chmod(0o755)
    owner = coder(env={"PATH": f"{broken.parent}:/usr/bin:/bin"}).person("owner")
    results = ask(
        owner, model, "go", shell("touch ran"), shell("touch ran"), Call("view", path="calc.py")
    ).tool_results
    assert not (project / "ran").exists()
    assert "return a - b" in results[2]
    assert sum("install bubblewrap" in text for text in texts(owner)) == 1


def test_a_proxy_password_is_not_shown_to_commands(coder, model):
    env = {"HTTPS_PROXY": "http://me:hunter2@127.0.0.1:1", "NO_PROXY": "127.0.0.1"}
    owner = coder(env=env).person("owner")
    assert "hunter2" not in ask(owner, model, "go", shell("env")).text
    assert any("password in my proxy" in text for text in texts(owner))


def test_a_huge_output_is_cut(coder, model):
    command = "echo first; yes | head -c 20000000; echo last; exit 7"
    (output,) = ask(coder().person("owner"), model, "go", shell(command)).tool_results
    assert len(output) < 30_000
    assert output.startswith("first\n")
    assert re.search(r"\nlast\n.*exit code 7", output)


@pytest.mark.parametrize("how", ["end", "crash"])
def test_temporary_files_go_with_the_task(coder, model, how):
    bot, gate = coder(), Gate()
    owner = bot.person("owner")
    write = shell("echo left''over | tee ~/a >$TMPDIR/b")
    model.script(write, shell("cat ~/a $TMPDIR/b | wc -l"), Say([gate, "Done."]))
    owner.say("#chan", "bot: go")
    gate.wait()
    assert model.requests[-1].tool_results[-1].startswith("2\n")
    assert len(files_holding(bot.data_dir, "leftover")) == 2
    if how == "crash":
        bot.kill()
        bot.start()
    else:
        gate.open()
    wait_for(lambda: not any((bot.data_dir / "Copilot" / "tmp").iterdir()))
    assert not files_holding(bot.data_dir, "leftover")


def test_output_is_seen_while_a_command_runs(coder, model):
    steps = [
        shell("yes é€ | head -n 2000; touch begun; sleep 600", mode="async", shellId="a"),
        shell("until test -e begun; do sleep 0.01; done"),
        Call("read_bash", shellId="a", delay=0.5),
        Call("stop_bash", shellId="a"),
    ]
    assert ask(coder().person("owner"), model, "go", *steps).tool_results[2].count("é€") == 2000


def test_the_runtime_still_checks_the_command(coder, model):
    command = shell("pkill -x no-such-program")
    (result,) = ask(coder().person("owner"), model, "go", command).tool_results
    assert "not allowed" in result


def test_a_slow_command_is_not_silence(coder, model):
    owner = coder({"limits.silence": 1}).person("owner")
    assert "woke" in ask(owner, model, "go", shell("sleep 2; echo woke")).tool_results[0]


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.parametrize("how", ["stop", "timeout", "unload", "crash"])
def test_nothing_outlives_its_task(coder, model, sandbox, how):
    bot = coder({"sandbox": sandbox, "limits.seconds": 3 if how == "timeout" else 60})
    owner = bot.person("owner")
    marks = [f"600.{uuid.uuid4().int % 10**9}" for _kind in range(3)]
    model.script(
        shell(f"sleep {marks[0]}", mode="async"),
        shell(f"setsid nohup sleep {marks[1]} >/dev/null 2>&1 & sleep {marks[2]}"),
    )
    owner.say("#chan", "bot: go")
    wait_for(lambda: all(map(running, marks)))
    if how == "crash":
        os.kill(bot.runtime_pid(), 9)
    elif how != "timeout":
        owner.say("#chan", {"stop": "bot: stop", "unload": "@unload Copilot"}[how])
    wait_for(lambda: not any(map(running, marks)))
    if how != "unload":
        idle(owner)
        calls = len(model.requests)
        assert "again" in ask(owner, model, "next", shell("echo again")).tool_results[-1]
        assert len(model.requests) == calls + 2


def test_a_task_ends_although_a_command_in_the_background_ended_unread(coder, model):
    owner = coder().person("owner")
    both = [shell(f"touch {name}", mode="async", shellId=name) for name in "ab"]
    last = shell("until [ -e a -a -e b ]; do sleep 0.05; done; sleep 0.5")
    ask(owner, model, "go", [*both, last], Call("read_bash", shellId="a", delay=0))
    assert "and now?" in ask(owner, model, "and now?").last_user
