"""Lets a model that is out of service rest, for longer each time. Times are given."""

from collections.abc import Hashable

FIRST_REST_SECONDS = 60.0
LONGEST_REST_SECONDS = 900.0


class Outages:
    def __init__(self) -> None:
        # How long each last rested, and until when.
        self._rests: dict[Hashable, tuple[float, float]] = {}

    def is_resting(self, model: Hashable, now: float) -> bool:
        return model in self._rests and now < self._rests[model][1]

    def failed(self, model: Hashable, now: float, *, lifts_in: float = 0.0) -> bool:
        """Returns whether this begins an outage. `lifts_in` is the provider's own word."""
        is_new = model not in self._rests
        if not self.is_resting(model, now):
            rest = FIRST_REST_SECONDS if is_new else 2 * self._rests[model][0]
            # A limit may be lifted early, as when the owner buys credits.
            rest = min(lifts_in if lifts_in > 0 else rest, LONGEST_REST_SECONDS)
            self._rests[model] = max(rest, FIRST_REST_SECONDS), now + rest
        return is_new

    def answered(self, model: Hashable) -> None:
        self._rests.pop(model, None)
