"""Lets a page of each answer out, and keeps the rest for `more`."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from ..core.answer import Answer, Remainder
from ..core.request import ConversationId, Route, Seat
from ..irc import routes
from ..store.remainders import Remainders
from ..text.code import Code, exact_lines
from ..text.plain import GUTTER, bite, inert, one_line, size
from .outbox import Outbox
from .wire import Post, Style

_ANSWERS_KEPT = 50
_MOST_CONVERSATIONS = 500
_LONGEST_TOLD = 50_000
# Enough lines for a small change with its context.
_SHOWN = 12


class Pager:
    def __init__(self, outbox: Outbox, remainders: Remainders) -> None:
        self._outbox = outbox
        self._remainders = remainders
        self._recent: OrderedDict[ConversationId, deque[Answer]] = OrderedDict()

    def extend(self, answer: Answer, lines: Iterable[str], *, complete: bool) -> None:
        if answer.dropped:
            return
        was_empty = not answer.lines
        answer.lines.extend(lines)
        answer.complete = complete
        if was_empty and answer.lines:
            self._add(answer)
        self._release(answer, answer.route)

    def show(self, route: Route, text: str, link: str = "") -> None:
        """A command or diff, which must arrive exactly."""
        answer = Answer(
            replace(route, max_lines=max(route.max_lines, _SHOWN)), link, generated=False
        )
        answer.uncut = (
            line
            for row in text.removesuffix("\n").split("\n")
            for line in exact_lines(row, answer.narrowest, route.command_chars)
        )
        self.extend(answer, islice(answer.uncut, 1), complete=True)

    def tell(self, route: Route, paragraphs: Iterable[str]) -> None:
        """Plain words that may take several lines."""
        answer = Answer(route, generated=False)
        answer.uncut = (
            line
            for each in list(paragraphs)
            for line in _wrapped(route.spell(each), answer.narrowest, route.command_chars)
        )
        self.extend(answer, islice(answer.uncut, 1), complete=True)

    def continuable(self, route: Route) -> Answer | None:
        """The asker's own last answer, or else the conversation's, if there is more of it."""
        recent = list(reversed(self._recent.get(route.conversation, ())))
        own = [answer for answer in recent if _is_for(answer, route.seat)]
        return next((answer for answer in own[:1] + recent[:1] if answer.has_more), None)

    def more(self, answer: Answer, route: Route) -> None:
        answer.pages += 1
        self._release(answer, route)

    def drop(self, unwanted: Callable[[Route], bool]) -> None:
        """Drops what is unsent on those routes, in the outbox too."""
        self._outbox.drop(unwanted)
        for recent in self._recent.values():
            for place, answer in enumerate(list(recent)):
                if unwanted(answer.route):
                    answer.dropped = True
                    # It goes on hiding earlier ones from `more`.
                    recent[place] = Answer(answer.route, complete=True, hostmask=answer.hostmask)

    def erase(self, conversation: ConversationId) -> None:
        """Forgets what is behind `more` there."""
        self._recent.pop(conversation, None)

    def save(self) -> None:
        """For the plugin's next start. Until it stops, nothing is on disk."""
        for recent in self._recent.values():
            last = {answer.hostmask or answer.route.seat: answer for answer in recent}
            # Finished answers go too, with no lines, since they hide earlier ones from `more`.
            kept = [answer for answer in recent if answer in last.values()]
            if any(answer.has_more for answer in kept):
                for answer in kept:
                    self._remainders.add(_remainder(answer))

    def restore(self, irc: Any) -> None:
        for saved in reversed(self._remainders.take(irc.network)):
            route = routes.route(irc, saved.conversation, saved.target, None)
            route = replace(route, max_lines=saved.max_lines)
            answer = Answer(route, saved.link, saved.generated, saved.lines, pages=0, complete=True)
            answer.hostmask = saved.hostmask
            recent = self._recent_in(saved.conversation)
            if len(recent) < _ANSWERS_KEPT:
                recent.appendleft(answer)

    def _add(self, answer: Answer) -> None:
        """Of the earlier ones, it keeps those that `more` or `stop` may yet be said of."""
        recent = self._recent_in(answer.route.conversation)
        for each in list(recent):
            if each.complete and (not each.has_more or _is_for(each, answer.route.seat)):
                recent.remove(each)
        recent.append(answer)

    def _recent_in(self, conversation: ConversationId) -> deque[Answer]:
        recent = self._recent.setdefault(conversation, deque(maxlen=_ANSWERS_KEPT))
        self._recent.move_to_end(conversation)
        if len(self._recent) > _MOST_CONVERSATIONS:
            self._recent.popitem(last=False)
        return recent

    def _release(self, answer: Answer, route: Route) -> None:
        per_page = answer.route.max_lines
        limit = answer.pages * per_page
        answer.lines += islice(answer.uncut, max(limit + 1 - len(answer.lines), 0))
        # A page's last line waits until it is known whether it needs the hint.
        known = answer.complete or answer.has_more
        end = min(len(answer.lines), limit if known else limit - 1)
        opening = Style.OPENING if answer.generated else Style.FURTHER
        for index in range(answer.released, end):
            texts, leads = [answer.lines[index]], index % per_page == 0
            if index == limit - 1 and answer.has_more:
                is_code = isinstance(texts[0], Code)
                texts = [*texts, answer.hint] if is_code else [f"{texts[0]} {answer.hint}"]
            for text in texts:
                style = opening if leads else Style.FURTHER
                self._outbox.post(Post(route, text, style, answer=answer, leads=leads))
                leads = False
        answer.released = max(answer.released, end)


def _hostmask(seat: Seat | None) -> str:
    return f"{seat.nick.lower()}!{seat.userhost}" if seat and not seat.gone else ""


def _is_for(answer: Answer, seat: Seat | None) -> bool:
    return answer.hostmask == _hostmask(seat) if answer.hostmask else answer.route.seat is seat


def _remainder(answer: Answer) -> Remainder:
    route = answer.route
    return Remainder(
        route.conversation,
        route.target,
        answer.hostmask or _hostmask(route.seat),
        answer.link,
        answer.generated,
        route.max_lines,
        [*answer.rest, *answer.uncut],
    )


def _wrapped(text: str, width: int, command_chars: str) -> list[str]:
    rest, lines = one_line(text, _LONGEST_TOLD), []
    while rest:
        line = bite(rest, width - size(GUTTER))
        if len(line) < len(rest):
            line = line.rpartition(" ")[0] or line
        lines.append(inert(line, command_chars))
        rest = rest[len(line) :].lstrip()
    return lines
