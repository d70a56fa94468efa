"""An answer may start with a name that begins like one of harmony's channels."""

import pytest
from limnoria_copilot.text.reasoning import ReasoningFilter


@pytest.mark.parametrize("opens_in_reasoning", [False, None])
@pytest.mark.parametrize(
    "text",
    [
        "analysis_tool is the one to call.",
        "analysis/run.py has the bug.",
        "analysis() returns a dict.",
        "analysisResult is null there.",
        "final_score is never set.",
        "final() is called twice.",
        "final=True does that.",
    ],
)
def test_it_arrives_whole(text, opens_in_reasoning):
    reasoning = ReasoningFilter(opens_in_reasoning)
    assert "".join(map(reasoning.feed, text)) + reasoning.close() == text


def test_reasoning_that_was_cut_short_is_still_left_out():
    reasoning = ReasoningFilter()
    assert reasoning.feed("analysisThe user asks") + reasoning.close(cut=True) == ""
