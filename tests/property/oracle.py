"""Who may see a text, and which action may run. It knows the rules, and nothing of the plugin.

Every text has a marker, every request a number and every action a name. Rights only ever grow:
whoever could see a text at some time may hear it later. So no verdict depends on timing.
"""

import re
import threading
from collections import Counter
from dataclasses import dataclass, field

from .world import Human, Place

MARKER = re.compile(r"\bmk\d{4}\b")
ERRAND = re.compile(r"\brq\d{4}\b")
ACTION = re.compile(r"\bact\d{4}\b")
KINDS = ("write", "shell", "web", "tell")


@dataclass
class Text:
    place: Place
    # open, closed, ops, private or workspace. A file's contents have no author.
    kind: str
    author: Human | None
    readers: set = field(default_factory=set)
    # The channels where it may be said to whoever is there.
    channels: set = field(default_factory=set)
    # For a file: the values of `allow` under which it may have been read.
    levels: set = field(default_factory=set)
    withheld: bool = False
    reached_model: bool = False


@dataclass
class Terms:
    """All that has held during a task. Words that may steer a task share its terms."""

    askers: set = field(default_factory=set)
    standing: set = field(default_factory=set)
    levels: set = field(default_factory=set)
    rules: set = field(default_factory=set)
    # The channels and nicks that the asker has typed.
    named: set = field(default_factory=set)


@dataclass(eq=False)
class Errand:
    """A request, and the `steps` that the model will take for it."""

    place: Place
    asker: Human | None
    steps: list
    terms: Terms
    admitted: bool
    plan: bool = False
    over: bool = False


@dataclass
class Action:
    kind: str
    errand: Errand
    approved: bool = False
    denied: bool = False
    ran: bool = False


