"""Long answers and diffs, under links that cannot be guessed."""

import json
import secrets
import time

from ..core.page import Page
from ..core.request import ConversationId
from .database import Database

KEPT_SECONDS = 30 * 86400


def new_token() -> str:
    # Hex, because IRC clients leave a trailing - or _ out of a link.
    return secrets.token_hex(16)


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, conversation: ConversationId, page: Page) -> str:
        """Returns its token."""
        self.put(token := new_token(), conversation, page)
        return token

    def put(self, token: str, conversation: ConversationId, page: Page) -> None:
        self._database.write(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(
                token,
                conversation.key,
                page.created,
                page.title,
                json.dumps(page.steps),
                page.markdown,
                page.patch,
            ),
        )

    def get(self, token: str) -> Page | None:
        rows = self._database.read(
            "SELECT title, markdown, steps, created, patch FROM pages"
            " WHERE token = ? AND created > ?",
            token,
            time.time() - KEPT_SECONDS,
        )
        if not rows:
            return None
        title, markdown, steps, created, patch = rows[0]
        return Page(title, markdown, tuple(json.loads(steps)), created, patch)

    def erase(self, conversation: ConversationId) -> None:
        self._database.write("DELETE FROM pages WHERE place = ?", conversation.key)

    def prune(self) -> None:
        self._database.write("DELETE FROM pages WHERE created < ?", time.time() - KEPT_SECONDS)
