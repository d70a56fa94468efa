"""A bot that has used all that a version can store, kept as an archive for later versions to open.

    PYTHONPATH=tests python -m harness.release 0.2.0 [the directory of that version's plugin]

The archive has the bot's conf/ and data/, its settings, its workspace and the time of writing.
Both bots see those under /mnt, and the runtime under /srv, in a mount namespace, since
paths are among what is stored.
"""

import contextlib
import json
import shutil
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from . import Bot, Call, Hang, Inspircd, Model, cached_runtime, team, wait_for
from .github.sign_in import leave_sign_in
from .talk import approve, ask, configure, rows

ARCHIVES = Path(__file__).parents[1] / "store" / "released"
CHANNELS = ("#chan", "#dev", "#aside", "#cut")
USERS = {"ann": []}
SECRETS = {
    "provider.apiKey": "sk-only-a-fixture",
    "githubToken": "github_pat_only_a_fixture",
    "runtime.token": "a-token-for-a-fixture",
    "webhook.url": "http://127.0.0.1:9/only-a-fixture",
}
_PLUGIN = "supybot.plugins.Copilot."
_CLOCK = """\
import sys, time
sys.modules["onnxruntime"] = None
real, shift = time.time, {} - time.time()
time.time = lambda: real() + shift
"""


def bot_on(root, ircd, model, port, **env):
    """With `root` as its /mnt, and the plugin yet to be loaded."""
    settings = {
        "supybot.directories.conf": "/mnt/conf",
        "supybot.directories.data": "/mnt/data",
        "supybot.servers.http.port": port,
        "supybot.servers.http.publicUrl": f"http://127.0.0.1:{port}",
    }
    runtime = cached_runtime().resolve()
    mounts = 'mount --bind "$0" /mnt && mount --bind "$1" /srv && shift && exec "$@"'
    launcher = ["unshare", "-rm", "sh", "-c", mounts, root, runtime.parents[2]]
    env = {"PATH": "/usr/bin:/bin", "COPILOT_CLI_PATH": Path("/srv", *runtime.parts[-3:]), **env}
    options = {"channels": CHANNELS, "enabled": False, "users": USERS, "launcher": launcher}
    bot = Bot(ircd, model, settings, copilot=False, env=env, **options)
    if not (root / "conf").exists():
        shutil.copytree(bot.conf_dir, root / "conf")
    bot.conf_dir, bot.data_dir = root / "conf", root / "data"
    return bot


def unpack(archive, root, ircd, model, port):
    """A bot on that archive, whose clock says that it was written a minute ago."""
    with tarfile.open(archive) as files:
        files.extractall(root, filter="tar")
    kept = json.loads((root / "kept.json").read_text())
    (root / "sitecustomize.py").write_text(_CLOCK.format(kept["time"] + 60))
    bot = bot_on(root, ircd, model, port, PYTHONPATH=root)
    bot.conf_file.write_text("".join(kept["settings"]) + bot.conf_file.read_text())
    return bot, kept


