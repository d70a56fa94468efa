"""Tokens spent, by day (UTC) and by account: a person, a channel, all DMs, or the whole bot."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from .database import Database

KEPT_DAYS = 90


def today() -> date:
    return datetime.now(UTC).date()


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
        self._database.write("DELETE FROM usage WHERE day < ?", str(today() - timedelta(KEPT_DAYS)))
