"""The sandbox of `up` answers only someone who is signed in.

A program sends its token. A browser keeps its token in the web page's storage, which the sandbox's
port cannot read. So it is sent to the page's port, trades the token there for a short-lived pass to
one path, and comes back with that. A cookie would go to every other port of 127.0.0.1 as well.
A page that is read holds a second pass, good only for sending its own form.
"""

import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote, urlencode

import jwt
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from whyledger.errors import NotSignedIn
from whyledger.local.guards import refusal
from whyledger.local.sandbox.app import credentials
from whyledger.local.sandbox.calls import Passes
from whyledger.local.site import static_file
from whyledger.local.tokens import Tokens

PASS_LIFETIME = timedelta(seconds=20)
FORM_LIFETIME = timedelta(minutes=30)
_PATH = "/open-sandbox"
_TEMPLATES = Path(__file__).with_name("templates")


class SignIn:
    def __init__(self, sandbox: ASGIApp, tokens: Tokens, page_url: str, sandbox_url: str) -> None:
        self._sandbox = sandbox
        self._tokens = tokens
        self._page_url = page_url
        self._sandbox_url = sandbox_url
        self._key = secrets.token_hex(32)

    def guard(self) -> ASGIApp:
        """For the sandbox's port."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            refused = self._refusal(Request(scope)) if scope["type"] == "http" else None
            if scope["type"] == "http" and not refused:
                path = scope["path"]
                form = self._pass(f"POST {path}", FORM_LIFETIME)
                scope["passes"] = Passes(form, self._pass(path, PASS_LIFETIME))
            await (refused or self._sandbox)(scope, receive, send)

        return guarded

    def beside(self, site: ASGIApp) -> ASGIApp:
        """For the web page's port. The page sets up the sample with the sandbox's controls."""
        controls = self.guard()
        files = {
            path: static_file(name, (_TEMPLATES / name).read_bytes())
            for path, name in {_PATH: "sign_in.html", f"{_PATH}.js": "sign_in.js"}.items()
        }

        async def routed(scope: Scope, receive: Receive, send: Send) -> None:
            app = files.get(scope.get("path", ""), site)
            if scope.get("path") == _PATH and scope["method"] == "POST":
                app = self._new_pass(Request(scope))
            elif scope.get("path", "").startswith("/sandbox/"):
                app = controls
            await app(scope, receive, send)

        return routed

    def _refusal(self, request: Request) -> Response | None:
        path, reading = request.scope["path"], request.method == "GET"
        if self._signed_in(request) or self._has_pass(request):
            return None
        if reading and "text/html" in request.headers.get("accept", ""):
            return RedirectResponse(f"{self._page_url}{_PATH}?{urlencode({'path': path})}", 303)
        return _not_signed_in()

    def _signed_in(self, request: Request) -> bool:
        _, token = credentials(request)
        return self._tokens.user_of(f"Bearer {token}") is not None

    def _pass(self, to: str, lifetime: timedelta) -> str:
        claims = {"aud": to, "exp": datetime.now(UTC) + lifetime}
        return f"?pass={jwt.encode(claims, self._key, 'HS256')}"

    def _has_pass(self, request: Request) -> bool:
        path = request.scope["path"]
        to = path if request.method == "GET" else f"{request.method} {path}"
        try:
            jwt.decode(request.query_params.get("pass", ""), self._key, ["HS256"], audience=to)
        except jwt.InvalidTokenError:
            return bool(to == "/style.css")
        return True

    def _new_pass(self, request: Request) -> Response:
        if not self._signed_in(request):
            return _not_signed_in()
        path = "/" + request.query_params.get("path", "").removeprefix("/")
        url = f"{self._sandbox_url}{quote(path)}{self._pass(path, PASS_LIFETIME)}"
        return JSONResponse({"url": url}, headers={"Cache-Control": "no-store"})


def _not_signed_in() -> Response:
    return refusal(
        NotSignedIn("Sign in: send a token from `whyledger token` as `Authorization: Bearer`.")
    )
