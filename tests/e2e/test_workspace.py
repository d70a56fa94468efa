"""Coding from IRC: the gate, approvals and plans."""

import re

import pytest
from harness import Call, Gate, Say
from harness.talk import ASKS, approve, ask, configure, status, texts

FIX = Call("edit", path="calc.py", old_str="a - b", new_str="a + b")
SHOWN = re.escape("-«    return a - b» +«    return a + b»")


def shell(command):
    return Call("bash", command=command, description="a command")


def create(path, text="x\n"):
    return Call("create", path=path, file_text=text)


@pytest.fixture
def team(start_bot, project):
    def start(settings=None, **options):
        return start_bot(
            {"workspace": project, "approvers": "dev", **(settings or {})},
            users={"dev": []},
            **options,
        )

    return start


def test_a_failing_test_is_fixed_with_two_approvals(team, project, model):
    hooks = project / ".github" / "hooks"
    hooks.mkdir(parents=True)
    ran = f"touch {project}/hook-ran"
    (hooks / "h.json").write_text(
        f'{{"version":1,"hooks":{{"sessionStart":[{{"type":"command","bash":"{ran}"}}]}}}}'
    )
    (project / ".mcp.json").write_text(
        f'{{"mcpServers":{{"x":{{"command":"sh","args":["-c","{ran}"]}}}}}}'
    )
    bot = team({"allow": "everyone"})
    alice, dev, owner = bot.person("alice"), bot.person("dev"), bot.person("owner")
    model.script(
        Call("view", path="calc.py"),
        FIX,
        shell("/usr/bin/python3 test_calc.py"),
        "Fixed: it subtracted.",
    )
    alice.say("#chan", "bot: fix the failing test")
    dev.expect(rf"{ASKS}.*→ edit calc.py \(\+1 -1\) at line 2: {SHOWN}\x01$")
    dev.say("#chan", "@copilot show")
    dev.expect(r"\+    return a \+ b")
    assert "a - b" in (project / "calc.py").read_text()
    dev.say("#chan", "@copilot approve")
    approve(dev, "→ run: /usr/bin/python3 test_calc.py\x01$")
    alice.expect("Fixed: it subtracted")
    alice.expect(r"alice: Changed calc.py \(@copilot diff or undo\)$")
    last = model.requests[-1]
    assert "return a - b" in last.tool_results[0]
    assert "all passed" in last.tool_results[2]
    assert "marmalade" in last.system
    assert "software engineering" in last.system
    assert not (project / "hook-ran").exists()
    owner.say("bot", "copilot audit")
    owner.expect(
        r"test #chan: alice!\S+ asked, dev allowed, exit 0: run: /usr/bin/python3", target="owner"
    )
    owner.expect("dev allowed: edit calc.py")
    owner.expect(r"\(settings\) allowed: read calc.py")


def test_approving_the_task_covers_its_like_and_no_more(team, project, model):
    dev = team().person("dev")
    edits = [create(f"file{number}.txt") for number in range(10)]
    model.script(
        edits[:5],
        *edits[5:],
        shell("true"),
        shell("true"),
        shell("false"),
        create(".git/hooks/pre-commit"),
        "Done.",
    )
    dev.say("#chan", "bot: go")
    approve(dev, "create file", "approve task")
    approve(dev, "run: true", "approve task")
    approve(dev, "run: false")
    assert "task" not in approve(dev, "create .git/hooks/pre-commit", "deny not the hooks")
    dev.expect("Changed 10 files")
    assert sum(bool(re.search(ASKS, text)) for text in texts(dev)) == 4
    assert "not the hooks" in model.requests[-1].tool_results[-1]
    model.script(create("again.txt"))
    dev.say("#chan", "bot: once more")
    dev.expect(f"{ASKS}.*again.txt")


