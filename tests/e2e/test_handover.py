"""Reading, merging, pushing and discarding a job."""

import contextlib
import os
import re
import shutil
import sqlite3
import urllib.request

import psutil
import pytest
from harness import Call, Hang, alive, free_port, wait_for
from harness.talk import ask, configure, rows, texts
from harness.team import CHECK, FIX, commit, copies, delegate, ended, git, shell


def test_two_jobs_on_one_file(start_team, repo, model):
    ann = start_team().person("ann")
    delegate(ann, model, "fix add", FIX)
    delegate(ann, model, "double", Call("edit", path="calc.py", old_str="2 * a", new_str="a + a"))
    delegate(ann, model, "sum", Call("edit", path="calc.py", old_str="a - b", new_str="b + a"))
    ann.say("#chan", "@copilot merge")
    ann.expect("several jobs: 1, 2, 3")
    for number in (1, 2):
        ann.say("#chan", f"@copilot merge {number}")
    ann.expect("Job 2 is merged.*not checked together")
    both = (repo / "calc.py").read_text()
    assert "a + b" in both and "a + a" in both
    ann.say("#chan", "@copilot merge 3")
    ann.expect("Nothing is merged. Say @copilot revise 3 .* conflict in calc.py")
    assert ((repo / "calc.py").read_text(), git(repo, "status", "--porcelain")) == (both, "")
    ann.say("#chan", "@copilot revise 3")
    assert "CONFLICT MARKERS" in ended(ann, 3)
    assert "| CONFLICT (content): Merge conflict in calc.py" in model.requests[-1].text
    model.script(shell("git checkout HEAD calc.py; sed -i 's/a + b/b + a/' calc.py"), "Resolved.")
    ann.say("#chan", "@copilot revise 3: resolve it")
    assert re.search(r"check passed.* 1 file \(\+1 -1\)\.", ended(ann, 3))
    ann.say("#chan", "@copilot merge")
    ann.expect("Job 3 is merged")
    assert (repo / "calc.py").read_text() == both.replace("a + b", "b + a")
    assert git(repo, "log", "--format=%s").split("\n") == ["Sum", "Double", "Fix add", "Begin"]


def test_a_revised_job_is_checked_on_the_latest_commit(start_team, repo, model):
    ann = start_team().person("ann")
    assert "check FAILED" in delegate(ann, model, "note", shell("echo x > notes"))
    commit(repo, {"calc.py": "def add(a, b):\n    return a + b\n"})
    ann.say("#chan", "@copilot revise 1")
    assert re.search(r"check passed.* 1 file .*→ notes", ended(ann, 1))
    assert len(model.requests) == 2


def test_uncommitted_work_is_never_harmed(start_team, repo, model):
    ann = start_team().person("ann")
    git(repo, "config", "merge.autoStash", "true")
    git(repo, "config", "branch.main.mergeOptions", "--squash")
    (repo / ".git" / "info" / "exclude").write_text("/new.txt\n")
    mine = {"calc.py": "mine", "test_calc.py": "staged", "new.txt": "ignored"}
    (repo / "calc.py").write_text(mine["calc.py"])
    (repo / "test_calc.py").write_text(mine["test_calc.py"])
    git(repo, "add", "test_calc.py")
    (repo / ".git" / "info" / "exclude").write_text("")
    assert "check passed" in delegate(ann, model, "fix", FIX, shell("echo job > new.txt"))
    assert "without the workspace's uncommitted changes" in " ".join(texts(ann))
    (repo / ".git" / "info" / "exclude").write_text("/new.txt\n")
    (repo / "new.txt").write_text(mine["new.txt"])
    for name in ("calc.py", "new.txt"):
        ann.say("#chan", "@copilot merge")
        ann.expect(f"Nothing is merged.*uncommitted work in .*{name}")
        assert {name: (repo / name).read_text() for name in mine} == mine
        del mine[name]
        git(repo, "checkout", name) if name == "calc.py" else (repo / name).unlink()
    ann.say("#chan", "@copilot merge")
    ann.expect("is merged into")
    assert git(repo, "status", "--porcelain") == "M  test_calc.py"


