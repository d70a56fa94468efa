"""What GitHub offers an account, and what the plugin makes of that. Pure."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from ..core.errors import Trouble
from ..core.i18n import _
from .urls import unwrap

PUBLIC_HOST = "github.com"
# A day's credits while the plan gives nothing to go by.
FALLBACK_CREDITS = 50.0
# With less, the instructions, the tools and one fetched page would leave no room for a history.
_LEAST_WINDOW = 32_000
# Chat sends about this many tokens for each that it gets back.
_INPUT_PER_OUTPUT = 20


@dataclass(frozen=True)
class Model:
    id: str
    # By the policy of the account, or of its organisation.
    enabled: bool = True
    default: bool = False
    preview: bool = False
    # lightweight, versatile or powerful.
    category: str = ""
    # low, medium, high or very_high.
    price_category: str = ""
    # Credits for a million tokens.
    input_price: float | None = None
    output_price: float | None = None
    tools: bool = False
    vision: bool = False
    efforts: tuple[str, ...] = ()
    # The most tokens that it takes in a request, or 0 if that is not given.
    window: int = 0


@dataclass(frozen=True)
class Account:
    # Empty for an app's installation, which is no user.
    login: str
    # None if the plan has no limit, or does not count in credits.
    credits_left: float | None = None
    reset: date | None = None


def cheap_model(models: Iterable[Model]) -> Model | None:
    """Of the lowest price category: a finished model, an all-rounder, and then the cheapest."""

    def rank(model: Model) -> tuple[bool, bool, float]:
        price = math.inf
        if model.input_price is not None and model.output_price is not None:
            price = _INPUT_PER_OUTPUT * model.input_price + model.output_price
        return model.preview, model.category not in ("versatile", "powerful"), price

    usable = (each for each in models if each.enabled and each.tools)
    cheap = (each for each in usable if each.price_category == "low")
    return min((each for each in cheap if each.window >= _LEAST_WINDOW), key=rank, default=None)


def daily_credits(left: float | None, reset: date | None, spent_today: float, today: date) -> float:
    """Today's share of the plan. `spent_today` is what had been spent when `left` was read, so
    that the share does not shrink during the day. The plan renews as the day `reset` begins."""
    if left is None:
        return FALLBACK_CREDITS
    this_morning = max(left, 0.0) + spent_today
    if reset is None or reset <= today:
        return min(this_morning, FALLBACK_CREDITS)
    return this_morning / (reset - today).days


def enterprise_host(text: str) -> str:
    """The host in a name or a URL, or nothing for github.com."""
    host = unwrap(text).lower().removeprefix("https://").rstrip("/")
    if host and not re.fullmatch(r"([a-z0-9-]+\.)+[a-z]{2,}", host):
        raise Trouble(_("A GitHub host is a name such as acme.ghe.com."))
    return "" if host.removeprefix("www.") == PUBLIC_HOST else host
