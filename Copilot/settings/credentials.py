"""Which GitHub token is used, and where the one from `copilot login` is kept."""

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import RuntimeAddress
from ..providers.github import PUBLIC_HOST, enterprise_host
from ..providers.presets import credential
from ..store import secrets
from .values import data_directory, key_file, value

TOKEN_VARIABLES = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
_SETTING = "plugins.Copilot.githubToken"


@dataclass(frozen=True)
class SignIn:
    """The token from `copilot login`, encrypted in a file. Any thread may use it."""

    file: Path
    key_file: Path
    # The GitHub that it is for, and the runtime: another's own sign-in must not be overridden.
    destination: str

    @classmethod
    def on(cls, address: RuntimeAddress) -> "SignIn":
        destination = f"{address.github_host or PUBLIC_HOST} {address.location}"
        return cls(data_directory() / "sign-in", key_file(), destination)

    def token(self) -> str:
        try:
            found = secrets.unseal(self.file.read_text(), self.key_file, "")
        except FileNotFoundError:
            return ""
        except (Trouble, OSError, ValueError):
            raise Trouble(
                _(
                    "I can't decrypt my GitHub sign-in. The owner can restore %s in my conf "
                    "directory, or say copilot login to me in private."
                )
                % self.key_file.name
            ) from None
        return found.text if found.destination == self.destination else ""

    def keep(self, token: str) -> None:
        sealed = secrets.seal(secrets.Secret(token, self.destination), self.key_file)
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.file.parent) as folder:
                with Path(folder, "draft").open("w") as draft:
                    os.chmod(draft.name, 0o600)
                    print(sealed, end="", file=draft, flush=True)
                    os.fsync(draft.fileno())
                os.replace(draft.name, self.file)
        except OSError as error:
            raise Trouble(_("I can't store the sign-in: %s.") % error.strerror) from None

    def forget(self) -> bool:
        """Returns whether there was one."""
        try:
            self.file.unlink()
        except FileNotFoundError:
            return False
        except OSError as error:
            raise Trouble(_("I can't erase the sign-in: %s.") % error.strerror) from None
        return True


def github_host(network: str = "", channel: str = "") -> str:
    """Where `githubToken` is sent, which is the same for every network and channel."""
    return enterprise_host(value("githubHost")) or PUBLIC_HOST


def github(network: str, channel: str, address: RuntimeAddress) -> tuple[str, str]:
    """The token and the name of its source, which is empty for a sign-in."""
    token, origin = github_token(_setting(network, channel), os.environ)
    return token or SignIn.on(address).token(), origin


def prior_source(network: str) -> str:
    """The name of whatever holds a token that comes before any sign-in, usable or not."""
    variables = (name for name in TOKEN_VARIABLES if os.environ.get(name, "").strip())
    return _SETTING if value("githubToken", network) else next(variables, "")


def _setting(network: str, channel: str) -> str:
    if not (sealed := value("githubToken", network, channel)):
        return ""
    found = secrets.unseal(sealed, key_file(), "githubToken")
    if (found.destination or PUBLIC_HOST) != github_host():
        raise Trouble(
            _(
                "%s was set for another GitHub host, so I won't send it to this one. The owner "
                'can set it again, or to "".'
            )
            % _SETTING
        )
    return found.text


def github_token(setting: str, environ: Mapping[str, str]) -> tuple[str, str]:
    """The first token and the name of its source, or two empty strings."""
    sources = {_SETTING: setting} | {name: environ.get(name, "") for name in TOKEN_VARIABLES}
    for source, text in sources.items():
        if token := usable_token(text, source):
            return token, source
    return "", ""


def usable_token(text: str, source: str) -> str:
    token = credential(text, source)
    # Classic tokens, in today's form and in the older one, and refresh tokens.
    if re.fullmatch(r"gh[pr]_.*|[0-9a-f]{40}", token):
        raise Trouble(
            _(
                "Copilot does not accept the type of token in %s. Use a fine-grained personal "
                "access token (github_pat_...) with the Copilot Requests permission."
            )
            % source
        )
    return token


def encrypt_stray_sign_in(log: Log) -> None:
    """Takes over a sign-in that the runtime has written, in the clear, into the plugin's home."""
    file = RuntimeAddress("").home_under(data_directory()) / "config.json"
    if not file.exists():
        return
    # Imported late: it is seldom needed. The file has comments, which `json` refuses.
    import rapidjson

    try:
        config = rapidjson.loads(file.read_text(), parse_mode=rapidjson.PM_COMMENTS)
        if not (tokens := config.get("authTokens")):
            return
        user = config["lastLoggedInUser"]
        address = RuntimeAddress("", github_host=enterprise_host(user["host"]))
        SignIn.on(address).keep(tokens[f"{user['host']}:{user['login']}"]["token"])
        file.unlink()
    except (Trouble, OSError, ValueError, LookupError) as error:
        log.warning(f"Could not encrypt the GitHub sign-in in {file}: {error!r}")
