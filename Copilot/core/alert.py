"""What a human may need to hear of."""

from enum import StrEnum


class Event(StrEnum):
    QUESTION = "agent_question"
    APPROVAL = "agent_approval"
    TIMEOUT = "agent_timeout"
    SPIRALING = "agent_spiraling"
    ERROR = "agent_error"
    BUDGET = "agent_budget"
    COMPLETE = "agent_complete"
