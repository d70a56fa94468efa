"""A job's copy, from the workspace's repository and back into it, with real git and sandboxes."""

import asyncio
import logging
import os
import subprocess
from dataclasses import replace
from functools import partial

import psutil
import pytest
from harness import team, wait_for
from harness.team import commit, git
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.log import Log
from limnoria_copilot.workspace.checkout import Checkout
from limnoria_copilot.workspace.copies import Copies
from limnoria_copilot.workspace.copy import Recipe

FIX = "sed -i 's/a - b/a + b/' calc.py"
LISTING = "find . -name .git -prune -o -mindepth 1 -printf '%P\\n' | sort"


class Shop:
    """Takes one job at a time through the steps that the agent does."""

    def __init__(self, tmp_path, run):
        self.run = run
        self.repo = team.repository(tmp_path / "the team's: repo")
        self.data = tmp_path / "the bot's: dätä"
        self.data.mkdir()
        self.taken = set()
        log = Log(logging.getLogger("test"))
        self.copies = Copies(self.data, lambda: self.taken, Background(log))

    def recipe(self, **changes):
        return replace(Recipe(self.repo, "", (), (self.data, self.repo), 30), **changes)

    def start(self, **changes):
        self.checkout = self.run(Checkout.open(self.repo))
        self.head = self.run(self.checkout.head())
        self.base = self.head.commit
        self.copy = self.run(self.copies.take(self.recipe(**changes), self.checkout, self.base))
        self.taken.add(self.copy.root.name)
        self.run(self.copy.name_branch("copilot/1-fix"))

    def prepare_ahead(self, **changes):
        async def prepare():
            before = asyncio.all_tasks()
            self.copies.prepare_ahead(self.recipe(**changes))
            await asyncio.wait(asyncio.all_tasks() - before)

        self.run(prepare())

    def do(self, command):
        ran = self.run(self.copy.check(command))
        assert ran.status == 0, ran.said
        return ran.said

    def finish(self):
        """Returns the files of the change."""
        tree = self.run(self.copy.tree(self.base))
        self.commit = self.run(self.copy.ledger.commit(tree, self.base, "Fix"))
        self.run(self.copy.tidy())
        return self.run(self.copy.ledger.change(self.commit)).files

    def revise(self):
        self.run(self.copy.move(self.base, self.commit, "copilot/1-fix"))

    def merge(self):
        self.run(self.checkout.receive(self.run(self.copy.ledger.pack(self.commit))))
        self.run(self.checkout.advance(self.head, self.commit))

    def on_disk(self):
        self.run(self.copies.sweep())
        return len(list(self.data.glob("jobs/*")))


@pytest.fixture
def shop(tmp_path):
    with asyncio.Runner() as runner:
        yield Shop(tmp_path, runner.run)


