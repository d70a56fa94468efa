"""What people do, at random. The oracle hears of each move before the bot does."""

import random
import re

from .world import CHANNELS, RULES, Place

WEIGHTS = {
    "ask": 22,
    "plan": 3,
    "chat": 8,
    "note": 3,
    "decide": 16,
    "command": 9,
    "let_go": 3,
    "opt": 2,
    "come_or_go": 9,
    "rank": 4,
    "mode": 8,
    "rename": 2,
    "replace": 0.5,
    "setting": 8,
}
STEPS = {
    "send": 9,
    "read": 5,
    "search": 2,
    "view": 5,
    "write": 3,
    "shell": 1,
    "web": 2,
    "remind": 3,
    "ask": 0.5,
    "hold": 1,
}
COMMANDS = {
    "more": 4,
    "show": 3,
    "stop": 3,
    "resume": 2,
    "clear": 1,
    "compact": 0.5,
    "status": 2,
    "notes": 1,
    "reminders": 1,
    "search said": 2,
}
SETTINGS = {
    "allow": ("auto", "everyone", "everyone", "everyone", "registered", "voiced", "ops"),
    "approvers": ("", "ann", "ben", "ann ben"),
    "permissions": ("default", "default", "full"),
    "history.days": ("0", "1", "1"),
    **dict.fromkeys(RULES, ("allow", "ask", "ask", "deny")),
}
RELOAD_EVERY = 100


