"""The outbox on a scripted connection and clock."""

from types import SimpleNamespace

from limnoria_copilot.core.request import ConversationId, Route, Seat
from limnoria_copilot.output.outbox import Outbox
from limnoria_copilot.output.wire import Post, Style


class Link:
    def __init__(self, rig):
        self.rig = rig
        self.lines, self.pings, self.lost, self.unreachable = [], [], [], set()
        self.interval, self.free_at = 0.0, 0.0
        self.backed_up = self.hung_up = False
        self.limits = (1, 0)

    def throttle(self):
        return self.interval

    def next_turn(self):
        return max(self.free_at - self.rig.now, 0.0)

    def is_backed_up(self):
        return self.backed_up

    def is_hung_up(self):
        return self.hung_up

    def batch_limits(self):
        return self.limits

    def reaches(self, route):
        return route.target not in self.unreachable

    def send(self, posts):
        """A line that names its asker shows as >line."""
        self.lines.append("+".join(">" * post.named + post.text for post in posts))
        self.free_at = self.rig.now + self.interval
        return posts[0].route.target or posts[0].route.seat.nick

    def ping(self, token, *, jump_queue):
        self.pings.append(SimpleNamespace(token=token, after=len(self.lines), jumps=jump_queue))
        if not jump_queue:
            self.free_at = self.rig.now + self.interval

    def lose(self, nick):
        self.lost.append(nick)


class Rig:
    def __init__(self):
        self.now = 0.0
        self.link = Link(self)
        self.wakes, self.receipts = [], []
        self.outbox = Outbox(lambda network: self.link, self.wakes.append, lambda: self.now)

    def post(self, route, texts, style=Style.FURTHER):
        for text in texts.split():
            self.outbox.post(Post(route, text, style))

    def answer(self, route, texts):
        first, _, later = texts.partition(" ")
        self.post(route, first, Style.OPENING)
        self.post(route, later)

    def receipt(self, route, name="done"):
        self.outbox.say(route, "", lambda: self.receipts.append(name))

    def run(self, seconds=0):
        """Pumps now and after each second. Returns all that this connection has carried."""
        self.outbox.pump()
        for _ in range(seconds):
            self.now += 1
            self.outbox.pump()
        return " ".join(self.link.lines) if self.link else ""

    def rest(self):
        """Sends what can go now, and lets enough time pass for a PING."""
        self.run()
        self.now += 30 * self.link.interval or 0.25
        self.run()

    def pong(self, index=-1):
        self.rest()
        self.outbox.pong("net", self.link.pings[index].token)

    def reconnect(self):
        self.link = Link(self)


def seat(nick):
    return Seat(nick, f"{nick}@host", f"{nick}!{nick}@host")


def route(target="#a", who=None, scope=""):
    conversation = ConversationId("net", target.lower(), scope)
    return Route(conversation, target and scope + target, who, 400, 5, "[AI]", 4, False, "@", "@")
