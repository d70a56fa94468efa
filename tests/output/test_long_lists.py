"""A long list is cut into lines a page at a time, and none of it is lost."""

from dataclasses import replace

import pytest

ROWS = [f"row-{number}" for number in range(100)]


@pytest.mark.parametrize("how", ["show", "tell"])
@pytest.mark.parametrize("restarts", [False, True])
def test_more_gives_every_row_once(edge, how, restarts):
    edge.join()
    route = replace(edge.route("alice", "#chan"), max_lines=20)
    getattr(edge.pager, how)(route, "\n".join(ROWS) if how == "show" else ROWS)
    sent = edge.sent()
    assert len(edge.pager.continuable(route).lines) == 21
    if restarts:
        edge = edge.restarted()
        edge.pager.restore(edge.irc)
    route = edge.route("alice", "#chan")
    while answer := edge.pager.continuable(route):
        edge.pager.more(answer, route)
        sent += edge.sent()
    assert [word for word in " ".join(sent).split() if word.startswith("row-")] == ROWS
