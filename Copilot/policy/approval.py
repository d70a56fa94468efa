"""Which waiting action or plan an approver means. Pure."""

from collections.abc import Sequence

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.status import Pending

# Within this time of a decision, a bare "approve" may have been typed for the one before.
SETTLING_SECONDS = 5.0


def meant(waiting: Sequence[Pending], id_: str, *, since_decision: float) -> Pending:
    """Raises Trouble unless there is no doubt."""
    shown = {each.id: each for each in waiting if each.shown.is_set()}
    ids = ", ".join(shown)
    if not shown:
        raise Trouble(_("Nothing here is waiting for a decision."))
    if id_:
        if id_.lower() not in shown:
            raise Trouble(_("%s is not waiting for a decision; %s is.") % (id_, ids))
        return shown[id_.lower()]
    only, *others = shown.values()
    if others:
        raise Trouble(_("Several are waiting. Give the id of the one that you mean: %s") % ids)
    if only.needs_id:
        raise Trouble(_("Only an earlier plan is waiting. Give its id, %s, if you mean it.") % ids)
    if since_decision < SETTLING_SECONDS:
        raise Trouble(
            _("Another was waiting until just now. Give the id if you mean this one, %s.") % ids
        )
    return only
