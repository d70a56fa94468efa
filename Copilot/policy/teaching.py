"""Whether a note is the asker's own wish, or the model's idea, which they have to confirm. Pure."""

import re

from ..core.commands import POLITE
from ..core.errors import Trouble
from ..core.i18n import _
from ..text.plain import one_line, size, visible

# With its number and a question, it fits on one line, so that it is always shown whole.
LONGEST_NOTE = 300

_TEACHES = re.compile(
    rf"{POLITE}(?:remember|note|keep in mind|don['’]?t forget|make a note|take a note)"
    r"(?:,? please)?(?: that| this)?[:,]?\s+(?!(?:what|when|how|who|where|which|why|it)\b)"
    r"(\S+\s+\S.*?)(?:,? please)?[.!]?\s*",
    re.IGNORECASE,
)
_DROPS = re.compile(
    rf"{POLITE}(?:forget|delete|remove|drop)\s+(?:note\s*)?#?(\d+)(?:,? please)?[\s.!?]*",
    re.IGNORECASE,
)
_YES = re.compile(r"\W*(?:y|yes|yep|yeah|ok|okay|sure)(?:,? please)?\W*", re.IGNORECASE)


def note_text(text: str) -> str:
    """As it is stored, with nothing in it that a reader would not see."""
    if not (text := visible(one_line(text))):
        raise Trouble(_("A note needs some text."))
    if size(text) > LONGEST_NOTE:
        raise Trouble(
            _("A note holds up to %d bytes, and that is %d. Split it into several.")
            % (LONGEST_NOTE, size(text))
        )
    return text


def dictated(words: str, note: str) -> str:
    """The asker's own words for the model's `note`, if they told it to remember just that.

    It is never the model's wording, in which one word more or less can turn the meaning.
    """
    taught = _TEACHES.fullmatch(words)
    if not taught or words.rstrip().endswith("?"):
        return ""
    own, models = (re.findall(r"\w+", each.casefold()) for each in (taught[1], note))
    shared = set(own) & set(models)
    is_that = 2 * len(shared) > max(len(set(own)), len(set(models)))
    return taught[1] if is_that and size(taught[1]) <= LONGEST_NOTE else ""


def drops(words: str, number: int) -> bool:
    found = _DROPS.fullmatch(words)
    return bool(found and found[1] == str(number))


def is_yes(answer: str) -> bool:
    return bool(_YES.fullmatch(answer)) or answer.strip(" .!").casefold() == _("yes")
