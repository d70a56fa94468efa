"""What the real runtime makes of GitHub's answers."""

import asyncio
import logging
import re
from dataclasses import replace

import pytest
from harness.github import DEVICE_TOKEN, INSTALLATION_TOKEN, TOKEN, Offer, mcp, refusals
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.settings import Access, RuntimeAddress
from limnoria_copilot.providers.github import Account, Model, cheap_model
from limnoria_copilot.runtime.github import account, admit, models
from limnoria_copilot.runtime.pool import Runtimes
from limnoria_copilot.runtime.websearch import connected


@pytest.fixture(params=["runtime_path", "older_runtime_path"])
def ask(request, older_runtime_path, github, tmp_path, monkeypatch):
    """Calls `function(runtime, access)`. One runtime serves a whole test, with its caches."""
    for name, value in github.env.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name, raising=False)
    log = Log(logging.getLogger("test"))
    runtimes = Runtimes(tmp_path, log, Background(log))
    usual = RuntimeAddress(str(request.getfixturevalue(request.param)))
    with asyncio.Runner() as loop:

        def ask(function, token=TOKEN, host=""):
            address = replace(usual, github_host=host)
            runtime = loop.run(runtimes.get(address))
            return loop.run(function(runtime, Access(address, None, github_token=token)))

        yield ask
        loop.run(runtimes.close())
    assert not list(tmp_path.glob("home/session-state/**/*-*-*-*"))


def test_the_list_of_models(ask, github):
    listed = {model.id: model for model in ask(models)}
    assert listed["claude-sonnet-5"] == Model(
        "claude-sonnet-5",
        default=True,
        category="versatile",
        price_category="medium",
        input_price=300,
        output_price=1500,
        tools=True,
        vision=True,
        efforts=("low", "medium", "high"),
        window=128_000,
    )
    assert not listed["claude-opus-5"].enabled
    assert cheap_model(listed.values()).id == "gpt-5-mini"
    github.models = [Offer("gpt-5-mini", None, policy=None, vision=False)]
    (plain,) = ask(models, INSTALLATION_TOKEN)
    assert (plain.enabled, plain.vision, plain.price_category) == (True, False, "")


def test_the_quota(ask, github):
    github.credits_left = 375
    assert ask(account) == Account("hubot", 375, github.reset)
    github.credits_left = None
    assert ask(account, DEVICE_TOKEN) == Account("octocat", None, github.reset)
    assert ask(account, INSTALLATION_TOKEN) == Account("")


def test_a_refusal_keeps_githubs_reason(ask, github):
    for github.refusal, reason in (
        (refusals.CLI_FORBIDDEN, "403.*not authorized to use this Copilot feature"),
        (refusals.NO_PERMISSION, "401.*does not have Copilot Requests"),
        (refusals.NO_LICENCE, "403.*not licensed"),
    ):
        with pytest.raises(Trouble) as caught:
            ask(models)
        assert re.search(reason, caught.value.detail)


def test_an_enterprise_that_refuses_is_not_followed_by_the_public_api(ask, github):
    for github.refusal, token in ((None, "ghs_expired"), (refusals.NO_LICENCE, TOKEN)):
        with pytest.raises(Trouble):
            ask(admit, token, "acme.ghe.com")
    assert {trip.host for trip in github.trips} == {"api.acme.ghe.com", "copilot-api.acme.ghe.com"}


def test_an_external_runtime_gets_no_token_for_an_enterprise(ask, github):
    async def as_if_external(runtime, access):
        own, runtime.address = runtime.address, replace(runtime.address, url="elsewhere:4321")
        try:
            await admit(runtime, access)
        finally:
            runtime.address = own

    with pytest.raises(Trouble, match="external runtime"):
        ask(as_if_external, TOKEN, "acme.ghe.com")
    assert github.trips == []


async def search(runtime, access):
    async with connected(runtime, access) as ask:
        return await ask("frob version")


def test_a_search_calls_no_model(ask, github, model):
    source = ("Frob news", "https://frob.example/news")
    github.search = lambda query: mcp.found("It is 4.2【3:0†source】.\n\nEnjoy.", source, source)
    assert ask(search).text == "| It is 4.2. Enjoy.\n| https://frob.example/news Frob news"
    github.search = lambda query: mcp.found("word " * 50_000, source)
    assert ask(search).links("") == {source[1]}
    github.search = lambda query: {"content": [{"type": "text", "text": "Another form."}]}
    assert ask(search).text == "| Another form."
    assert github.queries == ["frob version"] * 3
    assert model.requests == []


def test_a_failed_search_has_its_cause(ask, github):
    github.search = lambda query: mcp.failed("Bing is busy")
    with pytest.raises(Trouble, match="search failed") as caught:
        ask(search)
    assert "Bing is busy" in caught.value.detail
    github.search = None
    with pytest.raises(Trouble, match="offers this account no web search"):
        ask(search)
    github.refusal = refusals.CLI_FORBIDDEN
    with pytest.raises(Trouble, match="A policy"):
        ask(search)


def test_an_enterprises_query_stays_on_its_host(ask, github):
    ask(search, host="acme.ghe.com")
    assert github.queries == ["frob version"]
    assert {trip.host for trip in github.trips} == {"api.acme.ghe.com", "copilot-api.acme.ghe.com"}
