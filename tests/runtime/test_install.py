import io
import json
import os
import platform
import signal
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import alive, wait_for
from harness.github.release import publish
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.runtime.install import VERSION, install, installed

NPM = """\
#!{python}
import json, os, pathlib, subprocess, sys, time
here = pathlib.Path(__file__).parent
with (here / "calls").open("a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
package = sys.argv[2].rpartition("@")[0]
target = package.removeprefix("@github/copilot-sdk-")
prefix = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1])
folder = prefix / "node_modules" / package / "prebuilds" / target
folder.mkdir(parents=True)
if not (here / "omit").exists():
    (folder / ("copilot-runtime" + ".exe" * target.startswith("win"))).write_text("from npm")
if (here / "hang").exists():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    (here / "pids.new").write_text(f"{{os.getpid()}} {{child.pid}}")
    (here / "pids.new").rename(here / "pids")
    child.wait()
if (here / "fail").exists():
    sys.exit("npm error 503 from https://registry.invalid/")
"""


class Npm:
    """A stand-in for npm. A file beside it named fail, hang or omit makes it misbehave."""

    def __init__(self, home):
        self.home = home
        self.program = home / "npm"
        self.program.write_text(NPM.format(python=sys.executable))
        self.program.chmod(0o755)

    def will(self, behaviour):
        for name in ("fail", "hang", "omit"):
            (self.home / name).unlink(missing_ok=True)
        (self.home / behaviour).touch()

    @property
    def calls(self):
        return [json.loads(line) for line in (self.home / "calls").read_text().splitlines()]

    def hanging(self):
        wait_for((self.home / "pids").exists)
        return [int(pid) for pid in (self.home / "pids").read_text().split()]


@pytest.fixture
def npm(tmp_path_factory, monkeypatch):
    npm = Npm(tmp_path_factory.mktemp("bin"))
    monkeypatch.setenv("PATH", str(npm.home))
    monkeypatch.setenv("COPILOT_SKIP_CLI_DOWNLOAD", "1")
    return npm


@pytest.fixture
def releases(npm, tmp_path_factory, monkeypatch):
    """A copy of GitHub's releases, for the SDK's real downloader."""
    from copilot._cli_version import get_runtime_platform

    root = tmp_path_factory.mktemp("releases")
    with tarfile.open(root / "archive", "w:gz") as archive:
        for name in ("copilot-runtime", "runtime.node"):
            member = tarfile.TarInfo(f"package/prebuilds/{get_runtime_platform()}/{name}")
            member.size = len(b"from the SDK")
            archive.addfile(member, io.BytesIO(b"from the SDK"))
    for name, value in publish(root / "archive", root).items():
        monkeypatch.setenv(name, value)


def folders(directory):
    return [path.name for path in directory.iterdir() if path.is_dir()]


def pretend(monkeypatch, system, machine, libc):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "libc_ver", lambda: (libc, ""))


def test_the_real_package_holds_a_runtime(runtime_path):
    assert installed(runtime_path.parents[3]) == runtime_path
    assert os.access(runtime_path, os.X_OK)


def test_it_installs_once_and_runs_no_scripts(npm, tmp_path):
    directory = tmp_path / "not there yet"
    assert installed(directory) is None
    executable = install(directory)
    assert executable.read_text() == "from npm"
    assert install(directory) == installed(directory) == executable
    (call,) = npm.calls
    assert "--ignore-scripts" in call
    assert len(folders(directory)) == 1


