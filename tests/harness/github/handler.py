"""Ends a tunnel's TLS, and answers what comes through it as GitHub would."""

import contextlib
import io
import json
import ssl
import time
from typing import NamedTuple
from urllib.parse import urlsplit

import zstandard

from ..model import handler
from ..model.replies import Fail
from . import mcp, refusals

USER_CODE = "ABCD-1234"
_NOT_FOUND = Fail(404, {"message": "Not Found"})


class Trip(NamedTuple):
    host: str
    path: str
    token: str
    body: bytes
    time: float


class Handler(handler.Handler):
    host = ""

    @property
    def github(self):
        return self.server.github

    def do_CONNECT(self):
        self.host = self.path.rpartition(":")[0]
        self._head(200, {})
        tls = self.github.tls_for(self.host)
        with (
            contextlib.suppress(ssl.SSLError),
            tls.wrap_socket(self.connection.dup(), server_side=True) as self.request,
        ):
            self.setup()
            self.handle()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "zstd":
            body = zstandard.decompress(body, max_output_size=1 << 26)
        token = self.headers.get("Authorization", "").rpartition(" ")[2]
        trip = Trip(self.host, urlsplit(self.path).path, token, body, time.perf_counter())
        self.github.trips.append(trip)
        time.sleep(self.github.delay)
        reply = self._copilot(trip) if "copilot" in self.host else self._github(trip)
        if isinstance(reply, Fail):
            self._fail(reply)
        elif reply is not None:
            self._send(200, reply)

    do_POST = do_DELETE = do_GET

    def _github(self, trip):
        github = self.github
        match trip.path.removeprefix("/api/v3"):
            case "/login/device/code":
                github.grant = None
                page = f"https://{self.host}/login/device"
                codes = {"device_code": "device", "user_code": USER_CODE}
                return codes | {"verification_uri": page, "expires_in": 900, "interval": 1}
            case "/login/oauth/access_token":
                return github.grant or {"error": "authorization_pending"}
            case _ if trip.token not in github.tokens:
                return refusals.BAD_CREDENTIALS
            case _ if trip.token.startswith("ghs_"):
                return refusals.NOT_A_USER
            case "/user":
                return {"login": github.tokens[trip.token], "id": 1, "type": "User"}
            case "/copilot_internal/user":
                return self._account(github.tokens[trip.token])
        return _NOT_FOUND

    def _account(self, login):
        github = self.github
        if github.refusal is refusals.NO_LICENCE:
            return {"login": login, "access_type_sku": "no_access", "chat_enabled": False}
        left, site = github.credits_left, self.host.removeprefix("api.")
        api = "api.individual.githubcopilot.com" if site == "github.com" else f"copilot-api.{site}"
        quota = {
            "unlimited": left is None,
            "entitlement": -1 if left is None else github.allowance,
            "remaining": int(left or 0),
            "quota_remaining": left or 0,
            "percent_remaining": 100 if left is None else 100 * left / github.allowance,
            "overage_count": 0,
            "overage_permitted": False,
            "token_based_billing": True,
        }
        return {
            "login": login,
            "copilot_plan": "individual_pro",
            "chat_enabled": True,
            "is_mcp_enabled": True,
            "token_based_billing": True,
            "endpoints": {"api": f"https://{api}"},
            "quota_reset_date": str(github.reset),
            "quota_reset_date_utc": f"{github.reset}T00:00:00.000Z",
            "quota_snapshots": {"premium_interactions": quota},
        }

    def _copilot(self, trip):
        github = self.github
        listed = {"object": "list", "data": [offer.listed() for offer in github.models]}
        match trip.path:
            case _ if trip.token not in github.tokens:
                return refusals.EXPIRED
            case _ if github.refusal:
                return github.refusal
            case "/models":
                return listed
            case "/meta":
                return {"models": listed}
            case "/chat/completions":
                return self._answer(trip.body)
            case "/mcp/readonly":
                return self._mcp(trip.body)
        return _NOT_FOUND

    def _mcp(self, body):
        if self.command != "POST":
            return Fail(405)
        message = json.loads(body)
        if "id" in message:
            return mcp.reply(self.github, message)
        return self._head(202, {"Content-Length": "0"})

    def _answer(self, body):
        self.headers.replace_header("Content-Length", str(len(body)))
        stream, self.rfile = self.rfile, io.BytesIO(body)
        try:
            super().do_POST()
        finally:
            self.rfile = stream

    def _emit(self, events):
        super()._emit(map(self._billed, events))

    def _billed(self, event):
        if not (isinstance(event, dict) and "usage" in event):
            return event
        github = self.github
        if github.credits_left:
            github.credits_left = max(0, github.credits_left - github.credits)
        bill = {"total_nano_aiu": round(github.credits * 1e9), "token_details": []}
        return event | {"copilot_usage": bill}
