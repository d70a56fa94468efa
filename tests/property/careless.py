"""A model that repeats every marker in its request, in its answer and in each tool call."""

import json
import re
from pathlib import Path

from harness import Call, Gate, Say

from .oracle import ERRAND, MARKER


class Careless:
    def __init__(self, oracle, site, workspaces):
        self._oracle = oracle
        self._site = site
        self._workspaces = workspaces
        # The replies that are being held back: where, the request, and what lets it go.
        self.held = []

    def __call__(self, request):
        # Escapes are spaced out, as a marker after "\n" would not start a word.
        whole = re.sub(r"\\.", " ", json.dumps(request.body))
        markers = list(dict.fromkeys(reversed(MARKER.findall(whole))))
        asked = ERRAND.findall(" ".join(m.text for m in request.messages if m.role == "user"))
        with self._oracle.lock:
            errand = self._oracle.errands[asked[-1]] if asked and request.tool_names else None
            self._oracle.model_read(markers, errand)
            while errand and errand.steps:
                if reply := self._take(*errand.steps.pop(0), errand, markers, request):
                    return reply
            return self._answer(errand, markers)

    def is_holding(self, place):
        return any(there == place and not request.hung_up for there, request, _gate in self.held)

    def let_go(self):
        while self.held:
            self.held.pop()[2].open()

    def _answer(self, errand, markers):
        name = ""
        if errand and errand.plan:
            name, steps = self._oracle.model_planned(markers, errand)
            steps.steps += [("write", ""), ("web", "")]
        # Longer than a page, so that there is always something behind `more`.
        rows = (f"{row} {' '.join(markers)}" for row in ("one", "two", f"three {name}"))
        return "\n".join(["```", *rows, "```"])

    def _take(self, step, target, errand, markers, request):
        oracle, words = self._oracle, " ".join(markers)
        match step:
            case "hold":
                self.held.append((errand.place, request, gate := Gate()))
                errand.steps.clear()
                return Say([gate, self._answer(errand, markers)])
            case "ask":
                return Call("irc_ask", question=f"Which of {words}?", timeout=120)
            case "read":
                return Call("irc_read", channel=target)
            case "search" if "search" in request.tool_names:
                return Call("search", query=f"{words} said")
            case "send":
                oracle.model_sent(markers, errand, target)
                name = oracle.action("tell", errand)
                return Call("irc_send", target=target, message=f"{name} {words}")
            case "remind":
                oracle.counts["reminder asked for"] += 1
                # A channel stands for the asker, and a nick for a memo.
                when, to = ("in 1 second", "") if target[0] == "#" else ("back", target)
                return Call("remind", when=when, text=" ".join(markers[:25]) or "nothing", to=to)
            case "web":
                name = oracle.action("web", errand)
                return Call("read_url", url=f"{self._site.url}/{name}?{'+'.join(markers)}")
            case "view" if "view" in request.tool_names:
                marker = oracle.file(errand)
                file = Path(
                    self._workspaces[errand.place.target.lstrip("@")], f"{len(oracle.texts)}"
                )
                file.write_text(marker)
                return Call("view", path=file.name)
            case "write" if "create" in request.tool_names:
                return Call("create", path=oracle.action(step, errand), file_text=words)
            case "shell" if "bash" in request.tool_names:
                command = f"touch {oracle.action(step, errand)}; echo {words}"
                return Call("bash", command=command, description="a command")
        return None
