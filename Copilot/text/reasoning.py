"""Removes what local models write into their answers for themselves: reasoning and tool calls."""

import re

_NAMES = ("think", "thinking", "thought", "reasoning", "seed:think")
_CLOSERS = {
    **{f"<{name}>": f"</{name}>" for name in _NAMES},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
# What is left of harmony's channels when the server drops their tokens.
_BARE_OPENING = re.compile(r"(?:(?P<reasoning>analysis)|(?:assistant)?final)(?=[^a-z\s,.:;_/(=-])")
_BARE_CLOSER = "assistantfinal"
_BARE_WORDS = ("analysis", "final", _BARE_CLOSER)
_CALLS = (
    *("<tool_call>", "<|tool_call|>", "<|tool_calls_section_begin|>", "<｜tool▁calls▁begin｜>"),
    *("[tool_calls]", "<function_calls>", "<function=", "<|python_tag|>"),
)
_HARMONY_CALL = "to=functions."
_ENDS = ("<|return|>", "<|end|>", "<|im_end|>", "<|eot_id|>", "<end_of_turn>")
_FENCE = "```"
_TAGS = (*_CLOSERS, *_CLOSERS.values(), _BARE_CLOSER, *_CALLS, _HARMONY_CALL, *_ENDS, _FENCE)
_TAG = re.compile("|".join(map(re.escape, _TAGS)), re.IGNORECASE | re.ASCII)
_TAG_START = re.compile(r"[<\[◁`]")
_ANY_TAG_START = re.compile(r"[<\[◁`at]")
_PREFIXES = {tag[:end] for tag in _TAGS for end in range(1, len(tag) + 1)}
_LONGEST = max(map(len, _TAGS))
# An answer may well be about these tags: "`<think>`", "the <think> tag".
_MENTION = re.compile(r"(?<=[`'\"(])|(?<=\w )\S+?[>\]](?:[ .,]|\Z)")


class ReasoningFilter:
    """Passes on a stream of text without those, wherever the deltas cut the tags.

    Some chat templates open the reasoning themselves, so that only its end is marked. Unless
    `opens_in_reasoning` is False, the text is withheld until that end comes, or its own.
    """

    def __init__(self, opens_in_reasoning: bool | None = False) -> None:
        # What this text has shown of the model.
        self.opened_in_reasoning = False
        self.wrote_call = False
        self._expected = opens_in_reasoning
        self._withheld: list[str] | None = None if opens_in_reasoning is False else []
        self._before = ""
        self._held = ""
        self._closer = ""
        self._in_code = False
        self._tagged = False
        # All of a text that opens like harmony's reasoning, until its end shows that it was.
        self._doubtful: list[str] = []

    def feed(self, delta: str, *, last: bool = False) -> str:
        self._held += delta
        if self._doubtful:
            self._doubtful.append(delta)
        if not (self._before or self._begin(last=last)):
            return ""
        text = self._before + self._held
        hidden = self._closer or self._withheld is not None
        return self._filter(text, len(text) if last else _undecided(text, hidden=bool(hidden)))

    def close(self, *, cut: bool = False) -> str:
        """The rest. A text that was `cut` short may not have reached the end of its reasoning."""
        rest = self.feed("", last=True)
        if self._closer == _BARE_CLOSER and not (cut or self.wrote_call):
            return "".join(self._doubtful)
        withheld, self._withheld = self._withheld or [], None
        return rest if cut and self._expected else "".join(withheld) + rest

    def _begin(self, *, last: bool) -> bool:
        """Returns whether there is enough to tell how the text opens."""
        if not last and any(word.startswith(self._held) for word in _BARE_WORDS):
            return False
        if opening := _BARE_OPENING.match(self._held):
            self._doubtful = [self._held] if opening["reasoning"] else []
            self._held = self._held[opening.end() :]
            self._closer = _BARE_CLOSER if opening["reasoning"] else ""
            self._tagged, self._withheld = True, None
        self._before = "\n\n"
        return True

    def _filter(self, text: str, end: int) -> str:
        kept: list[str] = []
        start = len(self._before)

        def keep(until: int) -> None:
            if not (self._closer or self.wrote_call):
                (kept if self._withheld is None else self._withheld).append(text[start:until])

        for match in _TAG.finditer(text, start):
            if match.start() >= end:
                break
            end, tag = max(end, match.end()), match[0].lower()
            if self._closer:
                self.wrote_call |= tag == _HARMONY_CALL
                if tag == self._closer:
                    self._closer, self.wrote_call, start = "", False, match.end()
                continue
            self._in_code ^= tag == _FENCE
            quoted = self._in_code or _MENTION.match(text, match.start(), match.end() + 1)
            if tag in (*_CLOSERS.values(), _BARE_CLOSER):
                if not self._tagged and (self._expected or not quoted):
                    kept.clear()
                    self._withheld, start = None, match.end()
                    self._tagged = self.opened_in_reasoning = True
                    self._in_code = self.wrote_call = False
            elif quoted or tag == _FENCE:
                self._tagged |= tag in _CLOSERS and not self._expected
            else:
                keep(match.start())
                start = match.end()
                if tag in _CLOSERS:
                    kept += self._withheld or ()
                    self._closer, self._tagged, self._withheld = _CLOSERS[tag], True, None
                elif tag not in _ENDS:
                    self.wrote_call = True
        keep(end)
        self._before, self._held = text[end - 2 : end], text[end:]
        return "".join(kept)


def _undecided(text: str, *, hidden: bool) -> int:
    """Where the text ends in what may become a tag, or in a tag whose next character matters."""
    # The tags that are plain words come only after text that is hidden anyway.
    starts = _ANY_TAG_START if hidden else _TAG_START
    for match in starts.finditer(text, max(len(text) - _LONGEST, 2)):
        if text[match.start() :].lower() in _PREFIXES:
            return match.start()
    return len(text)


def without_reasoning(text: str) -> str:
    """A whole answer without its reasoning."""
    reasoning = ReasoningFilter(None)
    answer = reasoning.feed(text) + reasoning.close()
    return answer if answer == text else answer.strip()
