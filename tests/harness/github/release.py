"""The runtime of a machine without npm: an older one, laid out by the SDK's own download."""

import functools
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ..processes import program
from ..runtime import ROOT

# An npm package from before the device sign-in. Its archive has the layout of a release's.
OLDER = "1.0.15"


def publish(archive, root):
    """Files an archive under `root` as a release. Returns the variables that lead the SDK to it."""
    from copilot._cli_version import CLI_VERSION, get_release_asset_name

    asset = root / f"v{CLI_VERSION}" / get_release_asset_name(CLI_VERSION)
    asset.parent.mkdir()
    digest = hashlib.sha256(archive.rename(asset).read_bytes()).hexdigest()
    asset.with_name("SHA256SUMS.txt").write_text(f"{digest}  {asset.name}\n")
    return {"COPILOT_CLI_DOWNLOAD_BASE_URL": root.as_uri(), "COPILOT_SKIP_CLI_DOWNLOAD": ""}


@functools.cache
def older_runtime():
    from copilot._cli_version import get_runtime_platform

    directory = ROOT / f".cache/runtime-{OLDER}"
    if found := next(directory.glob("copilot-runtime-*/prebuilds/*/copilot-runtime"), None):
        return found
    package = f"@github/copilot-sdk-{get_runtime_platform()}@{OLDER}"
    with tempfile.TemporaryDirectory() as root:
        name = _output([program("npm"), "pack", "--silent", package], cwd=root)
        without_npm = os.environ | publish(Path(root, name), Path(root)) | {"PATH": ""}
        installer = [sys.executable, ROOT / "scripts/install_runtime.py", directory]
        return Path(_output(installer, env=without_npm))


def _output(command, **options):
    return subprocess.check_output(command, text=True, **options).strip()
