"""A repository with a bug, and what a team does with jobs."""

import os
import re
import subprocess

from .model.replies import Call
from .talk import rows

CHECK = "python3 test_calc.py"
FIX = Call("edit", path="calc.py", old_str="a - b", new_str="a + b")


def shell(command, **options):
    return Call("bash", command=command, description="a command", **options)


def git(root, *arguments, **options):
    people = {
        f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    ran = subprocess.run(
        ["git", "-c", "gc.auto=0", "-C", root, *arguments],
        env={"PATH": os.environ["PATH"], **people},
        check=True,
        capture_output=True,
        **options,
    )
    return ran.stdout.decode().strip()


def commit(root, files, message="Change"):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    git(root, "add", "--", *files)
    git(root, "commit", "-qm", message)


def repository(root):
    root.mkdir()
    git(root, "init", "-qb", "main")
    test = "from calc import add\n\nassert add(2, 3) == 5, 'add is wrong'\nprint('all passed')\n"
    calc = "def add(a, b):\n    return a - b\n\n\n\n\ndef double(a):\n    return 2 * a\n"
    commit(root, {"calc.py": calc, "test_calc.py": test, ".gitignore": ".env\n"}, "Begin")
    (root / ".env").write_text("API_TOKEN=hunter2hunter2\n")
    return root


def delegate(person, model, text, *steps, target="#chan"):
    """Has a job take `steps`. Returns its last line."""
    model.script(*steps, "Done as asked.")
    person.say(target, f"@copilot delegate {text}")
    number = re.search(r"Job (\d+) has started", person.expect(r"Job \d+ has started").text)[1]
    return ended(person, number)


def ended(person, number):
    return person.expect(
        rf"finished job {number}\b|Job {number} (changed nothing|is held)", timeout=30
    ).text


def copies(bot):
    """The directories of jobs, without the spare one and any that is being prepared as such."""
    return [
        bot.data_dir / "Copilot" / "jobs" / name for (name,) in rows(bot, "(SELECT copy FROM jobs)")
    ]
