"""GitHub as the real runtime meets it: an HTTPS proxy that answers everything itself.

    with loopback_only(), Ircd() as ircd, Model() as model, GitHub(model) as github:
        with Bot(ircd, env=github.env | {"GH_TOKEN": TOKEN}) as bot:
            ...

The fixtures `github` and `start_on_github` do that much. Any other Model is reached as usual.

GitHub          models, credits_left, reset, credits, delay, refusal: set them at any time
                tokens, enter_code, decline_code; trips, answered_with; search, queries
Offer           a model in GitHub's list
refusals        GitHub's ways of saying no: a Fail for the Model's script, or a `refusal`
mcp             what its web search may return: found, failed
older_runtime   one as the SDK downloads it, for a machine without npm
"""

from . import mcp, refusals
from .network import loopback_only
from .offers import Offer
from .release import older_runtime
from .server import DEVICE_TOKEN, INSTALLATION_TOKEN, TOKEN, GitHub

__all__ = [
    "DEVICE_TOKEN",
    "INSTALLATION_TOKEN",
    "TOKEN",
    "GitHub",
    "Offer",
    "loopback_only",
    "mcp",
    "older_runtime",
    "refusals",
]
