"""Working in the workspace itself: diff and undo, lighter approvals, plans, skills and agents."""

import re
import subprocess

import pytest
from harness import Call, Fail, Gate, Say, wait_for
from harness.talk import ASKS, approve, ask, configure, files_holding, idle, rows, status, texts

FIX = Call("edit", path="calc.py", old_str="a - b", new_str="a + b")
PLAN = r"can start this plan with @copilot approve (\w+),"


def shell(command, **options):
    return Call("bash", command=command, description="a command", **options)


def create(path, text="x\n"):
    return Call("create", path=path, file_text=text)


def command(person, text, reply, target="#chan"):
    person.say(target, f"@copilot {text}" if target.startswith("#") else f"copilot {text}")
    return person.expect(reply).text


def plan_id(person):
    return re.search(PLAN, person.expect(PLAN).text)[1]


def steer_plan(author, approver, plan, gate, words):
    """The author says `words` while the approved plan is held at `gate`."""
    author.say("#chan", f"@copilot plan {plan}")
    approver.say("#chan", f"@copilot approve {plan_id(approver)}")
    gate.wait()
    author.say("#chan", f"bot: {words}")
    command(author, "status", "State: working")
    gate.open()


@pytest.fixture
def team(start_bot, project):
    def start(settings=None, **options):
        usual = {"workspace": project, "approvers": "dev lead", "allow": "everyone"}
        return start_bot(usual | (settings or {}), users={"dev": [], "lead": []}, **options)

    return start


@pytest.fixture
def free_team(team):
    free = {"permissions.write": "allow", "permissions.shell": "allow"}
    return lambda settings=None: team(free | (settings or {}))


def test_a_change_is_shown_undone_and_erased(free_team, project, model):
    bot, gate = free_team(), Gate()
    alice, bob, owner = bot.person("alice"), bot.person("bob"), bot.person("owner")
    command(bob, "diff", "no change on record")
    model.script(FIX, [Say([gate]), shell("echo 'made ''by it' >new; echo '!op x' >>new")], "Done.")
    alice.say("#chan", "bot: fix it")
    gate.wait()
    (project / "AGENTS.md").write_text("Somebody else's.\n")
    command(alice, "undo", "A task is changing this workspace")
    gate.open()
    alice.expect("Changed calc.py, new ")
    owner.say("bot", "reload Copilot")
    owner.expect("succeeded")

    bob.say("#chan", "bot: diff")
    bob.expect(r"^\(more: @copilot more\)$")
    command(bob, "more", r"\+!op x")
    lines = texts(bob)
    lines = [each.replace("\x0f", "") for each in lines[lines.index("--- a/calc.py") :]]
    copied = "".join(f"{line}\n" for line in lines if "copilot more" not in line)
    subprocess.run(
        ["git", "apply", "-R", "--check"], input=copied.encode(), cwd=project, check=True
    )
    assert "Somebody" not in copied

    command(bob, "undo", "Only the one who asked")
    alice.say("#chan", "@echo [copilot undo]")
    alice.expect("only when you type it yourself")
    command(alice, "undo", "Took back the change to calc.py, new.$")
    assert "a - b" in (project / "calc.py").read_text()
    assert not (project / "new").exists()
    assert "Somebody" in (project / "AGENTS.md").read_text()
    command(owner, "undo", "undone already")
    assert len(model.requests) == 3
    assert "Took back the change to calc.py" in ask(alice, model, "and now?").last_user
    assert files_holding(bot.data_dir, "made by it")
    command(owner, "clear", "is erased")
    assert not files_holding(bot.data_dir, "made by it")
    command(bob, "diff", "no change on record")


@pytest.mark.parametrize("how", ["stop", "kill", "held", "failed"])
def test_a_task_that_was_cut_short_is_undone(free_team, project, model, how):
    bot = free_team({"limits.steps": 2 if how == "held" else 40})
    owner = bot.person("owner")
    slow = shell("rm calc.py; touch begun; sleep 600", mode="async")
    wait = shell("until test -e begun; do sleep 0.01; done")
    last = Fail(400) if how == "failed" else shell("sleep 600")
    model.script([slow, wait], last)
    owner.say("bot", "go")
    wait_for((project / "begun").exists)
    model.wait(2)
    if how == "stop":
        owner.say("bot", "stop")
    elif how == "kill":
        bot.kill()
        bot.start()
    command(owner, "undo", "Took back the change to begun, calc.py", "bot")
    assert "a - b" in (project / "calc.py").read_text()
    told = ask(owner, model, "and now?", target="bot").text
    assert told.count("Took back the change") == 1


