from dataclasses import replace
from datetime import date, timedelta

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.providers.github import Model, cheap_model, daily_credits, enterprise_host

TODAY = date(2027, 1, 22)
SMALL = Model(
    "small",
    category="lightweight",
    price_category="low",
    input_price=25,
    output_price=200,
    tools=True,
    window=128_000,
)


@pytest.mark.parametrize(
    ("rival", "chosen"),
    [
        ({"input_price": 10}, "rival"),
        ({"input_price": 100}, "small"),
        ({"input_price": 10, "output_price": 400}, "rival"),
        ({"input_price": 20, "output_price": 400}, "small"),
        ({"input_price": 0, "output_price": 0}, "rival"),
        ({"input_price": None}, "small"),
        ({"input_price": 100, "category": "versatile"}, "rival"),
        ({"input_price": 10, "category": "versatile", "preview": True}, "small"),
    ],
)
def test_which_cheap_model_is_preferred(rival, chosen):
    models = [SMALL, replace(SMALL, id="rival", **rival)]
    assert cheap_model(models).id == cheap_model(reversed(models)).id == chosen


@pytest.mark.parametrize(
    "flaw",
    [
        {"enabled": False},
        {"tools": False},
        {"window": 8_000},
        {"price_category": "medium"},
        {"price_category": ""},
    ],
)
def test_an_unfit_model_is_not_chosen_even_alone(flaw):
    assert cheap_model([replace(SMALL, **flaw)]) is None


@pytest.mark.parametrize(
    ("left", "days", "spent", "share"),
    [
        (1500, 30, 0, 50),
        (1000, 10, 0, 100),
        (940, 10, 60, 100),
        (300, 1, 0, 300),
        (0, 10, 0, 0),
        (-20, 10, 0, 0),
        (None, 10, 7, 50),
        (None, None, 0, 50),
        (1500, None, 0, 50),
        (12, None, 3, 15),
        # A date that has come is stale, and must not release a whole month.
        (1500, 0, 0, 50),
        (1500, -3, 0, 50),
    ],
)
def test_a_days_share(left, days, spent, share):
    reset = None if days is None else TODAY + timedelta(days)
    assert daily_credits(left, reset, spent, TODAY) == share


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("", ""),
        ("github.com", ""),
        ("https://www.GitHub.com/", ""),
        ("acme.ghe.com", "acme.ghe.com"),
        (" <https://Acme.ghe.com/> ", "acme.ghe.com"),
    ],
)
def test_a_host_as_people_paste_it(text, host):
    assert enterprise_host(text) == host


@pytest.mark.parametrize("text", ["acme", "http://acme.ghe.com", "me@acme.ghe.com", "a.com/org"])
def test_what_is_no_host(text):
    with pytest.raises(Trouble, match="such as"):
        enterprise_host(text)
