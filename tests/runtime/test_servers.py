"""MCP servers that fail, hang or are slow, against the real runtime."""

import asyncio
import logging
import socket
from functools import partial

import psutil
import pytest
from copilot import CopilotClient, RuntimeConnection
from harness.tiny_mcp_server import tiny
from limnoria_copilot.core.log import Log
from limnoria_copilot.runtime import processes
from limnoria_copilot.runtime.servers import Servers

PATIENCE = 1.0


class Rig:
    def __init__(self, client, model, pauses):
        self.servers = Servers(client, Log(logging.getLogger("test")), PATIENCE, pauses)
        self._client, self._model = client, model

    async def open(self, servers, *, resume=False):
        options = {
            "model": "m",
            "provider": {"base_url": self._model.base_url},
            "available_tools": ["mcp:*"],
        }
        start = (
            partial(self._client.resume_session, "ours", **options)
            if resume
            else partial(self._client.create_session, session_id="ours", **options)
        )
        self.session, missing = await self.servers.connect(servers, start, lambda event: None)
        return missing

    async def reopen(self, servers):
        await self.session.disconnect()
        return await self.open(servers, resume=True)

    async def ask(self, text="hi"):
        await self.session.send_and_wait(text)
        return self._model.requests[-1]


@pytest.fixture
def run(tmp_path, runtime_path, model, monkeypatch):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")
    (tmp_path / "tmp").mkdir()

    async def run(scenario, pauses):
        client = CopilotClient(
            connection=RuntimeConnection.for_stdio(path=str(runtime_path)),
            mode="empty",
            base_directory=str(tmp_path / "home"),
            env=processes.environment(tmp_path, str(tmp_path), ""),
        )
        rig = Rig(client, model, pauses)
        try:
            await client.start()
            await asyncio.wait_for(scenario(rig), 40)
        finally:
            rig.servers.close()
            processes.kill_runtime(str(tmp_path))
            await client.force_stop()

    return lambda scenario, pauses=(0.05,): asyncio.run(run(scenario, pauses))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


def running(mark):
    return [
        each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or ())
    ]


def test_a_hang_on_resuming_costs_one_wait_and_no_history(run, tmp_path):
    starts, mark = tmp_path / "starts", str(tmp_path)
    servers = {"hung": tiny(mark, WAIT_FOR=tmp_path / "never", STARTS=starts), "good": tiny()}

    async def scenario(rig):
        await rig.open({})
        await rig.ask("remember pineapple")
        for _twice in range(2):
            assert await rig.reopen(servers) == ["hung"]
            request = await rig.ask()
            assert request.tool_names == ["good-show"]
            assert "pineapple" in request.text
        assert starts.read_text() == "started\n"
        await until(lambda: not running(mark))

    run(scenario, pauses=(600,))


def test_a_server_that_failed_does_not_hold_up_a_turn_when_it_hangs_later(run, tmp_path):
    servers = {"fickle": tiny(NEEDS=tmp_path / "needed", WAIT_FOR=tmp_path / "never")}

    async def scenario(rig):
        assert await rig.open(servers) == ["fickle"]
        (tmp_path / "needed").touch()
        for _twice in range(2):
            assert (await rig.ask()).tool_names == []

    run(scenario)


def test_a_slow_server_is_given_the_time_that_it_needed(run):
    servers = {"slow": tiny(DELAY=1.5 * PATIENCE)}

    async def scenario(rig):
        assert await rig.open(servers) == ["slow"]
        await rig.ask()
        await until(lambda: rig.servers.any_back(servers, ["slow"]))
        assert await rig.reopen(servers) == []
        assert (await rig.ask()).tool_names == ["slow-show"]

    run(scenario)


def test_retries_go_on_while_a_server_is_needed_and_leave_nothing(run, tmp_path):
    starts, mark = tmp_path / "starts", str(tmp_path)
    servers = {"late": tiny(mark, NEEDS=tmp_path / "needed", STARTS=starts)}

    async def scenario(rig):
        assert await rig.open(servers) == ["late"]
        back = partial(rig.servers.any_back, servers, ["late"])
        await until(lambda: back() or len(starts.read_text().split()) > 5)
        assert not back()
        (tmp_path / "needed").touch()
        await until(back)
        await until(lambda: not running(mark))
        assert {path.name for path in tmp_path.glob("home/session-state/[!.]*")} <= {"ours"}

    run(scenario)


def test_a_check_tries_again_at_once(run, tmp_path):
    servers = {"late": tiny(NEEDS=tmp_path / "needed"), "good": tiny()}

    async def scenario(rig):
        assert await rig.servers.check(servers) == ["late"]
        (tmp_path / "needed").touch()
        assert await rig.servers.check(servers) == []
        assert await rig.open(servers) == []

    run(scenario, pauses=(600,))


def test_no_kind_of_bad_server_stops_a_good_one(run):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/mcp"
        bad = {
            "silent": {"type": "http", "url": url},
            "silent_sse": {"type": "sse", "url": url},
            "url": {"type": "http", "url": "http://[oops"},
            "header": {"type": "http", "url": url, "headers": {"Key": "two\nlines"}},
            "program": {"command": "/no/such/program", "args": []},
            "directory": tiny() | {"working_directory": "/no/such/place"},
        }

        async def scenario(rig):
            servers = {name: {"tools": ["*"], **each} for name, each in bad.items()}
            assert await rig.open(servers | {"good": tiny()}) == list(bad)
            assert (await rig.ask()).tool_names == ["good-show"]

        run(scenario, pauses=(600,))
