"""Which directories may be a workspace, and which files in one need care."""

import os
import re
from collections.abc import Iterable
from fnmatch import translate
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _

LARGEST_FILE = 5_000_000

# Whatever is in these is secret.
_KEY_STORES = (".ssh", ".gnupg", ".aws", ".kube")
# Each matches a file or a directory, at any depth.
_SECRETS = (
    *_KEY_STORES,
    *(".env[-_.]*", "*.env", ".envrc", ".envrc.*", "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk"),
    *("*.jks", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "id_*_sk", "*.tfstate"),
    *("*.tfvars", ".git-credentials", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("credentials", "credentials.json", "secrets.json", "secrets.toml", "secrets.y*ml"),
)
# What editors and people add to the name of a copy.
_COPY = r"(?:[~#]|[-_. ](?:bak|backup|old|orig|save|copy|tmp|sw[a-p]|~?\d+|\(\d+\)))*"
_ANY_SECRET = "|".join(translate(name)[:-2] for name in _SECRETS)  # Less the anchor at its end.
_SECRET_NAME = re.compile(rf"[#.]?(?:{_ANY_SECRET}){_COPY}", re.IGNORECASE)
_SECRET_CONFIG = re.compile(
    rf"(?:\.git/(?:(?:modules|worktrees)/.+/)?config(?:\.worktree)?|\.docker/config\.json){_COPY}$",
    re.DOTALL,
)
_SOURCE = "c cc cpp cs css go h hpp html java js jsx kt md php py pyi rb rs rst swift ts tsx"
_PUBLIC_NAME = re.compile(
    rf"(?:[-_.](?:example|sample|template|dist)|\.(?:pub|{'|'.join(_SOURCE.split())})){_COPY}$"
)
# In these, a directory called "credentials" is a library's code, a submodule or a branch.
_NOT_THE_OWNERS = ("node_modules", "site-packages", ".git")
_RUN_LATER = (
    *(".git", ".gitmodules", ".githooks", ".husky", ".pre-commit-config.yaml", ".envrc"),
    *(".github/hooks", ".github/workflows", ".gitlab-ci.yml", ".vscode", ".idea", ".devcontainer"),
    *(".mcp.json", ".claude", ".copilot", ".bashrc", ".profile", ".zshrc"),
)
_RUNS_LATER = re.compile(rf"/(?:{'|'.join(map(re.escape, _RUN_LATER))})/|\.pth/", re.IGNORECASE)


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


def readable(
    listed: Iterable[str], workspace: Path, private: tuple[Path, ...]
) -> tuple[list[Path], list[Path]]:
    """The paths of sandbox.readPaths: those in the workspace, relative to it, and the others."""
    within, beyond = [], []
    for name in listed:
        path = Path(os.path.normpath(workspace / os.path.expanduser(name)))
        # No link in the workspace is followed, because a command may have made it.
        ways = (way for way in (*reversed(path.parents), path) if way.resolve() == workspace)
        if way_in := next(ways, None):
            within.append(path.relative_to(way_in))
        else:
            check_readable(str(path), private)
            beyond.append(path)
    return within, beyond


def check_readable(name: str, private: tuple[Path, ...]) -> None:
    path = Path(os.path.expanduser(name))
    if path.is_absolute() and any(map(path.resolve().is_relative_to, private)):
        raise Trouble(
            _(
                "plugins.Copilot.sandbox.readPaths names the bot's own configuration, data or "
                "plugins, which no command may read."
            )
        )


def small_file(path: Path) -> bytes:
    """Its content, or nothing if it is a link, a pipe, too large or unreadable."""

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)

    try:
        with open(path, "rb", opener=opener) as file:
            content = file.read(LARGEST_FILE + 1) or b""
    except OSError:
        return b""
    return content if len(content) <= LARGEST_FILE else b""


def has_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(name))


def is_secret(relative: Path) -> bool:
    parts = [part.lower() for part in relative.parts]
    if not parts:
        return False
    if any(part in _KEY_STORES for part in parts) or _SECRET_CONFIG.search("/".join(parts)):
        return True
    if _PUBLIC_NAME.search(parts[-1]):
        return False
    if any(part in _NOT_THE_OWNERS for part in parts):
        parts[:-1] = [part for part in parts[:-1] if part != "credentials"]
    return any(map(has_secret_name, parts))


def names_a_secret(name: str) -> bool:
    return is_secret(Path(name))


def secrets_in(directory: Path, names: list[str]) -> list[str]:
    """Those of a directory's files that are secret, found quickly."""
    if not any(map(has_secret_name, directory.parts)):
        names = [name for name in names if has_secret_name(name) or "config" in name.lower()]
    return [name for name in names if is_secret(directory / name)]


def runs_later(relative: str | Path) -> bool:
    # In any case, as some file systems ignore it.
    return bool(_RUNS_LATER.search(f"/{relative}/"))
