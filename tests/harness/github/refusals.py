"""GitHub's ways of saying no, with the codes of the runtime's schema and words that users quote.

Each is a reply for the Model's script. As a GitHub's `refusal`, it answers every request to
Copilot's API, that for the list of models too. For an expired token, remove it from `tokens`.
"""

from ..model.replies import Fail


def _coded(status, code, message, headers=None):
    return Fail(status, {"error": {"message": message, "code": code}}, headers or {})


def _plain(status, text):
    return Fail(status, f"{text}\n".encode(), {"Content-Type": "text/plain; charset=utf-8"})


def weekly_limit(seconds=51 * 3600):
    message = "Sorry, you've exceeded your weekly rate limit. Please review our Terms of Service."
    return _coded(429, "user_weekly_rate_limited", message, {"Retry-After": seconds})


def session_limit(seconds=2 * 3600):
    message = "Sorry, you've exceeded your 5 hour session limits."
    return _coded(429, "user_global_rate_limited", message, {"Retry-After": seconds})


def no_such_effort(effort, model):
    message = f'reasoning_effort "{effort}" is not supported by model {model}'
    return _coded(400, "invalid_reasoning_effort", message)


NO_QUOTA = _coded(402, "quota_exceeded", "You have exceeded your monthly quota")
NO_LICENCE = _plain(403, "unauthorized: not licensed to use Copilot")
CLI_FORBIDDEN = _plain(403, "unauthorized: not authorized to use this Copilot feature")
MODEL_FORBIDDEN = _coded(400, "model_not_supported", "The requested model is not supported.")
NO_PERMISSION = _plain(
    401, "unauthorized: Personal Access Token does not have Copilot Requests permission"
)
EXPIRED = _plain(401, "unauthorized: token expired")

# These two are from GitHub's own API, which is asked first whose token it is.
BAD_CREDENTIALS = Fail(401, {"message": "Bad credentials", "status": "401"})
NOT_A_USER = Fail(403, {"message": "Resource not accessible by integration", "status": "403"})
