"""The plans that wait for an approver: in each conversation, one for each author."""

import json
import threading
from collections.abc import Callable
from dataclasses import replace

from ..core.request import ConversationId
from ..core.status import Plan
from .database import Database


class _Shown(threading.Event):
    def __init__(self, then: Callable[[], None]) -> None:
        super().__init__()
        self._then = then

    def set(self) -> None:
        super().set()
        self._then()


class Plans:
    """A plan is saved once it has been shown, so that no restart makes an unseen one startable."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._plans: dict[str, dict[str, Plan]] = {}
        for key, author, id_, detail, words, needs_id, askers in database.read(
            "SELECT * FROM plans"
        ):
            keys = tuple(json.loads(askers))
            plan = Plan(id_, detail, needs_id=needs_id, askers=keys, author=author, words=words)
            plan.shown.set()
            self._plans.setdefault(key, {})[author] = plan

    def get(self, conversation: ConversationId) -> list[Plan]:
        return list(self._plans.get(conversation.key, {}).copy().values())

    def propose(self, conversation: ConversationId, plan: Plan) -> Plan:
        """It takes the place of its author's last one. Returns it as it is kept."""
        plan = replace(plan, shown=_Shown(lambda: self._save(conversation, plan.author)))
        with self._database.lock:
            self._plans.setdefault(conversation.key, {})[plan.author] = plan
        return plan

    def settle(self, conversation: ConversationId, plan: Plan, earlier: Plan | None) -> None:
        """Its line has arrived or been dropped. If nobody has seen it, the earlier one stands."""
        with self._database.lock:
            if plan.shown.is_set() or plan.id not in (each.id for each in self.get(conversation)):
                return
            self.remove(conversation, plan.author)
            if earlier:
                self._plans[conversation.key][plan.author] = replace(earlier, needs_id=True)
                self._save(conversation, plan.author)

    def outdate(self, conversation: ConversationId) -> None:
        """The talk has moved on."""
        with self._database.lock:
            for plan in self.get(conversation):
                if not plan.needs_id:
                    self._plans[conversation.key][plan.author] = replace(plan, needs_id=True)
                    self._save(conversation, plan.author)

    def revise(self, conversation: ConversationId, plan: Plan, request_id: int) -> None:
        """That request is to make its next version. If it comes to nothing, this one stands."""
        with self._database.lock:
            for each in self.get(conversation):
                if each.id == plan.id:
                    self._plans[conversation.key][each.author] = replace(each, revision=request_id)

    def is_being_revised(self, plan: Plan) -> bool:
        statement = "SELECT 1 FROM tasks WHERE id = ? AND state != 'held'"
        return bool(self._database.read(statement, plan.revision))

    def remove(self, conversation: ConversationId, author: str) -> None:
        with self._database.lock:
            self._plans.get(conversation.key, {}).pop(author, None)
            self._delete(conversation, author)

    def withdraw(self, unwanted: Callable[[Plan], bool]) -> None:
        with self._database.lock:
            for conversation in map(ConversationId.of, list(self._plans)):
                for plan in filter(unwanted, self.get(conversation)):
                    self.remove(conversation, plan.author)

    def erase(self, conversation: ConversationId) -> None:
        self._plans.pop(conversation.key, None)
        self._database.write("DELETE FROM plans WHERE place = ?", conversation.key)

    def _save(self, conversation: ConversationId, author: str) -> None:
        with self._database.lock:
            plan = self._plans.get(conversation.key, {}).get(author)
            if not (plan and plan.shown.is_set()):
                return
            if not self._database.write(
                "REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?, ?)",
                *(conversation.key, author, plan.id, plan.detail, plan.words, plan.needs_id),
                json.dumps(plan.askers),
            ):
                # An earlier version must not come back in its place.
                self._delete(conversation, author)

    def _delete(self, conversation: ConversationId, author: str) -> None:
        row = conversation.key, author
        statement = "DELETE FROM plans WHERE (place, author) = (?, ?)"
        self._database.record(("plans", *row), statement, *row)