def test_a_relative_directory_gives_an_absolute_path(npm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert install(Path("data")) == installed(tmp_path / "data")


@pytest.mark.parametrize(
    ("system", "machine", "libc", "target"),
    [
        ("linux", "x86_64", "glibc", "linux-x64"),
        ("linux", "aarch64", "glibc", "linux-arm64"),
        ("linux", "x86_64", "", "linuxmusl-x64"),
        ("linux", "aarch64", "musl", "linuxmusl-arm64"),
        ("darwin", "arm64", "", "darwin-arm64"),
        ("darwin", "x86_64", "", "darwin-x64"),
    ],
)
def test_each_platform_gets_its_package(npm, tmp_path, monkeypatch, system, machine, libc, target):
    pretend(monkeypatch, system, machine, libc)
    assert install(tmp_path).parent.name == target
    assert npm.calls[0][1] == f"@github/copilot-sdk-{target}@{VERSION}"


@pytest.mark.parametrize(("system", "machine"), [("freebsd14", "amd64"), ("linux", "armv7l")])
def test_an_unsupported_platform_is_named_in_the_log(npm, tmp_path, monkeypatch, system, machine):
    pretend(monkeypatch, system, machine, "glibc")
    assert installed(tmp_path) is None
    with pytest.raises(Trouble, match=r"runtime\.url") as caught:
        install(tmp_path)
    assert machine in caught.value.detail


def test_without_npm_the_sdk_downloads(npm, releases, tmp_path):
    npm.program.unlink()
    assert install(tmp_path).read_text() == "from the SDK"
    assert os.access(installed(tmp_path), os.X_OK)


def test_when_npm_fails_the_sdk_downloads(npm, releases, tmp_path):
    npm.will("fail")
    assert install(tmp_path).read_text() == "from the SDK"


@pytest.mark.parametrize(("fault", "detail"), [("fail", "503"), ("omit", "no runtime")])
def test_a_failed_download_leaves_nothing_and_is_retried(npm, tmp_path, fault, detail):
    npm.will(fault)
    with pytest.raises(Trouble, match=r"runtime\.path") as caught:
        install(tmp_path)
    assert detail in caught.value.detail
    assert "://" not in str(caught.value)
    assert folders(tmp_path) == []
    npm.will("work")
    assert install(tmp_path).read_text() == "from npm"


def test_stopping_ends_the_download_and_whoever_waits_for_it(npm, tmp_path):
    npm.will("hang")
    stop, stop_waiting = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        installing = pool.submit(install, tmp_path, stop)
        pids = npm.hanging()
        assert installed(tmp_path) is None
        waiting = pool.submit(install, tmp_path, stop_waiting)
        stop_waiting.set()
        assert "interrupted" in str(waiting.exception(timeout=2))
        assert folders(tmp_path)
        stop.set()
        assert "interrupted" in str(installing.exception(timeout=2))
    wait_for(lambda: not any(map(alive, pids)))
    assert folders(tmp_path) == []
    assert len(npm.calls) == 1


def test_an_installer_that_was_killed_leaves_nothing_in_the_way(npm, tmp_path, pytestconfig):
    npm.will("hang")
    script = pytestconfig.rootpath / "scripts" / "install_runtime.py"
    with subprocess.Popen([sys.executable, script, tmp_path]) as installer:
        group, _ = npm.hanging()
        installer.kill()
    os.killpg(group, signal.SIGKILL)
    assert folders(tmp_path)
    assert installed(tmp_path) is None
    npm.will("work")
    assert folders(install(tmp_path).parents[3]) == [installed(tmp_path).parents[2].name]


def test_installers_that_race_share_one_download(npm, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(install, [tmp_path] * 4))
    assert paths == {installed(tmp_path)}
    assert len(npm.calls) == 1


def test_an_older_version_is_removed_and_nothing_else(npm, tmp_path):
    old, other = tmp_path / "copilot-runtime-0.9.0-linux-x64", tmp_path / "home"
    old.mkdir()
    other.mkdir()
    install(tmp_path)
    assert (old.exists(), other.exists()) == (False, True)


def test_a_damaged_copy_is_replaced(npm, tmp_path):
    install(tmp_path).unlink()
    assert install(tmp_path).read_text() == "from npm"


def test_an_unusable_directory_is_trouble(npm, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Trouble, match="disk"):
        install(tmp_path / "file" / "runtime")
