"""The plan that waits for an approver, in each conversation that has one."""

from dataclasses import replace

from ..core.request import ConversationId
from ..core.status import Plan
from .database import Database


class Plans:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._plans: dict[str, Plan] = {}
        for key, id_, detail, author, words, needs_id in database.read("SELECT * FROM plans"):
            self._plans[key] = Plan(id_, detail, needs_id=needs_id, author=author, words=words)
            self._plans[key].shown.set()

    def get(self, conversation: ConversationId) -> Plan | None:
        return self._plans.get(conversation.key)

    def put(self, conversation: ConversationId, plan: Plan) -> None:
        self._plans[conversation.key] = plan
        self._database.write(
            "REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?)",
            *(conversation.key, plan.id, plan.detail, plan.author, plan.words, plan.needs_id),
        )

    def outdate(self, conversation: ConversationId) -> None:
        """The talk has moved on."""
        with self._database.lock:
            if (plan := self.get(conversation)) and not plan.needs_id:
                self.put(conversation, replace(plan, needs_id=True))

    def erase(self, conversation: ConversationId) -> None:
        with self._database.lock:
            self._plans.pop(conversation.key, None)
            self._database.write("DELETE FROM plans WHERE place = ?", conversation.key)
