"""All that a released version stored opens whole. Its archive never changes."""

import re
import urllib.request

import pytest
from harness import free_port, release, team, wait_for
from harness.github import DEVICE_TOKEN
from harness.talk import ask, files_holding, rows, status
from limnoria_copilot.store import secrets


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_it_opens_whole(version, running, inspircd, model, tmp_path):
    port = free_port()
    archive = release.ARCHIVES / f"{version}.tar.xz"
    bot, kept = release.unpack(archive, tmp_path, inspircd, model, port)
    sessions = {path.parent for path in bot.data_dir.rglob("events.jsonl")}
    tokens = rows(bot, "(SELECT token FROM pages WHERE markdown LIKE '%row 8%')")
    spent = rows(bot, "(SELECT tokens FROM usage WHERE account = 'total')")[0][0]
    running(bot)
    people = owner, ann, bob, carol, dave = [
        *map(bot.person, ("owner", "ann", "bob", "carol", "dave"))
    ]
    # Accounts are known under any nick.
    carol.rename("caroline")
    inspircd.login("caroline", "carol")
    dave.rename("david")
    inspircd.mode("#cut", "+s")
    owner.say("bot", "load Copilot")
    owner.expect("succeeded")

    bob.expect("A restart cut off my task for bob", target="#cut")
    bob.expect("before I got to the requests of bob", target="#cut")
    owner.say("bot", "copilot usage")
    owner.expect(f"the whole bot: {spent:,} of")
    owner.say("bot", "copilot audit")
    owner.expect(r"#dev: ann\S+ asked, ann allowed: edit calc.py")
    assert (
        b"row 8" in urllib.request.urlopen(f"http://127.0.0.1:{port}/copilot/{tokens[0][0]}").read()
    )
    assert rows(bot, "models WHERE names LIKE '%scripted%'")
    assert rows(bot, "retired WHERE NOT doomed") and all(path.exists() for path in sessions)
    _settings_are_kept(bot, owner, kept["settings"])
    if version == "0.1.0":
        assert not files_holding(tmp_path, DEVICE_TOKEN)
        assert (bot.data_dir / "Copilot" / "sign-in").exists()
    else:
        _the_rest_is_kept(bot, model, tmp_path / "project", owner, ann, bob, carol)

    assert "pineapple" in ask(bob, model, "which fruit?").text
    assert "medlar" in ask(ann, model, "which release?", target="#dev").text
    for person, fruit in ((ann, "apricot"), (bob, "banana"), (carol, "cherry"), (owner, "quince")):
        told = ask(person, model, "which fruit?", target="bot").text
        assert set(re.findall("apricot|banana|cherry|quince", told)) == {fruit}
    assert "held for carol" in status(carol)
    for person, channel, word in ((carol, "#chan", "damsons"), (bob, "#cut", "kumquats")):
        model.script(f"The {word} are done.")
        person.say(channel, "@copilot resume")
        person.expect("are done", target=channel)
        assert word in model.requests[-1].last_user
    dave.say("#chan", "bot: hi")
    dave.expect("You have opted out")
    inspircd.login("ann", "erin")
    ann.say("#chan", "bot: hi")
    ann.expect("ann: You have opted out")
    assert not any("now reads" in message.text for each in people for message in each.heard)
    assert "Traceback" not in bot.log()


def _settings_are_kept(bot, owner, settings):
    owner.say("bot", "flush")
    owner.expect("succeeded")
    lines = bot.conf_file.read_text().splitlines(keepends=True)
    of_channels = [line for line in settings if ".#" in line.partition(": ")[0]]
    assert of_channels and not set(of_channels) - set(lines)
    for name, text in release.SECRETS.items():
        line = next(line for line in of_channels if re.search(rf"\.{name}\..*#far: \w", line))
        sealed = line.partition(": ")[2].strip()
        assert secrets.unseal(sealed, bot.conf_dir / "Copilot.key", name).text == text


def _the_rest_is_kept(bot, model, project, owner, ann, bob, carol):
    for person, target, command, reply in [
        (bob, "#chan", "notes", "Tuesdays"),
        (bob, "#chan", "search database zanzibar", "we moved the database"),
        (bob, "#chan", "search daemon port", "7100"),
        (owner, "bot", "unanswered", "Solaris"),
        (ann, "#chan", "timezone", "Europe/Berlin"),
        (ann, "#chan", "reminders", "09:00 CES?T.*prune"),
        (ann, "#dev", "status", "approval of plan"),
        (ann, "#dev", "diff 1", r"\+tamarind"),
        (ann, "#dev", "undo last", "Took back.*calc.py"),
        (ann, "#dev", "merge", "Job 1 is merged"),
    ]:
        person.say(target, f"@copilot {command}")
        person.expect(reply)
    assert "a - b" in (project / "calc.py").read_text()
    assert team.git(project, "show", "HEAD:notes") == "tamarind"
    carol.say("#chan", "hello")
    wait_for(lambda: any("the figs are in" in message.text for message in carol.heard))
