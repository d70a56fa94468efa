"""Where a reply ends, if the model does not end it."""

from ..core.answer import LONGEST_ANSWER
from ..core.errors import Trouble
from ..core.i18n import _

# With its reasoning: about the most that any model may write in one call.
_LONGEST_OUTPUT = 500_000


class Cutoff:
    """For one reply."""

    def __init__(self) -> None:
        self._room = LONGEST_ANSWER
        self._output = 0

    @property
    def is_reached(self) -> bool:
        return self._room < 0

    @property
    def note(self) -> str:
        return _("cut off at %d characters") % LONGEST_ANSWER if self.is_reached else ""

    def fit(self, text: str) -> str:
        """What there is room for of more of the answer."""
        room, self._room = self._room, self._room - len(text)
        return text[: max(room, 0)]

    def count(self, output: str) -> None:
        """Raises Trouble for a model that writes on and on without coming to its answer."""
        self._output += len(output)
        if self._output > _LONGEST_OUTPUT and not self.is_reached:
            raise Trouble(
                _("The model went on past %d characters, so I cut it off.") % _LONGEST_OUTPUT
            )
