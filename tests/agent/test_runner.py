"""The agent's thread."""

import threading

from limnoria_copilot.agent import runner


def test_it_imports_nothing_while_the_bot_loads_its_plugins(monkeypatch):
    importing = threading.Event()

    def preload():
        importing.set()
        raise runner.late.ReloadingError("That will do.")

    monkeypatch.setattr(runner, "preload", preload)
    agent = runner.Runner(None, None, None)
    agent.want_docs(frozenset({"/docs"}))
    assert not importing.wait(0.1)
    agent.release()
    assert importing.wait(10)
    agent.close(wholly=True)
