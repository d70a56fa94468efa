from types import SimpleNamespace

import pytest
from limnoria_copilot.knowledge.missed import last_seen


# Minutes before the question: of her lines, of others' lines, of her leaving, and of the result.
@pytest.mark.parametrize(
    ("hers", "others", "left", "since"),
    [
        pytest.param([90, 60], [70, 30], None, 60, id="she last spoke"),
        pytest.param([90], [70, 30], 60, 60, id="she read on, and then left"),
        pytest.param([40], [70, 30], 60, 40, id="she has been back since"),
        pytest.param([90, 2, 1], [70, 30, 0.5], 60, 60, id="she said hello on joining"),
        pytest.param([90, 1], [70, 30], None, 90, id="she said hello on waking"),
        pytest.param([90, 4], [3, 2.5, 2, 1.5, 1], None, 4, id="a short break in a busy channel"),
        pytest.param([4, 2], [3, 1], None, 2, id="all is recent"),
        pytest.param([1], [70, 30], None, None, id="only her hello is known"),
        pytest.param([], [70, 30], None, None, id="nothing of her is known"),
        pytest.param([], [], 60, 60, id="nothing was said"),
    ],
)
def test_when_an_absence_began(hers, others, left, since):
    def said(minutes):
        return SimpleNamespace(at=-60 * minutes, minutes=minutes)

    remarks = [said(minutes) for minutes in sorted(hers + others, reverse=True)]
    found = last_seen(remarks, lambda each: each.minutes in hers, left and said(left), 0)
    assert (found and found.minutes) == since