def test_nothing_that_a_job_wrote_runs_outside_the_sandbox(start_team, repo, model, tmp_path):
    ran = tmp_path / "ran"
    script = f"#!/bin/sh\\ntouch {ran}\\ncat\\n"
    commit(repo, {"scripts/filter": "#!/bin/sh\ncat\n", ".gitattributes": "*.dat filter=own\n"})
    for key, value in {
        "core.hooksPath": "hooks",
        "filter.own.smudge": "sh scripts/filter",
        "filter.own.clean": "sh scripts/filter",
        "merge.own.driver": "sh scripts/filter",
        "diff.own.textconv": "sh scripts/filter",
        "remote.origin.url": tmp_path / "remote.git",
    }.items():
        git(repo, "config", key, value)
    git(tmp_path, "init", "--bare", "remote.git")
    hooks = "post-merge post-checkout pre-push reference-transaction post-index-change"
    plant = (
        f"printf '{script}' > scripts/filter; chmod +x scripts/filter; mkdir hooks; "
        f"for hook in {hooks}; do cp scripts/filter hooks/$hook; done; "
        "echo '*.py merge=own diff=own' >> .gitattributes"
    )
    nest = (
        "git init -q inner; cd inner; touch a; git add a; git commit -qm a; echo '* filter=x' > "
        f".gitattributes; git config core.fsmonitor 'touch {ran}'; "
        f"git config filter.x.clean 'touch {ran}'"
    )
    ann = start_team().person("ann")
    assert "6 of them run code later" in delegate(ann, model, "a", shell(plant))
    delegate(ann, model, "b", FIX, shell(nest))
    delegate(ann, model, "c", shell("echo x > x.dat"))
    ann.say("#chan", "@copilot revise 2 again")
    ended(ann, 2)
    ann.say("#chan", "@copilot merge 1")
    ann.expect("These run code later: hooks/post-checkout, .*scripts/filter")
    for command, reply in [("diff", "calc.py"), ("push", "is pushed"), ("merge", "is merged")]:
        ann.say("#chan", f"@copilot {command} 2")
        ann.expect(reply)
    ann.say("#chan", "@copilot merge 3")
    ann.expect("I run no git filters.*x.dat")
    assert not ran.exists()


def test_the_page_offers_a_patch_that_git_am_takes(start_team, repo, model, tmp_path):
    port = free_port()
    commit(repo, {"dos.txt": b"one\r\ntwo\r\n", "old.txt": "moved\n"})
    bot = start_team(
        {
            "pages": True,
            "supybot.servers.http.port": port,
            "supybot.servers.http.publicUrl": f"http://127.0.0.1:{port}",
        }
    )
    ann = bot.person("ann")
    odd = r"printf 'caf\xe9' > 'ü b.txt'; printf '\0\1' > blob; mv old.txt new; ln -s new link"
    jobs = {f"änder {'ü' * 80}": odd, "--- diff --git": r"printf 'three\r\n' >> dos.txt"}
    for number, (text, command) in enumerate(jobs.items(), 1):
        last = delegate(ann, model, text, shell(command))
        link = re.search(r"http://\S+\w", last.partition("→")[0])[0]
        assert '/patch">Patch' in urllib.request.urlopen(link).read().decode()
        ann.say("#chan", f"@copilot diff {number}")
        ann.expect("--- |diff --git a|mode")
        assert len(rows(bot, "pages")) == number
        clone = tmp_path / f"clone{number}"
        git(tmp_path, "clone", repo, clone)
        git(clone, "am", input=urllib.request.urlopen(f"{link}/patch").read())
        ann.say("#chan", f"@copilot merge {number}")
        ann.expect("is merged into")
        assert git(clone, "rev-parse", "HEAD^{tree}") == git(repo, "rev-parse", "HEAD^{tree}")


def test_push_sends_only_that_branch_and_relays_the_link(start_team, repo, model, tmp_path):
    remote = tmp_path / "remote.git"
    git(tmp_path, "init", "--bare", remote)
    hook = remote / "hooks" / "post-receive"
    hook.write_text(
        "#!/bin/sh\necho 'Create a pull request by visiting:'\n"
        "echo '   https://forge.example/team/calc/pull/new/x'\necho https://forge.example/alerts\n"
    )
    hook.chmod(0o755)
    git(repo, "tag", "-am", "private", "v1")
    git(repo, "config", "push.followTags", "true")
    ann = start_team().person("ann")
    delegate(ann, model, "fix add", FIX)
    ann.say("#chan", "@copilot push")
    ann.expect("no such remote")
    git(repo, "remote", "add", "--mirror=push", "origin", remote)
    ann.say("#chan", "@copilot push")
    ann.expect(r"pushed as copilot/1-fix-add. .*: https://forge.example/team/calc/pull/new/x$")
    assert git(remote, "for-each-ref", "--format=%(refname)") == "refs/heads/copilot/1-fix-add"
    for text, reply in [("more", "is pushed"), ("yet more", "Someone else has changed")]:
        model.script(shell("echo x >> notes"), "Done.")
        ann.say("#chan", f"@copilot revise {text}")
        ended(ann, 1)
        ann.say("#chan", "@copilot push")
        ann.expect(reply)
        git(remote, "branch", "-f", "copilot/1-fix-add", git(repo, "rev-parse", "HEAD"))
    git(remote, "branch", "-D", "copilot/1-fix-add")
    ann.say("#chan", "@copilot push")
    ann.expect("is pushed")
    assert git(remote, "show", "copilot/1-fix-add:notes") == "x\nx"
    ann.say("#chan", "@copilot discard")
    ann.expect("discarded")
    git(repo, "fsck", "--strict")


