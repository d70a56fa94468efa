"""What a page shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    """A long answer or a diff, with the steps of its task. `created` is a Unix time."""

    title: str
    markdown: str
    steps: tuple[str, ...]
    created: float
    patch: bytes = b""
