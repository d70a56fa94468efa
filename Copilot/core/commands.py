"""The plugin's commands, each with the pattern of what may follow its name."""

from .settings import EFFORTS

APPROVAL_ID = r"[a-z]\d\d"
JOB_ID = r"(?:job\s*)?#?(\d{1,9})"
PROSE = r"(?s:.+)"
_CHANNEL = r"([#&!+]\S+)?"
_FILTERS = r"(([#&!+]\S+|\d+|-*(denied|failed|by\s+\S+))(\s+|$)){0,6}"
SYNTAX = {
    **dict.fromkeys(("more", "abort", "compact", "clear", "optout", "optin"), ""),
    **dict.fromkeys(("help", "models", "status", "logout", "notes", "jobs", "reminders"), ""),
    "undo": "(last)?",
    "cancel": r"(#?\d+)?",
    "timezone": r"(\S+(\s+\S+){0,2})?",
    **dict.fromkeys(("merge", "push"), f"({JOB_ID})?"),
    "diff": f"({JOB_ID}|last)?",
    **dict.fromkeys(("enable", "disable", "doctor", "usage", "unanswered"), _CHANNEL),
    **dict.fromkeys(("ask", "plan", "delegate", "remember", "search"), PROSE),
    **dict.fromkeys(("resume", "revise", "deny", "login"), f"{PROSE}?"),
    "audit": rf'{_FILTERS}(("[^"]*"|\S+)(\s+|$))?{_FILTERS}',
    "forget": r"#?\d+",
    "stop": rf"({JOB_ID}|\S+)?",
    "approve": rf"({APPROVAL_ID})?\s*(task)?",
    "show": f"({APPROVAL_ID})?",
    "discard": f"({APPROVAL_ID}|{JOB_ID})?",
    "model": rf"(\S+(\s+(default|{'|'.join(EFFORTS)}))?)?",
}

# What may come before a request that is given in plain words.
POLITE = r"\W*(?:(?:please|pls|hey|also|and|ok|okay|can you|could you)\W+)*"
