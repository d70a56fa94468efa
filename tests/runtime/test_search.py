"""The search tools, from a runtime that lies in a directory which the sandbox hides."""

import asyncio
import logging

import pytest
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.blueprint import Blueprint
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.settings import Access, RuntimeAddress
from limnoria_copilot.runtime import trials
from limnoria_copilot.runtime.pool import Runtimes


@pytest.mark.parametrize("program", ["runtime_path", "older_runtime_path"])
def test_the_check_passes_only_if_the_sandbox_shows_the_programs(
    request, program, tmp_path, monkeypatch
):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")
    path = request.getfixturevalue(program).resolve()
    address, workspace = RuntimeAddress(str(path)), tmp_path / "workspace"
    workspace.mkdir()
    blueprint = Blueprint(Access(address, None), "", workspace=workspace, hidden=(path.parents[3],))

    async def scenario():
        log = Log(logging.getLogger("test"))
        runtimes = Runtimes(tmp_path / "data", log, Background(log))
        try:
            runtime = await runtimes.get(address)
            await trials.search(runtime, blueprint)
            runtime.programs = ()
            with pytest.raises(Trouble, match="tool does not work"):
                await trials.search(runtime, blueprint)
        finally:
            await runtimes.close()

    asyncio.run(scenario())