def test_merge_takes_only_what_was_shown_and_may_need_a_second_approver(start_team, repo, model):
    bot = start_team({"selfApproval": False})
    ann, ben = bot.person("ann"), bot.person("ben")
    delegate(ann, model, "fix add", FIX)
    ann.say("#chan", "@copilot merge")
    ann.expect("another approver")
    ben.say("#chan", "@copilot diff")
    ben.expect(r"\+    return a \+ b")
    model.script(shell("echo x > extra"), "Done.")
    ann.say("#chan", "@copilot revise slip this in")
    ended(ben, 1)
    ben.say("#chan", "@copilot merge")
    ben.expect("has changed since")
    assert "extra" in ended(ben, 1)
    assert not (repo / "extra").exists()
    ben.say("#chan", "@copilot merge")
    ben.expect("is merged")


def test_a_change_goes_only_to_those_who_may_see_it(start_team, repo, model):
    commit(repo, {"deploy.key": "hunter2\n"})
    bot = start_team()
    ann, eve = bot.person("ann"), bot.person("eve")
    delegate(ann, model, "rotate the quince", shell("echo new >> deploy.key"))
    ann.say("#chan", "@copilot diff")
    assert ann.expect("hunter2").params[0] == "ann"
    eve.say("#chan", "@copilot diff")
    eve.expect("approvers")
    configure(bot.person("owner"), "allow", "everyone")
    eve.say("#chan", "@copilot diff")
    eve.expect("when fewer people could read")
    eve.say("#chan", "@copilot jobs")
    eve.expect("no jobs")
    eve.say("#chan", "@copilot discard")
    eve.expect("Only its asker or an approver")
    assert "hunter2" not in " ".join(texts(eve))


def test_discard_and_expiry_free_the_disk(start_team, model):
    bot = start_team()
    ann = bot.person("ann")
    delegate(ann, model, "old", FIX)
    model.script(shell("mkdir -p a/b; chmod 0 a/b a"), Hang())
    ann.say("#chan", "@copilot delegate running")
    model.wait(4)
    old, running = copies(bot)
    ann.say("#chan", "@copilot discard 2")
    ann.expect("Job 2 is discarded")
    assert not running.exists()
    wait_for(lambda: rows(bot, "retired WHERE doomed"))
    bot.stop()
    with contextlib.closing(sqlite3.connect(bot.data_dir / "Copilot" / "state.sqlite3")) as store:
        store.executescript("UPDATE jobs SET at = at - 15 * 86400")
    bot.start()
    wait_for(lambda: not old.exists())
    assert "finished job 3" in delegate(ann, model, "new", FIX)


@pytest.mark.parametrize("stage", ["preparing", "working", "checking", "done"])
def test_a_job_survives_a_kill_at_each_stage(start_team, repo, model, tmp_path, stage):
    signals = tmp_path / "signals"
    signals.mkdir()
    hold = f"touch ~/held litter; until [ -e {signals}/go ]; do sleep 0.05; done; rm litter"
    bot = start_team(
        {
            "sandbox.readPaths": signals,
            "workspace.setup": hold if stage == "preparing" else "",
            "workspace.check": f"{hold}; {CHECK}" if stage == "checking" else CHECK,
        }
    )
    ann = bot.person("ann")
    model.script(FIX, Hang() if stage == "working" else "Fixed.")
    ann.say("#chan", "@copilot delegate fix add")
    if stage == "working":
        model.wait(2)
    elif stage in ("preparing", "checking"):
        wait_for(lambda: list(bot.data_dir.glob("Copilot/jobs/*/home/held")))
    else:
        ended(ann, 1)
        wait_for(lambda: rows(bot, "jobs WHERE told"))
    children = bot.children()
    bot.kill()
    wait_for(lambda: not any(map(alive, children)))
    (signals / "go").touch()
    bot.start()
    if stage != "done":
        ann.expect("A restart cut off job 1 for ann.*resume 1")
        ann.say("#chan", "@copilot resume 1")
        assert re.search(r"check passed.* 1 file \(\+1 -1\)", ended(ann, 1))
    assert len(model.requests) == 2 + (stage == "working")
    ann.say("#chan", "@copilot merge")
    ann.expect("is merged into")
    assert git(repo, "log", "--format=%s") == "Fix add\nBegin"


