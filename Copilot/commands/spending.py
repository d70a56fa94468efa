"""Words for where the tokens went."""

from collections.abc import Callable

from ..core.i18n import _
from ..policy import budget
from ..store.usage import Amount, Facet, Purpose, Usage
from ..text.plain import one_line

_MOST_NAMED = 5
_LONGEST_NAME = 50


def detail(usage: Usage, days: int, account: str | None, network: str) -> list[str]:
    """Of one conversation's account or of all, for a reader on `network`."""
    if not (purposes := usage.shares("purpose", days, account)):
        return []

    def place(account: str) -> str:
        if account == budget.DIRECT:
            return _("DMs")
        where = budget.channel_of(account)
        return where.channel if where.network == network else where.key

    def by(facet: Facet, label: str, spell: Callable[[str], str] = str) -> str:
        shares = purposes if facet == "purpose" else usage.shares(facet, days, account)
        # The rest is never a single one, which might as well be named.
        most = _MOST_NAMED + (len(shares) == _MOST_NAMED + 1)
        named = [
            (one_line(spell(name), _LONGEST_NAME) if name else _("not recorded"), amount)
            for name, amount in shares[:most]
        ]
        if rest := shares[most:]:
            named.append((_("%d others") % len(rest), _sum(rest)))
        return label % " | ".join(f"{name} {_spelled(amount)}" for name, amount in named)

    return [
        _("Tokens in %d days: %s") % (days, _spelled(_sum(purposes))),
        *([] if account else [by("account", _("By channel: %s"), place)]),
        by("person", _("By person: %s")),
        by("model", _("By model: %s")),
        by("purpose", _("By purpose: %s"), _purpose),
    ]


def _purpose(name: str) -> str:
    return {
        Purpose.ANSWER: _("answers"),
        Purpose.FALLBACK: _("the fallback's answers"),
        Purpose.JOB: _("jobs"),
        Purpose.JUDGE: _("the judge"),
        Purpose.SUMMARY: _("summaries"),
        Purpose.VOLUNTEERING: _("volunteering"),
    }[Purpose(name)]


def _sum(shares: list[tuple[str, Amount]]) -> Amount:
    return Amount._make(map(sum, zip(*(amount for _name, amount in shares), strict=True)))


def _spelled(amount: Amount) -> str:
    parts = {
        _("%s in") % f"{amount.input:,}": amount.input,
        _("%s cached") % f"{amount.cached:,}": amount.cached,
        _("%s out") % f"{amount.output:,}": amount.output,
        _("%.2f credits") % amount.credits: amount.credits,
    }
    known = ", ".join(part for part, number in parts.items() if number)
    return f"{amount.tokens:,} ({known})" if known else f"{amount.tokens:,}"
