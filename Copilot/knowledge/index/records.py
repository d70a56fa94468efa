"""How values are spelled in the file."""

import json
from typing import Any

from ...core.audience import Bound, Circle
from ...core.passage import Passage

# Where a stored passage has its keys, as a JSON path.
KEYS = "$[5]"


def spell(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # What Python writes for a lone surrogate is also JSON's escape for it.
    return text.encode(errors="backslashreplace").decode()


def spell_passage(passage: Passage) -> str:
    said = (passage.text, passage.title, passage.link, passage.at, passage.speaker)
    return spell([*said, passage.keys, sorted(passage.audience)])


def read_passage(record: str) -> Passage:
    return as_passage(json.loads(record))


def as_passage(fields: list[Any]) -> Passage:
    text, title, link, at, speaker, keys, circles = fields
    audience = frozenset(Circle(Bound(bound), name, allow) for bound, name, allow in circles)
    return Passage(text, title, link, at, speaker, tuple(keys), audience)