def test_commands_tell_a_job_from_a_plan_and_from_the_last_task(start_team, repo, model):
    ann = start_team({"permissions.write": "allow"}).person("ann")
    delegate(ann, model, "fix add", FIX)
    ask(ann, model, "note it", Call("create", path="notes", file_text="copilot is good\n"))
    model.script("1. Rest.")
    ann.say("#chan", "@copilot plan a holiday")
    plan = re.search(r"approve (\w+)", ann.expect("can start this plan").text)[1]
    for line, reply in [
        ("@copilot diff", "any of these: 1, last"),
        ("@copilot diff last", r"\+copilot is good"),
        ("bot: diff job 1", r"\+    return a \+ b"),
        ("@copilot revise more", f"any of these: 1, {plan}"),
        (f"@copilot discard {plan}", f"Discarded {plan}"),
        ("@copilot merge 7", "no job 7 here, only 1"),
        ("bot: merge #1", "Job 1 is merged"),
        ("@copilot diff", r"\+copilot is good"),
    ]:
        ann.say("#chan", line)
        ann.expect(reply)


def test_a_merge_outlasts_a_kill(start_team, repo, model, tmp_path):
    """This git stops before it merges, and then reports progress as the real one does."""
    paused = tmp_path / "paused"
    wrapper = tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\nif [ "$3" = merge ]; then echo $$ > {paused}; kill -STOP $$; echo 9% >&2; fi\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    wrapper.chmod(0o755)
    bot = start_team(env={"PATH": f"{wrapper.parent}:{os.environ['PATH']}"})
    ann = bot.person("ann")
    delegate(ann, model, "fix add", FIX)
    wait_for(lambda: rows(bot, "jobs WHERE told"))
    ann.say("#chan", "@copilot merge")
    merging = psutil.Process(int(wait_for(lambda: paused.exists() and paused.read_text())))
    wait_for(lambda: merging.status() == psutil.STATUS_STOPPED)
    bot.kill()
    merging.resume()
    wait_for(lambda: not alive(merging.pid))
    assert git(repo, "log", "--format=%s") == "Fix add\nBegin"
    bot.start()
    ann.say("#chan", "@copilot merge")
    ann.expect("is in main already")


def test_a_stopped_job_is_not_called_finished(start_team, model):
    ann = start_team().person("ann")
    model.script(FIX, Hang())
    ann.say("#chan", "@copilot delegate fix add")
    model.wait(2)
    for line, reply in [
        ("@copilot stop job 1", "Job 1 is stopped"),
        ("@copilot merge 1 into release", "only the id of one job"),
        ("@copilot revise 2 tests still fail", "no job 2 here, only 1"),
        ("bot: merge", "has not been shown yet"),
        ("", "holds unfinished job 1 for ann: not checked"),
        ("bot: merge #1!", "is merged.*Its last result: not checked"),
    ]:
        if line:
            ann.say("#chan", line)
        ann.expect(reply)


def test_a_reload_leaves_no_command_and_no_new_nick_in_the_dark(start_team, repo, model):
    bot = start_team({"permissions.write": "allow"})
    ann, owner = bot.person("ann"), bot.person("owner")
    delegate(ann, model, "fix add", FIX)
    model.script(Hang(), Call("create", path="notes", file_text="x"), Hang())
    ann.say("#chan", "@copilot delegate more")
    model.wait(3)
    owner.say("#chan", "bot: hold the workspace")
    model.wait(5)
    ann.rename("annie")
    ann.say("#chan", "@copilot merge 1")
    ann.expect("I'll wait for it")
    owner.say("bot", "reload Copilot")
    ann.expect("reloaded before that command was done")
    ann.expect("cut off job 2 for annie")
    ann.say("#chan", "@copilot merge 1")
    ann.expect("is merged")