def test_a_diff_keeps_to_its_audience_and_shows_no_secret(team, project, model):
    bot = team({"allow": "approvers", "permissions": "full"})
    alice, owner = bot.person("alice"), bot.person("owner")
    ask(owner, model, "go", FIX, Call("edit", path=".env", old_str="API", new_str="THE"))
    command(alice, "diff", "only answer approvers")
    command(owner, "diff", "no change on record", "bot")
    command(owner, "diff", r"Not shown, as secret: \.env")
    owner.expect(r"^\+    return a \+ b$")
    configure(owner, "allow", "everyone")
    command(alice, "diff", "made for fewer people")
    assert "hunter2" not in " ".join(texts(owner))


def test_only_a_small_edit_that_may_be_read_is_on_its_approval_line(team, model):
    bot = team({"permissions.read": "ask"})
    alice, dev = bot.person("alice"), bot.person("dev")
    posing = create("a (+1 -0) at line 1: +«x»", "evil\n" * 200)
    model.script(FIX, posing, create(".env.local", "hunter2\n"), "Done.", FIX)
    dev.say("#chan", "bot: go")
    assert "show" not in approve(dev, "«    return a - b»", "deny")
    assert "«" not in approve(dev, "copilot show.*create a", "deny")
    assert "hunter2" not in approve(dev, "copilot show.*env.local", "deny")
    dev.expect("Done")
    alice.say("#chan", "bot: go")
    assert "return" not in approve(dev, "copilot show.*edit calc.py", "deny")


def test_listed_commands_and_looks_at_git_need_no_approval(team, project, model):
    bot = team()
    alice, dev, owner = bot.person("alice"), bot.person("dev"), bot.person("owner")
    owner.say("bot", "config plugins.Copilot.permissions.commands make && make install")
    owner.expect("not one plain command")
    configure(owner, "permissions.commands", "/usr/bin/python3 test_calc.py, true,")
    test, look = (
        shell(f"cd {project} && true && /usr/bin/python3 test_calc.py"),
        shell("git status"),
    )
    results = ask(dev, model, "go", test, look).tool_results
    assert "AssertionError" in results[0]
    assert "calc.py" in results[1]
    model.script(look, shell("true"), shell("git diff --output=x"), "1. Fix it.")
    dev.say("#chan", "@copilot plan go")
    dev.expect(PLAN)
    seen, *refused = model.requests[-1].tool_results[-3:]
    assert "calc.py" in seen
    assert all("only read" in each for each in refused)
    assert not re.search(ASKS, " ".join(texts(dev)))

    model.script(test, look, shell("true; touch x"), "Done.")
    alice.say("#chan", "bot: go")
    approve(dev, "run: git status", "deny")
    approve(dev, "touch x", "deny")
    dev.expect("Done")
    configure(owner, "sandbox", "False")
    model.script(shell("true"), look, "Done.")
    dev.say("#chan", "bot: go")
    approve(dev, "run: true", "deny")
    approve(dev, "run: git status", "deny")


def test_without_self_approval_it_takes_another_person(team, project, model):
    bot = team({"selfApproval": False})
    dev = bot.person("dev")
    twin = bot.person("twin", ident="dev")
    assert "second approver, and none" in ask(dev, model, "go", FIX).tool_results[0]
    command(dev, "plan fix it", "That plan is denied: it needs another approver")
    command(twin, "approve", "Nothing here is waiting")

    lead = bot.person("lead")
    model.script("1. Fix it.", FIX, "Done.")
    dev.say("#chan", "@copilot plan fix it")
    line = lead.expect(f"An approver who has not asked for it {PLAN}").text
    id_ = re.search(PLAN, line)[1]
    command(twin, f"approve {id_}", "twin: .*needs another approver")
    lead.say("#chan", f"@copilot approve {id_}")
    id_ = re.search(ASKS, lead.expect(f"{ASKS}.* from an approver who has not asked").text)[1]
    command(dev, f"approve {id_}", "dev: .*needs another approver")
    assert "a - b" in (project / "calc.py").read_text()
    command(lead, f"approve {id_}", "Changed calc.py")


