"""What an alert is, and where it can go."""

from dataclasses import dataclass

from ..core.alert import Event
from ..core.i18n import _
from ..text.plain import one_line

FORMATS = ("auto", "discord", "slack", "ntfy", "json")

_TEXT_BYTES = 300


@dataclass(frozen=True)
class Alert:
    """Something that the bot's keepers should hear about.

    `channel` is None for a DM, and `network` is empty too when it concerns the whole bot.
    `summary` is the plugin's own words. `detail` is people's or the model's, and is not kept for a
    DM or a `private` channel. `repeats` counts the like alerts held back since the last one.
    """

    event: Event
    network: str
    channel: str | None
    summary: str
    detail: str = ""
    private: bool = False
    repeats: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "summary", one_line(self.summary, _TEXT_BYTES))
        detail = self.detail if self.public_channel else ""
        object.__setattr__(self, "detail", one_line(detail, _TEXT_BYTES))

    @property
    def public_channel(self) -> str | None:
        """The channel's name, if it may be shown."""
        return None if self.private else self.channel

    def line(self) -> str:
        """The alert as one line of plain text."""
        place = f"{self._place()}: " if self.network else ""
        detail = f' "{self.detail}"' if self.detail else ""
        repeats = " " + _("(and %d more like it)") % self.repeats if self.repeats else ""
        return f"[{self.event}] {place}{self.summary}{detail}{repeats}"

    def _place(self) -> str:
        unnamed = _("a direct message") if self.channel is None else _("a private channel")
        return one_line(_("%s on %s") % (self.public_channel or unnamed, self.network), _TEXT_BYTES)
