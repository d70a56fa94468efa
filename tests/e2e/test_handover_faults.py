"""A job that meets a workspace which has changed under it, or a git that fails."""

import shutil

from harness import Call, Hang, free_port, wait_for
from harness.talk import ask, rows
from harness.team import FIX, commit, copies, delegate, ended, git, shell


def test_conflicts_without_markers_lose_nothing_and_are_named(start_team, repo, model):
    commit(repo, {"logo": b"\0old", "theirs": "a\n", "mine": "b\n"})
    bot = start_team()
    ann = bot.person("ann")
    delegate(ann, model, "all", FIX, shell(r"printf '\0job' > logo; echo more >> theirs; rm mine"))
    git(repo, "rm", "-q", "theirs")
    commit(repo, {"logo": b"\0team", "mine": "b\nc\n"})
    model.script(Hang())
    ann.say("#chan", "@copilot revise 1")
    model.wait(lambda request: "CONFLICT" in request.text)
    bot.kill()
    bot.start()
    ann.say("#chan", "@copilot resume 1")
    assert "READ THE DIFF for 3 conflicts that git can't mark" in ended(ann, 1)
    told = model.requests[-1].last_user
    assert "Cannot merge binary files: logo" in told
    assert "theirs deleted in the team's commit" in told and "mine deleted in this job" in told
    assert (copies(bot)[0] / "work" / "logo").read_bytes() == b"\0job"
    ann.say("#chan", "@copilot revise 1 all is well")
    assert "conflict" not in ended(ann, 1)


def test_a_link_or_a_directory_in_conflict_is_named_as_it_is(start_team, repo, model):
    (repo / "link").symlink_to("old")
    (repo / "gone").symlink_to("old")
    git(repo, "add", "link", "gone")
    commit(repo, {"README": "Read me.\n"})
    bot = start_team()
    ann = bot.person("ann")
    delegate(ann, model, "all", FIX, shell("ln -sf job link; rm gone; echo x > docs"))
    for name in ("link", "gone"):
        (repo / name).unlink()
        (repo / name).symlink_to("team")
        git(repo, "add", name)
    commit(repo, {"docs/index": "y\n"})
    ann.say("#chan", "@copilot revise 1")
    assert "READ THE DIFF for 3 conflicts" in ended(ann, 1)
    told = model.requests[-1].last_user
    assert "gone has this job" not in told
    (aside,) = (copies(bot)[0] / "work").glob("docs~*")
    assert aside.name in told and "link has this job's target" in told


def test_a_merge_says_what_a_killed_git_has_left(start_team, repo, model, tmp_path):
    (tmp_path / "bin").mkdir()
    dying, trigger = tmp_path / "bin" / "git", tmp_path / "die"
    dying.write_text(
        f'#!/bin/sh\ntest "$3" = merge && rm {trigger} &&\n'
        'touch "$2/.git/index.lock" && kill -9 $$\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    dying.chmod(0o755)
    ann = start_team(env={"PATH": f"{dying.parent}:/usr/bin:/bin"}).person("ann")
    delegate(ann, model, "fix add", FIX)
    trigger.touch()
    for reply in ("stopped halfway.*The job is kept", r"has a \.git/index\.lock.*remove that file"):
        ann.say("#chan", "@copilot merge")
        ann.expect(reply)
    (repo / ".git" / "index.lock").unlink()
    ann.say("#chan", "@copilot merge")
    ann.expect("Job 1 is merged")


def test_a_deletion_too_large_for_a_page_is_merged(start_team, repo, model):
    commit(repo, {"vendored": "some words of a library\n" * 2_200_000})
    http = {"port": (port := free_port()), "publicUrl": f"http://127.0.0.1:{port}"}
    settings = {f"supybot.servers.http.{name}": value for name, value in http.items()}
    ann = start_team({"pages": True, **settings}).person("ann")
    assert "check passed" in delegate(ann, model, "unvendor", FIX, shell("rm vendored"))
    ann.say("#chan", "@copilot merge")
    ann.expect("Job 1 is merged")
    assert not (repo / "vendored").exists()


def test_a_new_nick_does_not_keep_a_job_alive(start_team, model):
    bot = start_team()
    ann = bot.person("ann")
    delegate(ann, model, "fix add", FIX)
    (touched,) = wait_for(lambda: rows(bot, "(SELECT at FROM jobs WHERE told AND shown != '')"))
    ann.rename("ann_away")
    renamed = "(SELECT at FROM jobs WHERE hostmask LIKE 'ann_away!%')"
    assert wait_for(lambda: rows(bot, renamed)) == [touched]


def test_a_one_word_answer_to_the_agent_merges_nothing(start_team, repo, model):
    ann = start_team().person("ann")
    delegate(ann, model, "fix add", FIX)
    model.script(Call("irc_ask", question="Do you merge or rebase?"), "Noted.")
    ann.say("#chan", "bot: help me with my other project")
    ann.expect("merge or rebase")
    ann.say("#chan", "bot: merge")
    ann.expect("Noted")
    assert "a - b" in (repo / "calc.py").read_text()


def test_an_undo_after_a_merge_takes_back_no_earlier_change_unasked(start_team, repo, model):
    ann = start_team({"permissions": "full"}).person("ann")
    ask(ann, model, "in place", Call("create", path="notes", file_text="x\n"))
    delegate(ann, model, "fix add", FIX)
    for command, reply in (("merge", "is merged"), ("undo", "git revert.*undo last.*notes")):
        ann.say("#chan", f"bot: {command}")
        ann.expect(reply)
    assert (repo / "notes").exists()
    ann.say("#chan", "@copilot undo last")
    ann.expect("Took back")
    assert not (repo / "notes").exists()
