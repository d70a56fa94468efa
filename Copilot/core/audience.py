"""Who may see a text, and who would. policy/audience.py compares the two."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Bound(StrEnum):
    # Those in a closed channel, or with a prefix such as @ in the name, those of that rank there.
    MEMBERS = "members"
    # Those who may use a workspace or an MCP file.
    EQUIPMENT = "equipment"
    # The one for whom it was read in private.
    PERSON = "person"


class Circle(NamedTuple):
    """One limit on a text. `allow` is the setting under which equipment was used."""

    bound: Bound
    name: str
    allow: str = ""


# A text may be seen only by those who are within each of its circles.
Audience = frozenset[Circle]
ANYONE: Audience = frozenset()
# The keys of each person whose words a text holds.
Voices = frozenset[tuple[str, ...]]


@dataclass(frozen=True)
class Readers:
    """What is sure to be true of all who would see a text. By default, nothing is."""

    member_of: frozenset[str] = frozenset()
    equipment: frozenset[str] = frozenset()
    allow: str = "everyone"
    # They may see what any workspace or MCP server of the asking conversation held.
    trusted: bool = False
    person: str = ""
