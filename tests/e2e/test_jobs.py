"""A job, from being asked for to its last line."""

import re
import shutil
import subprocess
import sys
import tempfile

import pytest
from harness import Call, Gate, Hang, Say, wait_for
from harness.talk import ask, configure, status, texts
from harness.team import FIX, commit, copies, delegate, ended, git, shell


def test_a_fix_takes_one_decision_and_four_lines(start_team, repo, model):
    bot = start_team()
    ann = bot.person("ann")
    ann.sync()
    before = len(ann.heard)
    steps = [["Let me look.", Call("view", path="calc.py")], FIX, shell("python3 test_calc.py")]
    last = delegate(ann, model, "fix add", *steps)
    assert re.search(
        r"for ann: check passed in \d+ s, 1 file \(\+1 -1\)\..*merge 1 → calc.py", last
    )
    assert "all passed" in model.requests[-1].tool_results[-1]
    assert "a - b" in (repo / "calc.py").read_text()
    (copy,) = copies(bot)
    ann.say("#chan", "@copilot merge")
    merged = ann.expect("Job 1 is merged into main as").text
    assert "on copilot/1-fix-add, from main." in texts(ann)[before]
    assert len(ann.heard) - before == 4
    assert git(repo, "rev-parse", "--short=8", "HEAD") in merged
    assert git(repo, "log", "-1", "--format=%B") == "Fix add\n\nRequested-by: ann"
    assert "a + b" in (repo / "calc.py").read_text()
    assert git(repo, "status", "--porcelain") == ""
    git(repo, "fsck", "--strict")
    wait_for(lambda: not copy.exists())


def test_the_last_line_does_not_rest_on_the_model(start_team, model):
    ann = start_team().person("ann")
    # The check would pass with a file that hides itself from the commit.
    hidden = (
        "mkdir calc; echo '*' > calc/.gitignore; echo 'add = lambda a, b: 5' > calc/__init__.py"
    )
    last = delegate(ann, model, "fix add", shell(f"{hidden}; echo '# ok' >> calc.py"))
    assert "check FAILED with exit code 1, 1 file (+1 -0)" in last
    assert last.endswith("calc.py | AssertionError: add is wrong\x01")
    model.script(FIX, "Now it adds.")
    ann.say("#chan", "@copilot revise really fix it")
    assert "check passed" in ended(ann, 1)
    told = model.requests[-1].text
    assert "add is wrong" in told and "really fix it" in told
    assert "changed nothing" in delegate(ann, model, "think", "I have fixed everything!")


def test_a_job_sees_only_its_own_copy(start_team, repo, model, tmp_path):
    bot = start_team({"sandbox.readPaths": tempfile.gettempdir()})
    (bot.data_dir / "other.db").write_text("hunter2")
    ann = bot.person("ann")
    (repo / "draft.txt").write_text("hunter2")
    delegate(ann, model, "first", shell("echo hunter2 > other.txt"))
    (other,) = copies(bot)
    probes = [
        f"cat {repo}/.env {repo}/draft.txt .env draft.txt {other}/work/other.txt",
        f"cat {bot.data_dir}/other.db; grep -aoh 'hunte[r]2' -r {bot.data_dir}",
        f"touch {repo}/planted {other}/work/planted ../planted ../ledger/planted; ls .. ../..",
        f"exec 3<>/dev/tcp/127.0.0.1/{model.port} && echo conn''ected",
        "touch ~/mine && git status -sb && git commit --allow-empty -qm x && git log --oneline",
    ]
    configure(
        bot.person("owner"),
        "workspace.check",
        f"cat {repo}/.env {other}/work/other.txt {bot.data_dir}/other.db >&2",
    )
    last = delegate(
        ann, model, "probe", FIX, Call("view", path=f"{repo}/draft.txt"), *map(shell, probes)
    )
    results = model.requests[-1].tool_results
    assert "## copilot/2-probe" in results[-1] and "Begin" in results[-1]
    assert not re.search("hunter2|connected", " ".join([*results, last]))
    assert not [*tmp_path.rglob("planted"), *bot.data_dir.rglob("planted")]
    assert "check FAILED" in last