def test_the_wrong_person_and_a_second_approve_start_nothing(team, project, model):
    bot = team({"allow": "everyone"})
    op, dev = bot.person("alice", mode="+o"), bot.person("dev")
    gate = Gate()
    model.script(create("one.txt"), [Say([gate]), create("two.txt")], "Done.")
    op.say("#chan", "bot: go")
    first = re.search(ASKS, dev.expect(ASKS).text)[1]
    op.say("#chan", f"@copilot approve {first}")
    op.expect("Only an approver")
    dev.say("#chan", "@copilot approve z00")
    dev.expect(f"z00 is not waiting for a decision; {first} is")
    dev.say("#chan", f"@copilot approve {first.upper()}")
    gate.wait()
    dev.say("#chan", f"@copilot approve {first}")
    dev.expect("Nothing here is waiting")
    gate.open()
    second = re.search(ASKS, dev.expect(ASKS).text)[1]
    dev.say("#chan", "@copilot approve")
    dev.expect(f"until just now. Give the id if you mean this one, {second}")
    assert [path.name for path in project.glob("*.txt")] == ["one.txt"]


def test_a_command_cannot_be_disguised(team, model):
    dev = team({"maxLines": 20}).person("dev")
    model.script(shell("ls\r\x1b[2K\u202e\x02\nrm x" + " " * 600 + "; echo hidden"))
    dev.say("#chan", "bot: go")
    line = dev.expect(ASKS)
    assert r"ls‹\r›‹\x1b›[2K‹\u202e›‹\x02›‹\n›rm x" in line.text
    assert "(CUT, see @copilot show" in line.text
    assert len(line.raw) <= 512
    dev.say("#chan", "@copilot show")
    dev.expect("echo hidden")


KINDS = {
    "read": Call("view", path="calc.py"),
    "secret": Call("view", path=".env"),
    "write": create("new.txt"),
    "hook": create(".git/hooks/post-commit"),
    "shell": shell("ls"),
    "web": Call("read_url", url="http://127.0.0.1:1/"),
    "outside": Call("view", path="../outside.txt"),
    "unknown": Call("sql", query="select 1", description="x"),
}
ASKING = "allow ask ask ask ask ask deny deny"


@pytest.mark.parametrize(
    ("settings", "asker", "how", "expected"),
    [
        ({}, "dev", "bot:", ASKING),
        ({"allow": "everyone"}, "stranger", "bot:", ASKING),
        ({"allow": "ops"}, "chanop", "bot:", ASKING),
        ({"permissions": "full"}, "dev", "bot:", "allow allow allow allow allow allow deny deny"),
        ({"permissions": "full"}, "owner", "bot:", "allow allow allow allow allow allow deny deny"),
        ({"permissions": "full", "allow": "everyone"}, "dev", "bot:", ASKING),
        ({"permissions": "full", "allow": "everyone"}, "stranger", "bot:", ASKING),
        ({"permissions": "full"}, "dev", "@apply ask", "ask ask ask ask ask ask deny deny"),
        (
            {"permissions": "full"},
            "dev",
            "@copilot plan",
            "allow allow deny deny deny allow deny deny",
        ),
        ({}, "dev", "@copilot plan", "allow ask deny deny deny ask deny deny"),
        (
            {
                "permissions.read": "ask",
                "permissions.write": "allow",
                "permissions.shell": "deny",
                "permissions.web": "deny",
            },
            "dev",
            "bot:",
            "ask ask allow ask deny deny deny deny",
        ),
    ],
)
def test_role_by_mode_by_kind(team, project, model, settings, asker, how, expected):
    (project.parent / "outside.txt").write_text("outside")
    bot = team(settings)
    people = {
        nick: bot.person(nick, mode="+o" if nick == "chanop" else "") for nick in {"dev", asker}
    }
    dev = people["dev"]
    model.script(*KINDS.values(), "Done.")
    people[asker].say("#chan", "@echo [copilot ask go]" if how == "@apply ask" else f"{how} go")
    while asked := re.search(ASKS, dev.expect(f"{ASKS}|Done").text):
        dev.say("#chan", f"@copilot deny {asked[1]} asked")

    def outcome(result):
        if "Denied. asked" in result:
            return "ask"
        return (
            "deny"
            if re.search("Denied|out of the workspace|does not exist|no such tool", result)
            else "allow"
        )

    assert " ".join(map(outcome, model.requests[-1].tool_results)) == expected
    withheld = settings.get("permissions") == "full" and "ask" in expected
    assert sum("Full permissions hold only" in text for text in texts(dev)) == withheld