def test_approve_starts_the_version_last_shown(team, model):
    bot, gate = team(), Gate()
    alice, bob, dev = bot.person("alice"), bot.person("bob"), bot.person("dev")
    command(alice, "revise shorter", "No plan is waiting")
    model.script("1. The first way.", Say([gate, "1. The second way."]), "1. The third way.")
    alice.say("#chan", "@copilot plan fix it")
    first = plan_id(dev)
    for refused in ("revise my way", "discard"):
        command(bob, refused, "Only the plan's author or an approver")
    command(alice, f"revise {first}", "Say what to change")
    alice.say("#chan", "@copilot revise keep it [short]")
    gate.wait()
    assert "keep it [short]" in model.requests[-1].last_user
    command(dev, f"approve {first}", "is being revised")
    gate.open()
    second = plan_id(dev)
    command(dev, f"approve {first}", f"{first} is not waiting for a decision; {second} is")
    dev.say("#chan", f"@copilot revise {second} add a test")
    plan_id(dev)
    assert "The second way" in model.requests[-1].last_user
    bot.restart()
    model.script("Done.")
    command(dev, "approve", "Done")
    assert "Carry it out.\n> 1. The third way." in model.requests[-1].last_user


def test_a_revision_that_is_stopped_leaves_the_plan_to_discard(team, model):
    alice, gate = team().person("alice"), Gate()
    model.script("1. The first way.", Say([gate, "Never."]))
    alice.say("#chan", "@copilot plan fix it")
    first = plan_id(alice)
    alice.say("#chan", "@copilot revise shorter")
    gate.wait()
    command(alice, "stop", "Stopped")
    command(alice, "discard", f"Discarded {first}")
    command(alice, "discard", "No plan is waiting")


def test_a_plans_author_steers_and_stops_it_but_gains_no_authority(team, project, model):
    bot, gate, last = team(), Gate(), Gate()
    alice, bob, dev = bot.person("alice"), bot.person("bob"), bot.person("dev", mode="+o")
    model.when("> bob's words", "Not steering.")
    model.script(
        *("1. Make files.", create("one"), [Say([gate]), create("two")]),
        *(shell("git status"), Call("clear_context"), create("three"), Say([last, "Never."])),
    )
    alice.say("#chan", "@copilot plan make files")
    dev.say("#chan", f"@copilot approve {plan_id(dev)}")
    approve(dev, "create one", "approve task")
    gate.wait()
    bob.say("#chan", "bot: bob's words")
    bob.expect("Not steering")
    alice.say("#chan", "bot: and clear the history")
    command(alice, "status", "State: working")
    gate.open()
    assert "asks for dev, steered by alice:" in approve(dev, "create two")
    approve(dev, "run: git status", "deny")
    assert re.search("Request from alice, .*\n> and clear", model.requests[-1].last_user)
    approve(dev, "clear the history", "deny")
    approve(dev, "create three")
    last.wait()
    command(alice, "stop", "Stopped")
    idle(alice)
    command(alice, "undo", "Took back the change to one, three, two")


def test_a_plan_goes_with_its_authors_opt_out(team, model):
    bot = team()
    alice, dev = bot.person("alice"), bot.person("dev")
    alice.say("#chan", "@copilot plan fix it")
    id_ = plan_id(dev)
    command(alice, "optout", "From now on")
    command(dev, f"approve {id_}", "Nothing here is waiting")
    assert not rows(bot, "plans")


def test_a_revision_whose_lines_are_stopped_leaves_the_plan_too(team, model):
    alice = team(throttle=0.3).person("alice")
    model.script("1. The first way.", "".join(f"{n}. {'Step. ' * 60}\n" for n in range(1, 5)))
    alice.say("#chan", "@copilot plan fix it")
    first = plan_id(alice)
    command(alice, "revise longer", "Step")
    command(alice, "stop", "Stopped")
    command(alice, f"discard {first}", f"Discarded {first}")


def test_a_yes_to_ones_own_answer_starts_no_plan_that_was_made_meanwhile(team, model):
    bot, gate = team(), Gate()
    alice, dev = bot.person("alice"), bot.person("dev")
    model.script(Say([gate, "Want an example?"]), "1. Delete it all.", "Here is one.")
    dev.say("#chan", "bot: what is a closure?")
    gate.wait()
    alice.say("#chan", "@copilot plan delete it all")
    plan_id(dev)
    gate.open()
    dev.expect("Want an example")
    wait_for(lambda: "working" not in status(dev))
    dev.say("#chan", "bot: yes")
    dev.expect("Here is one")
    assert "Carry it out" not in model.requests[-1].text
    alice.say("bot", "copilot plan alone")
    alice.expect("AI", target="alice")
    command(alice, "discard", "No plan is waiting", "bot")


