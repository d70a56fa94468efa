"""What speaks for a line being part of one person's discussion. Pure.

After a change here or in talk.py, scripts/fit_discussion.py fits the weights again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from math import log
from typing import NamedTuple

from .talk import Talk, Word

# How a line is tied to the person. Each tie has its own weights for the clues.
TIES = ("own", "to_them", "by_partner", "to_partner", "loose")
# An unaddressed line this recent may be what the person is responding to.
_NEAR = 25
# Beyond so many tied lines, only those that could open a discussion are weighed.
_MOST_LINES = 80
_MOST_PARTNERS = 4
_FADING = 0.8
_RARE = 8


class Clues(NamedTuple):
    """Counts are logarithms. The partner is the other party to the line."""

    constant: float
    distance: float
    their_lines_since: float
    their_longest_pause_since: float
    after_their_last: bool
    speakers_pause_before: float
    speakers_lines_before: float
    unaddressed: bool
    question: bool
    length: float
    length_as_opening: float
    words_of_the_request: float
    words_of_their_last_lines: float
    partners_share: float
    partner_is_latest: bool
    partner_is_named: bool
    people_partner_addresses: float
    people_they_address: float
    goes_on_to_them: bool
    goes_on_to_another: bool
    drew_them_in: bool


def clues(
    talk: Talk, person: Word, request: Collection[Word], named: Collection[Word], end: int
) -> Iterator[tuple[int, str, Clues]]:
    """The place, tie and clues of each line before `end` that is tied to `person`."""
    speakers, addressees, words = talk.speakers, talk.addressees, talk.words
    own = [at for at in range(end) if speakers[at] == person]
    shares = _partners(talk, person)
    latest = next(iter(shares), None)
    partners = {*shares, *named}
    asked = _rare(talk, request)
    theirs = _rare(talk, [word for at in own[-4:] for word in words[at]])
    addresses, causes = talk.people_addressed, _causes(talk, own)

    since, pause, following, tied = 0, 0, end, 0
    for at in reversed(range(end)):
        speaker, addressee = speakers[at], addressees[at]
        if speaker == person:
            tie, partner = "own", addressee or talk.pasts[at][2]
            pause, following, since = max(pause, following - at), at, since + 1
        elif addressee == person:
            tie, partner = "to_them", speaker
        elif speaker in partners and (not addressee or addressee in partners):
            tie, partner = "by_partner", speaker
        elif addressee in partners:
            tie, partner = "to_partner", addressee
        elif (own and not addressee and end - at < _NEAR) or not asked.keys().isdisjoint(words[at]):
            tie, partner = "loose", speaker
        else:
            continue
        silence, before, last_named = talk.pasts[at]
        tied += 1
        if tied > _MOST_LINES and (before > 1 or addressee):
            continue
        distinct = set(words[at])
        length = log(1 + len(distinct))
        found = Clues(
            1.0,
            log(end - at),
            log(1 + since),
            log(1 + max(pause, following - at)),
            not since,
            log(silence),
            log(1 + before),
            not addressee,
            "?" in talk.remarks[at].text,
            length,
            0.0 if addressee or before else length,
            log(1 + sum(map(asked.__getitem__, distinct.intersection(asked)))),
            log(1 + sum(map(theirs.__getitem__, distinct.intersection(theirs)))),
            shares.get(partner, 0.0),
            partner == latest,
            partner in named,
            log(1 + addresses[partner]),
            log(1 + addresses[person]),
            not addressee and last_named == person,
            not addressee and last_named not in (b"", person),
            at in causes,
        )
        yield at, tie, found


def _partners(talk: Talk, person: Word) -> dict[Word, float]:
    """Those who talk with `person`, the latest first, with their shares of the recent talk."""
    shares: defaultdict[Word, float] = defaultdict(float)
    weight = 1 - _FADING
    for speaker, addressee in zip(reversed(talk.speakers), reversed(talk.addressees), strict=True):
        if addressee and (speaker == person) != (addressee == person):
            partner = addressee if speaker == person else speaker
            if partner in shares or len(shares) < _MOST_PARTNERS:
                shares[partner] += weight
            weight *= _FADING
    return dict(shares)


def _causes(talk: Talk, own: list[int]) -> set[int]:
    """The lines after which the speaker of the lines `own` first addressed someone."""
    firsts = {talk.addressees[at]: at for at in reversed(own)}
    earlier = ((talk.speakers[at::-1], name, at) for name, at in firsts.items())
    return {at - speakers.index(name) for speakers, name, at in earlier if name in speakers}


def _rare(talk: Talk, words: Collection[Word]) -> dict[Word, float]:
    """Rarity is judged in the channel itself, so that it holds for any language and subject."""
    uses = talk.uses
    return {
        word: 1 / uses[word]
        for word in words
        if 0 < uses[word] <= _RARE and len(word) > 2 and word not in talk.names
    }