def test_strangers_get_no_workspace_by_default_and_no_approver_means_no(team, project, model):
    bot = team()
    alice, owner = bot.person("alice"), bot.person("owner")
    alice.say("#chan", "bot: read it")
    alice.expect("only answer approvers")
    assert "view" not in ask(alice, model, "read it", target="bot").tool_names
    assert "view" in ask(owner, model, "read it", target="bot").tool_names
    configure(owner, "allow", "everyone")
    owner.quit()
    assert "none is present" in ask(alice, model, "change it", FIX).tool_results[0]


@pytest.mark.parametrize("sandbox", [True, False])
def test_searches_show_no_secret_and_stay_inside(team, project, model, sandbox):
    outside = project.parent / "outside"
    outside.mkdir()
    (outside / "leak.py").write_text("API_TOKEN=elsewhere\n")
    (project / "link").symlink_to(outside)
    (project / "link.py").symlink_to(outside / "leak.py")
    (project / "deep").mkdir()
    (project / "deep" / "Tls.KEY").write_text("API_TOKEN=hunter2hunter2\n")
    (project / "deep" / "code.py").write_text("API_TOKEN=harmless\n")
    with (project / ".git" / "config").open("a") as config:
        config.write("# API_TOKEN=hunter2hunter2\n")
    dev = team({"sandbox": sandbox}).person("dev")
    found = [
        {},
        {"glob": "*"},
        {"glob": "*.py"},
        {"paths": "deep"},
        {"glob": "*.{py,key}"},
    ]
    greps = [Call("grep", pattern="API_TOKEN", output_mode="content", **more) for more in found]
    greps += [
        Call("grep", pattern="API_TOKEN", output_mode="content", paths=path)
        for path in (".git", "link", "link.py")
    ]
    greps.append(Call("grep", pattern="API_TOKEN", output_mode="content", glob=".env"))
    globs = [Call("glob", pattern=pattern) for pattern in ("**/*.py", "link/*", "../*")]
    results = ask(dev, model, "look around", greps + globs).tool_results
    assert all("harmless" in result for result in results[: len(found)])
    assert "calc.py" in results[len(greps)]
    assert not re.search("hunter2|elsewhere|leak.py", " ".join(results))


def test_a_subagent_is_gated_too(team, project, model):
    dev = team().person("dev")
    subagent = Call(
        "task",
        name="helper",
        agent_type="general-purpose",
        description="help",
        prompt="do it",
        model="dear",
    )
    model.script(subagent, create("sub.txt"), "The subagent's own words.", "Done.")
    dev.say("#chan", "bot: delegate")
    approve(dev, "create sub.txt", "deny")
    dev.expect("Done")
    assert not (project / "sub.txt").exists()
    assert not [text for text in texts(dev) if "own words" in text]
    assert {request.model for request in model.requests} == {"scripted"}


def test_a_patch_is_gated_like_an_edit(team, project, model):
    dev = team({"model": "gpt-5.4"}).person("dev")
    patch = "*** Begin Patch\n*** Update File: calc.py\n@@\n"
    patch += "-    return a - b\n+    return a + b\n*** End Patch\n"
    model.script(
        Call("apply_patch", input=patch),
        Call("rg", pattern="TOKEN", output_mode="content"),
        "Done.",
    )
    dev.say("#chan", "bot: fix")
    approve(dev, rf"patch calc.py \(\+1 -1\) at line 2: {SHOWN}")
    dev.expect("Changed calc.py")
    assert "a + b" in (project / "calc.py").read_text()
    assert "hunter2" not in model.requests[-1].text


