"""Decides which matches may go along with a request, or answer one, unasked. Pure."""

import math
from collections.abc import Sequence

from .query import Query
from .ranking import Match, Ranking

# A large manual has nearly every word somewhere, so it takes more to convince. Each pair of bars
# is for a collection of this few terms, and for one of this many.
_NARROW, _BROAD = 40_000, 1_000_000
# Shares of the query's weight that one passage has.
_MOST = (0.45, 0.95)
_SOME = (0.1, 0.55)
# Enough for one word, if it is the passage's name or the query is familiar. In a large manual no
# share is.
_ONE_WORD = (0.05, 2.0)
# The share of its subjects alone.
_MOST_SUBJECTS = 0.7
# Terms that weigh log(passages) together would meet in about one passage by chance.
_BEYOND_CHANCE = (0.7, 1.3)
# The share of a query's subjects that a collection about it knows.
_KNOWN = (0.3, 0.8)
# The model's likeness: enough alone; enough with a shared word; too little to trust a few words.
_ALIKE, _RELATED, _UNRELATED = (0.28, 0.42), (0.22, 0.35), (0.2, 0.28)
# What comes with a convincing match has this share of the best score.
_COMPANION = 0.02
# To be sure of a passage: the share of the subjects that it has, or if it is named after one; and
# how far beyond chance their meeting is.
_SURE, _SURE_IF_NAMED, _SURE_BEYOND_CHANCE = 0.7, 0.5, 0.7


def strong(matches: Sequence[Match], ranking: Ranking, query: Query) -> list[Match]:
    """Of one collection's matches."""
    if ranking.shelf.chat:
        # Nearly anything has been said before, so a line has to have most of the query.
        lines = {
            match.stored.id
            for match in matches
            if match.subjects >= (1 if query.recalls else 2)
            and match.cover_of_subjects >= _MOST_SUBJECTS
            and not query.casual
        }
        return [match for match in matches if not lines.isdisjoint(match.owed_to)]
    # To the model, any two texts in another language are alike.
    likeness = max((match.likeness for match in matches), default=0) if query.english else 0
    if not any(_convinces(match, ranking, query, likeness) for match in matches):
        return []
    # The query is about this collection, and the best match is often not the answer.
    least = _COMPANION * max(match.score for match in matches)
    return [match for match in matches if match.score >= least]


def sure(matches: Sequence[Match], ranking: Ranking, query: Query) -> list[Match]:
    """The strong ones, if the best is so plainly on the subject that it is worth speaking up."""
    if not (matches := strong(matches, ranking, query)):
        return []
    best = max(matches, key=lambda match: match.score)
    # Not its `cover_of_subjects`, to which extras add: "helpme" for "help me with anything".
    shared = query.subjects.intersection(best.stored.terms.split(), ranking.weights)
    weight = sum(ranking.weights[term] for term in shared)
    is_about = len(shared) >= (1 if best.named else 2)
    covers = weight >= (_SURE_IF_NAMED if best.named else _SURE) * ranking.total_of_subjects
    unlikely = weight >= _SURE_BEYOND_CHANCE * math.log(ranking.shelf.count)
    return matches if is_about and covers and unlikely else []


def _convinces(match: Match, ranking: Ranking, query: Query, best_likeness: float) -> bool:
    shelf = ranking.shelf
    breadth = math.log(shelf.count * shelf.mean_length / _NARROW, _BROAD / _NARROW)

    def bar(narrow: float, broad: float) -> float:
        return narrow + (broad - narrow) * min(max(breadth, 0), 1)

    # A casual remark has to have two subjects, and to share both or name the passage by one.
    if query.casual and match.subjects < (1 if match.named and len(query.subjects) > 1 else 2):
        return False
    alike = match.likeness >= bar(*(_RELATED if match.subjects else _ALIKE))
    if alike and query.english and query.subjects:
        return True
    if query.recalls and match.cover_of_subjects >= _MOST_SUBJECTS:
        return True
    if match.subjects and match.cover > bar(*_MOST):
        return True
    one_word = match.cover >= bar(*_ONE_WORD)
    if match.named and one_word and (match.subjects or query.pleads):
        return True
    if 0 < best_likeness < bar(*_UNRELATED) or match.cover < bar(*_SOME):
        return False
    known = sum(query.weights[term] for term in query.subjects if term in ranking.weights)
    familiar = known >= bar(*_KNOWN) * sum(query.weights[term] for term in query.subjects)
    unlikely = match.cover * ranking.total >= bar(*_BEYOND_CHANCE) * math.log(shelf.count)
    on_subject = match.about or (match.subjects > 0 and one_word)
    return (match.subjects >= 2 and unlikely) or (on_subject and familiar)
