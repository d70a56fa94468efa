from limnoria_copilot.core.audience import Bound, Circle


async def test_a_thread_takes_on_the_audience_of_a_text_that_was_written_earlier(rig, model):
    holds = frozenset({Circle(Bound.EQUIPMENT, "/srv/mcp.json", "everyone")})
    model.script("Done.")
    await rig.ask("check the ticket", holds=holds)
    assert rig.store.threads.get(rig.request("").thread).audience == holds
