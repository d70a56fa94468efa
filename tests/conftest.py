"""The harness as fixtures. Limnoria's own set-up is in limnoria_pytest.py."""

import contextlib
import os

import pytest
from harness import Bot, Inspircd, Ircd, MissingProgram, Model, cached_runtime
from harness.github import GitHub, loopback_only, older_runtime

BOTS = pytest.StashKey[list[Bot]]()


@contextlib.contextmanager
def giving_up():
    try:
        yield
    except MissingProgram as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))


@pytest.fixture(scope="session")
def runtime_path():
    return cached_runtime()


@pytest.fixture(scope="session")
def older_runtime_path():
    with giving_up():
        return older_runtime()


@pytest.fixture
def running(request):
    """Starts a server, bot or model, and stops it after the test: `running(ScriptedIrcd())`."""
    with contextlib.ExitStack() as stack:

        def run(thing):
            with giving_up():
                return stack.enter_context(thing)

        if "github" in request.fixturenames:
            run(loopback_only())
        yield run


@pytest.fixture
def ircd(running):
    return running(Ircd())


@pytest.fixture
def inspircd(running):
    return running(Inspircd())


@pytest.fixture
def model(running):
    return running(Model())


@pytest.fixture
def github(running, model, runtime_path):
    """With `model` behind it. All that the test starts is cut off from the network."""
    return running(GitHub(model))


@pytest.fixture
def start_on_github(start_bot, github):
    """Starts a Bot that has no provider, and reaches `github`."""

    def start(settings=None, env=None, **options):
        return start_bot(settings, model=None, env=github.env | (env or {}), **options)

    return start


@pytest.fixture
def start_bot(request, running, model):
    """Starts a Bot, by default on `ircd` and with `model` as its provider."""
    # A fork has its parent's network, and in /proc its parent's environment.
    cold = request.node.get_closest_marker("cold") or "github" in request.fixturenames

    def start(settings=None, *, servers=None, model=model, **options):
        options.setdefault("forked", not (cold or options.get("env")))
        bot = Bot(servers or request.getfixturevalue("ircd"), model, settings, **options)
        request.node.stash.setdefault(BOTS, []).append(bot)
        return running(bot)

    return start


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        for bot in item.stash.get(BOTS, []):
            report.sections.append((f"Log of {bot.nick}", bot.log()))
    return report