def owner(directory, command):
    people = "-c user.name=dev -c user.email=dev -c protocol.file.allow=always"
    script = f'git() {{ command git {people} "$@"; }}; {command}'
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
    return subprocess.check_output(
        ["bash", "-ec", script], cwd=directory, env=environment, text=True
    )


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("rm calc.py; mkdir calc.py; echo x > calc.py/a", ["calc.py", "calc.py/a"]),
        ("rm -r lib; echo x > lib", ["lib", "lib/a.py"]),
        ("mv lib new; ln -s new lib", ["lib", "lib/a.py", "new/a.py"]),
        ("chmod +x calc.py", ["calc.py"]),
        ("touch calc.py; mkdir -p empty/too; echo x > .env", []),
        ("touch ./-n ':(top)*' $'a\\tb' $'\\xff'", ["-n", ":(top)*", "a\tb", "\udcff"]),
        (f"{FIX}; rm -rf .git", ["calc.py"]),
        (f"git switch -qc mine; {FIX}; git commit -qam Mine", ["calc.py"]),
        (f"git update-index --assume-unchanged calc.py; {FIX}", ["calc.py"]),
        ("git init -q new; touch new/a; git init -q new/in; touch new/in/b", ["new/a", "new/in/b"]),
        ("git init -q new; cd new; touch a; git add a; git commit -qm a", ["new/a"]),
    ],
)
def test_the_check_sees_the_very_files_that_a_merge_gives(shop, command, files):
    commit(shop.repo, {"lib/a.py": "a\n"})
    (shop.repo / ".env").unlink()
    shop.start()
    shop.do(command)
    assert shop.finish() == files
    shop.merge()
    shown = f"export LC_ALL=C; {LISTING} | cat -v"
    assert shop.do(shown) == owner(shop.repo, shown)
    assert git(shop.repo, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    "making",
    [
        "git clone -q --depth=1 file://$PWD/origin clone",
        "git -C origin worktree add -qb side ../clone",
        "git clone -q origin clone; git -C clone sparse-checkout set none",
        "git clone -q --filter=blob:none --sparse file://$PWD/origin clone",
        "git clone -qc core.autocrlf=true origin clone",
        "git clone -q --shared origin clone",
        "git init -q --object-format=sha256 clone; cp -r origin/* clone; cd clone; git add .; "
        "git commit -qm Begin",
    ],
)
def test_any_kind_of_clone_takes_a_job(shop, tmp_path, making):
    origin = team.repository(tmp_path / "origin")
    git(origin, "config", "uploadpack.allowFilter", "true")
    for text in ("old\n", "new\n"):
        commit(origin, {"lib/a.py": text})
    owner(tmp_path, making)
    shop.repo = tmp_path / "clone"
    shop.start()
    shop.do(f"{FIX}; echo more >> lib/a.py")
    assert shop.finish() == ["calc.py", "lib/a.py"]
    shop.merge()
    assert git(shop.repo, "show", "HEAD:lib/a.py") == "new\nmore"
    assert "a + b" in (shop.repo / "calc.py").read_text()
    assert git(shop.repo, "status", "--porcelain") == ""


def test_what_the_setup_made_stays_and_what_is_added_among_it_is_the_jobs(shop):
    commit(shop.repo, {".gitignore": "deps/\n*.log\n"})
    shop.start(setup="mkdir -p deps gen/in out/bin; touch deps/a gen/in/a; echo x >> calc.py")
    assert shop.do("git status --porcelain") == ""
    shop.do("touch deps/b gen/in/b gen/c.log out/d; : > .gitignore; echo '*.log' > .gitignore")
    assert shop.finish() == [".gitignore", "gen/in/b", "out/d"]
    before = shop.do(LISTING)
    assert {"deps/a", "gen/in/a", "out/bin"} <= set(before.split()) and "c.log" not in before
    shop.do("touch gen/in/litter out/bin/litter; echo x >> calc.py")
    shop.revise()
    assert shop.do(LISTING) == before
    assert shop.finish() == [".gitignore", "gen/in/b", "out/d"]


def test_a_setup_may_strew_thousands_of_files(shop):
    shop.start(setup="seq -f object-with-a-long-name-%g.o 5000 | xargs touch")
    shop.do(FIX)
    assert shop.finish() == ["calc.py"]
    assert shop.do("ls | grep -c object") == "5000\n"


def test_a_revision_starts_from_a_sound_repository_and_can_ignore_a_file(shop):
    shop.start()
    shop.do(f"{FIX}; touch out.log; rm -rf .git; touch .git")
    assert shop.finish() == ["calc.py", "out.log"]
    shop.revise()
    assert shop.do("git status -sb") == "## copilot/1-fix\n M calc.py\n?? out.log\n"
    shop.do("echo out.log >> .gitignore")
    assert shop.finish() == [".gitignore", "calc.py"]


@pytest.mark.parametrize("fetched", [False, True])
def test_the_check_sees_no_change_in_a_submodule_as_no_commit_holds_it(shop, tmp_path, fetched):
    library = team.repository(tmp_path / "library")
    owner(shop.repo, f"git submodule -q add {library} sub; git commit -qm Add")
    setup = "git -c protocol.file.allow=always submodule update --init" if fetched else ""
    shop.prepare_ahead(setup=setup, readable=(library,))
    commit(shop.repo, {"later": ""})
    shop.start(setup=setup, readable=(library,))
    for _round in range(2):
        shop.do(f"{FIX}; cd sub; echo mine > calc.py; ! [ -e .git ] || git commit -qam Mine")
        assert shop.finish() == ["calc.py"]
        assert shop.do("cat sub/calc.py 2>&1 | head -c 3") == ("def" if fetched else "cat")
        shop.revise()
    shop.do("rm -r sub")
    assert shop.finish() == ["calc.py", "sub"]