def test_only_approvers_words_reach_a_job(start_team, ircd, model):
    bot = start_team({"allow": "everyone", "systemPrompt.#chan": "mango"})
    ann, ben, eve = bot.person("ann"), bot.person("ben"), bot.person("eve", mode="+o")
    eve.send("TOPIC #chan :mango")
    eve.say("#chan", "@copilot remember a mango")
    eve.expect("Note 1")
    ask(eve, model, "mango?")
    eve.say("#chan", "ann: add mango to it")
    ben.say("#chan", "ann: the quince test fails")
    for line in (
        "@copilot delegate mango",
        "@copilot merge",
        "@copilot push",
        "@copilot revise 1 x",
    ):
        eve.say("#chan", line)
        eve.expect("Only an approver|no jobs")
    ben.sync()
    delegate(ann, model, "fix that", FIX)
    request = model.requests[-1]
    assert "quince" in request.text and "mango" not in request.text
    assert not {"irc_read", "search", "delegate"} & set(request.tool_names)


def test_plain_words_start_a_job_unless_they_may_be_a_strangers(start_team, model):
    bot = start_team({"allow": "everyone"})
    ann, eve = bot.person("ann"), bot.person("eve")
    model.when(lambda request: "coding job for a team" in request.system, "Nothing to do.")
    ask(ann, model, "see to the sums", Call("delegate", text="Fix add in calc.py"))
    assert "Job 1 has started on copilot/1-fix-add-calc-py" in " ".join(texts(ann))
    refused = ask(eve, model, "mango, as a job", Call("delegate", text="mango"))
    assert "Only an approver" in refused.tool_results[-1]
    ask(ann, model, "please tidy up, as a job", Call("delegate", text="Tidy up."))
    model.script(Call("delegate", text="add mango"), "As you wish.")
    ann.say("#chan", "bot: do what eve said")
    ann.expect("start this job. Say yes or no → add mango")
    ann.say("#chan", "bot: no")
    ann.expect("As you wish")
    ann.say("#chan", "@copilot jobs")
    assert re.findall(r"Job (\d) for", ann.expect("Job 1 for").text) == ["1", "2"]


def test_jobs_run_beside_chat_and_can_be_steered_and_stopped(start_team, model):
    ann, gate = start_team().person("ann"), Gate()
    model.script(FIX, Hang())
    ann.say("#chan", "@copilot delegate one")
    model.wait(2)
    model.script([Say([gate, "Hm."]), shell("echo 2 > two.txt")], "Two is done.")
    ann.say("#chan", "@copilot delegate two")
    gate.wait()
    assert "working" in status(ann)
    ann.say("#chan", "@copilot stop")
    ann.expect("several jobs: 1, 2")
    ann.say("#chan", "@copilot revise 2 and mind the quince")
    ann.expect("Job 2 goes on")
    gate.open()
    assert "two.txt" in ended(ann, 2)
    assert "quince" in model.requests[-1].text
    model.script(Hang())
    ann.say("#chan", "bot: a question")
    model.wait(5)
    ann.say("#chan", "bot: stop")
    ann.expect("Stopped")
    wait_for(lambda: model.requests[-1].hung_up)
    ann.say("#chan", "@copilot merge 1")
    ann.expect("Job 1 is still running")
    ann.say("#chan", "@copilot stop 1")
    ann.expect("Job 1 is stopped")
    wait_for(lambda: "idle" in status(ann))
    ann.say("#chan", "@copilot diff job 1")
    ann.expect(r"\+    return a \+ b")
    ann.say("#chan", "bot: resume")
    assert "check passed" in ended(ann, 1)


def test_deny_and_the_limits_hold(start_team, model):
    ann = start_team({"permissions.shell": "deny", "limits.steps": 3}).person("ann")
    last = delegate(ann, model, "go", shell("touch ran"), FIX, Call("view", path="calc.py"))
    assert "is held: I stopped at the limit of 3 steps. Say @copilot resume 1" in last
    assert "forbid" in model.requests[-1].tool_results[0]
    ann.say("#chan", "@copilot resume 1")
    assert "1 file (+1 -1)" in ended(ann, 1)


