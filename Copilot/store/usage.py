"""Tokens spent, by day (UTC) and by account: a person, a channel, all DMs, or the whole bot.

Beside these totals, which budgets go by, it keeps for the owner what they went on.
"""

import time
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import Literal, NamedTuple

from .database import Database

KEPT_DAYS = 90


class Purpose(StrEnum):
    ANSWER = "answer"
    FALLBACK = "fallback"
    JOB = "job"
    JUDGE = "judge"
    SUMMARY = "summary"
    VOLUNTEERING = "volunteering"


class Item(NamedTuple):
    """What tokens went on. `account` is the conversation's."""

    account: str
    person: str
    model: str
    purpose: Purpose
    nick: str


class Amount(NamedTuple):
    """`tokens` are as budgets count them. The `input` includes what was `cached`."""

    tokens: int
    input: int
    cached: int
    output: int
    credits: float


Facet = Literal["account", "person", "model", "purpose"]


def today() -> date:
    return datetime.fromtimestamp(time.time(), UTC).date()


class Usage:
    """Today's totals are kept in memory too, so budgets hold even if the disk is full."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._day = today()
        rows = database.read(
            "SELECT account, tokens, credits FROM usage WHERE day = ?", str(self._day)
        )
        self._today = {account: (tokens, credits) for account, tokens, credits in rows}

    def spent(self, account: str) -> int:
        return self._totals(account)[0]

    def credits(self, account: str) -> float:
        return self._totals(account)[1]

    def _totals(self, account: str) -> tuple[int, float]:
        totals: tuple[int, float] = self._today.get(account, (0, 0.0))
        return totals if self._day == today() else (0, 0.0)

    def add(self, accounts: Iterable[str], tokens: int, credits: float) -> None:
        if (day := today()) != self._day:
            self._today, self._day = {}, day
        for account in accounts:
            self._today[account] = self.spent(account) + tokens, self.credits(account) + credits
            self._database.write(
                "INSERT INTO usage VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET tokens = tokens + excluded.tokens, credits = credits + excluded.credits",
                *(account, str(day), tokens, credits),
            )

    def itemise(self, item: Item, amount: Amount) -> None:
        sums = ", ".join(f"{each} = {each} + excluded.{each}" for each in Amount._fields)
        self._database.write(
            "INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            f" ON CONFLICT DO UPDATE SET nick = excluded.nick, {sums}",
            *(str(today()), *item, *amount),
        )

    def shares(self, facet: Facet, days: int, account: str | None) -> list[tuple[str, Amount]]:
        """Of the last `days`, in one conversation or in all, the largest first. A person goes by
        their latest nick. What was not itemised has no name."""
        sums = ", ".join(f"sum({each})" for each in Amount._fields)
        # SQLite takes the nick from the row that max() picks.
        rows = self._database.read(
            f"SELECT {'nick' if facet == 'person' else facet}, {sums}, max(day) FROM spending"
            f" WHERE day > ? AND account = coalesce(?, account) GROUP BY {facet} ORDER BY 2 DESC",
            *(str(today() - timedelta(days)), account),
        )
        return [(name, Amount(*amount)) for name, *amount, _day in rows]

    def history(self, account: str, days: int) -> list[tuple[int, float]]:
        """Tokens and credits for each of the last `days`, ending today."""
        span = [str(today() - timedelta(ago)) for ago in reversed(range(days))]
        rows = self._database.read(
            "SELECT day, tokens, credits FROM usage WHERE account = ? AND day >= ?",
            account,
            span[0],
        )
        found = {day: (tokens, credits) for day, tokens, credits in rows}
        return [found.get(day, (0, 0.0)) for day in span]

    def prune(self) -> None:
        oldest = str(today() - timedelta(KEPT_DAYS))
        for table in ("usage", "spending"):
            self._database.write(f"DELETE FROM {table} WHERE day < ?", oldest)
