"""Which waiting action or plan an approver means. Pure."""

from collections.abc import Collection, Sequence

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Person
from ..core.status import Pending, Plan

# Within this time of a decision, a bare "approve" may have been typed for the one before.
SETTLING_SECONDS = 5.0


def require_another(approver: Person, askers: Collection[str], *, self_approval: bool) -> None:
    """Raises Trouble if they may not approve what those with the keys `askers` asked for."""
    if not self_approval and any(key in askers for key in approver.own_keys):
        raise Trouble(_("You asked for that, so it needs another approver."))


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


def plan_meant(plans: Sequence[Plan], id_: str, person: Person) -> Plan:
    """The one to revise or discard. Raises Trouble unless there is no doubt."""
    shown = [each for each in plans if each.shown.is_set()]
    if not shown:
        raise Trouble(_("No plan is waiting here."))
    ids = ", ".join(each.id for each in shown)
    own = [each for each in shown if person.approver or each.author in person.own_keys]
    fitting = [each for each in shown if each.id == id_.lower()] if id_ else own or shown[:1]
    if not fitting:
        raise Trouble(_("%s is no plan that is waiting; %s is.") % (id_, ids))
    if len(fitting) > 1:
        raise Trouble(_("Several are waiting. Give the id of the one that you mean: %s") % ids)
    return fitting[0]