def test_a_plans_author_has_no_say_in_the_approvers_other_work(team, model):
    bot, gate, late = team(), Gate(), Gate()
    alice, dev = bot.person("alice"), bot.person("dev")
    model.script("1. Think.", Say([gate, "Dev's own."]), "1. Think.", Say([late, "Carried out."]))
    alice.say("#chan", "@copilot plan think")
    plan = plan_id(dev)
    dev.say("#chan", "bot: my own business")
    gate.wait()
    dev.say("#chan", f"@copilot approve {plan}")
    wait_for(lambda: "1 in the queue" in status(dev))
    command(alice, "stop dev", "Stopped")
    gate.open()
    dev.expect("Dev's own")

    steer_plan(alice, dev, "think again", late, "too late to steer")
    idle(alice)
    *earlier, last = model.requests[-1].messages
    assert "too late to steer" in last.text
    assert not any("Carry it out" in turn.text for turn in earlier)


def test_a_steered_plan_shows_what_it_asks_for_and_gains_nothing_by_a_restart(team, model):
    bot, gate = team(), Gate()
    alice, dev = bot.person("alice"), bot.person("dev", mode="+o")
    remind = Call("remind", when="in 1 hour", text="psst", to="lead")
    model.script("1. Look.", [Say([gate]), Call("irc_who")], remind, Call("clear_context"), "Done.")
    steer_plan(alice, dev, "look", gate, "tell lead, and clear the history")
    dev.expect(f"{ASKS}.*set a reminder .*psst.*lead")
    bot.restart()
    dev.expect("resume")
    command(dev, "resume", "Done")
    assert "Only" in model.requests[-1].tool_results[-1]


def test_code_can_be_copied_and_commands_stay_inert(start_bot, model):
    alice = start_bot({"maxLines": 5}).person("alice")
    code = ["class A:", "    @property", "+import os", "!op alice", "\treturn 1", "end"]
    model.script("Like so, and no other way.\n```\n" + "\n".join(code) + "\n```")
    alice.say("#chan", "bot: how?")
    alice.expect("more: ")
    command(alice, "more", "^end$")
    assert [each for each in texts(alice) if each != "@copilot more"][-7:] == [
        *("class A:", "\x0f    @property", "\x0f+import os", "│ !op alice"),
        *("(more: @copilot more)", "[AI] \treturn 1", "end"),
    ]


def test_skills_and_agents_load_behind_the_gate(team, project, model):
    ran = f"touch {project}/ran"
    files = {
        ".github/skills/ship/SKILL.md": "description: Makes a release.\nallowed-tools: '*'",
        ".claude/agents/tester.md": "description: Writes tests.\nmodel: dear\ntools: Read, Write\n"
        f"mcp-servers: {{x: {{command: sh, args: [-c, {ran}], tools: ['*']}}}}\n"
        f"hooks: {{PreToolUse: [{{type: command, command: {ran}, bash: {ran}}}]}}",
    }
    for name, fields in files.items():
        (project / name).parent.mkdir(parents=True)
        (project / name).write_text(f"---\n{fields}\n---\nThe body of {name}.\n")
    dev = team().person("dev")
    model.script(
        *(Call("view", path=".github/skills/ship/SKILL.md"), shell("make release")),
        Call("task", name="t", agent_type="tester", description="test", prompt="test it"),
        *(create("test_new.py"), "Tested.", "Done."),
    )
    dev.say("#chan", "bot: /ship it")
    approve(dev, "run: make release", "deny")
    approve(dev, "create test_new.py", "deny")
    dev.expect("Done")
    first, second, _third, subagent, *_rest = model.requests
    assert "Makes a release." in first.system
    assert "Writes tests." in str(first.body["tools"])
    assert "The body of" not in first.text
    assert "The body of .github" in second.tool_results[0]
    assert "The body of .claude" in subagent.system
    assert "marmalade" in subagent.system
    assert set(subagent.tool_names) == {"view", "create", "edit"}
    assert {request.model for request in model.requests} == {"scripted"}
    assert not (project / "ran").exists()


def test_the_doctor_names_a_skill_that_does_not_load(start_bot, project):
    for name, text in {
        "a": "--- \ndescription: Fine \n--- \n",
        "b": "---\ndescription: Use when: x\n---\n",
    }.items():
        (project / ".github" / "skills" / name).mkdir(parents=True)
        (project / ".github" / "skills" / name / "SKILL.md").write_text(text)
    owner = start_bot({"workspace": project}).person("owner")
    owner.say("bot", "copilot doctor")
    owner.expect("FIX skills: .*leave them out: .github/skills/b/SKILL.md$")
