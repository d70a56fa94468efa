"""A secret file needs an approval of its own, whichever way leads to it."""

import subprocess

from harness import Call
from harness.talk import approve, ask, configure


def shell(command):
    return Call("bash", command=command, description="a command")


def test_an_approved_command_reads_no_secret_and_an_approved_read_does(start_bot, project, model):
    (project / "CLAUDE.md").symlink_to(".env")
    owner = start_bot({"workspace": project}).person("owner")
    assert "marmalade" in ask(owner, model, "hello").system
    (project / ".env-prod").write_text("hunter2, made later")
    command = "cat .env .env-prod CLAUDE.md /proc/*/cwd/.env /proc/*/root$PWD/.env"
    model.script(shell(command), Call("view", path=".env-prod"), "Done.")
    owner.say("#chan", "bot: go")
    assert approve(owner).endswith(f"→ run: {command}\x01")
    id_ = owner.expect("→ read .env-prod\x01$").text.partition(" needs")[0][-3:]
    assert "Permission denied" in model.requests[-1].tool_results[0]
    assert "hunter2" not in model.requests[-1].text
    owner.say("#chan", f"@copilot approve {id_}")
    owner.expect("Done")
    assert "made later" in model.requests[-1].tool_results[1]


def test_a_subagent_commits_without_secrets_or_hooks(start_bot, project, model):
    (project / "CLAUDE.md").symlink_to(".env")
    url = "https://ann:hunter2@example.org/a.git"
    for setting in (("user.name", "Ann"), ("user.email", "a@example.org"), ("remote.o.url", url)):
        subprocess.run(["git", "config", *setting], cwd=project, check=True)
    owner = start_bot({"workspace": project, "permissions": "full"}).person("owner")
    subagent = Call("task", name="a", agent_type="general-purpose", description="a", prompt="do it")
    command = "cat .env .git/config; touch .git/hooks/pre-commit; git add -A && git commit -qm all"
    ask(owner, model, "go", subagent, shell(command), "Committed.")
    assert "exit code 0" in model.requests[-2].tool_results[0]
    assert "marmalade" in model.requests[-2].text
    assert not any("hunter2" in request.text for request in model.requests)
    assert not (project / ".git" / "hooks" / "pre-commit").exists()
    committed = subprocess.check_output(["git", "ls-tree", "--name-only", "HEAD"], cwd=project)
    assert committed.split() == [b"AGENTS.md", b"CLAUDE.md", b"calc.py", b"test_calc.py"]


def test_the_owner_lists_what_else_commands_may_read(start_bot, project, model):
    (project.parent / "library.txt").write_text("a library")
    (project / "tls.key").write_text("unlisted")
    bot = start_bot({"workspace": project, "permissions": "full"})
    owner = bot.person("owner")
    owner.say("bot", f"config plugins.Copilot.sandbox.readPaths {bot.conf_dir}")
    owner.expect("no command may read")
    configure(owner, "sandbox.readPaths", f".env {project.parent} {bot.directory}")
    command = f"cat .env tls.key ../library.txt {bot.conf_file}; touch made ../escaped"
    (result,) = ask(owner, model, "go", shell(command)).tool_results
    assert "hunter2" in result
    assert "a library" in result
    assert "unlisted" not in result
    assert "supybot" not in result
    assert (project / "made").exists()
    assert not (project.parent / "escaped").exists()


def test_a_search_shows_only_the_secrets_that_were_named(start_bot, project, model):
    (project / ".ssh").mkdir()
    (project / ".ssh" / "notes.md").write_text("API_TOKEN=named\n")
    owner = start_bot({"workspace": project, "permissions": "full"}).person("owner")
    search = {"pattern": "API_TOKEN", "output_mode": "content"}
    calls = Call("grep", **search, glob="*.md"), Call("grep", **search, paths=[".", ".ssh"])
    nothing, found = ask(owner, model, "look", *calls).tool_results
    assert nothing == "No matches found."
    assert "named" in found
    assert "hunter2" not in found
