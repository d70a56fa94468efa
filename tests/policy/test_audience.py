import pytest
from limnoria_copilot.core.audience import Bound, Circle, Readers
from limnoria_copilot.policy.audience import excluding

INNER = Circle(Bound.MEMBERS, "#inner")
SOURCE = Circle(Bound.EQUIPMENT, "/src", "ops")
HAS_SOURCE = frozenset({"/src"})


@pytest.mark.parametrize(
    ("circle", "readers", "may"),
    [
        (INNER, Readers(), False),
        (INNER, Readers(trusted=True), False),
        (INNER, Readers(member_of=frozenset({"#inner"})), True),
        (Circle(Bound.MEMBERS, "@#inner"), Readers(member_of=frozenset({"#inner"})), False),
        (SOURCE, Readers(equipment=HAS_SOURCE, allow="ops"), True),
        (SOURCE, Readers(equipment=HAS_SOURCE, allow="approvers"), True),
        (SOURCE, Readers(equipment=HAS_SOURCE, allow="voiced"), False),
        (SOURCE, Readers(equipment=HAS_SOURCE, allow="everyone"), False),
        (SOURCE, Readers(allow="approvers"), False),
        (SOURCE, Readers(trusted=True), True),
        (SOURCE._replace(allow="everyone"), Readers(equipment=HAS_SOURCE), True),
        (SOURCE._replace(allow="voiced"), Readers(equipment=HAS_SOURCE, allow="registered"), False),
        (Circle(Bound.PERSON, "account:alice"), Readers(trusted=True), False),
    ],
)
def test_who_may_see(circle, readers, may):
    assert excluding(frozenset({circle}), readers) == (set() if may else {circle})