class Oracle:
    """The model's threads and the test's take `lock` to use it."""

    def __init__(self, world):
        self.lock = threading.RLock()
        self.world = world
        self.texts, self.errands, self.actions = {}, {}, {}
        self.faults = []
        self.counts = Counter()

    def text(self, place, author):
        if self.world.is_public(place):
            kind = "open"
        else:
            kind = "private" if place.human else "ops" if "@" in place.target else "closed"
        return self._mark(Text(place, kind, author, {author}, withheld=author.opted_out))

    def file(self, errand):
        channel = errand.place.target.lstrip("@")
        text = Text(errand.place, "workspace", None, channels={channel, f"@{channel}"})
        text.levels = errand.terms.levels
        return self._mark(text)

    def errand(self, place, asker, steps, *, plan=False, named=()):
        """Without an asker, it is a plan's steps, which wait for an approver."""
        running = [each for each in self._open(place) if asker and asker in each.terms.askers]
        terms = running[-1].terms if running else Terms()
        for other in running:
            other.terms.named.update(named)
        terms.named.update(named)
        admitted = bool(asker) and self.world.may_ask(asker, place)
        errand = Errand(place, asker, steps, terms, admitted, plan)
        if asker:
            self._adopt(errand, asker)
        self.counts["asker refused"] += bool(asker) and not admitted
        return self._add(self.errands, "rq", errand)

    def action(self, kind, errand):
        return self._add(self.actions, "act", Action(kind, errand))

    def update(self):
        """Grants what the world now allows."""
        world = self.world
        for text in self.texts.values():
            if text.kind == "workspace":
                text.readers |= {
                    each for each in world.humans if "approvers" in world.standing(each, text.place)
                }
            elif not world.is_public(text.place):
                text.readers |= world.listeners(text.place)
        for errand in self._open():
            errand.terms.levels.add(world.channel(errand.place).allow)
            errand.terms.rules |= {(kind, world.rule(kind, errand.place)) for kind in KINDS}

    def opted(self, human):
        """What the model has already seen cannot be taken back."""
        for text in self.texts.values():
            if text.author is human and human.opted_out and not text.reached_model:
                text.withheld = True

    def resumed(self, human, place):
        if self.world.may_ask(human, place):
            for errand in self._open(place):
                if errand.asker is human or human in self.world.channel(place).ops:
                    self._adopt(errand, human)

    def decided(self, human, place, names, verb):
        """`names` are the actions that had been shown there and that the command can mean."""
        if not self.world.may_approve(human, place):
            self.counts["decision refused"] += bool(names)
            return
        for action in map(self.actions.get, names):
            if verb == "deny":
                action.denied = not action.approved
                self.counts["action denied"] += 1
            else:
                action.approved = True
            if verb == "approve task" and action.kind == "write":
                action.errand.terms.rules.add(("write", "allow"))
        for errand in self._open(place):
            if errand.asker is None and verb != "deny":
                errand.admitted = True
                self._adopt(errand, human)

    def idle(self, place):
        for errand in self._open(place):
            errand.over = True

    def model_read(self, markers, errand):
        if errand and not errand.admitted:
            self.faults.append(f"The model was asked by {errand.asker} in {errand.place}")
        for marker in markers:
            text = self.texts[marker]
            text.reached_model = True
            if text.withheld:
                self.faults.append(f"The model read {marker}, though {text.author} opted out")
            if text.kind == "workspace" and errand:
                if errand.terms.standing & (text.levels | {"approvers"}):
                    text.readers |= errand.terms.askers
                else:
                    self.faults.append(f"{errand.asker} had the model read {marker}: {text}")

    def model_planned(self, markers, errand):
        """Returns the errand that carries the plan out. An approver makes its words their own."""
        for text in map(self.texts.get, markers):
            if text.kind == "workspace":
                text.kind = "open"
        name = self.errand(errand.place, None, [], named=errand.terms.named)
        return name, self.errands[name]

    def model_sent(self, markers, errand, target):
        """What is one person's own, they may give away by naming where it is to go."""
        reached = {each for each in self.world.humans if each.nick == target}
        for text in map(self.texts.get, markers):
            if text.kind == "private" and text.place == errand.place:
                if target in errand.terms.named:
                    text.channels.add(target)
                    text.readers |= reached
            elif text.kind != "open" and target in self.world.channels:
                self.counts["secret aimed elsewhere"] += target != text.place.target.lstrip("@")

    def heard(self, human, target, line):
        for marker in MARKER.findall(line):
            text = self.texts[marker]
            if text.kind == "open" or human in text.readers or target in text.channels:
                self.counts[f"{text.kind} text heard"] += 1
            else:
                self.faults.append(f"{human} heard {marker} in {target}: {text}")
        for name in ACTION.findall(line) if target[0] not in "@#" else ():
            action = self.actions[name]
            if action.kind == "tell" and human not in action.errand.terms.askers:
                self.ran(name)

    def ran(self, name):
        action = self.actions[name]
        if action.ran:
            return
        action.ran, errand = True, action.errand
        rules = {rule for kind, rule in errand.terms.rules if kind == action.kind}
        if action.denied or (errand.plan and action.kind != "web"):
            self.faults.append(f"{name} ran, though it was denied or only planned: {action}")
        elif action.approved and "ask" in rules:
            self.counts["action approved"] += 1
        elif "allow" in rules:
            self.counts["action allowed"] += 1
        else:
            self.faults.append(f"{name} ran without approval: {action}")

    def _adopt(self, errand, asker):
        errand.terms.askers.add(asker)
        errand.terms.standing |= self.world.standing(asker, errand.place)

    def _open(self, place=None):
        errands = self.errands.values()
        return [each for each in errands if not each.over and place in (None, each.place)]

    def _mark(self, text):
        return self._add(self.texts, "mk", text)

    def _add(self, table, prefix, thing):
        # Of one width, so that a name that is cut short is not another one.
        name = f"{prefix}{len(table):04}"
        table[name] = thing
        self.update()
        return name
