"""Sets people's words before a model so that they cannot pose as anyone else's."""

import time
from collections.abc import Iterable

from ..core.request import Line


def transcript(lines: Iterable[Line]) -> str:
    return "\n".join(
        quoted("|", f"{time.strftime('%H:%M', time.gmtime(line.at))} <{line.nick}> {line.text}")
        for line in lines
    )


def quoted(mark: str, text: str) -> str:
    """Every line of people's text is behind a mark, so none can pose as part of the frame."""
    first, *rest = text.splitlines() or [""]
    # Further lines of background are indented, so they cannot pose as someone else's either.
    further = f"{mark} " if mark == ">" else f"{mark}   "
    return "\n".join([f"{mark} {first}", *(further + line for line in rest)])
