"""Leaves out what a model says a second time when a call is tried again."""


class Repeat:
    """`earlier` is the text of the first try, some of which has been sent."""

    def __init__(self, earlier: str) -> None:
        self._earlier = earlier
        self._repeated = 0

    def new_in(self, text: str) -> str:
        if not self._earlier:
            return text
        expected = self._earlier[self._repeated : self._repeated + len(text)]
        pairs = enumerate(zip(expected, text, strict=False))
        same = next((index for index, (old, new) in pairs if old != new), len(expected))
        self._repeated += same
        if same == len(text):
            return ""
        earlier, self._earlier = self._earlier, ""
        if self._repeated == len(earlier):
            return text[same:]
        # It has taken another course. Go on from the word where the two part.
        common = earlier[: self._repeated]
        return f"…\n\n{common[common.rfind(' ') + 1 :]}{text[same:]}"
