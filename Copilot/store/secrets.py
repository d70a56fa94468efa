"""Encrypts the settings that are secrets, under a key in a file of its own."""

import json
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import Trouble
from ..core.i18n import _

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

PREFIX = "sealed:"


@dataclass(frozen=True)
class Secret:
    text: str = field(repr=False)
    # The only host that it may be sent to, or empty until that is known.
    destination: str = ""


def seal(secret: Secret, key_file: Path) -> str:
    if not key_file.exists():
        _create(key_file)
    payload = json.dumps([secret.text, secret.destination]).encode()
    return PREFIX + _cipher(key_file).encrypt(payload).decode()


def unseal(sealed: str, key_file: Path, setting: str) -> Secret:
    from cryptography.fernet import InvalidToken

    try:
        return Secret(*json.loads(_cipher(key_file).decrypt(sealed.removeprefix(PREFIX))))
    except (InvalidToken, Trouble):
        raise Trouble(
            _(
                "I can't decrypt plugins.Copilot.%s, because %s in my conf directory is lost or "
                "has changed. The owner can restore that file, or set the secret again."
            )
            % (setting, key_file.name)
        ) from None


def _cipher(key_file: Path) -> "Fernet":
    # Imported late: a bot that stores no secret should not wait for it.
    from cryptography.fernet import Fernet

    try:
        return Fernet(key_file.read_bytes())
    except (OSError, ValueError):
        raise Trouble(
            _("%s in my conf directory is unreadable or damaged. Restore it, or move it away.")
            % key_file.name
        ) from None


def _create(key_file: Path) -> None:
    from cryptography.fernet import Fernet

    try:
        # A temporary file is private from the start, and a link never replaces an earlier key.
        with tempfile.NamedTemporaryFile(dir=key_file.parent) as draft:
            draft.write(Fernet.generate_key())
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, key_file)
    except OSError as error:
        raise Trouble(
            _("I can't create %s in my conf directory: %s.") % (key_file.name, error.strerror)
        ) from None
