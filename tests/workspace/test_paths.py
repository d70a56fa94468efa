from pathlib import Path

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.workspace.paths import is_secret, readable

SECRET = """
    .env .env~ .env-prod .env_local .env.local.bak .ENV .env.swp #.env# prod.env prod.env.1 .envrc~
    id_rsa id_rsa.bak id_rsa_old id_ed25519-work tls.key.orig tls.pem~ .tls.key.swp .netrc.old
    secrets.yaml.2024-01-01 terraform.tfstate.backup credentials/db .git/credentials .ssh/notes.md
    .git/config .git/config.bak .git/config.worktree .git/modules/x/config mirror.git/config
    .git/modules/a/b/modules/c/config sub/.git/config .docker/config.json node_modules/x/.npmrc
"""
PLAIN = """
    . config .env.example .env-sample .env.example~ id_rsa.pub id_rsa.pub.bak environment.yml
    .environment secrets.py credentials/store.go node_modules/x/credentials/a.mjs keys.txt
    .git/HEAD .git/modules/credentials/index .github/config .docker/Dockerfile
"""


@pytest.mark.parametrize("name", (SECRET + PLAIN).split())
def test_which_names_are_secret(name):
    assert is_secret(Path(name)) == (name in SECRET.split())


def test_a_listed_path_in_the_workspace_opens_nothing_outside(root, tmp_path):
    (root / "planted").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(root)
    listed = [".env", "planted", f"{root}/planted/x", f"{tmp_path}/alias/planted", "../lib", "/opt"]
    within, beyond = readable(listed, root, ())
    assert list(map(str, within)) == [".env", "planted", "planted/x", "planted"]
    assert beyond == [tmp_path / "lib", Path("/opt")]


def test_the_bots_files_cannot_be_listed(root, data):
    with pytest.raises(Trouble, match="readPaths"):
        readable([f"../{data.name}/Copilot.key"], root, (data,))
