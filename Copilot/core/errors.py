"""The one kind of failure that people get to read."""

from collections.abc import Callable, Iterable


class Trouble(Exception):
    """Something could not be done. The message is one line that names the cause and the fix, and
    is fit for a channel: it holds no secret, endpoint URL or traceback. The log gets `detail`."""

    def __init__(self, message: str, *, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


def attempt_all(steps: Iterable[Callable[[], object]]) -> None:
    """Takes every step, and then raises the first Trouble, if there was any."""
    troubles = []
    for step in steps:
        try:
            step()
        except Trouble as trouble:
            troubles.append(trouble)
    if troubles:
        raise troubles[0]
