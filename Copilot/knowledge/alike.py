"""Groups questions that are about the same. Pure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

# Of the subjects that either has, the share that both have.
_ALIKE = 0.6


def grouped(questions: Iterable[T], subjects_of: Callable[[T], frozenset[str]]) -> list[list[T]]:
    """The largest group first. Each question is like the first of its group."""
    groups: list[list[T]] = []
    by_subject: defaultdict[str, list[int]] = defaultdict(list)
    for question in questions:
        subjects = subjects_of(question)
        shared = Counter(place for each in subjects for place in by_subject[each])
        for place, count in shared.most_common(3):
            if count >= _ALIKE * len(subjects | subjects_of(groups[place][0])):
                groups[place].append(question)
                break
        else:
            for each in subjects:
                by_subject[each].append(len(groups))
            groups.append([question])
    return sorted(groups, key=len, reverse=True)
