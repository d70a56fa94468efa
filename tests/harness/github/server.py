"""GitHub's state, and its record of requests."""

import contextlib
import datetime
import ssl
import threading

import trustme

from ..model.server import _Server
from . import mcp
from .handler import Handler
from .network import is_cut_off
from .offers import usual_offers

TOKEN = "github_pat_11DUMMY0fine0grained0token"
DEVICE_TOKEN = "gho_dummy0device0flow0token0000"
INSTALLATION_TOKEN = "ghs_dummy0installation0token000"


class GitHub:
    """Stands in for github.com and every Enterprise host. `model` writes the answers.

    models        the Offers that it lists
    credits_left  of the plan's `allowance`, until the date `reset`; None for a plan without limit
    credits       what each answer costs, and takes from `credits_left`
    delay         seconds that each round trip takes
    refusal       one of `refusals`, for every request to Copilot's API
    tokens        {token: whose it is}. Any other is refused
    search        makes the result of a web search from its query; None if there is no such tool
    queries       those of the web searches so far
    trips         each request so far, as a Trip

    The runtime caches the list of models and the account: set those before a bot first asks.
    """

    def __init__(self, model):
        if not is_cut_off():
            raise RuntimeError("A runtime that is online must run inside loopback_only()")
        self.model = model
        self.models = usual_offers()
        self.allowance = self.credits_left = 1500
        self.reset = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days=10)
        self.credits = 0.5
        self.delay = 0
        self.refusal = None
        self.tokens = {TOKEN: "hubot", DEVICE_TOKEN: "octocat", INSTALLATION_TOKEN: "app[bot]"}
        self.search = lambda query: mcp.found("Nothing is known of that.")
        self.queries = []
        self.trips = []
        self.grant = None
        self._authority = trustme.CA()

    def __enter__(self):
        self._running = running = contextlib.ExitStack()
        self._trusted = running.enter_context(self._authority.cert_pem.tempfile())
        self._server = server = running.enter_context(_Server(self.model))
        server.RequestHandlerClass, server.github = Handler, self
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        running.callback(server.shutdown)
        return self

    def __exit__(self, *exception):
        self._running.close()

    @property
    def env(self):
        """For a Bot, or for a runtime. None stands for a variable that must not be set."""
        return {
            "COPILOT_OFFLINE": None,
            "HTTPS_PROXY": f"http://127.0.0.1:{self._server.server_address[1]}",
            "NO_PROXY": "127.0.0.1",
            "SSL_CERT_FILE": self._trusted,
            "NODE_EXTRA_CA_CERTS": self._trusted,
        }

    @property
    def answered_with(self):
        """The token of the latest model call."""
        return [trip.token for trip in self.trips if trip.path == "/chat/completions"][-1]

    def enter_code(self):
        """Does what the user of a device sign-in does on GitHub's site."""
        self.grant = {"access_token": DEVICE_TOKEN, "token_type": "bearer"}

    def decline_code(self):
        self.grant = {"error": "access_denied"}

    def tls_for(self, host):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._authority.issue_cert(host).configure_cert(context)
        return context
