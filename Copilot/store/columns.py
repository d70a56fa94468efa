"""An audience, and the people whose words something holds, as columns."""

import json

from ..core.audience import Audience, Bound, Circle, Voices


def dump(items: Audience | Voices) -> str:
    return json.dumps(sorted(items))


def audience(text: str) -> Audience:
    return frozenset(Circle(Bound(bound), *rest) for bound, *rest in json.loads(text))


def voices(text: str) -> Voices:
    return frozenset(map(tuple, json.loads(text)))