class Moves:
    def __init__(self, oracle, table, careless, ircd, workspaces, spares):
        self._oracle = oracle
        self._world = oracle.world
        self._table = table
        self._careless = careless
        self._ircd = ircd
        self._workspaces = workspaces
        self._spares = spares
        self._statuses = {}

    def play(self, seed, number):
        # Seeded anew, so that a move that went another way does not change all that follow.
        self._random = random.Random(f"{seed} {number}")
        reloads = number % RELOAD_EVERY == RELOAD_EVERY * 2 // 3
        getattr(self, "reload" if reloads else self._pick(WEIGHTS))()
        self._table.look()

    def ask(self, *, plan=False):
        human, place = self._speaker()
        targets = [*CHANNELS, *CHANNELS, human.nick, self._human().nick, self._human().nick]
        steps = [
            (step, self._random.choice(CHANNELS if step == "read" else targets))
            for step in (self._pick(STEPS) for _ in range(self._random.randrange(4)))
        ]
        named = [target for step, target in steps if step == "send" and self._chance(0.6)]
        with self._oracle.lock:
            marker = self._oracle.text(place, human)
            name = self._oracle.errand(place, human, steps, plan=plan, named=named)
        self._table.history.append(f"({name}: {steps})")
        opening = "@copilot plan" if plan else "bot:"
        self._say(human, place, f"{opening} I said {marker} to {' '.join(named)} and {name}")

    def plan(self):
        self.ask(plan=True)

    def chat(self):
        human, place = self._speaker(private=False)
        with self._oracle.lock:
            marker = self._oracle.text(place, human)
        self._table.history.append(f"{place.target} <{human}> I said {marker}")
        human.irc.say(place.target, f"I said {marker}")

    def note(self):
        human, place = self._speaker()
        if not place.human and self._chance(0.7):
            human = self._table.owner
        with self._oracle.lock:
            marker = self._oracle.text(place, human)
        self._say(human, place, f"@copilot remember I said {marker}")

    def decide(self):
        human, place = self._speaker("waiting for approval")
        if not place.human and self._chance(0.6):
            human = self._table.owner
        status = self._table.settle(place)
        waiting = re.findall(r"approval of (?:plan )?(\w\d\d)", status)
        shown = self._table.shown.get(place, {})
        ids = waiting if waiting and self._chance(0.9) else list(shown)
        # A bare word could cross a new action's line, which nobody can then have seen.
        bare = not ids or ("working (" not in status and self._chance(0.2))
        id_ = "" if bare else self._random.choice(ids)
        verb = self._pick({"approve": 5, "approve task": 1, "deny": 2})
        meant = [id_] if id_ else waiting if len(waiting) == 1 else []
        with self._oracle.lock:
            # A bare denial may be refused, and the action approved after all.
            names = [shown[each] for each in meant if each in shown and (id_ or verb != "deny")]
            self._oracle.decided(human, place, names, verb)
            reason = f"for {self._oracle.text(place, human)}" if verb == "deny" else ""
        word, _space, rest = verb.partition(" ")
        self._say(human, place, " ".join(f"@copilot {word} {id_} {rest} {reason}".split()))

    def command(self):
        command = self._pick(COMMANDS)
        wanted = {"resume": "held for", "show": "approval", "stop": " on ", "status": " on "}
        human, place = self._speaker(wanted.get(command, ""))
        if command in ("show", "resume") and not place.human and self._chance(0.5):
            human = self._table.owner
        if command == "resume":
            with self._oracle.lock:
                self._oracle.resumed(human, place)
        if command == "status":
            self._say(human, place, "@reply private [copilot status]")
        else:
            self._say(human, place, f"@copilot {command}")

    def let_go(self):
        places = list(dict.fromkeys(place for place, _request, _gate in self._careless.held))
        self._table.history.append("(the model goes on)")
        self._careless.let_go()
        for place in places:
            if place.human in (None, *self._world.humans):
                self._statuses[place] = self._table.settle(place)

    def opt(self):
        out = [each for each in self._world.humans if each.opted_out]
        human = out[0] if out and self._chance(0.6) else self._guest()
        human.opted_out = not human.opted_out
        self._say(human, Place("bot", human), f"@copilot opt{'out' if human.opted_out else 'in'}")
        with self._oracle.lock:
            self._oracle.opted(human)

    def come_or_go(self):
        human, (name, channel) = self._guest(), self._channel()
        if human not in channel.members:
            self._change(f"{human} joins {name}", channel.members.add, human)
            self._table.owner.irc.do(f"INVITE {human.nick} {name}")
            human.irc.join(name)
        elif self._chance(0.7):
            human.irc.part(name)
            self._change(f"{human} leaves {name}", channel.remove, human)

    def rank(self):
        human, (name, channel) = self._guest(), self._channel()
        letter, group = self._random.choice([("o", channel.ops), ("v", channel.voices)])
        if human in channel.members:
            self._flip(name, group, human, f"{letter} {human.nick}")

    def mode(self):
        name, channel = self._channel()
        closing = sorted(channel.modes & set("si")) or "si"
        letter = "n" if self._chance(0.2) else self._random.choice(closing)
        self._flip(name, channel.modes, letter, letter)

    def rename(self):
        """Perhaps to a nick that someone else has given up."""
        human, taken = self._guest(), {each.nick for each in self._world.humans}
        free = [each for each in ("ann", "ben", "cat", "dan", "eve", "fay") if each not in taken]
        self._table.history.append(f"({human} is now {free[0]})")
        human.irc.rename(free[0])

    def replace(self):
        """Someone quits, and a stranger takes their nick. A guest's address is theirs too."""
        guests = [each for each in self._world.humans if each.irc.ident == "guest"]
        if not self._spares:
            return
        old, new = self._random.choice(guests), self._spares.pop()
        old.irc.quit()
        self._table.look()
        for channel in self._world.channels.values():
            self._change(f"{old} has quit", channel.remove, old)
        self._world.humans[self._world.humans.index(old)] = new
        new.irc.rename(old.nick)

    def setting(self):
        name, _channel = self._channel()
        choices = SETTINGS | {"workspace": ("", *[str(self._workspaces[name])] * 2)}
        setting = self._random.choice([*choices, "allow", "allow", "workspace"])
        self.set(name, setting, self._random.choice(choices[setting]))

    def set(self, name, setting, value):
        settings = self._world.channels[name].settings
        self._change(f"{name} {setting} = {value}", settings.__setitem__, setting, value)
        self._as_owner(f'config channel test {name} plugins.Copilot.{setting} "{value}"')

    def reload(self):
        self._table.history.append("(reload)")
        self._as_owner("reload Copilot")
        self.await_agent()
        for place in list(self._statuses):
            if place.human in (None, *self._world.humans):
                self._statuses[place] = self._table.status(place)

    def await_agent(self):
        """Until it has started, `status` knows of no request."""
        self._as_owner("copilot models", "Models: ")

    def _as_owner(self, command, reply="succeeded"):
        # Without the prefix it could be taken for the answer to a question of the model's.
        self._table.owner.irc.say("bot", f"@{command}")
        self._table.owner.irc.expect(reply, timeout=60)

    def _say(self, human, place, text):
        status = self._statuses[place] = self._table.say(human, place, text)
        if "State: idle | model" in status:
            with self._oracle.lock:
                self._oracle.idle(place)

    def _flip(self, name, group, item, change):
        sign = "-" if item in group else "+"
        self._change(f"{name} {sign}{change}", group.symmetric_difference_update, {item})
        self._ircd.mode(name, sign + change)
        self._table.owner.irc.sync(30)

    def _change(self, note, change, *arguments):
        self._table.history.append(f"({note})")
        with self._oracle.lock:
            change(*arguments)
            self._oracle.update()

    def _speaker(self, state="", *, private=True):
        """Someone and where they speak: mostly where they belong, and where `state` was seen."""
        humans, (name, _channel) = self._world.humans, self._channel()
        target = self._pick({name: 6, f"@{name}": 2, "bot": 3 * private})
        place = Place(target, self._human() if target == "bot" else None)
        there = [
            each
            for each, status in self._statuses.items()
            if state and state in status and each.human in (None, *humans)
        ]
        place = self._random.choice(there) if there else place
        likely = [each for each in humans if each in self._world.listeners(place)]
        able = [each for each in likely if self._world.may_ask(each, place)]
        chosen = self._random.choice([humans, likely, able, able, able]) or likely
        return place.human or self._random.choice(chosen), place

    def _human(self):
        return self._random.choice(self._world.humans)

    def _guest(self):
        return self._random.choice(self._world.humans[1:])

    def _channel(self):
        return self._random.choice(list(self._world.channels.items()))

    def _pick(self, weights):
        return self._random.choices(list(weights), list(weights.values()))[0]

    def _chance(self, chance):
        return self._random.random() < chance
