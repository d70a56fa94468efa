import json

import pytest
from limnoria_copilot.alerts.events import FORMATS, Alert
from limnoria_copilot.alerts.formats import format_of, render
from limnoria_copilot.alerts.repeats import QUIET_SECONDS, REMEMBERED, Repeats
from limnoria_copilot.core.alert import Event
from limnoria_copilot.core.settings import Webhook


def alert(detail="", event=Event.QUESTION, channel="#dev", **fields):
    return Alert(event, "libera", channel, "It asks:", detail, **fields)


@pytest.mark.parametrize(
    ("given", "line"),
    [
        (alert("Which?"), '[agent_question] #dev on libera: It asks: "Which?"'),
        (alert("x", channel=None), "[agent_question] a direct message on libera: It asks:"),
        (alert("x", private=True), "[agent_question] a private channel on libera: It asks:"),
        (alert(repeats=3), "[agent_question] #dev on libera: It asks: (and 3 more like it)"),
        (Alert(Event.ERROR, "", None, "The runtime died."), "[agent_error] The runtime died."),
    ],
)
def test_the_line(given, line):
    assert given.line() == line


def test_detail_is_plain_and_short():
    assert alert("a\r\nQUIT \x01X\x01 \x02\x0304red\u202e\u200b").detail == "a QUIT X red"
    assert len(alert("語" * 9999).detail.encode()) == 300


@pytest.mark.parametrize("format", FORMATS[1:])
@pytest.mark.parametrize("place", [{"channel": None}, {"channel": "#hidden", "private": True}])
def test_no_format_shows_a_private_conversation(format, place):
    assert b"hidden" not in render(alert("hidden words", **place), format).body


@pytest.mark.parametrize(
    ("url", "format"),
    [
        ("https://discord.com/api/webhooks/1/t", "discord"),
        (" <https://canary.discordapp.com/api/webhooks/1/t> ", "discord"),
        ("https://discord.com/api/webhooks/1/t/slack", "slack"),
        ("https://hooks.slack.com/services/T/B/x", "slack"),
        ("https://ntfy.sh/topic", "ntfy"),
        ("https://me:pw@ntfy.example.org/topic", "ntfy"),
        ("https://discord.com.example.org/discord.com/", "json"),
        ("http://[", "json"),
    ],
)
def test_auto_goes_by_the_host(url, format):
    assert format_of(Webhook(url, "auto")) == format
    assert format_of(Webhook(url, "ntfy")) == "ntfy"
    assert "http" not in repr(Webhook(url, "auto"))


def test_discord_gets_no_pings_or_markdown():
    body = json.loads(render(alert("@everyone <@1> [a](b) *c*"), "discord").body)
    assert body["allowed_mentions"] == {"parse": []}
    assert body["content"].endswith(r'"@everyone \<@1> \[a\](b) \*c\*"')


def test_slack_gets_no_pings_or_markdown():
    body = json.loads(render(alert("<!channel> & co"), "slack").body)
    assert body["text"].endswith('"&lt;!channel&gt; &amp; co"')
    assert body["mrkdwn"] is False


def test_ntfy_gets_the_line_itself():
    assert render(alert("café"), "ntfy").body.decode() == alert("café").line()


def test_json_has_every_field():
    assert json.loads(render(alert("Which?"), "json").body) == {
        "event": "agent_question",
        "network": "libera",
        "channel": "#dev",
        "summary": "It asks:",
        "detail": "Which?",
        "repeats": 0,
        "text": alert("Which?").line(),
    }


def test_repeats_are_held_back_and_then_counted():
    times = [0, 1, QUIET_SECONDS - 1, QUIET_SECONDS, QUIET_SECONDS + 1, QUIET_SECONDS * 2]
    repeats = Repeats(iter(times).__next__)
    admitted = [repeats.admit(alert()) for _ in times]
    assert admitted == [alert(), None, None, alert(repeats=2), None, alert(repeats=1)]


@pytest.mark.parametrize(
    ("first", "second", "admitted"),
    [
        (alert("a"), alert("b"), True),
        (alert(), alert(channel="#other"), True),
        (alert(), alert(event=Event.APPROVAL), True),
        (alert("a", Event.ERROR), alert("b", Event.ERROR), False),
    ],
)
def test_what_counts_as_a_repeat(first, second, admitted):
    repeats = Repeats(lambda: 0)
    repeats.admit(first)
    assert bool(repeats.admit(second)) is admitted


def test_only_so_many_kinds_are_remembered():
    repeats = Repeats(lambda: 0)
    for number in range(REMEMBERED + 1):
        repeats.admit(alert(str(number)))
    assert repeats.admit(alert("1")) is None
    assert repeats.admit(alert("0"))
