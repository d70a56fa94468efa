"""What the owner reads: spending, actions and unanswered questions."""

from . import stores
from .inputs import AUDITED, CONVERSATIONS, DAYS, QUESTIONS, span
from .row import compare_commands
from .world import worlds

SPENT = f"{span(DAYS, 'days')} of {span(CONVERSATIONS, 'people')}"
_DETAIL = {"`copilot usage`, in detail": "By purpose", "`copilot usage #chan`": "By purpose"}
_AUDIT = {
    "`copilot audit`": "run make",
    "`copilot audit 1000`": "run make",
    "`copilot audit by nobody`": "No action fits",
}
_UNANSWERED = {"`copilot unanswered`": "how do I", "`copilot unanswered #chan`": "how do I"}


def reports():
    with worlds({"history.days": stores.HISTORY_DAYS}, _fill) as both:
        yield from compare_commands(both, SPENT, {"`copilot usage`": "You today"})
        yield from compare_commands(both, SPENT, _DETAIL, "bot")
        yield from compare_commands(both, span(AUDITED, "actions"), _AUDIT, "bot")
        yield from compare_commands(both, span(QUESTIONS, "questions"), _UNANSWERED, "bot")


def _fill(world):
    stores.spending(world)
    stores.audit(world)
    stores.questions(world)
