import logging

from limnoria_copilot.core.log import Log
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.core.status import Plan
from limnoria_copilot.store.database import Database
from limnoria_copilot.store.plans import Plans

HERE = ConversationId("test", "#chan")


def test_only_the_version_last_shown_outlasts_a_restart(tmp_path):
    database = Database(tmp_path / "state.sqlite3", Log(logging.getLogger("test")))
    plans = Plans(database)
    for id_, earlier in (("a10", []), ("b20", ["a10"])):
        plan = plans.propose(HERE, Plan(id_, "Steps.", askers=("ann",), author="ann", words="Go."))
        plans.outdate(HERE)
        assert [each.id for each in Plans(database).get(HERE)] == earlier
        plan.shown.set()
        assert [(each.id, each.askers) for each in Plans(database).get(HERE)] == [(id_, ("ann",))]
    database.close()