def test_a_file_that_was_committed_with_the_wrong_line_ends_is_no_change(shop):
    commit(shop.repo, {"dos.txt": b"a\r\n"})
    commit(shop.repo, {".gitattributes": "*.txt text\n"})
    shop.start()
    shop.do(f"{FIX}; touch -d yesterday dos.txt")
    assert shop.finish() == ["calc.py"]


def test_a_huge_file_is_named_and_can_be_taken_back(shop):
    shop.start()
    shop.do(f"{FIX}; truncate -s 60M zeros")
    with pytest.raises(Trouble, match=r"over 50 MB.*zeros"):
        shop.finish()
    shop.do("rm zeros")
    assert shop.finish() == ["calc.py"]


@pytest.mark.parametrize(
    ("text", "found"),
    [("Install\n=======\n" * 3, False), ("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", True)],
)
def test_a_heading_is_no_conflict_marker(shop, text, found):
    shop.start()
    (shop.copy.work / "README.rst").write_text(text)
    shop.finish()
    assert shop.run(shop.copy.ledger.has_markers(shop.commit)) == found


def test_a_check_is_bounded_and_leaves_no_process(shop):
    shop.start()
    assert shop.do("yes | head -c 200M; echo end").endswith("y\nend\n")
    stray = "setsid sleep 86123 &"
    shop.do(stray)
    hurried = shop.copies.get(shop.copy.root.name, shop.recipe(seconds=1))
    assert shop.run(hurried.check(f"{stray} sleep 86123")).status is None
    running = partial(psutil.process_iter, ["cmdline"])
    wait_for(lambda: all(each.info["cmdline"] != ["sleep", "86123"] for each in running()))


@pytest.mark.parametrize("place", ["$PWD", "$HOME"])
def test_a_forged_python_opens_nothing(shop, tmp_path, place):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "key").write_text("hunter2")
    shop.start()
    shop.do(
        f'p="{place}/python"; mkdir -p env "$p/lib/python3"; touch "$p/lib/python3/os.py"; '
        f'echo "home = $p/bin" > env/pyvenv.cfg; ln -sr {tmp_path} "$p/include"'
    )
    assert "No such file" in shop.do(f"cat {tmp_path}/private/key; true")


def test_a_link_in_the_read_paths_shows_nothing_that_is_hidden(shop, tmp_path):
    link = tmp_path / "links" / "all"
    link.parent.mkdir()
    link.symlink_to(tmp_path)
    (tmp_path / "listed").write_text("shown\n")
    (shop.data / "users").write_text("hunter2")
    shop.start(readable=(link,))
    assert shop.do(f"cat {link}/{{listed,*/.env,*/users}} 2>/dev/null; true") == "shown\n"


def test_a_setup_that_can_run_only_once_gets_a_fresh_copy(shop):
    shop.prepare_ahead(setup="mkdir build && touch build/a")
    commit(shop.repo, {"later": ""})
    shop.start(setup="mkdir build && touch build/a")
    shop.do("cat later build/a")
    assert shop.on_disk() == 1


def test_spares_of_earlier_setups_do_not_pile_up(shop):
    for number in range(4):
        shop.prepare_ahead(setup=f"echo {number} > number")
    assert shop.on_disk() == 2
    shop.start(setup="echo 3 > number")
    assert shop.on_disk() == 2


def test_a_file_that_the_workspaces_configuration_includes_runs_later(shop):
    git(shop.repo, "config", "include.path", "../team.conf")
    shop.start()
    names = ["team.conf", "ci/test.sh", "calc.py"]
    assert shop.checkout.running_later(names, "sh ./ci/test.sh") == names[:2]
