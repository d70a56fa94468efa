"""A job that waits for an approver, is stopped from outside, or is asked for in private."""

from harness import Call, Say, Site, wait_for
from harness.processes import command_line
from harness.talk import ask, configure, texts
from harness.team import FIX, delegate, ended, git


def test_a_link_that_no_approver_wrote_waits_for_one(start_team, running, model):
    site = running(Site())
    bot = start_team({"web.allowHosts": "127.0.0.1"})
    ann, eve = bot.person("ann"), bot.person("eve")
    model.script(Call("read_url", url=f"{site.url}/elsewhere"), FIX, "Done.")
    ann.say("#chan", "@copilot delegate fix add")
    ann.expect("approve.*elsewhere")
    eve.say("#chan", "@copilot approve")
    eve.expect("Only an approver")
    ann.say("#chan", "@copilot deny use what you know")
    assert "check passed" in ended(ann, 1)
    assert "use what you know" in model.requests[-1].tool_results[0]
    assert not site.fetched


def test_the_supervisor_holds_a_job_that_goes_in_circles(start_team, model):
    ann = start_team({"supervisor.enabled": True}).person("ann")
    model.when(lambda request: "You are the supervisor" in request.system, "OK")
    model.script(FIX)
    # It takes a moment, as a model does, so that a correction can arrive.
    model.default = [Say(delay=0.05), Call("view", path="calc.py")]
    ann.say("#chan", "@copilot delegate fix add")
    last = ended(ann, 1)
    assert "is held" in last and "getting nowhere" in last and "resume 1" in last
    model.default = "Done."
    ann.say("#chan", "@copilot resume 1")
    assert "check passed" in ended(ann, 1)


def test_a_setup_that_hangs_is_ended_at_the_limit(start_team, model):
    bot = start_team({"workspace.setup": "echo waiting; sleep 987", "limits.seconds": 2})
    ann = bot.person("ann")
    last = delegate(ann, model, "fix add", FIX)
    assert "is held" in last and "workspace.setup ran out of time: waiting" in last
    assert not model.requests
    owner = bot.person("owner")
    configure(owner, "limits.seconds", 60)
    configure(owner, "workspace.setup", "true")
    ann.say("#chan", "@copilot resume")
    assert "check passed" in ended(ann, 1)
    wait_for(lambda: not [pid for pid in bot.children() if "987" in command_line(pid)])


def test_a_job_in_private_is_only_its_askers(start_team, repo, model):
    bot = start_team()
    ann, ben = bot.person("ann"), bot.person("ben")
    ask(ann, model, "my cat is called Biscuit", target="bot")
    assert "check passed" in delegate(ann, model, "fix add", FIX, target="bot")
    assert "Biscuit" not in model.requests[-1].text
    for target in ("#chan", "bot"):
        ben.say(target, "@copilot diff 1")
        ben.expect("no jobs here")
    ann.say("bot", "@copilot merge")
    ann.expect("Job 1 is merged")
    assert git(repo, "log", "-1", "--format=%s") == "Fix add"
    assert "Biscuit" in ask(ann, model, "and its name?", target="bot").text
    assert not any("calc.py" in text or "merged" in text for text in texts(ben))
