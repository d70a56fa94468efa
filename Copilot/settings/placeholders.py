"""Fills in the placeholders that VS Code, Claude and Copilot CLI allow in an MCP file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..core.i18n import _

_PLACEHOLDER = re.compile(r"\$\{(?P<braced>[^}]+)\}|\$(?P<bare>[A-Za-z_]\w*)", re.ASCII)
_VARIABLE = re.compile(r"(?:env:)?(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^{]*))?", re.ASCII)
# Anywhere else, an unknown $NAME is more likely part of a password or a shell script.
_SURELY_A_VARIABLE = re.compile(r"(Bearer )?\$[A-Z_][A-Z0-9_]*")
# No process takes a NUL, and the runtime's protocol has no way to carry a byte that is not UTF-8.
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")
# Hiding these would only garble the paths in the log.
_NO_SECRETS = ("HOME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "TMPDIR", "USER")


class Unfilled(Exception):
    """Names the place and the cause, and never a value."""


class Placeholders:
    def __init__(self, environ: Mapping[str, str], workspace: Path | None) -> None:
        self.secrets: set[str] = set()
        self._environ = environ
        self._predefined = {
            "workspaceFolder": str(workspace) if workspace else None,
            "workspaceFolderBasename": workspace.name if workspace else None,
            "userHome": environ.get("HOME") or os.path.expanduser("~"),
            "pathSeparator": os.sep,
            "/": os.sep,
        }

    def fill(self, text: str, place: str, own: Mapping[str, str] | None = None) -> str:
        """`own` has variables that go before the bot's. What is filled in is not read again."""

        def value(found: re.Match[str]) -> str:
            if found["braced"]:
                return self._braced(found["braced"], place, own or {})
            known = self._variable(found["bare"], own or {})
            if known is None and _SURELY_A_VARIABLE.fullmatch(text):
                raise Unfilled(_("%s names a variable that the bot's environment lacks") % place)
            return found[0] if known is None else known

        filled = _PLACEHOLDER.sub(value, text)
        if _NOT_TEXT.search(filled):
            raise Unfilled(_("%s holds something that is not text") % place)
        return filled

    def _braced(self, inside: str, place: str, own: Mapping[str, str]) -> str:
        if inside in self._predefined:
            if (predefined := self._predefined[inside]) is None:
                raise Unfilled(_("%s needs a workspace, and there is none here") % place)
            return predefined
        variable = _VARIABLE.fullmatch(inside)
        if not variable:
            raise Unfilled(
                _("%s has a placeholder that I can't fill; use ${NAME} for a variable of the bot's")
                % place
            )
        name, default = variable.groups()
        known = self._variable(name, own)
        if default is not None:
            return known or default
        if known is None:
            raise Unfilled(_("%s needs %s, which the bot's environment lacks") % (place, name))
        return known

    def _variable(self, name: str, own: Mapping[str, str]) -> str | None:
        if name in own:
            return own[name]
        if name in self._environ and name not in _NO_SECRETS:
            self.secrets.add(self._environ[name])
        return self._environ.get(name)