def write(version, plugin):
    with contextlib.ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ircd, model = stack.enter_context(Inspircd()), stack.enter_context(Model())
        team.repository(root / "project")
        bot = bot_on(root, ircd, model, 18080)
        shutil.copytree(plugin, bot.plugins_dir / "Copilot")
        stack.enter_context(bot)
        _use(bot, ircd, model, is_first=version == "0.1.0")
        ours = (f"{_PLUGIN}provider.baseUrl:", f"{_PLUGIN}provider.apiKey:")
        lines = bot.conf_file.read_text().splitlines(keepends=True)
        settings = [
            line for line in lines if line.startswith(_PLUGIN) and not line.startswith(ours)
        ]
        (root / "kept.json").write_text(json.dumps({"time": time.time(), "settings": settings}))
        with tarfile.open(ARCHIVES / f"{version}.tar.xz", "w:xz") as files:
            for path in sorted(root.iterdir()):
                files.add(path, path.name, filter=_anonymous)


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def _use(bot, ircd, model, *, is_first):
    owner, ann, bob, carol, dave, erin = map(
        bot.person, ("owner", "ann", "bob", "carol", "dave", "erin")
    )
    for nick in ("carol", "erin"):
        ircd.login(nick, nick)
    owner.say("bot", "load Copilot")
    owner.expect("succeeded")
    for name, value in {"pages": True, "limits.perMinute": 0, "supervisor.enabled": False}.items():
        configure(owner, name, value)
    far = {
        "provider": "custom",
        "provider.baseUrl": "http://127.0.0.1:9",
        "runtime.url": "127.0.0.1:9",
    }
    for name, value in (far | SECRETS).items():
        configure(owner, name, value, "#far")
    for channel in ("#dev", "#aside"):
        configure(owner, "workspace", "/mnt/project", channel)
    configure(owner, "approvers", "ann", "#dev")
    configure(owner, "maxLines", 2, "#chan")
    for channel in CHANNELS:
        owner.say(channel, "@copilot enable")
        owner.expect("An AI model now reads", target=channel)

    ask(bob, model, "my fruit is pineapple")
    model.script("```\n" + "\n".join(f"row {n}" for n in range(9)) + "\n```")
    bob.say("#chan", "bot: nine rows")
    bob.expect("more: http")
    owner.say("bot", "copilot models")
    owner.expect("Models:")
    for person, fruit in ((ann, "apricot"), (bob, "banana"), (carol, "cherry"), (owner, "quince")):
        ask(person, model, f"my fruit is {fruit}", target="bot")
    model.script("They spoke of quince.")
    owner.say("bot", "copilot compact")
    owner.expect("summary")
    for person in (dave, erin):
        person.say("#chan", "@copilot optout")
        person.expect(f"^{person.nick}: ")

    model.script(team.FIX, "It adds now.")
    ann.say("#dev", "bot: fix add, for the medlar release")
    if is_first:
        ann.expect("approve")
        ann.say("#dev", "@copilot approve")
    else:
        approve(ann, target="#dev")
    ann.expect("Changed calc.py")
    ask(owner, model, "about the workspace", target="#aside")
    configure(owner, "workspace", '""', "#aside")
    ask(owner, model, "and without it", target="#aside")
    configure(owner, "limits.steps", 1, "#chan")
    model.script(Call("irc_who"))
    carol.say("#chan", "bot: count the damsons")
    carol.expect("limit of 1 steps")
    configure(owner, "limits.steps", 40, "#chan")
    if not is_first:
        _use_the_rest(bot, model, owner, ann, bob)

    calls = len(model.requests)
    model.script(Hang())
    bob.say("#cut", "bot: peel the kumquats")
    model.wait(calls + 1)
    bob.say("#cut", "@copilot plan the queued lychees")
    wait_for(lambda: len(rows(bot, "tasks")) == 3 and rows(bot, "tasks WHERE state = 'held'"))
    owner.say("bot", "flush")
    owner.expect("succeeded")
    bot.kill()
    if is_first:
        # What its `copilot login` had the runtime write, which needs GitHub.
        leave_sign_in(bot.data_dir / "Copilot" / "home")


def _use_the_rest(bot, model, owner, ann, bob):
    docs = bot.data_dir.parent / "docs"
    docs.mkdir()
    (docs / "ports.md").write_text("# Ports\n\nThe daemon listens on port 7100.\n")
    for name, value in {"docs": "/mnt/docs", "history.days": 30, "volunteer": 60}.items():
        configure(owner, name, value, "#chan")
    wait_for(lambda: rows(bot, "recordings") and rows(bot, "volunteering"), timeout=40)
    bob.say("#chan", "we moved the database to zanzibar")
    owner.say("#chan", "@copilot remember Releases are cut on Tuesdays.")
    owner.expect("Note 1")
    wait_for(lambda: "7100" in ask(bob, model, "which port does the daemon listen on?").text)
    ask(bob, model, "does it run on Solaris?")
    ann.say("#chan", "@copilot timezone Berlin")
    ann.expect("Europe/Berlin")
    ask(ann, model, "remind me", Call("remind", when="friday 9:00", text="prune", repeat="weekly"))
    ask(ann, model, "a memo", Call("remind", when="back", text="the figs are in", to="carol"))
    configure(owner, "workspace.check", team.CHECK, "#dev")
    team.delegate(ann, model, "add the notes", team.shell("echo tamarind > notes"), target="#dev")
    wait_for(
        lambda: rows(bot, "jobs WHERE told") and list(bot.data_dir.glob("*/jobs/*/spare")),
        timeout=40,
    )
    model.script("1. Plant an olive.")
    ann.say("#dev", "@copilot plan a grove")
    ann.expect("can start this plan")
    owner.say("bot", "reload Copilot")
    owner.expect("succeeded")
    ircd = bot.servers["test"]
    ircd.mode("#cut", "+s")


if __name__ == "__main__":
    write(sys.argv[1], sys.argv[2] if sys.argv[2:] else Path(__file__).parents[2] / "Copilot")
