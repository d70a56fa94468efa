"""Finds the cause in what a provider, or the runtime, says of a failed model call."""

import contextlib
import re
import time

from ..core.failures import Cause, Failure
from ..core.settings import Access

_CANNOT = r"(not|n't|un|no |requires|invalid|unknown|extra)"
# The first that fits is the cause: an HTTP status, words, or both.
_SIGNS: tuple[tuple[Cause, tuple[int, ...] | None, str], ...] = (
    (Cause.DISK, (0,), r"persist session.*(No space left|Read-only file|quota exceeded)"),
    (Cause.EMPTY, (0,), r"empty|no response was returned|no (content|output)"),
    (Cause.UNFINISHED, (0,), r"missing finish_reason"),
    (Cause.NO_CREDENTIALS, None, r"No GitHub OAuth token|not authenticated"),
    (Cause.OUT_OF_QUOTA, (402,), ""),
    (Cause.OUT_OF_QUOTA, None, r"insufficient_quota|quota_exceeded|credit balance"),
    (Cause.NO_LICENCE, None, r"not licensed to use Copilot"),
    (Cause.POLICY, None, r"not authorized to use this Copilot feature"),
    (Cause.NO_PERMISSION, None, r"Copilot Requests permission"),
    (Cause.WEEKLY_LIMIT, (429,), r"user_weekly_rate_limited"),
    (Cause.SESSION_LIMIT, (429,), r"user_global_rate_limited"),
    (Cause.BAD_CREDENTIALS, (401, 403), ""),
    (Cause.BAD_CREDENTIALS, None, r"api[ _-]?key.{0,12}(not valid|invalid)|incorrect api key"),
    (Cause.BAD_CREDENTIALS, None, r"bad credentials"),
    (Cause.RATE_LIMITED, (429,), ""),
    (Cause.SERVER_FAULT, (408, 502, 503, 504), ""),
    (Cause.TOO_LONG, (413,), ""),
    (Cause.TOO_LONG, None, r"context.{0,12}(length|window|size)|prompt budget"),
    (Cause.TOO_LONG, None, r"(?<!took )(?<!taking )too long|too many tokens|token limit"),
    (Cause.FILTERED, (400,), r"content.?(filter|policy|management)"),
    (Cause.ROLES_REFUSED, None, r"must alternate|successive user|unexpected role|last role"),
    (Cause.UNKNOWN_EFFORT, (0, 400), rf"effort.{{0,80}}{_CANNOT}|{_CANNOT}.{{0,80}}effort"),
    (Cause.IMAGE_REFUSED, (400, 404, 415, 422, 500), r"(?<![\w-])(image|vision|multi.?modal)"),
    (
        Cause.TOOLS_REFUSED,
        (400, 404, 422, 500, 501),
        rf"{_CANNOT}.{{0,40}}\b(tools|tool[ _](choice|use|calling)|function calling)\b"
        rf"|\b(tools|tool[ _](choice|use|calling)|function calling)\b.{{0,20}}\b{_CANNOT}",
    ),
    (Cause.NOT_FOUND, None, r"not found on provider"),
    (
        Cause.UNKNOWN_MODEL,
        None,
        r"model_not_(found|supported)|(unknown|invalid|no such) model|DeploymentNotFound"
        r"|\bmodel\b.{0,80}(does not exist|not (found|available|supported))",
    ),
    (Cause.NOT_FOUND, (404,), ""),
    (Cause.SERVER_FAULT, tuple(range(500, 600)), ""),
    (Cause.REFUSED, tuple(range(400, 500)), ""),
    (Cause.BROKEN_OFF, None, r"stream|\bbody\b"),
    (Cause.UNREACHABLE, None, r"connect|dns|resolve|certificate|error sending|fetch failed"),
    (Cause.BROKEN_OFF, None, r"closed|reset"),
)
_WINDOW = re.compile(
    r"(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|n_ctx\W+|tokens > |limit of )"
    r"(\d{3,8})\b"
)
_SMALLEST_WINDOW = 512
# The runtime puts GitHub's Retry-After only into words, in its own time zone, which is the bot's.
_RESETS_IN = re.compile(r"reset in (?:(\d+) days? ?)?(?:(\d+) hours? ?)?(?:(\d+) minutes?)?")
_RESETS_ON = re.compile(r"reset on (\w+ \d+, \d{4} at \d+:\d\d)\s([AP]M)")


def classify(status: int | None, text: str, access: Access) -> Failure:
    status = status or 0
    cause = next(
        (
            cause
            for cause, statuses, words in _SIGNS
            if (statuses is None or status in statuses) and re.search(words, text, re.IGNORECASE)
        ),
        Cause.OTHER,
    )
    stated = _WINDOW.search(text) if cause is Cause.TOO_LONG else None
    window = int(stated[1]) if stated and int(stated[1]) >= _SMALLEST_WINDOW else 0
    if cause is Cause.BAD_CREDENTIALS:
        status = status or 401
    detail = f"{status or ''} {text}".strip()
    return Failure(cause, access, status=status, resets=_resets(text), number=window, detail=detail)


def _resets(text: str) -> float:
    if (span := _RESETS_IN.search(text)) and any(span.groups()):
        days, hours, minutes = map(int, span.groups("0"))
        return time.time() + 60 * (minutes + 60 * (hours + 24 * days))
    if date := _RESETS_ON.search(text):
        with contextlib.suppress(ValueError):
            return time.mktime(time.strptime(" ".join(date.groups()), "%B %d, %Y at %I:%M %p"))
    return 0.0
