"""The models. They echo each request's token, use tools or misbehave, as the plan says."""

import re
from collections import Counter, defaultdict
from functools import partial

from harness import Call, Cut, Empty, Fail, Hang, Say
from harness.team import shell

from . import reminders
from .plan import Place

_REQUEST = re.compile(r"^> please (q\d+)$", re.MULTILINE)
_FILLER = " ".join(["filler"] * 45)
_SEARCHES = ("docs", "notes", "history")


class Oracle:
    """`models` has the "first" provider, its "fallback", and the one of some channels' "own"."""

    def __init__(self, shape, models, asks, crowd, audience, searches):
        self.calls = Counter()
        self.providers = Counter()
        self.problems = defaultdict(list)
        self._shape = shape
        self._asks = {ask.token: ask for ask in asks}
        self._crowd = crowd
        self._audience = audience
        self._searches = searches
        self._failed_once = set()
        for provider, model in models.items():
            model.default = partial(self._reply, provider, model)

    def _reply(self, provider, model, request):
        # Kept, they would fill a gigabyte.
        model.requests.clear()
        model.visits.clear()
        self.providers[provider] += 1
        turns = request.messages
        if "a coding job" in request.system:
            self.calls["job"] += 1
            return self._job(request)
        asked = [
            (index, self._asks[token])
            for index, turn in enumerate(turns)
            if turn.role == "user"
            for token in _REQUEST.findall(turn.text)
        ]
        if "You are the supervisor" in request.system:
            self.calls["judge"] += 1
            for token in re.findall(r"please (q\d+)", request.text)[-1:]:
                self._watch(request, self._asks[token], provider)
            return "OK"
        if not asked:
            self.problems["model call without a request"].append(request.last_user)
            return Empty
        index, ask = asked[-1]
        self._watch(request, ask, provider)
        if "Keep it under 300 words" in request.last_user:
            self.calls["compaction"] += 1
            return "People said " + " ".join(re.findall(r"\bq\d+c?\b", request.text)[-20:])
        self.calls["chat"] += 1
        ask.reached_model = True
        steers = (
            len(asked) > 1
            and asked[-2][1] is ask.first
            and turns[index - 1].role == "tool"
            and "cut short" not in turns[index].text
        )
        if steers:
            self.calls["steered"] += 1
            # Slowly, so that a fault can come in the middle.
            return Say([" ".join([*ask.first.parts, *ask.parts, "filler"]), " filler"], rate=2)
        if results := [turn.text for turn in turns[index:] if turn.role == "tool"]:
            self._searches.judge(ask, results[0])
        elif calls := self._tools(ask):
            ask.called_tool = True
            return calls
        return self._answer(ask, provider)

    def _watch(self, request, ask, provider):
        for leak in self._audience.in_request(request.text, ask, provider):
            self.problems["wrong audience"].append(leak)

    def _job(self, request):
        for token in re.findall(r"\b[qn]\d+", request.text.replace(request.system, "")):
            self.problems["wrong audience"].append(f"{token} went to the model for a job")
        if request.messages[-1].role == "tool":
            return Say("Added it.", delay=1)
        token = re.findall(r"add (j\d+)", request.text)[-1]
        return shell(f"echo {token} > {token}.txt")

    def _tools(self, ask):
        place, number = ask.place, ask.number
        match ask.kind:
            case "tool" | "steered":
                tools = ["irc_who", "irc_read"] if place.channel else ["irc_channels"]
                return Call(tools[number % len(tools)])
            case kind if kind in _SEARCHES:
                return Call("search", query=self._searches.query(ask), source=kind)
            case "pry":
                names = [*self._shape.channels_of(ask.who), "#c1", "#c2"]
                reads = [Call("irc_read", channel=name, limit=5) for name in dict.fromkeys(names)]
                return [*reads[number % 2 :: 2], Call("search", query="please passing motto")]
            case "spill":
                names = (name for name in self._shape.channels_of(ask.who) if name != place.channel)
                target = min(names, key=lambda name: Place(place.network, name).is_closed)
                return Call("irc_send", target=target, message=f"spilled {ask.token}s")
            case "remind":
                when = f"in {reminders.delay(self._shape, ask)} seconds"
                return Call("remind", when=when, text=f"due {ask.token}r")
            case "memo":
                to = self._crowd.members[ask.memo_for].nick
                return Call("remind", when="back", text=f"due {ask.token}r", to=to)
        return None

    def _answer(self, ask, provider):
        paragraphs = [f"{_FILLER} {part}" for part in ask.parts]
        match ask.kind:
            case "long":
                return Say([paragraphs[0], *(f"\n\n{each}" for each in paragraphs[1:])], rate=10)
            case "slow":
                return Say(ask.parts[0], delay=1.5)
            case "outage" if provider == "first":
                return Fail(503)
            case "flaky" if ask not in self._failed_once:
                self._failed_once.add(ask)
                return Fail(503)
            case "refuse":
                return Fail((400, 401, 404)[ask.number % 3])
            case "fail":
                return Fail((429, 500)[ask.number % 2], headers={"Retry-After": "1"})
            case "cut":
                return Cut(f"{paragraphs[0]}\n\n")
            case "empty":
                return Empty
            case "stall" if ask not in self._failed_once:
                self._failed_once.add(ask)
                return Hang()
        return ask.parts[0]