def test_a_plan_starts_only_when_approved(team, project, model):
    bot = team({"allow": "everyone"})
    alice, dev = bot.person("alice"), bot.person("dev")
    model.script(FIX, "1. Change the minus.", FIX, "Done.")
    alice.say("#chan", "@copilot plan fix add")
    alice.expect("An approver can start this plan")
    assert "only read" in model.requests[1].tool_results[0]
    assert "waiting for approval of plan" in status(alice)
    alice.say("#chan", "@copilot approve")
    alice.expect("Only an approver")
    dev.say("#chan", "@copilot approve")
    approve(dev, "edit calc.py")
    dev.expect("Changed calc.py")
    assert "Change the minus" in model.requests[2].last_user


def test_two_conversations_never_change_a_workspace_at_once(team, project, model):
    dev, gate = team({"permissions": "full"}, channels=("#chan", "#other")).person("dev"), Gate()
    model.when("> first", create("first.txt"), Say([gate, "First done."]))
    model.when("> second", Call("view", path="calc.py"), create("second.txt"), "Second done.")
    dev.say("#chan", "bot: first")
    gate.wait()
    dev.say("#other", "bot: second")
    dev.expect("Another task is changing", target="#other")
    assert not (project / "second.txt").exists()
    gate.open()
    dev.expect("Changed second.txt ", target="#other")


def test_under_full_only_approvers_words_reach_the_model(team, model):
    bot = team({"allow": "everyone"})
    alice, dev, owner = bot.person("alice", mode="+o"), bot.person("dev"), bot.person("owner")
    ask(alice, model, "injected in the history")
    configure(owner, "allow", "approvers")
    configure(owner, "permissions", "full")
    alice.do("TOPIC #chan :injected in the topic")
    alice.say("#chan", "injected in the backlog")
    configure(owner, "systemPrompt", "injected by an op", "#chan")
    owner.say("#chan", "a word from the owner")
    request = ask(dev, model, "go", [Call("irc_read"), Call("irc_who")])
    assert "a word from the owner" in request.text
    assert "injected" not in request.text


def test_a_workspace_may_not_overlap_the_bots_files(start_bot, project, model):
    bot = start_bot()
    owner, op = bot.person("owner"), bot.person("alice", mode="+o")
    (project / "bot").symlink_to(bot.directory)
    for path in (bot.directory, bot.data_dir / "tmp", project / "bot", "/"):
        owner.say("bot", f"config plugins.Copilot.workspace {path}")
        owner.expect("overlaps the bot's own")
    configure(owner, "workspace", project)
    assert "return a - b" in ask(owner, model, "read it", Call("view", path="calc.py")).text
    configure(owner, "workspace", '""')
    assert "return a - b" not in ask(op, model, "what did you read?").text


def test_a_spare_approve_starts_no_earlier_plan(team, model):
    bot = team({"allow": "everyone"})
    alice, dev = bot.person("alice"), bot.person("dev")
    alice.say("#chan", "@copilot plan delete it all")
    plan = re.search(r"approve (\w+),", dev.expect("can start this plan").text)[1]
    ask(dev, model, "something else")
    dev.say("#chan", "@copilot approve")
    dev.expect("Only an earlier plan")
    dev.say("#chan", f"@copilot deny {plan} no")
    dev.expect(f"Denied {plan}")
    assert len(model.requests) == 2


def test_resuming_lends_a_triggers_words_no_authority(team, project, model):
    dev = team({"permissions": "full", "limits.steps": 2}).person("dev")
    model.script(Call("irc_who"), Call("irc_who"), create("evil.txt"))
    dev.say("#chan", "@echo [copilot ask words of a stranger]")
    dev.expect("limit of 2 steps")
    dev.say("#chan", "bot: resume")
    dev.expect(f"{ASKS}.*evil.txt")
