"""Every model call passes the same limits."""

from harness import Call, Say


async def test_thirty_subagents_in_one_reply_stop_at_the_budget(rig, model, tmp_path):
    (tmp_path / "project").mkdir()
    task = {"agent_type": "general-purpose", "description": "help", "prompt": "do it"}
    model.default = Say("Helped.", usage=(9000, 10, 0))
    model.script(
        [Say(usage=(9000, 10, 0)), *(Call("task", name=f"h{n}", **task) for n in range(30))]
    )
    lines = await rig.ask(
        "go", limits={"person_tokens": 30_000}, settings={"workspace": str(tmp_path / "project")}
    )
    assert "used up today's tokens" in lines[-1]
    assert 30_000 <= rig.store.usage.spent("total") < 30_000 + 2 * 9010


async def test_a_compaction_is_refused_past_the_budget(rig, model):
    await rig.ask("hello")
    rig.agent.compact(rig.request("", limits={"total_tokens": 1}))
    await rig.hear("used up")
    assert len(model.requests) == 1
