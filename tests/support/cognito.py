"""Cognito's hosted sign-in on loopback, and the page as CloudFront serves it beside one."""

import hashlib
import json
import secrets
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from whyledger.api.app import Api
from whyledger.local.gateway import Gateway
from whyledger.local.loopback import serve
from whyledger.local.site import POLICY, site

CLIENT_ID = "web-client"


class Cognito:
    """Signs `user_id` in at once. Codes work once, and refresh tokens rotate."""

    def __init__(self, stack, user_id):
        self._user_id = user_id
        self._site = site(Gateway(Api(stack.services), self, require_healthy=lambda: None))
        self._challenges = {}
        self.id_tokens, self.refresh_tokens = set(), set()
        self.grants = []
        self.signed_out = False

    def user_of(self, authorization):
        return self._user_id if authorization.removeprefix("Bearer ") in self.id_tokens else None

    @contextmanager
    def running(self):
        routes = [
            Route("/oauth2/authorize", self._authorize),
            Route("/oauth2/token", self._token, methods=["POST"]),
            Route("/oauth2/revoke", self._revoke, methods=["POST"]),
            Route("/logout", self._logout),
        ]
        with serve(Starlette(routes=routes)) as self.domain, serve(self._front) as self.page_url:
            yield self

    async def _front(self, scope, receive, send):
        async def with_policy(message):
            if message["type"] == "http.response.start":
                policy = POLICY.replace("connect-src 'self'", f"connect-src 'self' {self.domain}")
                MutableHeaders(scope=message)["Content-Security-Policy"] = policy
            await send(message)

        config = {"auth": "cognito", "domain": self.domain, "clientId": CLIENT_ID}
        app = Response(json.dumps(config)) if scope.get("path") == "/config.json" else self._site
        await app(scope, receive, with_policy)

    def _authorize(self, request):
        query = dict(request.query_params)
        state, challenge = query.pop("state"), query.pop("code_challenge")
        assert query == {
            "client_id": CLIENT_ID,
            "response_type": "code",
            "redirect_uri": f"{self.page_url}/",
            "scope": "openid email",
            "code_challenge_method": "S256",
        }
        code = secrets.token_urlsafe()
        self._challenges[code] = challenge
        return RedirectResponse(f"{self.page_url}/?{urlencode({'code': code, 'state': state})}")

    async def _token(self, request):
        form = await self._form(request)
        self.grants.append(form["grant_type"])
        if form["grant_type"] == "authorization_code":
            proof = urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            granted = self._challenges.pop(form["code"], None) == proof.decode().rstrip("=")
            granted &= form["redirect_uri"] == f"{self.page_url}/"
        else:
            granted = form["refresh_token"] in self.refresh_tokens
            self.refresh_tokens.discard(form["refresh_token"])
        if not granted:
            return self._answer({"error": "invalid_grant"}, 400)
        tokens = {f"{kind}_token": secrets.token_urlsafe() for kind in ("id", "access", "refresh")}
        self.id_tokens.add(tokens["id_token"])
        self.refresh_tokens.add(tokens["refresh_token"])
        return self._answer(tokens | {"expires_in": 3600, "token_type": "Bearer"})

    async def _revoke(self, request):
        self.refresh_tokens.discard((await self._form(request))["token"])
        return self._answer({})

    def _logout(self, request):
        assert dict(request.query_params) == {
            "client_id": CLIENT_ID,
            "logout_uri": f"{self.page_url}/",
        }
        self.signed_out = True
        return RedirectResponse(f"{self.page_url}/")

    async def _form(self, request):
        assert request.headers["content-type"].startswith("application/x-www-form-urlencoded")
        form = dict(parse_qsl((await request.body()).decode()))
        assert form["client_id"] == CLIENT_ID
        return form

    def _answer(self, body, status=200):
        return JSONResponse(body, status, {"Access-Control-Allow-Origin": self.page_url})