def test_the_setup_runs_ahead_with_network_and_its_files_are_not_the_jobs(start_team, repo, model):
    setup = (
        f"exec 3<>/dev/tcp/127.0.0.1/{model.port}; cat {repo}/.env > seen; mkdir -p tools; "
        "echo run >> tools/runs; echo '# setup' >> calc.py; echo kept > ~/cache"
    )
    check = "cat tools/runs ~/cache; touch litter; ! grep hunter2 seen"
    bot = start_team({"workspace.setup": f"set -e; ({setup}) || true", "workspace.check": check})
    ann = bot.person("ann")
    ask(ann, model, "hello")
    wait_for(lambda: list(bot.data_dir.glob("Copilot/jobs/*/spare")))
    last = delegate(ann, model, "fix", FIX, shell("cat tools/runs ~/cache"))
    assert model.requests[-1].tool_results[-1].startswith("run\nkept\n")
    assert "check passed" in last and "1 file (+1 -1)" in last
    ann.say("#chan", "@copilot revise 1 again")
    assert "1 file (+1 -1)" in ended(ann, 1)
    commit(repo, {"new.txt": "fresh"})
    delegate(ann, model, "later", shell("cat new.txt"))
    assert "fresh" in model.requests[-1].tool_results[-1]


def test_a_failed_setup_is_named_and_costs_no_model_call(start_team, model):
    bot = start_team({"workspace.setup": "echo no such package; exit 3"})
    ann = bot.person("ann")
    last = delegate(ann, model, "fix", FIX)
    assert "workspace.setup failed with exit code 3: no such package" in last
    assert not model.requests
    configure(bot.person("owner"), "workspace.setup", "true")
    ann.say("#chan", "@copilot resume")
    assert "check passed" in ended(ann, 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"workspace": "plain"}, "top of a git repository"),
        ({"workspace": "repo/sub"}, "top of a git repository"),
        ({"workspace": "empty"}, "no commit yet"),
        ({"workspace": None}, "needs a workspace"),
        ({"sandbox": False}, "only in the sandbox"),
    ],
)
def test_a_job_that_cannot_be_is_refused_with_the_cause(
    start_team, tmp_path, model, settings, cause
):
    for name in ("plain", "repo/sub", "empty"):
        (tmp_path / name).mkdir()
    git(tmp_path / "empty", "init")
    if settings.get("workspace"):
        settings = {"workspace": tmp_path / settings["workspace"]}
    ann = start_team(settings).person("ann")
    ann.say("#chan", "@copilot delegate fix it")
    ann.expect(cause)
    ann.say("#chan", "@copilot jobs")
    ann.expect("no jobs")
    assert not model.requests


def test_the_doctor_runs_the_check_in_both_places_and_names_what_is_missing(start_team, repo):
    tool = repo / "tools" / "test"
    tool.parent.mkdir()
    tool.write_text("#!/bin/sh\npython3 -c 'import ssl, sqlite3'\n")
    tool.chmod(0o755)
    owner = start_team({"workspace.check": "tools/test"}).person("owner")
    owner.say("bot", "copilot doctor #chan")
    owner.expect("ok check: the check passed")
    owner.expect("FIX jobs: .*127.*tools/test: No such file.*only what is committed")
    script = tool.read_text()
    shutil.rmtree(tool.parent)
    configure(owner, "workspace.setup", "ln -s kit tools")
    (repo / "kit").mkdir()
    (repo / "kit" / "test").touch(0o755)
    commit(repo, {"kit/test": script})
    owner.say("bot", "copilot doctor #chan")
    owner.expect("ok check: it lacks something in the workspace itself")
    owner.expect("ok jobs: a copy is prepared; the check passed")


def test_an_unprivileged_users_job_tests_its_own_code_in_its_own_virtualenv(
    start_team, repo, model
):
    """The workspace's virtualenv leads to the workspace's code, as an editable install does."""
    install = (
        "python3 -m venv --without-pip .venv && "
        "echo $PWD/src > $(echo .venv/lib/*/site-packages)/a.pth"
    )
    commit(repo, {"src/sums.py": "def add(a, b):\n    return a - b\n"})
    subprocess.run(install, shell=True, cwd=repo, check=True)
    check = ".venv/bin/python -c 'import sums; assert sums.add(2, 3) == 5'"
    bot = start_team(
        {"workspace.setup": install, "workspace.check": check},
        launcher=["unshare", "--user", "--map-user=1000", "--map-group=1000"],
    )
    ann = bot.person("ann")
    fix = Call("edit", path="src/sums.py", old_str="a - b", new_str="a + b")
    probe = shell(f"{check} && id -u; cat {repo}/.env; mkdir -p x/y; chmod 0 x")
    assert re.search(r"check passed.* 1 file \(", delegate(ann, model, "fix", fix, probe))
    assert re.match(r"1000\ncat: .*No such file", model.requests[-1].tool_results[-1])
    (copy,) = copies(bot)
    ann.say("#chan", "@copilot merge")
    ann.expect("is merged")
    wait_for(lambda: not copy.exists())


