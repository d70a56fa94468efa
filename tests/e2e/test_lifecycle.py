"""Installing, loading, reloading and leaving."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from harness import Call, Hang, alive, wait_for
from harness.talk import ask, configure

ROOT = Path(__file__).parents[2]
IGNORED = shutil.ignore_patterns("__pycache__")


def command(owner, line):
    owner.say("bot", line)
    owner.expect("succeeded")


@pytest.mark.cold
def test_loading_starts_nothing_and_imports_little(start_bot):
    bot = start_bot(copilot=False, enabled=False, model=None, plugins=["Debug"])
    owner, threads = bot.person("owner"), bot.thread_count()
    command(owner, "load Copilot")
    heavy = "copilot pydantic requests markdown_it trafilatura pygments psutil asyncio"
    owner.say(
        "bot", f"debug simpleeval \"set('{heavy}'.split()) & set(__import__('sys').modules)\""
    )
    owner.expect(r"^set\(\)$")
    assert (bot.thread_count(), bot.children()) == (threads, [])


@pytest.mark.cold
def test_unloading_leaves_nothing(start_bot, model):
    bot = start_bot({"supervisor.enabled": True}, copilot=False, plugins=["Debug"])
    owner = bot.person("owner")
    before = (bot.thread_count(), bot.fd_count())
    for _round in range(2):
        command(owner, "load Copilot")
        ask(owner, model, "hi")
        model.script(Hang())
        owner.say("#chan", "bot: a long job")
        model.wait(len(model.requests) + 1)
        command(owner, "unload Copilot")
        assert bot.children() == []
        wait_for(
            lambda: (bot.thread_count(), bot.fd_count()) == before,
            explain=lambda: (before, bot.thread_count(), bot.fd_count()),
        )
    left = "[e for e in __import__('supybot').schedule.schedule.events if 'Copilot' in str(e)]"
    owner.say("bot", f"debug simpleeval \"{left}, __import__('gc').get_freeze_count()\"")
    owner.expect(r"^\(\[\], 0\)$")
    assert "Traceback" not in bot.log()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_bot(bot, model, how):
    model.script(Hang())
    bot.person("alice").say("#chan", "bot: a long job")
    model.wait()
    children = bot.children()
    bot.kill(how)
    wait_for(lambda: not any(map(alive, children)))
    assert "Traceback" not in bot.log()


@pytest.mark.cold
def test_the_tests_can_interrupt_a_bot_though_they_run_in_the_background(start_bot):
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        bot = start_bot()
    finally:
        signal.signal(signal.SIGINT, before)
    pid = bot.pid
    os.kill(pid, signal.SIGINT)
    wait_for(lambda: not alive(pid))


@pytest.mark.parametrize("where", ["plugins directory", "site-packages"])
def test_a_reload_runs_the_new_code(start_bot, tmp_path, model, where):
    bot = start_bot(copilot=False, env={"PYTHONPATH": tmp_path})
    copy = (
        bot.plugins_dir / "Copilot"
        if where == "plugins directory"
        else tmp_path / "limnoria_copilot"
    )
    shutil.copytree(ROOT / "Copilot", copy, ignore=IGNORED)
    owner = bot.person("owner")
    command(owner, "load Copilot")
    ask(owner, model, "remember pineapple")
    prompt = copy / "agent" / "prompt.py"
    prompt.write_text(prompt.read_text().replace("You are Copilot", "You are a newer Copilot"))
    command(owner, "reload Copilot")
    request = ask(owner, model, "what fruit?")
    assert "a newer Copilot" in request.system
    assert "pineapple" in request.text

    (copy / "wiring.py").write_text("def broken(:")
    owner.say("bot", "reload Copilot")
    owner.expect("Error")
    wait_for(lambda: bot.children() == [])


def test_the_wheel_holds_the_whole_plugin_and_passes_limnoria_test(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "Copilot", source / "Copilot", ignore=IGNORED)
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "./source"],
        cwd=tmp_path,
        check=True,
    )
    (wheel,) = tmp_path.glob("limnoria_copilot-*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")

    def files(root):
        return {path.relative_to(root) for path in root.rglob("*") if path.is_file()}

    assert files(tmp_path / "site" / "limnoria_copilot") == files(source / "Copilot")
    (tmp_path / "run").mkdir()
    ran = subprocess.run(
        [Path(sys.executable).with_name("limnoria-test"), "Copilot"],
        cwd=tmp_path / "run",
        env={"PYTHONPATH": tmp_path / "site"},
        capture_output=True,
        text=True,
    )
    assert "Ran 7 tests" in ran.stderr + ran.stdout
    assert ran.returncode == 0


def test_the_managed_runtime_is_installed_on_first_need(
    start_bot, tmp_path, runtime_path, project, model
):
    package = runtime_path.parents[2]
    npm = tmp_path / "npm"
    npm.write_text(
        "#!/bin/sh\n"
        f"[ -e {tmp_path}/tried ] || {{ touch {tmp_path}/tried; exit 1; }}\n"
        'name="${2%@*}"; mkdir -p "node_modules/$name"\n'
        f'cp -al {package}/. "node_modules/$name" || cp -a {package}/. "node_modules/$name"\n'
    )
    npm.chmod(0o755)
    bot = start_bot(env={"COPILOT_CLI_PATH": None, "PATH": f"{tmp_path}:/usr/bin:/bin"})
    owner = bot.person("owner")
    owner.say("#chan", "bot: hi")
    owner.expect("installing the Copilot runtime")
    owner.expect("could not download", timeout=30)
    ask(owner, model, "remember pineapple")
    managed = bot.runtime_pid()
    assert Path(f"/proc/{managed}/exe").resolve().is_relative_to(bot.data_dir)
    configure(owner, "workspace", project)
    assert "calc.py" in ask(owner, model, "find it", Call("grep", pattern="add")).tool_results[0]
    configure(owner, "runtime.path", runtime_path)
    assert "pineapple" in ask(owner, model, "what fruit?").text
    configure(owner, "runtime.path", '""')
    assert "what fruit" in ask(owner, model, "and now?").text


def test_an_installed_plugin_finds_its_translations(start_bot, tmp_path):
    copy = shutil.copytree(ROOT / "Copilot", tmp_path / "limnoria_copilot", ignore=IGNORED)
    (copy / "locales").mkdir()
    help_ = "takes no arguments\\n\\n        Lists the provider's models.\\n        "
    (copy / "locales" / "fr.po").write_text(
        'msgid "There is no more."\nmsgstr "Il ne reste rien."\n\n'
        f'msgid "{help_}"\nmsgstr "ne prend rien\\n\\nListe les modeles."\n\n'
    )
    alice = start_bot({"supybot.language": "fr"}, env={"PYTHONPATH": tmp_path}).person("alice")
    alice.say("#chan", "@copilot more")
    alice.expect("Il ne reste rien")
    alice.say("#chan", "@help copilot models")
    alice.expect("Liste les modeles")


@pytest.mark.cold
def test_after_a_reload_that_lacks_a_package_a_request_is_not_met_with_silence(start_bot):
    bot = start_bot(copilot=False)
    copy = shutil.copytree(ROOT / "Copilot", bot.plugins_dir / "Copilot", ignore=IGNORED)
    owner = bot.person("owner")
    command(owner, "load Copilot")
    (copy / "wiring.py").write_text("import no_such_package")
    owner.say("bot", "reload Copilot")
    owner.expect("Error")
    owner.say("bot", "copilot ask hello")
    owner.expect("the reload has failed", timeout=30)


def test_a_reload_does_not_wait_for_the_runtime(bot, model):
    owner = bot.person("owner")
    ask(owner, model, "remember pineapple")
    runtime = bot.runtime_pid()
    os.kill(runtime, signal.SIGSTOP)
    command(owner, "reload Copilot")
    assert alive(runtime)
    assert "pineapple" in ask(owner, model, "what fruit?").text
    assert not alive(runtime)


def test_the_wizards_questions_configure_a_provider(tmp_path):
    program = tmp_path / "wizard.py"
    program.write_text(
        "import limnoria_copilot as plugin\n"
        "plugin.configure(False)\n"
        "from limnoria_copilot.settings.values import reveal, value\n"
        "print(value('model'), reveal('provider.apiKey', '', ''))\n"
    )
    answers = "custom\nnot a url\n127.0.0.1:8000\nsk-key\nmy-model\n"
    ran = subprocess.run(
        [sys.executable, program], input=answers, cwd=tmp_path, capture_output=True, text=True
    )
    assert "must be a URL" in ran.stdout
    assert "my-model sk-key" in ran.stdout


def test_replaced_code_imports_nothing_more(start_bot):
    owner = start_bot(plugins=["Debug"]).person("owner")
    modules = "__import__('sys').modules"
    keep = f"{modules}.update(old={modules}['limnoria_copilot.core.late'])"
    owner.say("bot", f'debug simpleeval "{keep}"')
    owner.expect("None")
    command(owner, "reload Copilot")
    owner.say("bot", f"debug simpleeval \"{modules}['old'].importing().__enter__()\"")
    owner.expect("I am being reloaded")
