"""Which directories may be a workspace, and which files in one need care."""

import os
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _

# Each matches a file or a directory, at any depth.
SECRETS = (
    *(".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_*_sk", ".ssh", ".gnupg", ".aws", ".kube"),
    *(".git-credentials", ".git/config", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("credentials", "credentials.json", "secrets.json", "secrets.toml", "secrets.y*ml"),
    *(".docker/config.json", "*.tfstate", "*.tfvars"),
)
_TEMPLATES = (".example", ".sample", ".template", ".dist")
_SOURCE = "c cc cpp cs css go h hpp html java js jsx kt md php py pyi rb rs rst swift ts tsx"
SOURCE_SUFFIXES = frozenset(_SOURCE.split())
_RUN_LATER = (
    *(".git", ".gitmodules", ".githooks", ".husky", ".pre-commit-config.yaml", ".envrc"),
    *(".github/hooks", ".github/workflows", ".gitlab-ci.yml", ".vscode", ".idea", ".devcontainer"),
    *(".mcp.json", ".claude", ".copilot", ".bashrc", ".profile", ".zshrc", "*.pth"),
)


def check(setting: str, private: tuple[Path, ...]) -> Path:
    """The workspace's real path, or Trouble."""
    path = Path(setting).expanduser().resolve()
    if not path.is_dir():
        raise Trouble(_("plugins.Copilot.workspace is not a directory that exists."))
    if any(own.is_relative_to(path) or path.is_relative_to(own) for own in private):
        raise Trouble(
            _(
                "plugins.Copilot.workspace overlaps the bot's own configuration, data or plugins. "
                "It needs a directory apart from those."
            )
        )
    return path


def inside(workspace: Path, name: object) -> Path:
    """Where `name` really leads, or Trouble if that is not in the workspace."""
    if not isinstance(name, str) or "\0" in name or name.startswith("~"):
        raise Trouble("That is not a path in the workspace.")
    path = Path(os.path.realpath(workspace / name))
    if not path.is_relative_to(workspace):
        raise Trouble("That path leads out of the workspace.")
    return path


def is_secret(relative: Path) -> bool:
    if relative.suffix in _TEMPLATES or relative.suffix[1:] in SOURCE_SUFFIXES:
        return False
    return _matches(relative, SECRETS)


def runs_later(relative: Path) -> bool:
    return _matches(relative, _RUN_LATER)


def _matches(relative: Path, patterns: tuple[str, ...]) -> bool:
    # In lower case, as some file systems ignore it.
    parts = [part.lower() for part in relative.parts]
    names = [*parts, *map("/".join, pairwise(parts))]
    return any(
        fnmatchcase(name, pattern) and name.count("/") == pattern.count("/")
        for name in names
        for pattern in patterns
    )