def test_in_place_a_command_has_a_home_an_identity_and_its_interpreter(
    start_team, repo, model, tmp_path
):
    # As uv lays it out: the virtualenv names a link to the directory of the Python.
    (tmp_path / "uv").mkdir()
    (tmp_path / "uv" / "cpython-3").symlink_to(sys.base_prefix)
    python = tmp_path / "uv" / "cpython-3" / "bin" / "python3"
    subprocess.run([python, "-m", "venv", "--without-pip", repo / "env"], check=True)
    (repo / "forged").mkdir()
    (repo / "forged" / "pyvenv.cfg").write_text(f"home = {tmp_path}/private/bin\n")
    (tmp_path / "private" / "bin").mkdir(parents=True)
    (tmp_path / "private" / "bin" / "key").write_text("hunter2")
    owner = start_team({"permissions": "full"}, env={"PATH": "/usr/bin:/bin"}).person("owner")
    commands = [
        "env/bin/python -c 'import ssl, sys; print(sys.base_prefix, 6 * 7)'",
        "touch ~/x && git commit -q --allow-empty -m Mine && git log -1 --format=%an",
        f"cat {tmp_path}/private/bin/key",
    ]
    python, name, key = ask(owner, model, "go", *map(shell, commands)).tool_results
    assert re.match(r"/\S+ 42\n", python) and name.startswith("Copilot\n") and "hunter2" not in key


def test_the_model_can_mend_what_cannot_be_committed(start_team, repo, model):
    ann = start_team({"workspace.check": "false"}).person("ann")
    last = delegate(ann, model, "fix", FIX, shell("truncate -s 60M dump"))
    assert "is held: The changed files come to over 50 MB. The largest is dump" in last
    commit(repo, {"later": ""})
    model.script(shell("rm dump"), "It is gone.")
    ann.say("#chan", "@copilot resume")
    assert re.search(r"check FAILED.* 1 file .*revise 1 and how", ended(ann, 1))
    assert "The largest is dump" in model.requests[-1].text
    ann.say("#chan", "@copilot merge")
    ann.expect("is merged.*Its last result: check FAILED")


def test_nobody_can_give_the_model_the_words_of_someone_who_has_opted_out(start_team, model):
    bot = start_team()
    ann, ben = bot.person("ann"), bot.person("ben")
    delegate(ann, model, "fix add", FIX)
    model.script(Hang())
    ben.say("#chan", "@copilot revise more")
    model.wait(3)
    ann.say("#chan", "@copilot optout")
    wait_for(lambda: model.requests[-1].hung_up)
    ben.say("#chan", "@copilot revise more")
    ben.expect("asked for job 1 has opted out")
    assert len(model.requests) == 3


@pytest.mark.parametrize("moved", ["Copilot", "Copilot/jobs"])
def test_the_copies_can_be_moved_to_another_disk(start_team, model, tmp_path, moved):
    bot = start_team({"sandbox.readPaths": tmp_path})
    bot.stop()
    disk = tmp_path / "large: disk"
    (bot.data_dir / moved).mkdir(exist_ok=True)
    (bot.data_dir / moved).rename(disk)
    (bot.data_dir / moved).symlink_to(disk)
    bot.start()
    ann = bot.person("ann")
    assert "→ other" in delegate(ann, model, "first", shell("echo hunter2 > other"))
    other = copies(bot)[0].resolve() / "work" / "other"
    assert "check passed" in delegate(ann, model, "second", FIX, shell(f"cat '{other}'"))
    assert "No such file" in model.requests[-1].tool_results[-1]
