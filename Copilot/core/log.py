"""Keeps secrets out of the bot's log."""

import logging
import re
import traceback

from .errors import Trouble
from .i18n import _

_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]+@")
# Shorter values are placeholders, and removing them would only garble the text.
_SHORTEST = 6


class Log:
    """Writes to the plugin's logger, without any of the secrets that it has been told."""

    def __init__(self, logger: logging.Logger) -> None:
        self.logger = logger
        self._secrets: frozenset[str] = frozenset()

    def hide(self, *secrets: str) -> None:
        self._secrets |= {secret for secret in secrets if len(secret) >= _SHORTEST}

    def scrub(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return _URL_PASSWORD.sub("[secret]@", text)

    def write(self, level: int, text: str) -> None:
        self.logger.log(level, "%s", self.scrub(text))

    def warning(self, text: str) -> None:
        self.write(logging.WARNING, text)

    def bug(self, error: BaseException) -> None:
        # Not logger.exception: Limnoria's also logs the value of every local variable.
        self.write(logging.ERROR, "Unexpected error: " + "".join(traceback.format_exception(error)))

    def explain(self, error: Exception) -> str:
        """Logs an error, and returns the line that people may read about it."""
        if not isinstance(error, Trouble):
            self.bug(error)
            return _("Something went wrong in the Copilot plugin. The bot's log has the details.")
        if error.detail:
            self.warning(f"{error} ({error.detail})")
        return str(error)
