"""The plans that wait for an approver: in each conversation, one for each author."""

from dataclasses import replace

from ..core.request import ConversationId
from ..core.status import Plan
from .database import Database


class Plans:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._plans: dict[str, dict[str, Plan]] = {}
        for key, author, id_, detail, words, needs_id in database.read("SELECT * FROM plans"):
            plan = Plan(id_, detail, needs_id=needs_id, author=author, words=words)
            plan.shown.set()
            self._plans.setdefault(key, {})[author] = plan

    def get(self, conversation: ConversationId) -> list[Plan]:
        return list(self._plans.get(conversation.key, {}).copy().values())

    def put(self, conversation: ConversationId, plan: Plan) -> None:
        with self._database.lock:
            self._plans.setdefault(conversation.key, {})[plan.author] = plan
            self._database.write(
                "REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?)",
                *(conversation.key, plan.author, plan.id, plan.detail, plan.words, plan.needs_id),
            )

    def outdate(self, conversation: ConversationId) -> None:
        """The talk has moved on."""
        with self._database.lock:
            for plan in self.get(conversation):
                if not plan.needs_id:
                    self.put(conversation, replace(plan, needs_id=True))

    def remove(self, conversation: ConversationId, author: str) -> None:
        with self._database.lock:
            self._plans.get(conversation.key, {}).pop(author, None)
            statement = "DELETE FROM plans WHERE (place, author) = (?, ?)"
            row = conversation.key, author
            self._database.record(("plans", *row), statement, *row)

    def erase(self, conversation: ConversationId) -> None:
        self._plans.pop(conversation.key, None)
        self._database.write("DELETE FROM plans WHERE place = ?", conversation.key)
